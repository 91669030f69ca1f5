/* Claiming things from the writer and waiting for it. */
#include "runtime/recording.h"

#define WRITER_CHECK_INTERVAL (20 * MILLISECOND)

uint32_t zl_claim_bit(_Atomic uint64_t *bits, uint32_t first, uint32_t limit) {
    for (uint32_t at = first; at < limit;) {
        uint64_t vacant = ~atomic_load_explicit(&bits[at / 64], memory_order_relaxed) >> at % 64;
        if (!vacant) {
            at = (at | 63) + 1;
            continue;
        }
        at += (uint32_t)__builtin_ctzll(vacant);
        uint64_t bit = UINT64_C(1) << at % 64;
        if (at < limit && !(atomic_fetch_or(&bits[at / 64], bit) & bit))
            return at;
    }
    return limit;
}

void zl_recording_ring_bell(const struct recording *recording) {
    atomic_store(&recording->session->dozing, 0);
    atomic_fetch_add(&recording->session->bell, 1);
    zl_os_wake(&recording->session->bell);
}

bool zl_recording_over(const struct recording *recording) {
    return recording->session->status != SESSION_OPEN || recording->writer_gone || process_doorbell_rung();
}

void zl_recording_check_writer(struct recording *recording) {
    int beacon = recording->settings.writer_beacon;
    if (beacon >= 0 && !zl_os_beacon_lit(beacon) && zl_os_segment_visible(recording->segment, SESSION_SIZE))
        recording->writer_gone = true;
}

void zl_recording_report_failure(const struct recording *recording) {
    const struct session *session = recording->session;
    uint32_t status = session->status;
    if (status == SESSION_FAILED)
        zl_os_complain("recording has stopped: %.*s", (int)sizeof session->failure, session->failure);
    else if (status == SESSION_OPEN && recording->writer_gone)
        zl_os_complain("recording has stopped: the writer died");
    else if (status != SESSION_OPEN && status != SESSION_CLOSED)
        zl_os_complain("recording has stopped: its shared memory was overwritten");
}

bool zl_recording_await(struct recording *recording, struct patience *patience, _Atomic uint32_t *word,
                        uint32_t value) {
    uint32_t progress = recording->session->progress;
    int64_t now = zl_os_monotonic();
    if (!patience->since || progress != patience->progress)
        *patience = (struct patience){now, progress};
    else if (now - patience->since >= WRITER_PATIENCE)
        recording->stuck_at = (uint64_t)progress + 1;
    zl_recording_check_writer(recording);
    if (zl_recording_over(recording) || recording->stuck_at == (uint64_t)progress + 1)
        return false;
    recording->session->waiting = 1;
    zl_recording_ring_bell(recording);
    zl_os_wait(word, value, WRITER_CHECK_INTERVAL);
    return true;
}

void zl_recording_flush(struct recording *recording) {
    struct session_request *flush = &recording->session->flush;
    uint32_t ticket = atomic_fetch_add(&flush->asked, 1) + 1;
    struct patience patience = {0};
    /* Other processes can keep the writer making progress for ever. */
    int64_t deadline = zl_os_monotonic() + 5 * WRITER_PATIENCE;
    for (uint32_t served = flush->served; (int32_t)(served - ticket) < 0; served = flush->served)
        if (!zl_recording_await(recording, &patience, &flush->served, served) || zl_os_monotonic() > deadline)
            return;
}

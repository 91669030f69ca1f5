/* Claiming things from the writer and waiting for it. */
#include "runtime/recording.h"

/* Naps grow, or thousands of waiting threads would starve the writer by looking whether it is still there. */
#define FIRST_NAP (20 * MILLISECOND)
#define LONGEST_NAP (320 * MILLISECOND)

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
    struct session *session = recording->session;
    uint32_t progress = session->progress;
    if (progress != patience->progress)
        patience->without_progress = 0;
    patience->progress = progress;
    if (patience->without_progress >= WRITER_PATIENCE)
        recording->stuck_at = (uint64_t)progress + 1;
    zl_recording_check_writer(recording);
    if (zl_recording_over(recording) || recording->stuck_at == (uint64_t)progress + 1)
        return false;
    if (!atomic_exchange(&session->waiting, 1) || session->dozing)
        zl_recording_ring_bell(recording);
    if (patience->nap < LONGEST_NAP)
        patience->nap = patience->nap ? 2 * patience->nap : FIRST_NAP;
    int64_t began = zl_os_monotonic();
    zl_os_wait(word, value, patience->nap);
    /* Oversleeping means that we were stopped or starved, and so perhaps was the writer. */
    int64_t slept = zl_os_monotonic() - began;
    patience->without_progress += slept < patience->nap ? slept : patience->nap;
    return true;
}

void zl_recording_flush(struct recording *recording) {
    struct session_request *flush = &recording->session->flush;
    uint32_t ticket = atomic_fetch_add(&flush->asked, 1) + 1;
    struct patience patience = {};
    zl_recording_ring_bell(recording);
    /* Other processes can keep the writer making progress for ever. */
    int64_t deadline = zl_os_monotonic() + 5 * WRITER_PATIENCE;
    for (uint32_t served = flush->served; (int32_t)(served - ticket) < 0; served = flush->served)
        if (!zl_recording_await(recording, &patience, &flush->served, served) || zl_os_monotonic() > deadline)
            return;
}

/* Uses each annotation that `stats` reports, with values that the tests know. */
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <zoneline/zoneline.h>

ZL_DOMAIN(storage, "storage");

static void stages(void) {
    ZL_FUNCTION();
    ZL_ZONE("read");
    ZL_NEXT("decode");
    ZL_NEXT_EX(storage, 0x112233, "store");
}

static void data(void) {
    ZL_ZONE("data");
    ZL_TEXT((const unsigned char *)"plain");
    ZL_TEXT("");
    ZL_TEXT(ZL_STR((const signed char *)"sized and more", 5));
    ZL_TEXTF("%s %03d", "formatted", 7);
    ZL_VALUE(INT64_MIN);
    ZL_COLOR(0xabcdef);
    ZL_ARG("signed", -5);
    ZL_ARG("unsigned", UINT64_MAX);
    ZL_ARG("real", 0.25);
    ZL_ARG("text", "words");
    ZL_ARG("bytes", (const uint8_t *)"octets");
    ZL_ARG_DYN("chosen", 1);
}

/* Two-byte characters, so that a careless cut splits one. */
static void long_texts(void) {
    const size_t most = 3 << 20;
    char *text = calloc(1, most + 1);
    for (size_t at = 0; at < most; at += 2) {
        text[at] = '\xc3';
        text[at + 1] = '\xa9';
    }
    static const size_t sizes[] = {8192, 8194, 65536, 1 << 20, 3 << 20};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        ZL_ZONE("long");
        ZL_TEXT(ZL_STR(text, sizes[i]));
    }
    ZL_BEGIN("formatted");
    ZL_TEXTF("%.5000s", text);
    ZL_NEXT_DYN(text);
    ZL_END();
    free(text);
}

static void *end_range(void *range) {
    ZL_THREAD_NAME("finisher");
    ZL_RANGE_END(*(zl_range *)range);
    return NULL;
}

static void ranges(void) {
    zl_range first = ZL_RANGE_START("first"), second = ZL_RANGE_START_IN(storage, "second");
    ZL_RANGE_END(first);
    pthread_t thread;
    pthread_create(&thread, NULL, end_range, &second);
    pthread_join(thread, NULL);
}

static int64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

/* The zone's length lies between two lengths on the system's clock. The longest outlasts the counter's low half. */
static void timed(long milliseconds) {
    int64_t before = now();
    ZL_BEGIN("timed");
    int64_t began = now();
    nanosleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000}, NULL);
    ZL_ARG("at least", now() - began);
    ZL_END();
    ZL_PLOT("at most", now() - before);
}

int main(int argc, char **argv) {
    if (argc > 1) {
        timed(strtol(argv[1], NULL, 10));
        return 0;
    }
    errno = EDOM;
    ZL_PROCESS_NAME("annotated");
    ZL_THREAD_NAME("first name");
    ZL_THREAD_NAME("main thread");
    ZL_INFO("build", "old");
    ZL_INFO("build", "42");
    stages();
    data();
    for (int i = 0; i < 3; i++) {
        ZL_FRAME("frame");
        ZL_MARK("tick");
        ZL_PLOT("depth", i * 1.5);
    }
    ZL_MESSAGE("hello");
    ZL_MESSAGE_EX(storage, 0xff0000, ZL_ERROR, "disk on fire");
    int kept_errno = errno == EDOM;
    long_texts();
    ranges();
    return kept_errno ? 0 : 1;
}

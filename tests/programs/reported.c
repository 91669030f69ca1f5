/* One of everything that the reports show, with awkward names, long text, odd numbers and recursion. */
#include <math.h>
#include <stdlib.h>
#include <time.h>
#include <zoneline/zoneline.h>

static void recurse(int levels) {
    ZL_ZONE("recurse");
    if (levels > 1)
        recurse(levels - 1);
    else
        nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
}

static void long_text(size_t characters) {
    char *text = calloc(characters + 1, 2);
    if (!text)
        abort();
    for (size_t i = 0; i < 2 * characters; i++)
        text[i] = "\u00e9"[i % 2];
    ZL_ZONE("long");
    ZL_TEXT(text);
    free(text);
}

int main(void) {
    ZL_THREAD_NAME("main");
    ZL_INFO("build", "test");
    static const char *const names[] = {"Map<K,V>::get", "say \"hi\"", "two\nlines", "bad\xff byte", "\U0001F680"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        ZL_ZONE_DYN(names[i]);
    }
    recurse(11);
    long_text(32768);
    long_text(1 << 20);
    ZL_PLOT("odd", NAN);
    ZL_PLOT("odd", -2.5);
    ZL_PLOT("odd", INFINITY);
    ZL_MARK("mark");
    ZL_LOG(ZL_WARNING, "careful");
    ZL_BEGIN("left open");
    ZL_VALUE(-7);
    ZL_ARG("size", 3);
    return 0;
}

/* Places and arguments that annotations must compile with, on and off, as C and as C++. */
#ifdef __cplusplus
extern "C" {
#endif
#include <zoneline/zoneline.h>

/* A library's own macros over ours. */
#define LIBRARY_DOMAIN library_domain
#define LIBRARY_ZONE(name) ZL_ZONE_IN(LIBRARY_DOMAIN, "library: " name)
#define LIBRARY_CALL(function, n) \
    LIBRARY_ZONE(#function);      \
    ZL_ARG("n", n);               \
    function(n)

ZL_DOMAIN(LIBRARY_DOMAIN, "library");

enum color { RED = 0xff0000 };

struct bits {
    unsigned narrow : 3;
    int negative : 29;
};

int work(int n);
int nested(int n);
void branches(int n);
void arguments(struct bits bits, enum color color, volatile long *shared, int count);

int nested(int n) {
    ZL_FUNCTION();
    n = work(n);
    /* clang-format off */
    ZL_ZONE("first on the line"); ZL_ZONE("second on the line");
    /* clang-format on */
    for (int i = 0; i < n; i++) {
        ZL_ZONE_EX(library_domain, RED, "inner");
        LIBRARY_CALL(work, i);
        if (work(i))
            return i;
    }
    return n;
}

void branches(int n) {
    if (n > 1)
        ZL_MARK("then");
    else if (n)
        ZL_BEGIN("else if");
    else
        ZL_TEXT("else");
    while (work(n))
        ZL_PLOT("loop", work(n));
    switch (n) {
    case 0:
        ZL_NEXT("case");
        break;
    default: {
        ZL_ZONE("default");
        if (work(n))
            goto done;
    }
    }
    ZL_BEGIN("jumped over");
done:
    ZL_END();
}

void arguments(struct bits bits, enum color color, volatile long *shared, int count) {
    char buffer[8] = "buffer";
    const long double precise = 0.5L;
    const unsigned char byte = 1;
    zl_range range = ZL_RANGE_START_DYN(buffer);
    ZL_VALUE(bits.narrow);
    ZL_ARG("bits", bits.narrow);
    ZL_ARG("bits", bits.negative);
    ZL_PLOT("bits", bits.negative);
    ZL_FLOW(bits.narrow);
    ZL_FLOW(ZL_ID(bits.negative));
    ZL_FULFIL(buffer, bits.narrow);
    ZL_COLOR(color);
    ZL_ARG("enum", color);
    ZL_FLOW(color);
    ZL_ARG("volatile", *shared);
    ZL_LOCK_WAIT(shared);
    ZL_FLOW(&work);
    ZL_FLOW(0);
    ZL_ARG("literal", "text");
    ZL_ARG("zero", 0);
    ZL_ARG("buffer", buffer);
    ZL_ARG("sized", ZL_STR(buffer, sizeof buffer - 2));
    ZL_TEXT(&byte);
    ZL_ARG("bytes", &byte);
    ZL_ZONE_DYN(ZL_STR(&byte, 1));
    ZL_ARG("precise", precise);
    ZL_ARG("byte", byte);
    ZL_ARG("truth", byte > 0);
    ZL_ARG("call", work(0));
    ZL_ARG("side effect", count++);
    ZL_TEXT(count++ ? "side" : "effect");
    ZL_TEXTF("no arguments");
    ZL_RANGE_END(range);
}

#ifdef __cplusplus
}
#endif

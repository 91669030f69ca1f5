#ifndef ZONELINE_BASE_ORDER_H
#define ZONELINE_BASE_ORDER_H

/* -1, 0 or 1, as a comparison for qsort gives. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static inline int order_doubles(const void *a, const void *b) {
    return ORDER(*(const double *)a, *(const double *)b);
}

#endif

#ifndef ZONELINE_BASE_ORDER_H
#define ZONELINE_BASE_ORDER_H

/* -1, 0 or 1, as a comparison for qsort gives. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

#endif

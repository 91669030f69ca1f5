/* Every argument of the recorded functions is an integer or a pointer, and so takes one register or stack slot. That
 * lets them be passed on without their types, which differ between MPI libraries. */
#ifndef ZONELINE_COLLECTORS_MPI_WORDS_H
#define ZONELINE_COLLECTORS_MPI_WORDS_H

#include <stdint.h>

#define WORDS_0(X) X##_NONE
#define WORDS_1(X) X(1)
#define WORDS_2(X) WORDS_1(X), X(2)
#define WORDS_3(X) WORDS_2(X), X(3)
#define WORDS_4(X) WORDS_3(X), X(4)
#define WORDS_5(X) WORDS_4(X), X(5)
#define WORDS_6(X) WORDS_5(X), X(6)
#define WORDS_7(X) WORDS_6(X), X(7)
#define WORDS_8(X) WORDS_7(X), X(8)
#define WORDS_9(X) WORDS_8(X), X(9)
#define WORDS_10(X) WORDS_9(X), X(10)
#define WORDS_11(X) WORDS_10(X), X(11)
#define WORDS_12(X) WORDS_11(X), X(12)

#define PARAMETER(number) uintptr_t word##number
#define PARAMETER_NONE void
#define ARGUMENT(number) word##number
#define ARGUMENT_NONE

#define PARAMETERS(count) WORDS_##count(PARAMETER)
#define PASS_ON(function, count) ((int (*)(PARAMETERS(count)))(function))(WORDS_##count(ARGUMENT))

#endif

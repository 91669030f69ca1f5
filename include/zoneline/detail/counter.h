/* Every compiler has __COUNTER__, but Clang calls it an extension wherever it is used, unless a system header has it.
 */
#ifndef ZONELINE_DETAIL_COUNTER_H
#define ZONELINE_DETAIL_COUNTER_H

#ifdef __clang__
#pragma clang system_header
#endif

#define ZL_I_COUNTER __COUNTER__

#endif

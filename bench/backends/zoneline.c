/* Zoneline's shared library, recording or dormant. */
#include <zoneline/zoneline.h>

#define ZONE(name) ZL_ZONE(name)
#define ZONE_WITH_TEXT(name, text, size) \
    ZL_ZONE(name);                       \
    ZL_TEXT(ZL_STR(text, size))

#define TASK zl_task
#define TASK_CREATE() ZL_TASK_CREATE("task")
#define TASK_ENTER(task) ZL_TASK_ENTER(task)
#define TASK_SUSPEND(task) ZL_TASK_SUSPEND(task, "wait")
#define TASK_FINISH(task) ZL_TASK_FINISH(task)
#define TASK_SAMPLE(rate) ZL_SAMPLE_TASKS(rate)

#include "../workloads/all.h"

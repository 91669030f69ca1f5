/* No annotation: what the workload itself costs. */
#define ZONE(name)
#define ZONE_WITH_TEXT(name, text, size)

#define TASK int
#define TASK_CREATE() 0
#define TASK_ENTER(task) (void)(task)
#define TASK_SUSPEND TASK_ENTER
#define TASK_FINISH TASK_ENTER
#define TASK_SAMPLE(rate)

#include "../workloads/all.h"

/* Zoneline's shared library, recording or dormant. */
#include <dlfcn.h>
#include <stdlib.h>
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

/* For the bridge to Tracy, whose client was loaded by the plugin that BENCH_WAIT names. */
int backend_connected(void) {
    void *client = dlopen(getenv("BENCH_WAIT"), RTLD_LAZY | RTLD_NOLOAD);
    int (*connected)(void) = client ? (int (*)(void))dlsym(client, "___tracy_connected") : NULL;
    return connected && connected();
}

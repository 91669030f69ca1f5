/* To add a workload, include it and list it here. One that needs a macro which some backends lack stands in #ifdef. */
#include "../bench.h"

#include "empty.h"
#include "request.h"
#include "sites.h"
#ifdef ZONE_WITH_TEXT
#include "text.h"
#endif
#ifdef TASK
#include "tasks.h"
#endif

/* NOLINTNEXTLINE(misc-definitions-in-headers): each program includes this once */
const struct workload workloads[] = {
    {"empty", run_empty},
    {"request", run_request},
    {"sites", run_sites},
#ifdef ZONE_WITH_TEXT
    {"text", run_text},
#endif
#ifdef TASK
    {"task-switch", run_task_switch},
    {"task-zone", run_task_zone},
#endif
#ifdef TASK_SAMPLE
    {"task-skipped", run_task_skipped},
#endif
    {nullptr, nullptr},
};


#include "base/units.h"
#include "cli/collectors.h"
#include "cli/command.h"
#include "cli/live_view.h"
#include "cli/record_functions.h"
#include "cli/recorder.h"

static const char *output, *pid_text, *duration_text;
static int collect[COLLECTOR_COUNT], view;
static struct setting_options setting_options;

static const struct poptOption options[] = {
    {"output", 'o', POPT_ARG_STRING, &output, 0,
     "the trace; %p, %h and %r stand for pid, host and rank (default: a new file named after the program)", "FILE"},
    {"ring", '\0', POPT_ARG_STRING, &setting_options.ring, 0, "keep only the newest events, at 16 bytes a zone",
     "SIZE"},
    {"trigger", '\0', POPT_ARG_ARGV, &setting_options.triggers, 0,
     "save the ring when a zone or frame takes longer; may be repeated", "'NAME>TIME'"},
    {"on-full", '\0', POPT_ARG_STRING, &setting_options.on_full, 0,
     "what a thread does when the writer falls behind (default: wait)", "wait|drop"},
    {"buffer", '\0', POPT_ARG_STRING, &setting_options.buffer, 0, "how far the writer may fall behind (default: 16M)",
     "SIZE"},
    {"usage-every", '\0', POPT_ARG_STRING, &setting_options.usage_every, 0,
     "how often to sample CPU, memory and I/O; 0 for never (default: 100ms)", "TIME"},
    {"nvtx", '\0', POPT_ARG_NONE, &collect[COLLECTOR_NVTX], 0, "also record the program's NVTX annotations", nullptr},
    {"itt", '\0', POPT_ARG_NONE, &collect[COLLECTOR_ITT], 0, "also record the program's ITT annotations", nullptr},
    {"mpi", '\0', POPT_ARG_NONE, &collect[COLLECTOR_MPI], 0, "also record the program's MPI calls and messages",
     nullptr},
    {"view", '\0', POPT_ARG_NONE, &view, 0, "follow it live in the browser, and keep the viewer open until Ctrl-C",
     nullptr},
    {"pid", '\0', POPT_ARG_STRING, &pid_text, 0,
     "record a running process tree that was started with ZONELINE_ATTACH=1", "PID"},
    {"duration", '\0', POPT_ARG_STRING, &duration_text, 0,
     "with --pid, stop after this long (default: at Ctrl-C, or when it ends)", "TIME"},
    OPTION_GROUP(function_options, "Functions (a filter implies --functions):"),
    POPT_TABLEEND,
};

static int attach(const struct invocation *invocation, const struct writer_settings *settings) {
    uint64_t pid;
    int64_t duration = INT64_MAX;
    struct error error;
    if (invocation->operand_count)
        return usage_error(invocation, "give either --pid or a command");
    bool collects = record_functions_wanted();
    for (enum collector collector = 0; collector < COLLECTOR_COUNT; collector++)
        collects |= collect[collector];
    if (collects)
        return usage_error(invocation, "--functions, --nvtx, --itt and --mpi go with a command: a running process "
                                       "cannot load a collector");
    if (!parse_count(pid_text, &pid, &error) || pid == 0 || pid > INT32_MAX)
        return usage_error(invocation, "--pid: '%s' is not a process id", pid_text);
    if (duration_text && !parse_duration(duration_text, &duration, &error))
        return usage_error(invocation, "--duration: %s", error.message);
    if (duration <= 0)
        return usage_error(invocation, "--duration: '%s' leaves no time to record", duration_text);
    return recorder_attach(settings, output, (int32_t)pid, duration);
}

static int launch(const struct invocation *invocation, const struct writer_settings *settings) {
    if (!invocation->operand_count)
        return usage_error(invocation, "give a command to record, or --pid");
    if (duration_text)
        return usage_error(invocation, "--duration goes with --pid");
    for (enum collector collector = 0; collector < COLLECTOR_COUNT; collector++)
        if (collect[collector] && !collector_inject(collector))
            return RECORDER_FAILED;
    if (record_functions_wanted())
        return record_functions(invocation, *settings, output);
    return recorder_launch(settings, output, invocation->operands);
}

static int run(const struct invocation *invocation) {
    struct writer_settings settings;
    struct error error;
    if (output && !*output)
        return usage_error(invocation, "-o needs the name of a file");
    if (!settings_read(&settings, &setting_options, &error))
        return usage_error(invocation, "%s", error.message);
    int status = RECORDER_FAILED;
    if (view && settings.ring_size)
        usage_error(invocation, "--view cannot follow a ring, whose file is written only at the end");
    else if (!view || live_view_prepare())
        status = pid_text ? attach(invocation, &settings) : launch(invocation, &settings);
    live_view_end();
    settings_free(&settings);
    return status;
}

const struct command record_command = {
    .name = "record",
    .summary = "Record a program and all that it starts",
    .usage = "[OPTION]... ([--] COMMAND... | --pid PID)",
    .description = "The exit status is the command's, or 128 plus the signal that killed it. It is\n"
                   "125 if recording failed, 126 if the command cannot run and 127 if it is not\n"
                   "found.",
    .options = options,
    .examples =
        (const struct example[]){
            {"Record a program", "zoneline record -o app.zlt ./app --its-option"},
            {"Record every annotated program that a build or script runs",
             "zoneline record -o tests.zlt make -j check"},
            {"Record the slower calls of a program built with -finstrument-functions",
             "zoneline record --functions --least-duration 5us ./app"},
            {"Record a program that has NVTX annotations, unchanged", "zoneline record --nvtx python train.py"},
            {"Record each rank of an MPI program, unchanged", "mpirun -n 8 zoneline record --mpi -o run/%r.zlt ./app"},
            {"Keep the last 4 million zones, and save them when a frame is slow",
             "zoneline record --ring 64M --trigger 'frame>20ms' ./game"},
            {"Record a running server for five seconds", "zoneline record --pid 4242 --duration 5s -o server.zlt"},
            {nullptr, nullptr},
        },
    .options_come_first = true,
    .usage_status = RECORDER_FAILED,
    .run = run,
};

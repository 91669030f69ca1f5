/* tasks SCENARIO [NUMBER]: the task annotations, used well and badly. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zoneline/zoneline.h>

ZL_DOMAIN(quiet, "quiet");

static long number;

static void on_another_thread(void *(*function)(void *), zl_task *task) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, function, task) != 0 || pthread_join(thread, NULL) != 0)
        abort();
}

static void run(zl_task task) {
    ZL_TASK_ENTER(task);
    ZL_TASK_FINISH(task);
}

/* Leaves a zone open in the suspended task. */
static void first_half(zl_task task) {
    ZL_TASK_ENTER(task);
    ZL_BEGIN("across");
    ZL_BEGIN("first");
    ZL_END();
    ZL_TASK_SUSPEND(task, "halfway");
}

static void second_half(zl_task task) {
    ZL_TASK_WAKE(task);
    ZL_TASK_ENTER(task);
    ZL_BEGIN("second");
    ZL_END();
    ZL_END();
    ZL_TASK_FINISH(task);
}

static void *finish_request(void *task) {
    ZL_TASK_ENTER(*(zl_task *)task);
    usleep(10000);
    ZL_END();
    ZL_TASK_FINISH(*(zl_task *)task);
    return NULL;
}

static void migrate(void) {
    zl_task task = ZL_TASK_CREATE("fiber");
    ZL_TASK_ENTER(task);
    ZL_BEGIN("request");
    usleep(10000);
    ZL_TASK_SUSPEND(task, "io");
    usleep(50000);
    ZL_TASK_WAKE(task);
    on_another_thread(finish_request, &task);
}

static void whole_life(void) {
    zl_task task = ZL_TASK_STAGE("draft"), waker = ZL_TASK_CREATE("waker");
    ZL_TASK_READY(task);
    ZL_TASK_ENTER(task);
    ZL_TASK_YIELD(task);
    ZL_TASK_STOLEN(task, 7);
    ZL_TASK_ENTER(task);
    ZL_TASK_RENAME(ZL_TASK_CURRENT(), "final");
    ZL_TASK_SUSPEND_DYN(task, "disk");
    ZL_TASK_ENTER(waker);
    ZL_TASK_WAKE(task);
    ZL_TASK_FINISH(waker);
    run(task);
}

/* The outer tasks, none of which has a zone, leave and come back with the innermost inside them. */
static void *resume_nest(void *argument) {
    const zl_task *nest = argument;
    ZL_TASK_ENTER(nest[0]);
    ZL_END();
    for (int i = 2; i >= 0; i--)
        ZL_TASK_FINISH(nest[i]);
    return NULL;
}

static void nested(void) {
    for (long i = 0; i < number; i++) {
        zl_task nest[] = {ZL_TASK_CREATE("outer"), ZL_TASK_CREATE("middle"), ZL_TASK_CREATE("inner")};
        for (int level = 0; level < 3; level++)
            ZL_TASK_ENTER(nest[level]);
        ZL_BEGIN("blocked");
        ZL_TASK_SUSPEND(nest[0], "lock");
        ZL_BEGIN("scheduler");
        ZL_END();
        on_another_thread(resume_nest, nest);
    }
}

static void descend(long levels) {
    zl_task task = ZL_TASK_CREATE("level");
    ZL_TASK_ENTER(task);
    ZL_BEGIN("body");
    if (levels > 1)
        descend(levels - 1);
    ZL_END();
    ZL_TASK_FINISH(task);
}

static void deep(void) {
    descend(number);
}

static void *run_in_executor(void *tasks) {
    ZL_EXECUTOR_NAME("executor");
    for (int i = 0; i < 3; i++)
        run(((zl_task *)tasks)[i]);
    return NULL;
}

static void naming(void) {
    zl_task creator = ZL_TASK_CREATE("creator"), tasks[3];
    ZL_TASK_ENTER(creator);
    {
        ZL_TASK_NAMING("outer scope");
        {
            ZL_TASK_NAMING("scope");
            tasks[0] = ZL_TASK_CREATE("own");
            tasks[1] = ZL_TASK_CREATE("");
        }
        run(ZL_TASK_CREATE_DYN(""));
    }
    tasks[2] = ZL_TASK_CREATE("");
    run(ZL_TASK_CREATE(""));
    ZL_TASK_FINISH(creator);
    on_another_thread(run_in_executor, tasks);
    run(ZL_TASK_CREATE(""));
    ZL_ZONE("zone");
    run(ZL_TASK_CREATE(""));
}

static void *many_tasks(void *unused) {
    for (long i = 0; i < number; i++) {
        zl_task task = ZL_TASK_CREATE("job");
        first_half(task);
        ZL_BEGIN("between");
        ZL_END();
        second_half(task);
    }
    return unused;
}

static void many(void) {
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, many_tasks, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
}

static void *one_task(void *unused) {
    run(ZL_TASK_CREATE("alone"));
    return unused;
}

/* Empty tasks, which the inline path skips by itself, while the rate changes and threads come and go. */
static void changing_rate(void) {
    ZL_SAMPLE_TASKS(5000);
    for (int i = 0; i < 20000; i++)
        run(ZL_TASK_CREATE("rare"));
    ZL_SAMPLE_TASKS(1);
    for (int i = 0; i < 100; i++)
        run(ZL_TASK_CREATE("all"));
    ZL_SAMPLE_TASKS(20);
    for (int i = 0; i < 200; i++)
        on_another_thread(one_task, NULL);
}

static void sample_by_call(void) {
    ZL_SAMPLE_TASKS(10);
    many();
}

static void paused(void) {
    char name[] = "made in the pause";
    zl_task before = ZL_TASK_CREATE("before");
    first_half(before);
    ZL_PAUSE();
    zl_task during = ZL_TASK_CREATE_DYN(name), hidden = ZL_TASK_CREATE("hidden");
    name[0] = '\0';
    first_half(during);
    first_half(hidden);
    second_half(hidden);
    second_half(before);
    ZL_RESUME();
    second_half(during);
}

static void domain(void) {
    zl_task task = ZL_TASK_CREATE_IN(quiet, "job");
    first_half(task);
    ZL_BEGIN("between");
    ZL_END();
    second_half(task);
}

static void restart(void) {
    zl_task early = ZL_TASK_CREATE("early");
    first_half(early);
    ZL_START("first.zlt");
    second_half(early);
    zl_task both = ZL_TASK_CREATE_DYN("both"), running = ZL_TASK_CREATE("running");
    first_half(both);
    ZL_TASK_ENTER(running);
    ZL_STOP();
    ZL_TASK_YIELD(running);
    ZL_START("second.zlt");
    second_half(both);
    run(running);
    ZL_STOP();
}

static void forked(void) {
    zl_task waiting = ZL_TASK_CREATE_DYN("waiting"), forker = ZL_TASK_CREATE("forker");
    first_half(waiting);
    ZL_TASK_ENTER(forker);
    pid_t child = fork();
    ZL_TASK_FINISH(forker);
    second_half(waiting);
    run(ZL_TASK_CREATE("new"));
    if (child)
        waitpid(child, NULL, 0);
}

static void spin(zl_task fiber) {
    for (long i = 0; i < number; i++) {
        ZL_TASK_ENTER(fiber);
        ZL_NEXT("step");
        run(ZL_TASK_CREATE("job"));
        ZL_TASK_SUSPEND(fiber, "tick");
        ZL_TASK_WAKE(fiber);
    }
}

/* Waits for a line before and after its flood of events. With no input it runs straight through. */
static void flood(void) {
    zl_task fiber = ZL_TASK_CREATE_DYN("fiber");
    first_half(fiber);
    puts("ready");
    fflush(stdout);
    getchar();
    spin(fiber);
    puts("flooded");
    fflush(stdout);
    getchar();
    second_half(fiber);
}

static void *misuse_running(void *task) {
    if (number == 1)
        ZL_TASK_ENTER(*(zl_task *)task);
    else if (number == 2)
        ZL_TASK_SUSPEND(*(zl_task *)task, "not mine");
    else if (number == 3)
        ZL_TASK_FINISH(*(zl_task *)task);
    return NULL;
}

/* The victim takes over the record of the task that has finished. */
static void misuse(void) {
    zl_task finished = ZL_TASK_CREATE("finished");
    run(finished);
    zl_task victim = ZL_TASK_CREATE("victim");
    ZL_TASK_ENTER(victim);
    ZL_BEGIN("whole");
    on_another_thread(misuse_running, &victim);
    if (number == 4)
        ZL_TASK_ENTER(victim);
    else if (number == 5)
        ZL_TASK_FINISH(finished);
    else if (number == 6)
        ZL_TASK_ENTER(finished);
    else if (number == 7)
        ZL_TASK_RENAME(finished, "wrong");
    else if (number == 8)
        ZL_TASK_YIELD(finished);
    ZL_TASK_SUSPEND(victim, "once");
    if (number == 9)
        ZL_TASK_SUSPEND(victim, "twice");
    ZL_TASK_ENTER(victim);
    ZL_END();
    ZL_TASK_FINISH(victim);
}

int main(int count, char **arguments) {
#define SCENARIO(function)  \
    {                       \
        #function, function \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {SCENARIO(migrate), SCENARIO(whole_life),   SCENARIO(nested),         SCENARIO(deep),
                     SCENARIO(naming),  SCENARIO(many),         SCENARIO(sample_by_call), SCENARIO(paused),
                     SCENARIO(domain),  SCENARIO(restart),      SCENARIO(forked),         SCENARIO(flood),
                     SCENARIO(misuse),  SCENARIO(changing_rate)};
    number = count > 2 ? strtol(arguments[2], NULL, 10) : 1;
    for (size_t i = 0; count > 1 && i < sizeof scenarios / sizeof *scenarios; i++) {
        if (strcmp(arguments[1], scenarios[i].name) == 0) {
            scenarios[i].run();
            return 0;
        }
    }
    return 2;
}

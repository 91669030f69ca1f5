/* What the bridges are tested with.
 *
 *     bridged every        each kind of annotation, used rightly
 *     bridged abuse        what Zoneline tolerates and other profilers do not
 *     bridged late LIST    starts these backends inside a zone, a range and a task
 *     bridged overlap      zones that end out of order, as collected ones do
 *     bridged fork         a child that annotates and returns from main
 *     bridged reconnect    has a stand-in capture come and go while things are open
 *     bridged random SEED STEPS
 */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zoneline/zoneline.h>

ZL_DOMAIN(disk, "disk");

static zl_task job;
static zl_range request;
static char block[4];

static void on_another_thread(void *(*function)(void *)) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, function, NULL) != 0 || pthread_join(thread, NULL) != 0)
        abort();
}

static void *finish_job(void *unused) {
    ZL_THREAD_NAME("helper");
    ZL_ZONE("schedule");
    ZL_TASK_WAKE(job);
    ZL_TASK_ENTER(job);
    ZL_END();
    ZL_TASK_FINISH(job);
    ZL_RANGE_END(request);
    return unused;
}

static void frame(int number) {
    ZL_ZONE_EX(zl_default_domain, 0x336699, "update");
    for (int i = 0; i < 2; i++) {
        ZL_ZONE_IN(disk, "read");
    }
    ZL_BEGIN_DYN(number % 2 ? "odd" : "even");
    ZL_NEXT("draw");
    ZL_END();
    ZL_PLOT("queue", number);
    ZL_FRAME("tick");
}

static void data(void) {
    ZL_ZONE("data");
    ZL_TEXT("some text");
    ZL_VALUE(42);
    ZL_COLOR(0x112233);
    ZL_ARG("rows", -7);
    ZL_ARG("ratio", 0.5);
    ZL_ARG("path", "/etc");
    ZL_FLOW(ZL_ID_STR("order-17"));
    ZL_SEND(ZL_ID(9), 100);
    ZL_RECEIVE(ZL_ID(9));
    ZL_MARK("checkpoint");
    ZL_LOG(ZL_WARNING, "careful");
    ZL_LOCK_NAME(block, "guard");
    ZL_LOCK_WAIT(block);
    ZL_LOCK_ACQUIRED(block);
    ZL_LOCK_RELEASED(block);
    ZL_POOL_ALLOC("arena", block, 4);
    ZL_POOL_FREE("arena", block);
}

static void every(void) {
    ZL_THREAD_NAME("leader");
    ZL_INFO("build", "debug");
    for (int number = 0; number < 10; number++)
        frame(number);
    data();

    request = ZL_RANGE_START("request");
    zl_range overlapping = ZL_RANGE_START("request");
    job = ZL_TASK_CREATE("job");
    ZL_TASK_ENTER(job);
    ZL_BEGIN("across");
    ZL_TASK_SUSPEND(job, "io");
    on_another_thread(finish_job);
    ZL_RANGE_END(overlapping);

    ZL_PAUSE();
    ZL_BEGIN("paused");
    ZL_RESUME();
    ZL_END();
    ZL_TASK_NAMING("scoped");
    for (int i = 0; i < 4; i++) {
        zl_task unnamed = ZL_TASK_CREATE("");
        ZL_TASK_ENTER(unnamed);
        ZL_TASK_FINISH(unnamed);
    }
}

static void *take_lock(void *unused) {
    ZL_LOCK_WAIT(block);
    ZL_LOCK_ACQUIRED(block);
    ZL_LOCK_RELEASED(block);
    return unused;
}

static void many_names(void) {
    static zl_range ranges[600];
    char name[32];
    for (int i = 0; i < 40000; i++) {
        snprintf(name, sizeof name, "name %d", i);
        ZL_ZONE_DYN(name);
        zl_begin(zl_site_create(ZL_STR("", 0), ZL_STR("site", 4), ZL_STR("", 0), ZL_STR("", 0), (uint32_t)i, 0),
                 (zl_str){NULL, 0});
        zl_end();
    }
    ZL_PLOT_DYN("one name too many", 1);
    for (int i = 0; i < 600; i++)
        ranges[i] = ZL_RANGE_START("crowd");
    for (int i = 0; i < 600; i++)
        ZL_RANGE_END(ranges[i]);
    ZL_RANGE_END(ranges[0]);
}

static void abuse(void) {
    static char text[200001];
    for (size_t at = 0; at + 1 < sizeof text; at += 2) {
        text[at] = '\xc3';
        text[at + 1] = '\xa9';
    }
    ZL_END();
    ZL_NEXT("no zone to follow");
    ZL_TEXT("no zone");
    ZL_VALUE(1);
    ZL_BEGIN_DYN(text);
    ZL_TEXT(text);
    ZL_MESSAGE(text);
    ZL_END();

    ZL_FREE(block);
    ZL_ALLOC(block, 1);
    ZL_ALLOC(block, UINT64_MAX);
    ZL_FREE(block);
    ZL_FREE(block);
    ZL_LOCK_RELEASED(block);
    for (int i = 0; i < 70; i++)
        on_another_thread(take_lock);

    for (int i = 0; i < 20000; i++)
        ZL_BEGIN("deep");
    for (int i = 0; i < 20000; i++)
        ZL_END();
    many_names();

    ZL_ZONE("last");
    job = ZL_TASK_CREATE("job");
    ZL_TASK_ENTER(job);
    ZL_END();
    ZL_BEGIN("left open");
    ZL_TASK_SUSPEND(job, "for good");
    ZL_TASK_FINISH(job);
    ZL_TEXT("still last");
}

/* Something must listen already, or the task and the range would have no identity. */
static void late(const char *list) {
    ZL_BEGIN("early");
    request = ZL_RANGE_START("request");
    job = ZL_TASK_CREATE("job");
    ZL_TASK_ENTER(job);
    ZL_ALLOC(block, 4);
    ZL_BACKENDS(list);
    ZL_FREE(block);
    ZL_BEGIN("across");
    ZL_TASK_SUSPEND(job, "io");
    on_another_thread(finish_job);
    ZL_TEXT("of the early zone");
    ZL_END();
}

static void overlap(void) {
    ZL_ZONE("around");
    ZL_BEGIN("first");
    ZL_BEGIN("same domain");
    ZL_BEGIN_IN(disk, "other domain");
    zl_end_outer(2);
    ZL_ZONE("inside");
    zl_past_frame(NULL, ZL_STR("past", 4), 3000000000, 1000000000);
    zl_end_outer(2);
    zl_end_outer(1);
    zl_end_outer(2);
}

static int forked(void) {
    ZL_ZONE("parent");
    int status = 0;
    pid_t child = fork();
    if (child == 0) {
        ZL_ZONE("child");
        printf("child's output\n");
        return 7;
    }
    return waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 7 ? 0 : 1;
}

static void set_connected(int connected) {
    void (*set)(int) = (void (*)(int))dlsym(RTLD_DEFAULT, "stand_in_set_connected");
    if (set)
        set(connected);
}

static void reconnect(void) {
    set_connected(0);
    job = ZL_TASK_CREATE("job");
    ZL_TASK_ENTER(job);
    ZL_BEGIN("unseen");
    set_connected(1);
    ZL_TEXT("of the unseen zone");
    ZL_BEGIN("first capture");
    request = ZL_RANGE_START("request");
    set_connected(0);
    set_connected(1);
    ZL_TEXT("of the first capture");
    ZL_END();
    ZL_BEGIN("second capture");
    ZL_END();
    ZL_TASK_SUSPEND(job, "io");
    on_another_thread(finish_job);
}

enum { SLOTS = 8, CHOICES = 20 };
static zl_task tasks[SLOTS];
static zl_range ranges[SLOTS];
static unsigned seed, steps;

static void random_step(unsigned choice, unsigned slot) {
    char name[] = {(char)('a' + slot), '\0'};
    if (choice < 4) {
        ZL_BEGIN_DYN(name);
    } else if (choice < 7) {
        ZL_END();
    } else if (choice == 7) {
        zl_end_outer(slot / 2);
    } else if (choice == 8) {
        ZL_NEXT("next");
        ZL_TEXT(name);
    } else if (choice < 11) {
        ZL_TASK_ENTER(tasks[slot]);
    } else if (choice < 13) {
        ZL_TASK_SUSPEND_DYN(tasks[slot], name);
    } else if (choice == 13) {
        ZL_TASK_YIELD(ZL_TASK_CURRENT());
    } else if (choice == 14) {
        ZL_TASK_FINISH(tasks[slot]);
        tasks[slot] = ZL_TASK_CREATE("task");
    } else if (choice == 15) {
        ZL_RANGE_END(ranges[slot]);
        ranges[slot] = ZL_RANGE_START("range");
    } else if (choice == 16) {
        (slot % 4 ? zl_resume : zl_pause)();
    } else if (choice == 17 && slot % 2) {
        ZL_ALLOC(block, slot);
    } else if (choice == 17) {
        ZL_FREE(block);
    } else if (choice == 18) {
        (slot % 3 == 0 ? zl_lock_wait : slot % 3 == 1 ? zl_lock_acquired : zl_lock_released)(1, slot > 5);
    } else if (slot < 2) {
        set_connected((int)slot);
    }
}

static void *random_steps(void *unused) {
    for (unsigned step = 0; step < steps / 4; step++)
        random_step((unsigned)rand_r(&seed) % CHOICES, (unsigned)rand_r(&seed) % SLOTS);
    for (int slot = 0; slot < SLOTS; slot++)
        ZL_TASK_YIELD(tasks[slot]);
    return unused;
}

int main(int argc, char **argv) {
    const char *mode = argc > 1 ? argv[1] : "";
    if (strcmp(mode, "every") == 0) {
        every();
    } else if (strcmp(mode, "abuse") == 0) {
        abuse();
    } else if (strcmp(mode, "late") == 0 && argc == 3) {
        late(argv[2]);
    } else if (strcmp(mode, "overlap") == 0) {
        overlap();
    } else if (strcmp(mode, "fork") == 0) {
        return forked();
    } else if (strcmp(mode, "reconnect") == 0) {
        reconnect();
    } else if (strcmp(mode, "random") == 0 && argc == 4) {
        seed = (unsigned)strtoul(argv[2], NULL, 10);
        steps = (unsigned)strtoul(argv[3], NULL, 10);
        for (int turn = 0; turn < 4; turn++)
            on_another_thread(random_steps);
    } else {
        return 2;
    }
    return 0;
}

/* A prepared thread that stops its writer, the parent process, and then annotates far more than the buffer holds. It
 * prints its page faults meanwhile. With a second argument, any system call that could allocate or wait kills it. */
#include <linux/filter.h>
#include <linux/futex.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <zoneline/zoneline.h>

static long cycles;

#define ALLOW_IF(value) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 0, 1), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)

static void forbid_system_calls(void) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        ALLOW_IF(SYS_getrusage),
        ALLOW_IF(SYS_clock_gettime),
        ALLOW_IF(SYS_exit),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_futex, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[1])),
        ALLOW_IF(FUTEX_WAKE),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
    };
    struct sock_fprog program = {sizeof rules / sizeof *rules, rules};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0)
        abort();
}

static void cycle(long number) {
    ZL_ZONE("cycle");
    ZL_TEXTF("cycle %ld", number);
    ZL_PLOT("error", number);
    zl_task task = ZL_TASK_CREATE("step");
    ZL_TASK_ENTER(task);
    ZL_BEGIN_DYN("inside");
    ZL_END();
    ZL_TASK_FINISH(task);
    if (number == 100)
        ZL_SNAPSHOT("in the loop");
}

static struct rusage before, after;

static void *loop(void *strict) {
    ZL_THREAD_PREPARE();
    kill(getppid(), SIGSTOP);
    if (strict)
        forbid_system_calls();
    getrusage(RUSAGE_THREAD, &before);
    for (long number = 0; number < cycles; number++)
        cycle(number);
    getrusage(RUSAGE_THREAD, &after);
    if (strict)
        syscall(SYS_exit, 0);
    return NULL;
}

int main(int argc, char **argv) {
    pthread_t thread;
    cycles = strtol(argv[1], NULL, 10);
    pthread_create(&thread, NULL, loop, argc > 2 ? argv[2] : NULL);
    pthread_join(thread, NULL);
    kill(getppid(), SIGCONT);
    printf("%ld\n", after.ru_minflt - before.ru_minflt);
    return 0;
}

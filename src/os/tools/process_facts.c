/* What /proc tells of other processes. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "os/tools/tools.h"

#define PROC_PATH_SIZE 64
#define PROC_TEXT_SIZE 8192
#define MAX_SEARCH_ROUNDS 100
#define MAX_NEWCOMERS 4096
#define MAX_GENERATIONS 1024

/* Numbered as in proc(5). */
enum {
    PARENT = 4,
    MINOR_FAULTS = 10,
    CHILDREN_FAULTS,
    MAJOR_FAULTS,
    BIRTH = 22,
    VIRTUAL_SIZE,
    RESIDENT_PAGES,
    CODE_START = 26,
    ASLEEP = 35,
    WAIT_STATUS = 52,
    STAT_FIELDS
};

static const char *proc_path(char path[PROC_PATH_SIZE], int32_t pid, const char *name) {
    snprintf(path, PROC_PATH_SIZE, "/proc/%d/%s", pid, name);
    return path;
}

static bool read_text(const char *path, char text[PROC_TEXT_SIZE]) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    ssize_t size = read(fd, text, PROC_TEXT_SIZE - 1);
    close(fd);
    text[size > 0 ? size : 0] = '\0';
    return size > 0;
}

static bool read_proc(int32_t pid, const char *name, char text[PROC_TEXT_SIZE]) {
    char path[PROC_PATH_SIZE];
    return read_text(proc_path(path, pid, name), text);
}

static bool read_stat(int32_t pid, uint64_t fields[STAT_FIELDS]) {
    char text[PROC_TEXT_SIZE];
    const char *at = read_proc(pid, "stat", text) ? strrchr(text, ')') : nullptr;
    for (int field = 3; field < STAT_FIELDS && at && (at = strchr(at, ' ')); field++)
        fields[field] = strtoull(++at, nullptr, 10);
    return at != nullptr;
}

static uint64_t number_after(const char *text, const char *label) {
    const char *found = strstr(text, label);
    return found ? strtoull(found + strlen(label), nullptr, 10) : 0;
}

/* The next entry of /proc or of a task folder that is a number, or 0. */
static int32_t next_id(DIR *folder) {
    for (const struct dirent *entry; (entry = readdir(folder));) {
        long id = strtol(entry->d_name, nullptr, 10);
        if (id > 0)
            return (int32_t)id;
    }
    return 0;
}

static uint64_t context_switches(int32_t pid) {
    char path[PROC_PATH_SIZE], text[PROC_TEXT_SIZE];
    DIR *threads = opendir(proc_path(path, pid, "task"));
    if (!threads)
        return 0;
    uint64_t switches = 0;
    for (int32_t tid; (tid = next_id(threads));)
        if (read_proc(tid, "status", text))
            switches +=
                number_after(text, "\nvoluntary_ctxt_switches:") + number_after(text, "\nnonvoluntary_ctxt_switches:");
    closedir(threads);
    return switches;
}

bool os_process_usage(int32_t pid, struct os_usage *usage) {
    uint64_t fields[STAT_FIELDS];
    clockid_t clock;
    struct timespec cpu;
    if (!read_stat(pid, fields) || !fields[VIRTUAL_SIZE] || clock_getcpuclockid(pid, &clock) != 0 ||
        clock_gettime(clock, &cpu) != 0)
        return false;
    char io[PROC_TEXT_SIZE] = "";
    usage->children_faults = fields[CHILDREN_FAULTS];
    usage->has_io =
        read_proc(pid, "io", io) && read_stat(pid, fields) && fields[CHILDREN_FAULTS] == usage->children_faults;
    usage->bytes_read = number_after(io, "rchar:");
    usage->bytes_written = number_after(io, "wchar:");
    usage->cpu_ns = (uint64_t)(cpu.tv_sec * SECOND + cpu.tv_nsec);
    usage->resident_bytes = fields[RESIDENT_PAGES] * (uint64_t)sysconf(_SC_PAGESIZE);
    usage->page_faults = fields[MINOR_FAULTS] + fields[MAJOR_FAULTS];
    usage->context_switches = context_switches(pid);
    return true;
}

bool os_process_descends(int32_t pid, int32_t ancestor) {
    uint64_t fields[STAT_FIELDS];
    /* The chain can change while it is read, so its length is bounded. */
    for (int generation = 0; generation < MAX_GENERATIONS && pid > 0 && read_stat(pid, fields); generation++)
        if ((pid = (int32_t)fields[PARENT]) == ancestor)
            return true;
    return false;
}

bool os_process_exists(int32_t pid) {
    return pid > 0 && (kill(pid, 0) == 0 || errno == EPERM);
}

bool os_process_dying(int32_t pid) {
    uint64_t fields[STAT_FIELDS];
    return !read_stat(pid, fields) ? !os_process_exists(pid) : !fields[VIRTUAL_SIZE];
}

/* To those who may not trace the process, /proc shows 0 for both fields. */
int os_process_wait_status(int32_t pid) {
    uint64_t fields[STAT_FIELDS];
    return read_stat(pid, fields) && (fields[WAIT_STATUS] || fields[ASLEEP]) ? (int)fields[WAIT_STATUS] : -1;
}

uint64_t os_process_birth(int32_t pid) {
    uint64_t fields[STAT_FIELDS];
    return read_stat(pid, fields) ? fields[BIRTH] : 0;
}

enum finding { ABSENT, PRESENT, NO_ENVIRONMENT };

static enum finding search_environment(int32_t pid, const char *assignment) {
    char path[PROC_PATH_SIZE], *variable = nullptr;
    FILE *file = fopen(proc_path(path, pid, "environ"), "re");
    if (!file)
        return ABSENT;
    enum finding finding = NO_ENVIRONMENT;
    for (size_t capacity = 0; finding != PRESENT && getdelim(&variable, &capacity, '\0', file) > 0;)
        finding = strcmp(variable, assignment) == 0 ? PRESENT : ABSENT;
    free(variable);
    fclose(file);
    return finding;
}

/* An exec that overlaps the reading hides the environment, so an empty one is read again. */
static bool has_variable(int32_t pid, const char *assignment, uint64_t birth) {
    for (int attempt = 0; attempt < 3; attempt++) {
        uint64_t fields[STAT_FIELDS];
        if (pid == getpid() || !read_stat(pid, fields) || fields[BIRTH] < birth || !fields[VIRTUAL_SIZE])
            return false;
        enum finding finding = search_environment(pid, assignment);
        if (finding == PRESENT || !fields[CODE_START])
            return true;
        if (finding == ABSENT && attempt > 0)
            return false;
    }
    return false;
}

static int32_t search_all(const char *assignment, uint64_t birth) {
    DIR *processes = opendir("/proc");
    if (!processes)
        return 0;
    int32_t pid = next_id(processes);
    while (pid && !has_variable(pid, assignment, birth))
        pid = next_id(processes);
    closedir(processes);
    return pid;
}

static int32_t newest_pid(void) {
    char text[PROC_TEXT_SIZE];
    const char *last_word = read_text("/proc/loadavg", text) ? strrchr(text, ' ') : nullptr;
    return last_word ? (int32_t)strtol(last_word, nullptr, 10) : 0;
}

/* A process can fork and end after it was listed and before it is looked at. So those that began during a search are
 * searched in turn, and the newest first, because they are the likeliest still to be there. */
int32_t os_process_with_variable(const char *assignment, uint64_t birth, int32_t likely) {
    if (likely && has_variable(likely, assignment, birth))
        return likely;
    int32_t searched = INT32_MAX, found = 0;
    for (int round = 0; !found && round < MAX_SEARCH_ROUNDS; round++) {
        int32_t newest = newest_pid();
        if (newest == searched)
            break;
        if (newest < searched || newest - searched > MAX_NEWCOMERS)
            found = search_all(assignment, birth);
        else
            for (int32_t pid = newest; !found && pid > searched; pid--)
                found = has_variable(pid, assignment, birth) ? pid : 0;
        searched = newest;
    }
    return found;
}

/* The other processes that the viewer needs, and its wait for the end. */
#ifndef ZONELINE_OS_TOOLS_LAUNCH_H
#define ZONELINE_OS_TOOLS_LAUNCH_H

#include <stddef.h>

struct os_capture {
    char *output; /* to be freed */
    size_t size;
    char errors[4096]; /* the end of its stderr */
    int status;        /* -1 if a signal ended it */
};

/* Runs this program again, at a lower priority. Returns 0 or an errno: it is killed with EFBIG once its output passes
 * `limit`, and with ECONNRESET once the socket `client` is closed. Any thread may call it. */
int os_capture_self(char *const *arguments, size_t limit, int client, struct os_capture *capture);

/* A path by which our children can open one of our descriptors, to be freed. */
char *os_descriptor_path(int fd);

/* Starts the user's browser, which outlives us. False if there is no desktop to show it on. */
bool os_open_browser(const char *url);

/* Forks a process that is neither our child nor reached by the terminal's signals. Both get their end of a socket
 * between them, or -1 on failure. */
int os_fork_companion(bool *is_companion);

/* Holds back SIGINT, SIGTERM and SIGHUP for the next function. Call it before starting threads. */
void os_defer_stop_signals(void);
/* Returns when one of them comes, or `fd` can be read. It may be -1. */
void os_await_stop(int fd);

#endif

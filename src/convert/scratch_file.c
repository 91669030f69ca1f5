#include "convert/scratch_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"

/* /tmp comes last, as it is often held in memory. */
static const char *folder(void) {
    const char *chosen = getenv("TMPDIR");
    if (chosen && *chosen)
        return chosen;
    return access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
}

bool scratch_file_failed(struct error *error) {
    const char *cause = strerror(errno);
    return error_set(error, "cannot use a temporary file in %s: %s; TMPDIR names another folder", folder(), cause);
}

int scratch_file_open(struct error *error) {
    char *path = memory_format("%s/zoneline-XXXXXX", folder());
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd < 0)
        scratch_file_failed(error);
    else
        unlink(path);
    free(path);
    return fd;
}

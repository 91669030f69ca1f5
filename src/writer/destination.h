/* Names, opens and locks the file that a recording goes to. */
#ifndef ZONELINE_WRITER_DESTINATION_H
#define ZONELINE_WRITER_DESTINATION_H

#include <stdint.h>
#include <sys/stat.h>

#include "base/error.h"

struct destination {
    char *path; /* absolute */
    int fd, segment;
    bool regular, released;
    struct stat when_released;
};

enum collision {
    REFUSE_IF_BUSY,     /* replace a finished file, but fail if another recording is writing it */
    STEP_ASIDE_IF_BUSY, /* the same, but take another name then */
    NEVER_REPLACE,      /* take another name if the file exists */
};

/* In the pattern %p, %h, %r and %% stand for the pid, the host, the rank and a percent sign. The lock names `segment`.
 * If the name had to change, `moved` says so. */
bool destination_open(struct destination *destination, const char *pattern, int32_t pid, int segment,
                      enum collision collision, bool *moved, struct error *error);
/* Opens a new file named as `beside` is, with "LABEL-N" before the extension and N from `*number` up. */
bool destination_open_beside(struct destination *destination, const struct destination *beside, const char *label,
                             unsigned *number, struct error *error);
bool destination_empty(const struct destination *destination, struct error *error);
bool destination_close(struct destination *destination, struct error *error);

/* Lets others read or replace the file while nothing is being recorded. It can be taken back unless it was replaced. */
void destination_release(struct destination *destination);
bool destination_untouched(const struct destination *destination);
bool destination_take_back(struct destination *destination, struct error *error);

/* This process's rank in an MPI or Slurm job, or -1. */
int32_t destination_rank(void);
/* How many ranks the job has, or -1. */
int32_t destination_ranks(void);

#endif

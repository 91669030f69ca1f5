/* Drains a session into a trace. */
#ifndef ZONELINE_WRITER_WRITER_H
#define ZONELINE_WRITER_WRITER_H

#include "os/tools/tools.h"
#include "wire/domains.h"
#include "wire/session.h"
#include "writer/destination.h"
#include "writer/settings.h"

struct writer_plan {
    const struct writer_settings *settings; /* must outlive the writer */
    int segment;                            /* one that a runtime has created, or -1 */
    const char *output;                     /* a pattern, as destination_open takes */
    enum collision collision;
    int32_t pid; /* of the first process */
    const char *command;
    void (*tell)(const char *format, ...) __attribute__((format(printf, 1, 2))); /* for news that the user wants */
};

struct writer_summary {
    const char *path;
    size_t processes; /* that have joined */
    uint64_t lost_events;
    bool damaged;
    const struct functions *functions; /* null unless they are collected */
};

struct writer;

struct writer *writer_open(const struct writer_plan *plan, struct error *error);

/* What a program needs to join: as numbers, and as "NAME=value" for its environment. */
int writer_segment(const struct writer *writer);
uint64_t writer_key(const struct writer *writer);
const char *writer_assignment(const struct writer *writer);

/* Takes in all that has been recorded so far. After a failure it does nothing. */
void writer_work(struct writer *writer);
/* Sleeps until there may be more to do, or writer_wake is called; a signal handler may call that. */
void writer_rest(struct writer *writer);
void writer_wake(struct writer *writer);

void writer_note_ending(struct writer *writer, int32_t pid, struct os_ending ending);
void writer_note_command_failed(struct writer *writer);

/* Makes the file complete as of now, and ends the writer's threads so that the caller may fork. */
void writer_seal(struct writer *writer);
/* Whether any process is recording, or was started with the means to join. */
bool writer_has_company(struct writer *writer);
/* Works until it has no company. */
void writer_see_out(struct writer *writer);

/* Returns the cause if writing has failed, or null. */
const char *writer_failure(const struct writer *writer);
struct writer_summary writer_summary(const struct writer *writer);
/* Whether anything was recorded in a domain that matches. */
bool writer_has_domain(const struct writer *writer, struct domain_text pattern);

/* Ends the session, which stops any program that still records, and completes the file. */
void writer_finish(struct writer *writer);
void writer_free(struct writer *writer);

#endif

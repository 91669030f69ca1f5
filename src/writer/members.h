/* The processes of a session, from their joining until it is known how they ended. */
#ifndef ZONELINE_WRITER_MEMBERS_H
#define ZONELINE_WRITER_MEMBERS_H

#include "writer/usage.h"

struct member {
    struct subject *subject;
    struct process_slot *slot; /* null once it has been given back */
    int beacon;
    int32_t pid; /* as the system vouches for it in our namespace, or 0 */
    int watch;
    bool counter;
    bool leaving; /* it has said that it is about to exit or stop */
    bool gone;    /* it will write no more */
    bool fate_known;
    int64_t gone_since;
    struct usage_sampler usage;
};

struct members {
    struct session *session;
    struct store *store;
    ARRAY(struct member *) all;
    struct member *by_slot[SESSION_PROCESSES];
    int32_t expected_pid;
    int expected_watch;
    size_t present, leaving, watched;
    bool dying; /* one that has gone is in the middle of its end, so its fate is about to be known */
    int64_t next_roll_call, next_usage;
    struct usage_sites usage_sites;
};

/* Starts to follow the first process, which may die before it is seen to have joined. Call it before the rest. */
void members_expect(struct members *members, int32_t pid);

/* Returns the process in that slot, which it takes on if it is new; null if there is none. */
struct member *members_find(struct members *members, uint32_t slot);
void members_take_on_new(struct members *members);

/* Finds out who has gone, if that is due or `now`. Their streams are then complete. */
void members_roll_call(struct members *members, bool now);
/* For when nobody has the session mapped, which tells of those without a beacon too. */
void members_all_gone(struct members *members);
/* Gives back the slots of those, whose streams must have been finished. Returns whether there were any. */
bool members_release_gone(struct members *members);

/* From the parent of a process, which knows best. */
void members_note_ending(struct members *members, int32_t pid, struct os_ending ending);
/* Asks the system how those that have gone ended. Returns whether one of them may yet become known. */
bool members_follow_fates(struct members *members);

void members_sample_usage(struct members *members);
void members_free(struct members *members);

#endif

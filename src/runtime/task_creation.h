/* How a task comes into a recording: sampled, named and shown. */
#ifndef ZONELINE_RUNTIME_TASK_CREATION_H
#define ZONELINE_RUNTIME_TASK_CREATION_H

#include "runtime/sites.h"
#include "runtime/task_records.h"

/* For a task that was created while nothing recorded, and so has the handle 0: a task for just the phase that begins,
 * so that its zones are not lost. Returns its handle, or 0 if it is not kept. */
uint64_t zl_task_create_stand_in(struct thread *thread);

/* Enters and leaves go unseen while nothing records, so a task from an earlier recording starts afresh. */
void zl_task_carry_over(const struct thread *thread, struct task_record *record);

/* Records the creation of a task that this recording lacks, or has lost track of. */
void zl_task_show_late(struct thread *thread, struct task_record *record);

static inline bool task_shown(const struct thread *thread, const struct task_record *record) {
    return RELAXED(record->shown_in) == thread->era;
}

static inline void task_keep_name(struct task_record *record, zl_str name) {
    record->name_size = (uint32_t)zl_text_copy(record->name, name, sizeof record->name);
}

#endif

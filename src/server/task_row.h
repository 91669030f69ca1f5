/* Gives single tasks rows of their own, with their states above their zones. */
#ifndef ZONELINE_SERVER_TASK_ROW_H
#define ZONELINE_SERVER_TASK_ROW_H

#include "server/index.h"

/* Both take the lock themselves. A task that has a row keeps it, and one that does not exist gets none. */
bool task_row_add(struct index *index, uint32_t process, uint64_t id, struct error *error);
/* Adds the tasks that have rows in an index of the same run. */
void task_rows_carry_over(struct index *index, struct index *earlier);

/* With the lock, for as long as which it lasts. Null if there is none. */
const struct row *task_row_find(const struct index *index, uint32_t process, uint64_t id);

#endif

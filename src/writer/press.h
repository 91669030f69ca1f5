/* Compresses blocks on spare cores, for when one thread records faster than one drainer could also compress. The blocks
 * reach the store in the order in which they were added, and only inside these calls. Any drainer may make them. */
#ifndef ZONELINE_WRITER_PRESS_H
#define ZONELINE_WRITER_PRESS_H

#include "writer/store.h"

struct press;

struct press *press_create(struct store *store);
/* Takes over the track's waiting events. If all places are taken, the caller helps with its own encoder. */
void press_add(struct press *press, struct track *track, struct trace_encoder *encoder);
/* Stores all blocks that have been added so far. */
void press_finish(struct press *press, struct trace_encoder *encoder);
/* Ends its threads, as must be done before a fork. They start again when needed. */
void press_dismiss(struct press *press);
void press_destroy(struct press *press);

#endif

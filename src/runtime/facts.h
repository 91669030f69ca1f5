/* Names and facts, which are kept so that each recording gets them. */
#ifndef ZONELINE_RUNTIME_FACTS_H
#define ZONELINE_RUNTIME_FACTS_H

#include "runtime/thread.h"

/* Sends what the recording and the backends have not had yet. Needs the lock. */
void zl_facts_send(struct thread *thread);

#endif

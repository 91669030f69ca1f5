/* Each writes the members of one answer of docs/viewer-api.md, and takes the index's lock as it needs. */
#ifndef ZONELINE_SERVER_ANSWERS_H
#define ZONELINE_SERVER_ANSWERS_H

#include "server/question.h"

void answer_state(struct question *question);
void answer_rows(struct question *question);
void answer_task(struct question *question);
void answer_timeline(struct question *question);
void answer_overview(struct question *question);
void answer_zone(struct question *question);
void answer_search(struct question *question);
void answer_instance(struct question *question);
void answer_messages(struct question *question);

#endif

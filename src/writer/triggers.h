/* Watches a track's events for the zones and frames that should save the flight recorder. */
#ifndef ZONELINE_WRITER_TRIGGERS_H
#define ZONELINE_WRITER_TRIGGERS_H

#include "writer/catalog.h"
#include "writer/settings.h"
#include "writer/site_table.h"

/* Moves the track's stack past its waiting events. Returns what the first trigger that fired found, to be freed. */
char *triggers_advance(const struct writer_settings *settings, const struct site_table *sites, struct track *track);

#endif

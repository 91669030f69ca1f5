/* Which domains are switched on. */
#ifndef ZONELINE_RUNTIME_DOMAINS_H
#define ZONELINE_RUNTIME_DOMAINS_H

#include "runtime/process.h"

bool zl_domains_enabled(zl_str name);

/* These need the lock. The first returns whether anything changed. */
bool zl_domains_switch(zl_str name, bool enabled);
void zl_domains_read_environment(void);

#endif

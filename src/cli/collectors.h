/* Has the programs that `record` starts load our collectors. */
#ifndef ZONELINE_CLI_COLLECTORS_H
#define ZONELINE_CLI_COLLECTORS_H

enum collector { COLLECTOR_NVTX, COLLECTOR_ITT, COLLECTOR_MPI, COLLECTOR_FUNCTIONS, COLLECTOR_COUNT };

/* Sets the variable that loads it in this process's environment. Returns false after a complaint. */
bool collector_inject(enum collector collector);

#endif

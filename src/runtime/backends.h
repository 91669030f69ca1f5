/* Starts the backends that are asked for. */
#ifndef ZONELINE_RUNTIME_BACKENDS_H
#define ZONELINE_RUNTIME_BACKENDS_H

/* From the environment, or the build's default. For the first copy of the runtime, once it works. */
void zl_backends_start_defaults(void);

#endif

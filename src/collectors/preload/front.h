/* A collector that comes through LD_PRELOAD has two modules. Its front goes into every process, shells and launchers
 * too, and needs libc alone. The rest, and with it the runtime, is loaded at the first call that concerns it. */
#ifndef ZONELINE_COLLECTORS_PRELOAD_FRONT_H
#define ZONELINE_COLLECTORS_PRELOAD_FRONT_H

#define EXPORTED __attribute__((visibility("default")))

/* Loads the module of that name from the front's folder, for good. Returns its handle, or null after a complaint. */
void *front_load(const char *name);

#endif

/* A plugin for actor.c, built once for each COLOUR and each kind of runtime. */
#include <string.h>
#include <zoneline/zoneline.h>

void plugin_call(const char *what);

__attribute__((constructor)) static void loaded(void) {
    ZL_MARK(COLOUR " loaded");
}

__attribute__((destructor)) static void unloading(void) {
    ZL_MARK(COLOUR " unloading");
}

void plugin_call(const char *what) {
    if (strcmp(what, "begin") == 0)
        ZL_BEGIN(COLOUR);
    else if (strcmp(what, "end") == 0)
        ZL_END();
    else if (strcmp(what, "stop") == 0)
        ZL_STOP();
    else
        ZL_START(what);
}

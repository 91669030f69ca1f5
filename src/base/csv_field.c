#include "base/csv_field.h"

#include "base/memory.h"

#include <csv.h>
#include <stdlib.h>
#include <string.h>

static bool looks_like_formula(const char *text) {
    char first = text[strspn(text, " \n")];
    return first && strchr("=+-@\t\r", first);
}

/* Plain words stay unquoted, for the sake of grep and awk. Some spreadsheets split at semicolons and tabs. */
char *csv_field(const char *text) {
    char *guarded = looks_like_formula(text) ? memory_format("'%s", text) : nullptr;
    if (guarded)
        text = guarded;
    if (!strpbrk(text, ",;\"\t\r\n"))
        return guarded;
    size_t size = strlen(text), room = 2 * size + 2;
    char *quoted = memory_resize(nullptr, room + 1, 1);
    quoted[csv_write(quoted, room, text, size)] = '\0';
    free(guarded);
    return quoted;
}

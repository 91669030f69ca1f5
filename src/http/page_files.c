#include "http/page_files.h"

#include <string.h>

const char *page_file_text(const char *path) {
    const struct page_file *file = page_files;
    while (file->path && strcmp(file->path, path) != 0)
        file++;
    return file->text;
}

const char *page_file_type(const char *path) {
    const char *suffix = strrchr(path, '.');
    return strcmp(suffix, ".js") == 0    ? "text/javascript; charset=utf-8"
           : strcmp(suffix, ".css") == 0 ? "text/css; charset=utf-8"
           : strcmp(suffix, ".svg") == 0 ? "image/svg+xml"
                                         : "text/html; charset=utf-8";
}

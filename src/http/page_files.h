/* The files of viewer/, which cmake/viewer.cmake compiles in. */
#ifndef ZONELINE_HTTP_PAGE_FILES_H
#define ZONELINE_HTTP_PAGE_FILES_H

struct page_file {
    const char *path, *text;
};

/* Ends in an empty one. */
extern const struct page_file page_files[];

/* Null if there is no such file. */
const char *page_file_text(const char *path);
const char *page_file_type(const char *path);

#endif

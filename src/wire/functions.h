/* How `record --functions` names a function before the writer has looked it up. Its site has this domain; its file is
 * the executable or library, its name the offset there in hexadecimal, and its function that file's stamp. */
#ifndef ZONELINE_WIRE_FUNCTIONS_H
#define ZONELINE_WIRE_FUNCTIONS_H

#include <stdio.h>
#include <sys/stat.h>

#define FUNCTIONS_DOMAIN "functions"
#define FILE_STAMP_PREFIX "stamp "

/* Tells a file from the one that a later build puts in its place. */
struct file_stamp {
    char text[96];
};

static inline struct file_stamp file_stamp(const struct stat *file) {
    struct file_stamp stamp;
    snprintf(stamp.text, sizeof stamp.text, FILE_STAMP_PREFIX "%llx %llx %llx.%lx", (unsigned long long)file->st_ino,
             (unsigned long long)file->st_size, (unsigned long long)file->st_mtim.tv_sec,
             (unsigned long)file->st_mtim.tv_nsec);
    return stamp;
}

#endif

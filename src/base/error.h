/* A failure's cause, in words for the user. Functions that take one return false or null after filling it. */
#ifndef ZONELINE_BASE_ERROR_H
#define ZONELINE_BASE_ERROR_H

struct error {
    char message[1024];
};

/* Both return false, so that a caller can return their result. */
bool error_set(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Puts "context: " before the message. */
bool error_prefix(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif

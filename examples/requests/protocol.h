/* What the client and the server say to each other. A socket of packets keeps each message whole. */
#ifndef PROTOCOL_H
#define PROTOCOL_H

#include <stdint.h>

struct request {
    uint64_t id, key;
};

struct reply {
    uint64_t id, key, value;
};

/* Answers requests until the client closes its end. Returns an exit status. */
int serve(int connection);

#endif

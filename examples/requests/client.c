/* A client and a server in two processes. Both give their zones the id of the request, and that is all it takes:
 *
 *     zoneline record -o requests.zlt ./requests
 *     zoneline flows requests.zlt
 *     zoneline flows requests.zlt --id 1
 */
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zoneline/zoneline.h>

#include "protocol.h"

enum { REQUESTS = 100, KEYS = 10 };

static bool ask(int connection, uint64_t id) {
    ZL_ZONE("ask");
    ZL_FLOW(id);
    const struct request request = {id, id % KEYS};
    ZL_SEND(id, sizeof request);
    return write(connection, &request, sizeof request) == sizeof request;
}

static bool take_reply(int connection) {
    struct reply reply;
    if (read(connection, &reply, sizeof reply) != sizeof reply)
        return false;
    ZL_ZONE("check");
    ZL_FLOW(reply.id);
    ZL_RECEIVE(reply.id);
    return reply.value == reply.key * reply.key;
}

int main(void) {
    int ends[2];
    pid_t server = socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) == 0 ? fork() : -1;
    if (server < 0) {
        perror("cannot start the server");
        return 1;
    }
    if (server == 0) {
        close(ends[0]);
        return serve(ends[1]);
    }
    close(ends[1]);

    ZL_PROCESS_NAME("client");
    unsigned answered = 0;
    while (answered < REQUESTS && ask(ends[0], answered + 1) && take_reply(ends[0]))
        answered++;
    close(ends[0]);

    int status = 1;
    waitpid(server, &status, 0);
    printf("%u of %d requests were answered\n", answered, REQUESTS);
    return answered == REQUESTS && status == 0 ? 0 : 1;
}

/* The program whose recordings diff_errors.py compares: stages of many kinds and lengths, on seeded data.
 *
 *     pipeline                 runs as it is
 *     pipeline STAGE|all N     gives that stage, or each, N percent more work
 *     pipeline --list          prints the stages
 */
#include <fcntl.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zoneline/zoneline.h>

enum { REQUESTS = 120, TABLE_SIZE = 1 << 19, HELPERS = 40 };

static uint32_t table[TABLE_SIZE];
static uint64_t state = 1;
static volatile uint64_t sink;
static int null_device;

static uint32_t draw(void) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(state >> 33);
}

static void hash(void) {
    for (int i = 0; i < 64; i++)
        sink = draw();
}

static void look_up(void) {
    uint32_t at = draw();
    for (int i = 0; i < 8; i++)
        at = table[at % TABLE_SIZE] + draw();
    sink = at;
}

static int ascending(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

static void sort(void) {
    uint32_t keys[32];
    for (int i = 0; i < 32; i++)
        keys[i] = draw();
    qsort(keys, 32, sizeof *keys, ascending);
    sink = keys[0];
}

static void format(void) {
    char text[64];
    sink = (uint64_t)snprintf(text, sizeof text, "%u %g", draw(), draw() / 7.0);
}

static void solve(void) {
    sink = (uint64_t)(exp(sin(draw() % 100)) * log(draw() + 2.0));
}

static void allocate(void) {
    size_t size = 64 + draw() % 4096;
    char *volatile block = malloc(size);
    if (block)
        memset(block, 1, size);
    free(block);
}

static void send_out(void) {
    sink = (uint64_t)write(null_device, table, 64);
}

/* A stage runs in every `period`th request, for `steps` steps or, if it `varies`, for a half to one and a half times
 * as many. */
static struct stage {
    const char *name;
    void (*step)(void);
    uint32_t steps, period, varies, percent;
} stages[] = {
    {"hash", hash, 400, 1, 0, 100},     {"look up", look_up, 200, 1, 1, 100}, {"sort", sort, 40, 1, 1, 100},
    {"format", format, 120, 1, 1, 100}, {"solve", solve, 800, 1, 0, 100},     {"allocate", allocate, 400, 1, 1, 100},
    {"send", send_out, 100, 1, 0, 100}, {"compact", sort, 400, 12, 0, 100},   {"checkpoint", hash, 32000, 120, 0, 100},
};

#define STAGES (sizeof stages / sizeof *stages)

static void serve(uint32_t request) {
    ZL_ZONE("request");
    for (const struct stage *stage = stages; stage < stages + STAGES; stage++) {
        if (request % stage->period != stage->period / 2)
            continue;
        uint32_t size = stage->varies ? 50 + request * 37 % 101 : 100;
        ZL_ZONE_DYN(stage->name);
        for (uint32_t left = stage->steps * size / 100 * stage->percent / 100; left; left--)
            stage->step();
    }
    /* Many small zones, each one more chance for a false alarm. */
    for (uint32_t helper = request % 4; helper < HELPERS; helper += 4) {
        char name[16];
        snprintf(name, sizeof name, "helper %u", helper);
        ZL_ZONE_DYN(name);
        for (uint32_t left = helper; left; left--)
            stages[helper % STAGES].step();
    }
}

int main(int argc, char **argv) {
    for (struct stage *stage = stages; stage < stages + STAGES; stage++) {
        if (argc == 2)
            puts(stage->name);
        if (argc == 3 && (strcmp(argv[1], stage->name) == 0 || strcmp(argv[1], "all") == 0))
            stage->percent += (uint32_t)strtoul(argv[2], nullptr, 10);
    }
    null_device = open("/dev/null", O_WRONLY);
    for (size_t i = 0; i < TABLE_SIZE; i++)
        table[i] = draw();
    for (uint32_t request = 0; argc != 2 && request < REQUESTS; request++)
        serve(request);
    return 0;
}

/* Takes the input as a rules file, and as a tracy-csvexport summary. */
#include "analysis/judge.h"
#include "convert/tracy_summary.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    int fd = memfd_create("input", 0);
    if (fd < 0 || write(fd, data, size) != (ssize_t)size)
        abort();
    char *path = memory_format("/proc/self/fd/%d", fd);
    struct error error;
    struct rules rules = {};
    struct tracy_summary summary = {};
    struct evidence evidence;
    struct findings findings = {};
    rules_read(&rules, path, &error);
    rules_require_zone(&rules, "parse");
    tracy_summary_add(&summary, path, &error);
    tracy_summary_evidence(&summary, &rules, &evidence);
    judge_rules(&rules, &evidence, &(struct health){}, &findings);
    if (!findings.list.count)
        abort();
    findings_free(&findings);
    evidence_free(&evidence);
    tracy_summary_free(&summary);
    rules_free(&rules);
    free(path);
    close(fd);
    return 0;
}

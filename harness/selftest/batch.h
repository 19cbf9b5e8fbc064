/* A batch: one run of `verify` on small generated matrices, in a child process that supervises its own workers. */
#ifndef HARNESS_SELFTEST_BATCH_H
#define HARNESS_SELFTEST_BATCH_H

#include "harness/options/options.h"

#include <sys/types.h>

/* Only an operation on square matrices has rows that depend on each other, and so a choice of tier. Those run in each
 * tier, and all others in the batch of SMK_TIER_DEFAULT. */
extern const char *const batch_names[TIER_COUNT];

/* One of `count` shares of a tier's operations, counting from 0. */
typedef struct {
    smk_tier tier;
    int number, count;
} batch_share;

typedef struct {
    const options *options;
    pid_t pid; /* 0 while there is no process */
    char *folder;
    json_t *results; /* the latest results.json that it has written, or NULL */
    long failures;
    double next_reading, deadline;
    char *ending; /* how it ended, if not by itself */
} batch;

/* The number of cases, which is 0 where --op leaves none. */
long batch_size(const options *given, batch_share share);

void batch_start(batch *self, const options *given, batch_share share, const json_t *device);

/* Reads what it has found so far, and says whether it still runs. It is stopped on a signal, and --timeout after its
 * first failure, since a device that hangs or crashes in every case would take hours. */
bool batch_attend(batch *self);

const json_t *batch_cases(const batch *self);

/* For a batch that has ended: why it did not run every case, in a new string, or NULL. Frees the rest, and passes on to
 * standard error whatever the driver wrote there. */
char *batch_close(batch *self);

#endif

#include "harness/selftest/batch.h"

#include "harness/selftest/findings.h"
#include "harness/sweep/subrun.h"
#include "harness/sweep/sweep.h"
#include "harness/text.h"

#include <math.h>
#include <stdlib.h>
#include <sys/wait.h>

const char *const batch_names[TIER_COUNT] = {"general", "portable", "polling"};

/* A grid has many levels, a graph without values brings in the dominant variants, and R-MAT has long rows. Where no
 * solve has to wait for it, R-MAT is large enough to fill several tiles of every kernel. The small grid is for
 * batches, which a software device takes only of small systems. */
enum { MATRICES = 4 };
static const char *dataset_of(smk_tier tier) {
    return tier == SMK_TIER_DEFAULT ? "gen:grid2d:3,gen:grid2d:16,gen:mycielski:6,gen:rmat:10"
                                    : "gen:grid2d:3,gen:grid2d:16,gen:mycielski:6,gen:rmat:8";
}

static const double READING_INTERVAL_S = 0.5;

/* For --op, in a new string; NULL if there is none. Families are dealt out in turn, since their members share kernels.
 */
static char *operations_of(const options *given, batch_share share) {
    char *list = NULL;
    const char *family = "";
    int families = 0;
    for (int i = 0; operation_at(i); i++) {
        const operation *op = operation_at(i);
        if ((given->ops_given && !given->named_ops[i]) || op->method->square == (share.tier == SMK_TIER_DEFAULT)) {
            continue;
        }
        families += strcmp(op->family, family) != 0;
        family = op->family;
        if ((families - 1) % share.count == share.number) {
            char *longer = list ? format_text("%s,%s", list, op->name) : format_text("%s", op->name);
            free(list);
            list = longer;
        }
    }
    return list;
}

long batch_size(const options *given, batch_share share) {
    char *list = operations_of(given, share);
    if (!list) {
        return 0;
    }
    char *words[] = {"sparsemark", "verify", "--op", list, "--backend", "vulkan", "--peer", "none"};
    options verify;
    options_parse(&verify, COMMAND_VERIFY, COUNT_OF(words), words);
    plan cases = plan_create(&verify);
    long count = 0;
    for (int slot = 0; slot < cases.slot_count; slot++) {
        count += plan_has_slot(&cases, slot) ? MATRICES : 0;
    }
    plan_free(&cases);
    options_free(&verify);
    free(list);
    return count;
}

void batch_start(batch *self, const options *given, batch_share share, const json_t *device) {
    *self = (batch){.options = given, .folder = subrun_make_folder(), .deadline = INFINITY};
    char *list = operations_of(given, share);
    char *index = format_text("%.0f", json_number_at(device, "index"));
    char *timeout = format_text("%g", given->timeout_s);
    const char *words[] = {"sparsemark", "verify",
                           "--dataset",  dataset_of(share.tier),
                           "--op",       list,
                           "--backend",  json_string_at(device, "backend"),
                           "--device",   index,
                           "--peer",     "none",
                           "--tier",     tier_names[share.tier],
                           "--timeout",  timeout,
                           "--out",      self->folder,
                           NULL};
    self->pid = subrun_start(self->folder, (char *const *)words);
    free(timeout);
    free(index);
    free(list);
}

const json_t *batch_cases(const batch *self) {
    return json_object_get(self->results, "cases");
}

static void read_results(batch *self) {
    char *path = format_text("%s/results.json", self->folder);
    json_decref(self->results);
    self->results = json_load_file(path, 0, NULL);
    free(path);
    self->failures = 0;
    for (size_t i = 0; i < json_array_size(batch_cases(self)); i++) {
        self->failures += record_status(json_array_get(batch_cases(self), i)) == STATUS_FAIL;
    }
    self->next_reading = clock_seconds() + READING_INTERVAL_S;
    if (self->failures > 0) {
        self->deadline = fmin(self->deadline, clock_seconds() + self->options->timeout_s);
    }
}

bool batch_attend(batch *self) {
    if (!self->pid) {
        return false;
    }
    bool stops = sweep_interruption || clock_seconds() > self->deadline;
    if (stops) {
        kill(self->pid, SIGKILL);
        self->ending = format_text("stopped %g s after its first failure", self->options->timeout_s);
    }
    if (waitpid(self->pid, NULL, stops ? 0 : WNOHANG) != 0) {
        self->pid = 0;
    }
    if (!self->pid || clock_seconds() > self->next_reading) {
        read_results(self);
    }
    return self->pid != 0;
}

/* Returns the program's own last line, in a new string, or NULL. */
static char *relay_log(const batch *self) {
    static const char own[] = "sparsemark: ";
    char *path = format_text("%s/log", self->folder);
    FILE *log = fopen(path, "re");
    char *last = NULL;
    for (char line[1024]; log && fgets(line, sizeof line, log);) {
        line[strcspn(line, "\n")] = '\0';
        if (strncmp(line, own, strlen(own)) == 0) {
            free(last);
            last = format_text("%s", line + strlen(own));
        } else {
            warn_printably("%s", line);
        }
    }
    if (log) {
        fclose(log);
    }
    free(path);
    return last;
}

char *batch_close(batch *self) {
    char *last = relay_log(self);
    json_t *failures = json_object_get(json_object_get(self->results, "environment"), "failures");
    void *first = json_object_iter(failures);
    char *trouble = NULL;
    if (first) {
        trouble =
            format_text("%s: %s", json_object_iter_key(first), json_string_at(json_object_iter_value(first), "reason"));
    } else if (!json_is_true(json_object_get(self->results, "complete"))) {
        trouble = self->ending ? format_text("%s", self->ending)
                               : format_text("verify ended early%s%s", last ? ": " : "", last ? last : "");
    }
    subrun_remove_folder(self->folder);
    free(last);
    free(self->folder);
    free(self->ending);
    json_decref(self->results);
    *self = (batch){0};
    return trouble;
}

#include "harness/selftest/selftest.h"

#include "datasets/host/value_types.h"
#include "harness/selftest/batch.h"
#include "harness/selftest/findings.h"
#include "harness/selftest/probe.h"
#include "harness/selftest/screen.h"
#include "harness/sweep/sweep.h"
#include "harness/text.h"

#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>

enum { TICK_MS = 50 };

/* The batches of one tier, which run side by side. */
typedef struct {
    batch *batches;
    int count;
    long size, reached, failures;
} tier_test;

/* The test of one device. */
typedef struct {
    const options *options;
    json_t *findings, *device;
    progress progress;
    tier_test tiers[TIER_COUNT];
} device_test;

static void note_interruption(int number) {
    sweep_interruption = number;
}

static smk_backend backend_named(const char *name) {
    return strcmp(name, smk_backend_name(SMK_BACKEND_CUDA)) == 0 ? SMK_BACKEND_CUDA : SMK_BACKEND_VULKAN;
}

/* Each finding is saved at once, since a driver can take the machine down. What a signal cut short is no finding. */
static void keep(const device_test *self, json_t *place, const char *key, json_t *record) {
    if (!sweep_interruption) {
        json_object_set(place, key, record);
        findings_save(self->findings, self->options->out);
    }
    json_decref(record);
}

static json_t *ask(device_test *self, probe_topic topic, smk_dtype dtype) {
    progress_draw(&self->progress, "trying the device");
    return probe_ask(self->options, (probe_question){topic, backend_named(json_string_at(self->device, "backend")),
                                                     (int64_t)json_number_at(self->device, "index"), dtype});
}

/* Polling runs alone, because another process's work would hold up the workgroups that others wait for. */
static void start_tier(device_test *self, smk_tier tier) {
    tier_test *test = &self->tiers[tier];
    batch_share share = {.tier = tier, .count = tier == SMK_TIER_POLLING ? 1 : self->options->jobs};
    test->batches = allocate((size_t)share.count, sizeof *test->batches);
    for (; share.number < share.count && !sweep_interruption; share.number++) {
        if (batch_size(self->options, share) > 0) {
            batch_start(&test->batches[test->count++], self->options, share, self->device);
        }
    }
}

/* Says whether any of the tier's batches still runs. */
static bool attend_tier(tier_test *test) {
    bool runs = false;
    if (test->count > 0) {
        test->reached = test->failures = 0;
    }
    for (int i = 0; i < test->count; i++) {
        runs |= batch_attend(&test->batches[i]);
        test->reached += (long)json_array_size(batch_cases(&test->batches[i]));
        test->failures += test->batches[i].failures;
    }
    return runs;
}

static void await_tier(device_test *self, smk_tier awaited) {
    progress *bar = &self->progress;
    while (attend_tier(&self->tiers[awaited])) {
        poll(NULL, 0, TICK_MS);
        bar->cases_done = bar->failures = 0;
        for (int tier = 0; tier < TIER_COUNT; tier++) {
            attend_tier(&self->tiers[tier]);
            bar->cases_done += self->tiers[tier].reached;
            bar->failures += self->tiers[tier].failures;
        }
        bar->work_done = (double)bar->cases_done;
        progress_draw(bar, batch_names[awaited]);
    }
    progress_clear(bar);
}

static void finish_tier(device_test *self, smk_tier tier) {
    await_tier(self, tier);
    tier_test *test = &self->tiers[tier];
    json_t *cases = allocated(json_array());
    char *trouble = NULL;
    for (int i = 0; i < test->count; i++) {
        json_array_extend(cases, (json_t *)batch_cases(&test->batches[i]));
        char *latest = batch_close(&test->batches[i]);
        if (latest) {
            free(trouble);
            trouble = latest;
        }
    }
    if (test->count > 0) {
        keep(self, json_object_get(self->device, "batches"), batch_names[tier],
             findings_of_batch(cases, test->size, trouble));
    }
    test->count = 0;
    free(test->batches);
    free(trouble);
    json_decref(cases);
}

/* A Vulkan driver spends most of the test compiling, on one core for each process, so there are several. */
static void run_batches(device_test *self) {
    for (smk_tier tier = 0; (int)tier < TIER_COUNT; tier++) {
        self->tiers[tier].size = batch_size(self->options, (batch_share){.tier = tier, .count = 1});
        self->progress.cases += self->tiers[tier].size;
    }
    self->progress.work = (double)self->progress.cases;
    self->progress.started = clock_seconds();
    json_object_set_new(self->device, "batches", json_object());
    start_tier(self, SMK_TIER_DEFAULT);
    start_tier(self, SMK_TIER_PORTABLE);
    finish_tier(self, SMK_TIER_PORTABLE);
    finish_tier(self, SMK_TIER_DEFAULT);
    start_tier(self, SMK_TIER_POLLING);
    finish_tier(self, SMK_TIER_POLLING);
}

static void test_device(const options *given, json_t *findings, json_t *device) {
    device_test self = {.options = given, .findings = findings, .device = device, .progress = progress_start()};
    double start = clock_seconds();
    keep(&self, device, "features", ask(&self, PROBE_FEATURES, 0));
    if (record_status(json_object_get(device, "features")) == STATUS_PASS) {
        json_t *arithmetic = json_object();
        json_object_set_new(device, "arithmetic", arithmetic);
        for (smk_dtype dtype = 1; host_is_type(dtype); dtype++) {
            if (host_is_float(dtype)) {
                keep(&self, arithmetic, smk_dtype_name(dtype), ask(&self, PROBE_ARITHMETIC, dtype));
            }
        }
        keep(&self, device, "progress", ask(&self, PROBE_PROGRESS, 0));
        run_batches(&self);
    }
    progress_clear(&self.progress);
    bool passed = !findings_hold(device, STATUS_FAIL) && findings_hold(json_object_get(device, "batches"), STATUS_PASS);
    keep(&self, device, "seconds", json_real(clock_seconds() - start));
    keep(&self, device, "status", json_string(status_names[passed ? STATUS_PASS : STATUS_FAIL]));
}

/* Adds the backend's chosen devices to the findings, and returns how many of them are usable. */
static int find_devices(const options *given, json_t *findings, const char *name) {
    json_t *record = probe_ask(given, (probe_question){PROBE_DEVICES, .backend = backend_named(name)});
    const json_t *devices = json_object_get(record, "devices");
    int usable = 0;
    for (size_t i = 0; i < json_array_size(devices); i++) {
        if (!given->device_given || given->settings.device == (int64_t)i) {
            json_array_append(json_object_get(findings, "devices"), json_array_get(devices, i));
            usable += !json_object_get(json_array_get(devices, i), "unusable");
        }
    }
    if (sweep_interruption) {
        json_decref(record);
        return 0;
    }
    if (!devices) {
        print_line("%s: %s: %s", name, record_status(record) == STATUS_FAIL ? "FAIL" : "unavailable",
                   json_string_at(record, "reason"));
    } else if (given->settings.device >= (int64_t)json_array_size(devices)) {
        print_line("%s: unavailable: it has no device %" PRId64, name, given->settings.device);
    }
    json_object_del(record, "devices");
    json_object_set_new(json_object_get(findings, "backends"), name, record);
    return usable;
}

/* False if there is no usable device, or none on a backend that was asked for. */
static bool find_all_devices(const options *given, json_t *findings) {
    bool any = false;
    bool refused = false;
    for (int i = 0; i < given->impl_count; i++) {
        int usable = find_devices(given, findings, given->impls[i].name);
        any = any || usable > 0;
        refused = refused || (usable == 0 && given->impls[i].requested);
    }
    return any && !refused;
}

static int conclude(const options *given, json_t *findings, int tested, int failed) {
    if (sweep_interruption) {
        warn_printably("interrupted; %s has what was found so far", given->out);
        return 128 + sweep_interruption;
    }
    json_object_set_new(findings, "complete", json_true());
    findings_save(findings, given->out);
    bool fails = failed > 0 || findings_hold(json_object_get(findings, "backends"), STATUS_FAIL);
    print_line("%s: %d of %d devices passed. The file to send in is %s",
               fails    ? "FAIL"
               : tested ? "PASS"
                        : "NOT TESTED",
               tested - failed, tested, given->out);
    return fails ? EXIT_FAILURE : tested ? EXIT_SUCCESS : EXIT_UNAVAILABLE;
}

int selftest_run(const options *given) {
    if (given->impl_count == 0) {
        die(EXIT_USAGE, "--backend leaves nothing to test");
    }
    json_t *findings = findings_create();
    findings_save(findings, given->out);
    struct sigaction stop = {.sa_handler = note_interruption, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &stop, NULL);
    sigaction(SIGTERM, &stop, NULL);
    bool available = find_all_devices(given, findings);
    const json_t *devices = json_object_get(findings, "devices");
    int tested = 0;
    int failed = 0;
    for (size_t i = 0; i < json_array_size(devices) && !sweep_interruption; i++) {
        json_t *device = json_array_get(devices, i);
        screen_print_heading(device);
        if (available && !json_object_get(device, "unusable")) {
            findings_save(findings, given->out);
            test_device(given, findings, device);
            tested++;
            failed += record_status(device) != STATUS_PASS;
        }
        if (json_object_get(device, "status")) {
            screen_print_findings(device);
        }
    }
    int code = conclude(given, findings, tested, failed);
    json_decref(findings);
    return code;
}

#include "harness/peers/library/peer.h"

#include "harness/peers/library/job.h"
#include "harness/peers/library/uploads.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* What a pool may keep between jobs. It spares the next one allocations, but is lost to the other implementations and
 * workers on the device. */
static const int64_t MOST_IDLE_BYTES = (int64_t)2 << 30;

typedef struct library {
    smk_context *context;
    smk_tier tier;
    upload *uploads;
    uint64_t epoch;
    char message[SMK_MESSAGE_SIZE];
} library;

static const library_routine *const modules[] = {
#define MODULE(name) name##_routines,
#include "harness/operations.def"
#undef MODULE
    probe_routines, NULL};

/* A probe has no operands, and measures the device. */
static bool is_probe(const library_job *job) {
    return job->problem->operand_count == 0;
}

static smk_peer_status translate(library *self, smk_status status, char *message) {
    if (status == SMK_OK) {
        return SMK_PEER_OK;
    }
    snprintf(message, SMK_PEER_MESSAGE_SIZE, "%.30s: %.220s", smk_status_name(status),
             *self->message ? self->message : smk_context_message(self->context));
    *self->message = '\0';
    if (status == SMK_ERROR_NO_MEMORY) {
        uploads_clear(&self->uploads);
        smk_memory_trim(self->context);
    }
    if (status == SMK_ERROR_DEVICE || status == SMK_ERROR_DEVICE_LOST) {
        return SMK_PEER_LOST;
    }
    return status == SMK_ERROR_UNSUPPORTED ? SMK_PEER_UNSUPPORTED : SMK_PEER_FAILED;
}

static smk_peer_status open_library(const smk_peer_settings *settings, smk_peer_device *device, void **state,
                                    char *message) {
    smk_context_options options = {
        .size = sizeof options, .device = settings->device, .guard_memory = settings->guard_memory};
    for (smk_backend backend = SMK_BACKEND_VULKAN; backend <= SMK_BACKEND_CUDA; backend++) {
        if (strcmp(settings->name, smk_backend_name(backend)) == 0) {
            options.backend = backend;
        }
    }
    smk_context *context = NULL;
    if (smk_context_create(&options, &context, message) != SMK_OK) {
        return SMK_PEER_UNSUPPORTED;
    }
    smk_device_info info = {.size = sizeof info};
    smk_context_device(context, &info);
    snprintf(device->name, sizeof device->name, "%s", info.name);
    snprintf(device->driver, sizeof device->driver, "%s", info.driver);
    device->software = info.software;
    device->updates_freely = true;
    device->memory_bytes = info.memory_bytes;
    device->l2_bytes = info.l2_bytes;
    library *self = allocate(1, sizeof *self);
    *self = (library){.context = context, .tier = (smk_tier)settings->tier};
    *state = self;
    return SMK_PEER_OK;
}

static void close_library(void *state) {
    library *self = state;
    uploads_clear(&self->uploads);
    smk_context_destroy(self->context);
    free(self);
}

static void destroy_objects(library_object *objects, int count) {
    for (int i = 0; i < count; i++) {
        smk_matrix_destroy(objects[i].matrix);
        smk_array_destroy(objects[i].array);
        objects[i] = (library_object){0};
    }
}

static void destroy_results(library_job *job) {
    if (job->plan && !job->calls->keeps_plan) {
        job->calls->destroy_plan(job->plan);
        job->plan = NULL;
    }
    destroy_objects(job->results, MAX_RESULTS);
}

static smk_memory_info memory_of(const library_job *job) {
    smk_memory_info memory = {.size = sizeof memory};
    smk_memory_query(job->context, &memory);
    return memory;
}

static void release(void *handle) {
    library_job *job = handle;
    destroy_results(job);
    if (job->plan) {
        job->calls->destroy_plan(job->plan);
    }
    destroy_objects(job->operands, MAX_OPERANDS);
    smk_memory_info memory = memory_of(job);
    if (is_probe(job) || memory.reserved_bytes - memory.used_bytes > MOST_IDLE_BYTES) {
        smk_memory_trim(job->context);
    }
    free(job);
}

static smk_status uploaded(library_job *job, int dtype, int64_t length, const void *host, smk_array **array) {
    return uploads_get(&job->library->uploads, job->context, (smk_dtype)dtype, length, host, array);
}

/* This ends with a launch. On a shared GPU, a CUDA run that follows a bare transfer can be timed as far slower than
 * its repeat, which the audit takes for a replay. */
static smk_status write_values(library_job *job, int index) {
    const smk_peer_data *data = job->problem->operands[index];
    smk_array *values = NULL;
    if (job->calls->by_rows && data->format == SMK_PEER_DENSE) {
        TRY(smk_array_create(job->context, (smk_dtype)data->dtype, data->nnz, NULL, &values));
        smk_status status = write_by_rows(values, data);
        status = status == SMK_OK ? smk_array_copy(values, job->operands[index].array) : status;
        smk_array_destroy(values);
        return status;
    }
    TRY(uploaded(job, data->dtype, data->nnz, data->values, &values));
    return smk_array_copy(values, job->operands[index].array);
}

/* The indices are shared with other jobs, and the values are this job's to rewrite. */
static smk_status create_operand(library_job *job, int index) {
    const smk_peer_data *data = job->problem->operands[index];
    library_object *object = &job->operands[index];
    TRY(smk_array_create(job->context, (smk_dtype)data->dtype, data->nnz, NULL, &object->array));
    TRY(write_values(job, index));
    if (data->format == SMK_PEER_DENSE) {
        return SMK_OK;
    }
    smk_array *major = NULL;
    smk_array *minor = NULL;
    TRY(uploaded(job, SMK_I32, smk_peer_major_length(data), data->major, &major));
    TRY(uploaded(job, SMK_I32, data->nnz, data->minor, &minor));
    return smk_matrix_from_arrays((smk_format)data->format, data->rows, data->cols, major, minor, object->array,
                                  &object->matrix);
}

static const library_routine *find_routine(const char *op) {
    for (int module = 0; modules[module]; module++) {
        for (const library_routine *routine = modules[module]; routine->op; routine++) {
            if (strcmp(routine->op, op) == 0) {
                return routine;
            }
        }
    }
    return NULL;
}

static smk_peer_status prepare(void *state, const smk_peer_problem *posed, void **handle, char *message) {
    library *self = state;
    const library_routine *routine = find_routine(posed->op);
    op_options options;
    const char *unknown = routine ? op_options_decode(&options, posed) : posed->op;
    if (!routine || unknown) {
        snprintf(message, SMK_PEER_MESSAGE_SIZE, "the library has no %s", unknown);
        return SMK_PEER_UNSUPPORTED;
    }
    if (self->epoch != posed->epoch) {
        uploads_clear(&self->uploads);
        self->epoch = posed->epoch;
    }
    library_job *job = allocate(1, sizeof *job);
    *job = (library_job){.context = self->context,
                         .tier = self->tier,
                         .problem = posed,
                         .options = options,
                         .kind = routine->kind,
                         .message = self->message,
                         .library = self,
                         .calls = routine->calls};
    smk_context_set_poison(self->context, false);
    smk_status status = SMK_OK;
    for (int i = 0; status == SMK_OK && i < posed->operand_count; i++) {
        status = create_operand(job, i);
    }
    smk_peer_status outcome = translate(self, status, message);
    if (outcome == SMK_PEER_OK) {
        *handle = job;
    } else {
        release(job);
    }
    return outcome;
}

static smk_peer_status update(void *handle, const smk_peer_problem *posed, char *message) {
    library_job *job = handle;
    const smk_peer_problem *before = job->problem;
    job->problem = posed;
    smk_status status = SMK_OK;
    for (int i = 0; status == SMK_OK && i < posed->operand_count; i++) {
        status = posed->operands[i]->values == before->operands[i]->values ? SMK_OK : write_values(job, i);
    }
    return translate(job->library, status, message);
}

static smk_status reset_job(library_job *job, smk_peer_phase phase, bool poison) {
    smk_context_set_poison(job->context, poison);
    if (phase != SMK_PEER_EXECUTE) {
        destroy_results(job);
    }
    for (int i = 0; poison && i < MAX_RESULTS; i++) {
        library_object *result = &job->results[i];
        if (result->matrix || result->array) {
            TRY(smk_array_fill_bytes(result->matrix ? smk_matrix_values(result->matrix) : result->array, POISON_BYTE));
        }
    }
    if (job->calls->set_up) {
        TRY(job->calls->set_up(job, phase));
    }
    TRY(smk_synchronize(job->context));
    if (phase != SMK_PEER_EXECUTE) {
        smk_memory_reset_peak(job->context);
        job->bytes_before = memory_of(job).used_bytes;
    }
    return SMK_OK;
}

static smk_peer_status reset(void *handle, smk_peer_phase phase, bool poison, char *message) {
    library_job *job = handle;
    return translate(job->library, reset_job(job, phase, poison), message);
}

/* The clock of a one-shot call or an analysis starts before the host's share of the work. An execution only
 * enqueues, as a copy does, and the device's time is all that it costs a caller who keeps the queue full. */
static smk_status timed_call(library_job *job, smk_peer_phase phase, double *seconds) {
    if (job->calls->measure) {
        return job->calls->measure(job, seconds);
    }
    TRY(smk_timer_start(job->context));
    if (phase != SMK_PEER_EXECUTE && !is_probe(job)) {
        TRY(smk_flush(job->context));
    }
    TRY(job->calls->call(job, phase));
    job->algorithm = smk_context_algorithm(job->context);
    job->latest_phase = phase;
    return smk_timer_stop(job->context, seconds);
}

static smk_peer_status run(void *handle, smk_peer_phase phase, double *seconds, char *message) {
    library_job *job = handle;
    return translate(job->library, timed_call(job, phase, seconds), message);
}

static smk_status read_job(library_job *job, smk_peer_answer *reply) {
    smk_memory_info memory = memory_of(job);
    int64_t result_bytes = 0;
    for (int i = 0; i < MAX_RESULTS; i++) {
        if (job->results[i].matrix) {
            TRY(read_matrix(job->results[i].matrix, reply, &result_bytes));
        } else if (job->results[i].array) {
            TRY((job->calls->by_rows ? read_by_rows : read_array)(job->results[i].array, job->results[i].like, reply));
        }
    }
    double accounted = (double)(job->bytes_before + result_bytes);
    reply->metric(reply, "scratch_bytes", fmax((double)memory.peak_bytes - accounted, 0));
    if (job->latest_phase == SMK_PEER_EXECUTE) {
        reply->metric(reply, "plan_bytes", fmax((double)memory.used_bytes - accounted, 0));
    }
    reply->algorithm = job->algorithm;
    int dtype = job->problem->operands[0]->dtype;
    reply->flushes_subnormals = host_is_float(dtype) && smk_context_flushes_subnormals(job->context, (smk_dtype)dtype);
    if (job->calls->query) {
        TRY(job->calls->query(job, reply));
    }
    if (job->breakdown != SMK_OK) {
        reply->breakdown_row = job->outcome.row;
        reply->breakdown = smk_status_name(job->breakdown);
    }
    if (job->outcome.timed_out) {
        reply->metric(reply, "timed_out", 1);
    }
    return smk_synchronize(job->context);
}

static smk_peer_status read_results(void *handle, smk_peer_answer *reply, char *message) {
    library_job *job = handle;
    return translate(job->library, read_job(job, reply), message);
}

const smk_peer library_peer = {
    .size = sizeof(smk_peer),
    .open = open_library,
    .close = close_library,
    .prepare = prepare,
    .release = release,
    .update = update,
    .reset = reset,
    .run = run,
    .read = read_results,
};

/* The calls of sparsemark/peer.h, over the routines of `this_vendor`. */
#include "job.h"

#include <stdio.h>
#include <stdlib.h>

/* A one-shot call and a plan each get the algorithm that is fastest for them, when they are first reset. */
typedef struct {
    job *job;
    int fastest[2]; /* for a plan and for TOTAL; -1 until known */
} tuned_job;

static void close_peer(void *state) {
    device *self = state;
    if (this_vendor.close) {
        this_vendor.close(self->handles);
    }
    if (self->start) {
        cudaEventDestroy(self->start);
    }
    if (self->stop) {
        cudaEventDestroy(self->stop);
    }
    if (self->stream) {
        cudaStreamDestroy(self->stream);
    }
    uploads_clear(self->uploads);
    free(self);
}

static bool describe_device(job *errors, int number, smk_peer_device *described) {
    struct cudaDeviceProp properties;
    if (!cuda_ok(errors, cudaSetDevice(number)) || !cuda_ok(errors, cudaGetDeviceProperties(&properties, number))) {
        return false;
    }
    snprintf(described->name, sizeof described->name, "%s", properties.name);
    described->memory_bytes = (int64_t)properties.totalGlobalMem;
    errors->device->uploads->memory_bytes = properties.totalGlobalMem;
    described->updates_freely = true;
    described->l2_bytes = properties.l2CacheSize;
    return true;
}

static smk_peer_status open_peer(const smk_peer_settings *settings, smk_peer_device *described, void **state,
                                 char *message) {
    device *self = calloc(1, sizeof *self + sizeof(uploads) + this_vendor.handles_size);
    job errors = {.device = self, .message = message};
    if (!self) {
        out_of_host_memory(&errors);
        return errors.status;
    }
    self->uploads = (void *)(self + 1);
    self->handles = (void *)(self->uploads + 1);
    if (describe_device(&errors, (int)settings->device, described) &&
        (this_vendor.needs_default_stream ||
         cuda_ok(&errors, cudaStreamCreateWithFlags(&self->stream, cudaStreamNonBlocking))) &&
        cuda_ok(&errors, cudaEventCreate(&self->start)) && cuda_ok(&errors, cudaEventCreate(&self->stop)) &&
        this_vendor.open(&errors, described)) {
        *state = self;
        return SMK_PEER_OK;
    }
    close_peer(self);
    return SMK_PEER_UNSUPPORTED;
}

static smk_peer_status prepare(void *state, const smk_peer_problem *problem, void **handle, char *message) {
    job errors = {.device = state, .problem = problem, .message = message};
    const routine *const *chosen = this_vendor.routines;
    while (*chosen && !(*chosen)->accepts(problem->op)) {
        chosen++;
    }
    if (!*chosen) {
        job_fail(&errors, SMK_PEER_UNSUPPORTED, "%s has no %s", this_vendor.name, problem->op);
        return errors.status;
    }
    tuned_job *self = malloc(sizeof *self);
    if (!self) {
        out_of_host_memory(&errors);
        return errors.status;
    }
    *self = (tuned_job){.job = job_create(&errors, *chosen, 0), .fastest = {-1, -1}};
    if (self->job) {
        *handle = self;
    } else {
        free(self);
    }
    return errors.status;
}

static void release(void *handle) {
    tuned_job *self = handle;
    job_destroy(self->job);
    free(self);
}

static job *begin_call(void *handle, char *message) {
    job *self = ((tuned_job *)handle)->job;
    self->status = SMK_PEER_OK;
    self->message = message;
    return self;
}

static smk_peer_status update(void *handle, const smk_peer_problem *problem, char *message) {
    job *self = begin_call(handle, message);
    const smk_peer_data *const *before = self->problem->operands;
    self->problem = problem;
    self->has_new_values = self->has_new_values || problem->operands[0]->values != before[0]->values;
    bool copied = true;
    for (int i = 0; copied && i < job_device_operands(problem); i++) {
        const void *values = problem->operands[i]->values;
        copied = values == before[i]->values ||
                 job_upload(self, self->operands[i].values, values, value_bytes(&self->operands[i]));
    }
    return copied && job_wait(self) ? SMK_PEER_OK : self->status;
}

static bool take_fastest(tuned_job *self, smk_peer_phase phase) {
    job *current = self->job;
    int *fastest = &self->fastest[phase == SMK_PEER_TOTAL];
    if (*fastest < 0) {
        *fastest = current->routine->variants > 1 ? fastest_variant(current, current->routine, phase) : 0;
    }
    if (*fastest < 0 || *fastest == current->variant) {
        return *fastest >= 0;
    }
    job *faster = job_create(current, current->routine, *fastest);
    if (faster) {
        job_destroy(current);
        self->job = faster;
    }
    return faster != NULL;
}

static smk_peer_status reset(void *handle, smk_peer_phase phase, bool poison, char *message) {
    tuned_job *self = handle;
    begin_call(self, message);
    if (take_fastest(self, phase)) {
        job_reset(self->job, phase, poison);
    }
    return self->job->status;
}

static smk_peer_status run(void *handle, smk_peer_phase phase, double *seconds, char *message) {
    job *self = begin_call(handle, message);
    job_time(self, phase, seconds);
    return self->status;
}

static smk_peer_status read_result(void *handle, smk_peer_answer *answer, char *message) {
    job *self = begin_call(handle, message);
    if (self->routine->read) {
        self->routine->read(self, answer);
    } else {
        job_hand_over(self, &self->result, answer);
    }
    answer->algorithm = self->algorithm;
    answer->loses_zero_signs = self->loses_zero_signs;
    if (this_vendor.counts_scratch) {
        answer->metric(answer, "scratch_bytes", (double)self->scratch_bytes);
    }
    return self->status;
}

const smk_peer smk_peer_module = {
    .size = sizeof(smk_peer),
    .open = open_peer,
    .close = close_peer,
    .prepare = prepare,
    .release = release,
    .update = update,
    .reset = reset,
    .run = run,
    .read = read_result,
};

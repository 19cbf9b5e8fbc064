#include "job.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { POISON_BYTE = 0xA5 };

bool job_fail(job *self, smk_peer_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(self->message, SMK_PEER_MESSAGE_SIZE, format, arguments);
    va_end(arguments);
    self->status = status;
    return false;
}

/* Most errors but a lack of memory leave the CUDA context unusable. */
bool cuda_ok(job *self, cudaError_t error) {
    if (error == cudaErrorMemoryAllocation) {
        cudaGetLastError(); /* or a library would take it for the failure of its next launch */
        return job_fail(self, SMK_PEER_FAILED, "CUDA: %s", cudaGetErrorString(error));
    }
    return error == cudaSuccess || job_fail(self, SMK_PEER_LOST, "CUDA: %s", cudaGetErrorString(error));
}

bool unsupported(job *self, const char *reason) {
    return job_fail(self, SMK_PEER_UNSUPPORTED, "%s", reason);
}

bool out_of_host_memory(job *self) {
    return job_fail(self, SMK_PEER_FAILED, "out of host memory");
}

const cuda_type *cuda_type_of(int dtype) {
    static const float f32[] = {-1, 0, 1};
    static const double f64[] = {-1, 0, 1};
    static const cuda_type types[] = {[SMK_PEER_F32] = {CUDA_R_32F, &f32[0], &f32[1], &f32[2]},
                                      [SMK_PEER_F64] = {CUDA_R_64F, &f64[0], &f64[1], &f64[2]}};
    return (size_t)dtype < sizeof types / sizeof *types && types[dtype].one ? &types[dtype] : NULL;
}

job *job_create(job *parent, const routine *chosen, int variant) {
    job *self = calloc(1, sizeof *self + chosen->state_size);
    if (!self) {
        out_of_host_memory(parent);
        return NULL;
    }
    *self = (job){.device = parent->device,
                  .routine = chosen,
                  .problem = parent->problem,
                  .variant = variant,
                  .state = self + 1,
                  .message = parent->message};
    if (chosen->prepare(self) && job_wait(self)) {
        return self;
    }
    parent->status = self->status;
    job_destroy(self);
    return NULL;
}

void job_destroy(job *self) {
    if (self->routine->release) {
        self->routine->release(self);
    }
    for (int i = 0; i < self->buffer_count; i++) {
        cudaFree(self->buffers[i]);
    }
    free(self);
}

void job_add_to_algorithm(job *self, const char *name) {
    char list[sizeof self->algorithms];
    snprintf(list, sizeof list, "%s, %s", self->algorithm, name);
    self->algorithm = memcpy(self->algorithms, list, sizeof list);
}

bool job_wait(job *self) {
    return cuda_ok(self, cudaStreamSynchronize(self->device->stream));
}

bool job_reset(job *self, smk_peer_phase phase, bool poison) {
    return (!self->routine->reset || self->routine->reset(self, phase, poison)) && job_wait(self);
}

bool job_time(job *self, smk_peer_phase phase, double *seconds) {
    const device *on = self->device;
    float milliseconds = 0;
    bool ran = cuda_ok(self, cudaEventRecord(on->start, on->stream)) && self->routine->enqueue(self, phase) &&
               cuda_ok(self, cudaEventRecord(on->stop, on->stream)) && cuda_ok(self, cudaEventSynchronize(on->stop)) &&
               cuda_ok(self, cudaEventElapsedTime(&milliseconds, on->start, on->stop));
    *seconds = 1e-3 * milliseconds;
    return ran;
}

void *job_allocate(job *self, size_t bytes) {
    assert(self->buffer_count < MAX_BUFFERS);
    void *buffer = NULL;
    if (self->status != SMK_PEER_OK || !cuda_ok(self, cudaMalloc(&buffer, bytes ? bytes : 1))) {
        return NULL;
    }
    self->buffers[self->buffer_count++] = buffer;
    return buffer;
}

void *job_allocate_scratch(job *self, size_t bytes) {
    self->scratch_bytes += bytes;
    return job_allocate(self, bytes);
}

bool job_allocate_matrix(job *self, smk_peer_data *matrix) {
    matrix->major = job_allocate(self, major_bytes(matrix));
    matrix->minor = job_allocate(self, minor_bytes(matrix));
    matrix->values = job_allocate(self, value_bytes(matrix));
    return matrix->values != NULL;
}

bool job_copy(job *self, void *to, const void *from, size_t bytes) {
    return bytes == 0 || cuda_ok(self, cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, self->device->stream));
}

bool job_clear(job *self, void *buffer, size_t bytes) {
    return cuda_ok(self, cudaMemsetAsync(buffer, 0, bytes, self->device->stream));
}

bool job_poison(job *self, void *buffer, size_t bytes) {
    return cuda_ok(self, cudaMemsetAsync(buffer, POISON_BYTE, bytes, self->device->stream));
}

typedef bool copier(job *self, void *to, const void *from, size_t bytes);

static bool copy_arrays(job *self, copier *copy, smk_peer_data *to, const smk_peer_data *from) {
    return copy(self, to->major, from->major, major_bytes(from)) &&
           copy(self, to->minor, from->minor, minor_bytes(from)) &&
           copy(self, to->values, from->values, value_bytes(from));
}

bool job_download(job *self, const smk_peer_data *from, smk_peer_data *host) {
    return copy_arrays(self, job_copy, host, from) && job_wait(self);
}

bool job_hand_over(job *self, const smk_peer_data *result, smk_peer_answer *answer) {
    smk_peer_data *host =
        answer->result(answer, result->format, result->dtype, result->rows, result->cols, result->nnz);
    return host ? job_download(self, result, host) : out_of_host_memory(self);
}

bool job_upload_operands(job *self) {
    for (int i = 0; i < job_device_operands(self->problem); i++) {
        const smk_peer_data *host = self->problem->operands[i];
        if (!cuda_type_of(host->dtype)) {
            return job_fail(self, SMK_PEER_UNSUPPORTED, "%s has no integer values here", this_vendor.name);
        }
        if (host->nnz == 0) {
            return unsupported(self, "an operand has no entries");
        }
        smk_peer_data *copy = &self->operands[i];
        *copy = *host;
        if (!job_allocate_matrix(self, copy) || !copy_arrays(self, job_upload, copy, host)) {
            return false;
        }
    }
    return true;
}

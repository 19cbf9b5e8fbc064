/* Keeps an epoch's operands on the device, since each algorithm that is tried wants its own copy of them. */
#include "job.h"

#include <stdlib.h>

/* The share of the device's memory that may go to this. The rest is the library's. */
enum { KEPT_SHARE = 8 };

struct upload {
    const void *host;
    size_t bytes;
    void *copy;
    struct upload *next;
};

void uploads_clear(uploads *self) {
    while (self->first) {
        struct upload *first = self->first;
        self->first = first->next;
        cudaFree(first->copy);
        free(first);
    }
    self->bytes = 0;
}

/* NULL where there is no room. */
static const void *kept_copy(job *self, const void *host, size_t bytes) {
    uploads *kept = self->device->uploads;
    if (kept->epoch != self->problem->epoch) {
        uploads_clear(kept);
        kept->epoch = self->problem->epoch;
    }
    for (const struct upload *at = kept->first; at; at = at->next) {
        if (at->host == host && at->bytes == bytes) {
            return at->copy;
        }
    }
    struct upload *added = kept->bytes + bytes <= kept->memory_bytes / KEPT_SHARE ? malloc(sizeof *added) : NULL;
    void *copy = NULL;
    if (!added || cudaMalloc(&copy, bytes) != cudaSuccess || !job_copy(self, copy, host, bytes)) {
        cudaGetLastError();
        cudaFree(copy);
        free(added);
        return NULL;
    }
    *added = (struct upload){host, bytes, copy, kept->first};
    kept->first = added;
    kept->bytes += bytes;
    return copy;
}

bool job_upload(job *self, void *to, const void *host, size_t bytes) {
    const void *copy = bytes > 0 ? kept_copy(self, host, bytes) : NULL;
    return job_copy(self, to, copy ? copy : host, bytes);
}

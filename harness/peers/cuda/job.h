/* What the peers on NVIDIA's libraries share. This folder moves data, keeps the clock and chooses among algorithms; a
 * peer defines `this_vendor`, and a routine for each kind of call. */
#ifndef HARNESS_PEERS_CUDA_JOB_H
#define HARNESS_PEERS_CUDA_JOB_H

#include "sparsemark/peer.h"

#include <cuda_runtime_api.h>
#include <library_types.h>

/* Any later operands of a problem stay on the host. */
enum { DEVICE_OPERANDS = 3, MAX_BUFFERS = 32 };

typedef struct {
    struct upload *first;
    size_t bytes, memory_bytes; /* of these, and of the device */
    uint64_t epoch;
} uploads;

void uploads_clear(uploads *self);

typedef struct {
    uploads *uploads;
    cudaStream_t stream;
    cudaEvent_t start, stop;
    struct handles *handles; /* the vendor's own */
} device;

typedef struct job job;

/* Each function returns false after a failure, which `job` then describes. */
typedef struct {
    bool (*accepts)(const char *op);
    /* Checks that the problem suits, uploads the operands, and allocates the result and every buffer. */
    bool (*prepare)(job *job);
    bool (*reset)(job *job, smk_peer_phase phase, bool poison); /* may be NULL */
    bool (*enqueue)(job *job, smk_peer_phase phase);
    bool (*read)(job *self, smk_peer_answer *answer); /* NULL hands over job->result */
    void (*release)(job *job);                        /* may be NULL */
    size_t state_size;                                /* of job->state, which starts as zeros */
    int variants; /* algorithms to choose among, if several. The first takes whatever any of them takes */
} routine;

typedef struct {
    const char *name;
    const routine *const *routines; /* ends with NULL */
    bool needs_default_stream;
    bool counts_scratch; /* the library takes its buffers from the caller, so scratch_bytes is known */
    size_t handles_size;
    /* Fills the handles, which start as zeros, and the driver's name. `close` follows even a failure. */
    bool (*open)(job *errors, smk_peer_device *described);
    void (*close)(struct handles *handles); /* may be NULL */
} vendor;

extern const vendor this_vendor;
extern const routine copy_routine;

struct job {
    const device *device;
    const routine *routine;
    const smk_peer_problem *problem;
    int variant;
    smk_peer_data operands[DEVICE_OPERANDS], result; /* with pointers to device memory */
    const char *algorithm;
    char algorithms[SMK_PEER_MESSAGE_SIZE]; /* where job_add_to_algorithm keeps a list */
    size_t scratch_bytes;
    bool loses_zero_signs;
    bool has_new_values; /* set by an `update` of the first operand, for a routine to clear */
    void *state;

    void *buffers[MAX_BUFFERS];
    int buffer_count;
    smk_peer_status status;
    char *message; /* of the call in progress */
};

/* How many operands job_upload_operands takes to the device: two, and a third factor or the values of a batch. A
 * submatrix's indices are left to its routine. */
static inline int job_device_operands(const smk_peer_problem *problem) {
    if (problem->operand_count < 2 || strcmp(problem->op, "submatrix") == 0) {
        return problem->operand_count > 0;
    }
    return 2 + (strcmp(problem->op, "spgemm_triple") == 0 || smk_peer_option_value(problem, "batch", 0) > 0);
}

/* A prepared job on the device and problem of `parent`, or NULL after a failure that `parent` then describes. */
job *job_create(job *parent, const routine *chosen, int variant);
void job_destroy(job *self);

/* These wait for the device. */
bool job_reset(job *self, smk_peer_phase phase, bool poison);
bool job_time(job *self, smk_peer_phase phase, double *seconds);
bool job_wait(job *self);

/* The variant that is fastest on the problem of `self`: in TOTAL, or for another phase in EXECUTE. -1 for a failure. */
int fastest_variant(job *self, const routine *tried, smk_peer_phase phase);

void job_add_to_algorithm(job *self, const char *name);

/* These record a failure, and return whether there was none. */
__attribute__((format(printf, 3, 4))) bool job_fail(job *self, smk_peer_status status, const char *format, ...);
bool cuda_ok(job *self, cudaError_t error);
bool unsupported(job *self, const char *reason);
bool out_of_host_memory(job *self);

/* Device memory that lasts as long as the job; NULL after a failure. */
void *job_allocate(job *self, size_t bytes);
void *job_allocate_scratch(job *self, size_t bytes); /* counts in scratch_bytes */

/* Allocates the arrays of a matrix whose sizes are set. */
bool job_allocate_matrix(job *self, smk_peer_data *matrix);

/* Refuses what no routine takes: integers, and matrices without entries. */
bool job_upload_operands(job *self);

/* These enqueue. A copy may go in any direction. */
bool job_copy(job *self, void *to, const void *from, size_t bytes);
/* The same from an array of the problem's own, which crosses the bus once in an epoch. */
bool job_upload(job *self, void *to, const void *host, size_t bytes);
bool job_clear(job *self, void *buffer, size_t bytes);
bool job_poison(job *self, void *buffer, size_t bytes);

/* These wait. The second appends a result to the answer. */
bool job_download(job *self, const smk_peer_data *from, smk_peer_data *host);
bool job_hand_over(job *self, const smk_peer_data *result, smk_peer_answer *answer);

/* A floating-point type as NVIDIA's libraries take it. */
typedef struct {
    cudaDataType type;
    const void *minus_one, *zero, *one; /* on the host */
} cuda_type;

/* NULL for an integer type. */
const cuda_type *cuda_type_of(int dtype);

static inline size_t major_bytes(const smk_peer_data *data) {
    return (size_t)smk_peer_major_length(data) * sizeof(int32_t);
}

static inline size_t minor_bytes(const smk_peer_data *data) {
    return data->format == SMK_PEER_DENSE ? 0 : (size_t)data->nnz * sizeof(int32_t);
}

static inline size_t value_bytes(const smk_peer_data *data) {
    return (size_t)data->nnz * smk_peer_value_size(data->dtype);
}

#endif

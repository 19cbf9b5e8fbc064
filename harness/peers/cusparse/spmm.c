/* spmm and sddmm, with the dense operands by rows or by columns. ANALYSE is the preprocessing, which TOTAL leaves out
 * of SpMM, as a caller with one product would. SDDMM has only TOTAL, and is tried both ways, with the preprocessing
 * off the clock. */
#include "kernels.h"
#include "vendor.h"

static const struct {
    const char *name;
    cusparseSpMMAlg_t number;
} algorithms[] = {{"SpMM default", CUSPARSE_SPMM_ALG_DEFAULT},
                  {"SpMM CSR_ALG1", CUSPARSE_SPMM_CSR_ALG1},
                  {"SpMM CSR_ALG2", CUSPARSE_SPMM_CSR_ALG2},
                  {"SpMM CSR_ALG3", CUSPARSE_SPMM_CSR_ALG3}};

enum { SDDMM_PLAIN, SDDMM_PREPROCESSED, SDDMM_VARIANTS };

/* A dense matrix on the device, in the operation's layout. */
typedef struct {
    cusparseDnMatDescr_t described;
    void *values;
    const void *source; /* the host's values that it holds */
} dense;

typedef struct {
    cusparseSpMatDescr_t sparse;
    dense x, y;
    void *buffer;
} dense_state;

static bool is_by_rows(const job *self) {
    return !strstr(self->problem->op, "_by_columns");
}

static cusparseOperation_t operation_of(const job *self) {
    return strstr(self->problem->op, "_transposed") ? CUSPARSE_OPERATION_TRANSPOSE : CUSPARSE_OPERATION_NON_TRANSPOSE;
}

/* The host's layout is by columns. */
static bool move_dense(job *self, const smk_peer_data *host, void *on_device, bool to_host) {
    size_t bytes = value_bytes(host);
    if (!is_by_rows(self)) {
        return (to_host ? job_copy(self, host->values, on_device, bytes)
                        : job_upload(self, on_device, host->values, bytes)) &&
               job_wait(self);
    }
    vector_space on = {.stream = self->device->stream, .dtype = host->dtype, .n = host->nnz};
    void *by_columns = NULL;
    bool moved = cuda_ok(self, cudaMalloc(&by_columns, bytes)) &&
                 (to_host ? cuda_ok(self, enqueue_transpose(on, host->cols, on_device, by_columns)) &&
                                job_copy(self, host->values, by_columns, bytes)
                          : job_upload(self, by_columns, host->values, bytes) &&
                                cuda_ok(self, enqueue_transpose(on, host->rows, by_columns, on_device))) &&
                 job_wait(self);
    cudaFree(by_columns);
    return moved;
}

static bool create_dense(job *self, dense *made, const smk_peer_data *like) {
    bool by_rows = is_by_rows(self);
    made->values = job_allocate(self, value_bytes(like));
    return made->values && cusparse_ok(self, cusparseCreateDnMat(&made->described, like->rows, like->cols,
                                                                 by_rows ? like->cols : like->rows, made->values,
                                                                 cuda_type_of(like->dtype)->type,
                                                                 by_rows ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL));
}

static bool take_values(job *self, dense *operand, int index) {
    const smk_peer_data *host = self->problem->operands[index];
    bool has_them = operand->source == host->values || move_dense(self, host, operand->values, false);
    operand->source = host->values;
    return has_them;
}

static void release(job *self) {
    dense_state *state = self->state;
    destroy_sparse(&state->sparse);
    if (state->x.described) {
        cusparseDestroyDnMat(state->x.described);
    }
    if (state->y.described) {
        cusparseDestroyDnMat(state->y.described);
    }
}

#define TYPE cuda_type_of(self->result.dtype)
#define SPMM_ARGUMENTS                                                                                                 \
    handle_of(self), operation_of(self), CUSPARSE_OPERATION_NON_TRANSPOSE, TYPE->one, state->sparse,                   \
        state->x.described, TYPE->zero, state->y.described, TYPE->type, algorithms[self->variant].number
#define SDDMM_ARGUMENTS                                                                                                \
    handle_of(self), CUSPARSE_OPERATION_NON_TRANSPOSE, CUSPARSE_OPERATION_TRANSPOSE, TYPE->one, state->x.described,    \
        state->y.described, TYPE->zero, state->sparse, TYPE->type, CUSPARSE_SDDMM_ALG_DEFAULT

static bool accepts_spmm(const char *op) {
    return strcmp(op, "spmm") == 0 || strcmp(op, "spmm_by_columns") == 0 || strcmp(op, "spmm_transposed") == 0;
}

/* SpMM keeps its preprocessing in the matrix's descriptor. */
static bool renew_spmm(job *self, size_t *buffer_bytes) {
    dense_state *state = self->state;
    return describe_sparse(self, &state->sparse, &self->operands[0]) &&
           cusparse_ok(self, cusparseSpMM_bufferSize(SPMM_ARGUMENTS, buffer_bytes));
}

static bool prepare_spmm(job *self) {
    dense_state *state = self->state;
    const smk_peer_data *a = self->problem->operands[0];
    const smk_peer_data *x = self->problem->operands[1];
    int64_t rows = operation_of(self) == CUSPARSE_OPERATION_TRANSPOSE ? a->cols : a->rows;
    size_t buffer_bytes = 0;
    self->algorithm = algorithms[self->variant].name;
    self->result = (smk_peer_data){
        .format = SMK_PEER_DENSE, .dtype = a->dtype, .rows = rows, .cols = x->cols, .nnz = rows * x->cols};
    if (!job_upload_operands(self) || !create_dense(self, &state->x, x) ||
        !create_dense(self, &state->y, &self->result) || !renew_spmm(self, &buffer_bytes)) {
        return false;
    }
    state->buffer = job_allocate_scratch(self, buffer_bytes);
    return state->buffer != NULL;
}

static bool reset_spmm(job *self, smk_peer_phase phase, bool poison) {
    dense_state *state = self->state;
    return take_values(self, &state->x, 1) && (phase == SMK_PEER_EXECUTE || renew_spmm(self, &(size_t){0})) &&
           (!poison || job_poison(self, state->y.values, value_bytes(&self->result)));
}

static bool enqueue_spmm(job *self, smk_peer_phase phase) {
    const dense_state *state = self->state;
    return cusparse_ok(self, phase == SMK_PEER_ANALYSE ? cusparseSpMM_preprocess(SPMM_ARGUMENTS, state->buffer)
                                                       : cusparseSpMM(SPMM_ARGUMENTS, state->buffer));
}

static bool read_spmm(job *self, smk_peer_answer *answer) {
    const dense_state *state = self->state;
    const smk_peer_data *y = &self->result;
    smk_peer_data *host = answer->result(answer, y->format, y->dtype, y->rows, y->cols, y->nnz);
    return host ? move_dense(self, host, state->y.values, true) : out_of_host_memory(self);
}

const routine spmm_routine = {.accepts = accepts_spmm,
                              .prepare = prepare_spmm,
                              .reset = reset_spmm,
                              .enqueue = enqueue_spmm,
                              .read = read_spmm,
                              .release = release,
                              .state_size = sizeof(dense_state),
                              .variants = sizeof algorithms / sizeof *algorithms};

static bool accepts_sddmm(const char *op) {
    return strcmp(op, "sddmm") == 0 || strcmp(op, "sddmm_by_columns") == 0;
}

/* The result takes the place of A's values, which are not read. */
static bool prepare_sddmm(job *self) {
    dense_state *state = self->state;
    size_t buffer_bytes = 0;
    self->algorithm = self->variant == SDDMM_PREPROCESSED ? "SDDMM, preprocessed" : "SDDMM";
    if (!job_upload_operands(self)) {
        return false;
    }
    self->result = self->operands[0];
    if (!create_dense(self, &state->x, self->problem->operands[1]) ||
        !create_dense(self, &state->y, self->problem->operands[2]) ||
        !describe_sparse(self, &state->sparse, &self->result) ||
        !cusparse_ok(self, cusparseSDDMM_bufferSize(SDDMM_ARGUMENTS, &buffer_bytes))) {
        return false;
    }
    state->buffer = job_allocate_scratch(self, buffer_bytes);
    return state->buffer && (self->variant == SDDMM_PLAIN ||
                             cusparse_ok(self, cusparseSDDMM_preprocess(SDDMM_ARGUMENTS, state->buffer)));
}

/* A beta of 0 need not clear a NaN, so the values never start as A's own. */
static bool reset_sddmm(job *self, smk_peer_phase phase, bool poison) {
    (void)phase;
    (void)poison;
    dense_state *state = self->state;
    return take_values(self, &state->x, 1) && take_values(self, &state->y, 2) &&
           job_poison(self, self->result.values, value_bytes(&self->result));
}

static bool enqueue_sddmm(job *self, smk_peer_phase phase) {
    (void)phase;
    const dense_state *state = self->state;
    return cusparse_ok(self, cusparseSDDMM(SDDMM_ARGUMENTS, state->buffer));
}

const routine sddmm_routine = {.accepts = accepts_sddmm,
                               .prepare = prepare_sddmm,
                               .reset = reset_sddmm,
                               .enqueue = enqueue_sddmm,
                               .release = release,
                               .state_size = sizeof(dense_state),
                               .variants = SDDMM_VARIANTS};

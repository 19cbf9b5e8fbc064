#include "harness/peers/library/job.h"

#include "sparsemark/diagonal.h"
#include "sparsemark/spmm.h"
#include "sparsemark/vector.h"

#include <stdlib.h>

smk_status keep_outcome(library_job *job, smk_status status, const smk_outcome *outcome) {
    bool broke_down = status == SMK_MISSING_DIAGONAL || status == SMK_ZERO_PIVOT ||
                      status == SMK_NOT_POSITIVE_DEFINITE || status == SMK_NOT_FINITE;
    job->breakdown = broke_down ? status : SMK_OK;
    job->outcome = *outcome;
    return broke_down ? SMK_OK : status;
}

smk_status create_solution(library_job *job, int index) {
    const smk_peer_data *b = job->problem->operands[1];
    library_object *x = &job->results[index];
    x->like = b;
    return x->array ? SMK_OK : smk_array_create(job->context, (smk_dtype)b->dtype, b->nnz, NULL, &x->array);
}

smk_status create_dense(library_job *job, int64_t rows, int64_t cols) {
    job->shape = (smk_peer_data){.dtype = job->problem->operands[0]->dtype, .rows = rows, .cols = cols};
    job->results[0].like = &job->shape;
    return smk_array_create(job->context, (smk_dtype)job->shape.dtype, rows * cols, NULL, &job->results[0].array);
}

smk_status copy_first_operand(library_job *job, smk_peer_phase phase) {
    (void)phase;
    return smk_canonicalize(job->operands[0].matrix, &job->results[0].matrix);
}

/* y = [1] x, for a subnormal x. The caller destroys what this makes. */
static smk_status multiply_subnormal(library_job *job, smk_matrix **one, smk_array **x, smk_array **y) {
    smk_dtype dtype = (smk_dtype)job->problem->operands[0]->dtype;
    TRY(smk_array_create(job->context, dtype, 1, NULL, x));
    TRY(smk_array_create(job->context, dtype, 1, NULL, y));
    TRY(smk_vector_fill(1, *x));
    TRY(smk_diagonal_matrix(*x, SMK_CSR, one));
    TRY(smk_vector_fill(host_type(dtype)->least_normal / 2, *x));
    return smk_spmm(1, *one, *x, 0, *y, NULL);
}

smk_status declare_flushing(library_job *job, smk_peer_answer *reply) {
    smk_matrix *one = NULL;
    smk_array *x = NULL;
    smk_array *y = NULL;
    uint64_t bits = 0;
    smk_status status = multiply_subnormal(job, &one, &x, &y);
    status = status == SMK_OK ? smk_array_read(y, 0, 1, &bits) : status;
    smk_matrix_destroy(one);
    smk_array_destroy(x);
    smk_array_destroy(y);
    reply->flushes_subnormals = reply->flushes_subnormals || bits == 0;
    return status;
}

/* `from` is rows x cols, and both lie column by column. Squares that fit the cache are taken one at a time. */
static void transpose(host_matrix *to, const host_matrix *from, int64_t rows, int64_t cols) {
    enum { SIDE = 32 };
#pragma omp parallel for collapse(2) if (rows * cols > REF_PARALLEL_MIN)
    for (int64_t top = 0; top < rows; top += SIDE) {
        for (int64_t left = 0; left < cols; left += SIDE) {
            for (int64_t i = top; i < top + SIDE && i < rows; i++) {
                for (int64_t j = left; j < left + SIDE && j < cols; j++) {
                    ref_set_bits(to, i * cols + j, ref_bits(from, j * rows + i));
                }
            }
        }
    }
}

/* Every core touches its pages first, which a copy from the device would do on one. */
static host_matrix new_staging(int dtype, int64_t length) {
    host_matrix staged = {.dtype = dtype, .nnz = length};
    staged.values = allocated(malloc((size_t)ref_value_bytes(&staged) + 1));
    ref_fill_bytes(staged.values, POISON_BYTE, ref_value_bytes(&staged));
    return staged;
}

smk_status write_by_rows(smk_array *array, const smk_peer_data *dense) {
    host_matrix staged = new_staging(dense->dtype, dense->nnz);
    transpose(&staged, AS_HOST(dense), dense->rows, dense->cols);
    smk_status status = smk_array_write(array, 0, dense->nnz, staged.values);
    host_matrix_free(&staged);
    return status;
}

smk_status read_by_rows(const smk_array *array, const smk_peer_data *like, smk_peer_answer *reply) {
    int64_t length = smk_array_length(array);
    smk_peer_data *dense = allocated(reply->result(reply, SMK_PEER_DENSE, like->dtype, like->rows, like->cols, length));
    host_matrix staged = new_staging(like->dtype, length);
    smk_status status = smk_array_read(array, 0, length, staged.values);
    transpose(AS_HOST(dense), &staged, like->cols, like->rows);
    host_matrix_free(&staged);
    return status;
}

smk_status read_matrix(const smk_matrix *matrix, smk_peer_answer *reply, int64_t *bytes) {
    smk_peer_data *host =
        allocated(reply->result(reply, smk_matrix_format(matrix), smk_matrix_dtype(matrix), smk_matrix_rows(matrix),
                                smk_matrix_cols(matrix), smk_matrix_nnz(matrix)));
    *bytes += ref_data_bytes(AS_HOST(host));
    return smk_matrix_read(matrix, SMK_I32, host->major, host->minor, host->values);
}

smk_status read_array(const smk_array *array, const smk_peer_data *like, smk_peer_answer *reply) {
    int64_t length = smk_array_length(array);
    int64_t rows = like ? like->rows : length;
    int64_t cols = like ? like->cols : 1;
    smk_peer_data *host = allocated(reply->result(reply, SMK_PEER_DENSE, smk_array_dtype(array), rows, cols, length));
    return smk_array_read(array, 0, length, host->values);
}

smk_drop_options drop_options_of(const library_job *job) {
    return (smk_drop_options){.size = sizeof(smk_drop_options),
                              .small = job->options.given & OPTION(drop_tolerance),
                              .nonfinite = job->options.drop_nonfinite,
                              .tolerance = job->options.drop_tolerance};
}

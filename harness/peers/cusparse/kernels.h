/* The few steps of a Krylov method that cuBLAS lacks, with which its scalars stay on the device, and a change of dense
 * layout. Each enqueues one kernel, on f32 or f64, and every pointer is to device memory. */
#ifndef HARNESS_PEERS_CUSPARSE_KERNELS_H
#define HARNESS_PEERS_CUSPARSE_KERNELS_H

#include "sparsemark/peer.h"

#include <cuda_runtime_api.h>

typedef struct {
    int64_t iterations;
    int broken;  /* a quotient was not finite */
    int stopped; /* from here on every quotient is 0, so that further iterations leave x alone */
} progress;

typedef struct {
    cudaStream_t stream;
    int dtype;
    int64_t n;
    progress *progress;
} vector_space;

#ifdef __cplusplus
extern "C" {
#endif

/* quotient[0] = (a / b) (c / d), and quotient[1] is its negative. c and d may both be NULL. */
cudaError_t enqueue_quotient(vector_space on, void *quotient, const void *a, const void *b, const void *c,
                             const void *d);

/* Ends an iteration whose relative residual is sqrt(square) / b_norm. */
cudaError_t enqueue_record(vector_space on, const void *square, double b_norm, double tolerance, int64_t limit,
                           double *history);

/* y = x + c y */
cudaError_t enqueue_xpay(vector_space on, const void *x, const void *c, void *y);

/* y = c x */
cudaError_t enqueue_scale(vector_space on, double c, const void *x, void *y);

/* y = d x, element by element */
cudaError_t enqueue_multiply(vector_space on, const void *d, const void *x, void *y);

/* y = x^T, where x has columns of `height` elements, and both lie column by column */
cudaError_t enqueue_transpose(vector_space on, int64_t height, const void *x, void *y);

/* The reciprocals of the diagonal of a matrix in CSR, which stores all of it. */
cudaError_t enqueue_inverse_diagonal(vector_space on, const smk_peer_data *a, void *d);

#ifdef __cplusplus
}
#endif

#endif

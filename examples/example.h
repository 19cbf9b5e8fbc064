/* What the examples share: leaving on an error, and a matrix to work on. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <sparsemark/sparsemark.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { EXIT_SKIPPED = 77 };

/* Leaves with the cause if a call failed. */
static inline void check(smk_status status, const char *message) {
    if (status != SMK_OK) {
        fprintf(stderr, "%s: %s\n", smk_status_name(status), message);
        exit(status == SMK_ERROR_UNAVAILABLE ? EXIT_SKIPPED : EXIT_FAILURE);
    }
}

/* The same for a call on a context, whose message is fetched once the call has returned. */
static inline void check_on(const smk_context *context, smk_status status) {
    check(status, smk_context_message(context));
}

/* On CUDA where it has a device, else on Vulkan. */
static inline smk_context *open_context(void) {
    char message[SMK_MESSAGE_SIZE];
    smk_context *context = NULL;
    check(smk_context_create(NULL, &context, message), message);
    return context;
}

/* A square CSR matrix of f64, copied to the device. */
static inline smk_matrix *upload_csr(smk_context *context, int32_t n, const int32_t *row_ptr, const int32_t *cols,
                                     const double *values) {
    const smk_host_matrix host = {.size = sizeof host,
                                  .format = SMK_CSR,
                                  .dtype = SMK_F64,
                                  .rows = n,
                                  .cols = n,
                                  .nnz = row_ptr[n],
                                  .major = row_ptr,
                                  .minor = cols,
                                  .values = values};
    smk_matrix *matrix = NULL;
    check_on(context, smk_matrix_create(context, &host, &matrix));
    return matrix;
}

enum { SIDE = 16, POINTS = SIDE * SIDE };

/* A five-point stencil on a square grid in CSR, and b = A x for x[i] = 1 + i. */
typedef struct {
    int32_t row_ptr[POINTS + 1], cols[5 * POINTS];
    double values[5 * POINTS], b[POINTS];
} grid_system;

/* With no wind this is the Laplacian, which is symmetric positive definite. The pattern is the same for any wind. */
static inline void fill_grid(grid_system *grid, double wind) {
    const double weights[] = {-1, -1 - wind, 4 + wind, -1, -1};
    int32_t nnz = 0;
    grid->row_ptr[0] = 0;
    for (int32_t i = 0; i < POINTS; i++) {
        const int32_t neighbours[] = {i - SIDE, i - 1, i, i + 1, i + SIDE};
        const bool inside[] = {i >= SIDE, i % SIDE != 0, true, i % SIDE != SIDE - 1, i < POINTS - SIDE};
        grid->b[i] = 0;
        for (int k = 0; k < 5; k++) {
            if (inside[k]) {
                grid->cols[nnz] = neighbours[k];
                grid->values[nnz++] = weights[k];
                grid->b[i] += weights[k] * (1 + neighbours[k]);
            }
        }
        grid->row_ptr[i + 1] = nnz;
    }
}

/* The relative distance, in the 2-norm, of x from the solution of a grid_system. */
static inline double grid_error(const smk_context *context, const smk_array *x) {
    double found[POINTS], error = 0, norm = 0;
    check_on(context, smk_array_read(x, 0, POINTS, found));
    for (int i = 0; i < POINTS; i++) {
        error = hypot(error, found[i] - (1 + i));
        norm = hypot(norm, 1 + i);
    }
    return error / norm;
}

#endif

/* y = (A + B) x on the caller's stream and memory: sparsemark adds, and cuSPARSE multiplies by the sum where it lies.
 */
#include <cuda_runtime_api.h>
#include <cusparse.h>
#include <sparsemark/sparsemark.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 3, NNZ = 3, EXIT_SKIPPED = 77 };

/* CUDA, cuSPARSE and sparsemark all return 0 for success. */
#define CHECK(call) check((int)(call), #call)
static void check(int status, const char *call) {
    if (status != 0) {
        (void)fprintf(stderr, "%s returned %d\n", call, status);
        exit(EXIT_FAILURE);
    }
}

typedef struct operands {
    _Alignas(16) int32_t row_ptr[N + 1];
    _Alignas(16) int32_t a_cols[NNZ];
    _Alignas(16) int32_t b_cols[NNZ];
    _Alignas(16) double values[NNZ];
    _Alignas(16) double x[N];
    _Alignas(16) double y[N];
} operands;

static smk_matrix *borrow_csr(smk_context *context, int32_t *row_ptr, int32_t *cols, double *values) {
    smk_array *arrays[3];
    smk_matrix *matrix;
    CHECK(smk_array_from_cuda(context, SMK_I32, N + 1, row_ptr, &arrays[0]));
    CHECK(smk_array_from_cuda(context, SMK_I32, NNZ, cols, &arrays[1]));
    CHECK(smk_array_from_cuda(context, SMK_F64, NNZ, values, &arrays[2]));
    CHECK(smk_matrix_from_arrays(SMK_CSR, N, N, arrays[0], arrays[1], arrays[2], &matrix));
    for (int i = 0; i < 3; i++)
        smk_array_destroy(arrays[i]);
    return matrix;
}

static void multiply_with_cusparse(cudaStream_t stream, const smk_matrix *c, double *x, double *y) {
    const double one = 1;
    const double zero = 0;
    cusparseHandle_t handle;
    cusparseSpMatDescr_t matrix;
    cusparseDnVecDescr_t in;
    cusparseDnVecDescr_t out;
    size_t bytes;
    void *buffer;
    CHECK(cusparseCreate(&handle));
    CHECK(cusparseSetStream(handle, stream));
    CHECK(cusparseCreateCsr(&matrix, N, N, smk_matrix_nnz(c), smk_array_cuda_pointer(smk_matrix_major(c)),
                            smk_array_cuda_pointer(smk_matrix_minor(c)), smk_array_cuda_pointer(smk_matrix_values(c)),
                            CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
    CHECK(cusparseCreateDnVec(&in, N, x, CUDA_R_64F));
    CHECK(cusparseCreateDnVec(&out, N, y, CUDA_R_64F));
    CHECK(cusparseSpMV_bufferSize(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, in, &zero, out, CUDA_R_64F,
                                  CUSPARSE_SPMV_ALG_DEFAULT, &bytes));
    CHECK(cudaMallocAsync(&buffer, bytes, stream));
    CHECK(cusparseSpMV(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, in, &zero, out, CUDA_R_64F,
                       CUSPARSE_SPMV_ALG_DEFAULT, buffer));
    CHECK(cudaFreeAsync(buffer, stream));
    CHECK(cusparseDestroyDnVec(in));
    CHECK(cusparseDestroyDnVec(out));
    CHECK(cusparseDestroySpMat(matrix));
    CHECK(cusparseDestroy(handle));
}

int main(void) {
    char message[SMK_MESSAGE_SIZE];
    int64_t devices;
    if (smk_device_count(SMK_BACKEND_CUDA, &devices, message) != SMK_OK) {
        printf("skipped: %s\n", message);
        return EXIT_SKIPPED;
    }

    /* A is diag(1, 2, 3), and B has the same values on the other diagonal. */
    operands host = {{0, 1, 2, 3}, {0, 1, 2}, {2, 1, 0}, {1, 2, 3}, {1, 10, 100}, {0}};
    operands *device;
    cudaStream_t stream;
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    CHECK(cudaMalloc((void **)&device, sizeof host));
    CHECK(cudaMemcpyAsync(device, &host, sizeof host, cudaMemcpyHostToDevice, stream));

    const smk_cuda_handles handles = {.size = sizeof handles, .device = 0, .stream = stream};
    smk_context *context;
    CHECK(smk_context_from_cuda(&handles, NULL, &context, message));
    smk_matrix *a = borrow_csr(context, device->row_ptr, device->a_cols, device->values);
    smk_matrix *b = borrow_csr(context, device->row_ptr, device->b_cols, device->values);
    smk_matrix *c;
    CHECK(smk_merge(SMK_ADD, a, b, NULL, &c));
    multiply_with_cusparse(stream, c, device->x, device->y);

    CHECK(cudaMemcpyAsync(host.y, device->y, sizeof host.y, cudaMemcpyDeviceToHost, stream));
    CHECK(cudaStreamSynchronize(stream));
    printf("y = %g %g %g\n", host.y[0], host.y[1], host.y[2]);

    smk_matrix_destroy(a);
    smk_matrix_destroy(b);
    smk_matrix_destroy(c);
    smk_context_destroy(context);
    CHECK(cudaFree(device));
    CHECK(cudaStreamDestroy(stream));
    return host.y[0] == 101 && host.y[1] == 40 && host.y[2] == 303 ? EXIT_SUCCESS : EXIT_FAILURE;
}

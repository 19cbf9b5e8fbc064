/* C = A + B over the union of two patterns:
 *
 *     [1 . 2]   [. 5 6]   [1 5 8]
 *     [. 3 .] + [. . .] = [. 3 .]
 *     [. . 4]   [7 . 1]   [7 . 5]
 */
#include "example.h"

#include <string.h>

enum { N = 3, SUM_NNZ = 6 };

int main(void) {
    smk_context *context = open_context();
    smk_matrix *a = upload_csr(context, N, (int32_t[]){0, 2, 3, 4}, (int32_t[]){0, 2, 1, 2}, (double[]){1, 2, 3, 4});
    smk_matrix *b = upload_csr(context, N, (int32_t[]){0, 2, 2, 4}, (int32_t[]){1, 2, 0, 2}, (double[]){5, 6, 7, 1});

    smk_matrix *c = NULL;
    check_on(context, smk_merge(SMK_ADD, a, b, NULL, &c));

    int32_t row_ptr[N + 1], cols[N * N];
    double values[N * N];
    check_on(context, smk_matrix_read(c, SMK_I32, row_ptr, cols, values));
    for (int i = 0; i < N; i++) {
        for (int p = row_ptr[i]; p < row_ptr[i + 1]; p++)
            printf("C(%d, %d) = %g\n", i, cols[p], values[p]);
    }

    const int32_t sum_row_ptr[N + 1] = {0, 3, 4, 6}, sum_cols[SUM_NNZ] = {0, 1, 2, 1, 0, 2};
    const double sum_values[SUM_NNZ] = {1, 5, 8, 3, 7, 5};
    bool right = memcmp(row_ptr, sum_row_ptr, sizeof row_ptr) == 0;
    for (int p = 0; right && p < SUM_NNZ; p++)
        right = cols[p] == sum_cols[p] && values[p] == sum_values[p];

    smk_matrix_destroy(a);
    smk_matrix_destroy(b);
    smk_matrix_destroy(c);
    smk_context_destroy(context);
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* C = A * A, entry by entry, on an application's Vulkan device and queue. A is in the application's buffer, and the
 * application's own commands then read C where it lies. */
#include <sparsemark/sparsemark.h>
#include <stdio.h>
#include <stdlib.h>

#include "vulkan_app.h"

enum { N = 2, NNZ = 3, EXIT_SKIPPED = 77 };

#define CHECK(call) check(call, #call)
static void check(smk_status status, const char *call) {
    if (status != SMK_OK) {
        (void)fprintf(stderr, "%s: %s\n", call, smk_status_name(status));
        exit(EXIT_FAILURE);
    }
}

typedef struct layout {
    _Alignas(16) int32_t row_ptr[N + 1];
    _Alignas(16) int32_t cols[NNZ];
    _Alignas(16) double values[NNZ];
    double squares[NNZ];
} layout;

int main(void) {
    vulkan_app app;
    if (!vulkan_app_create(&app, sizeof(layout))) {
        puts("skipped: Vulkan has no device");
        return EXIT_SKIPPED;
    }
    layout *data = app.mapped;
    *data = (layout){{0, 2, 3}, {0, 1, 1}, {2, 3, 4}, {0}};

    smk_context *context;
    smk_array *arrays[3];
    smk_matrix *a;
    smk_matrix *c;
    CHECK(smk_context_from_vulkan(&app.handles, NULL, &context, NULL));
    CHECK(smk_array_from_vulkan(context, SMK_I32, N + 1, app.buffer, offsetof(layout, row_ptr), &arrays[0]));
    CHECK(smk_array_from_vulkan(context, SMK_I32, NNZ, app.buffer, offsetof(layout, cols), &arrays[1]));
    CHECK(smk_array_from_vulkan(context, SMK_F64, NNZ, app.buffer, offsetof(layout, values), &arrays[2]));
    CHECK(smk_matrix_from_arrays(SMK_CSR, N, N, arrays[0], arrays[1], arrays[2], &a));
    CHECK(smk_merge(SMK_MUL, a, a, NULL, &c));

    VkBuffer result;
    VkBufferCopy region = {.dstOffset = offsetof(layout, squares), .size = sizeof data->squares};
    CHECK(smk_array_vulkan_buffer(smk_matrix_values(c), &result, &region.srcOffset));
    CHECK(smk_flush(context));
    vulkan_app_copy(&app, result, region);
    printf("squares = %g %g %g\n", data->squares[0], data->squares[1], data->squares[2]);
    const bool right = data->squares[0] == 4 && data->squares[1] == 9 && data->squares[2] == 16;

    for (int i = 0; i < 3; i++)
        smk_array_destroy(arrays[i]);
    smk_matrix_destroy(a);
    smk_matrix_destroy(c);
    smk_context_destroy(context);
    vulkan_app_destroy(&app);
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}

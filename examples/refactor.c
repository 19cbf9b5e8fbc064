/* A refactorisation loop: KLU orders the matrix once on the host, and each step factors new values on the device. */
#include "example.h"

#include <sparsemark/suitesparse.h>

enum { STEPS = 4 };

int main(void) {
    static grid_system grid;
    fill_grid(&grid, 0);

    smk_context *context = open_context();
    smk_matrix *a = upload_csr(context, POINTS, grid.row_ptr, grid.cols, grid.values);
    smk_array *x = NULL;
    check_on(context, smk_array_create(context, SMK_F64, POINTS, NULL, &x));

    char message[SMK_MESSAGE_SIZE];
    smk_direct_plan *plan = NULL;
    check(smk_suitesparse_plan_create(SMK_LU, a, NULL, &plan, message), message);

    bool right = true;
    for (int step = 0; step < STEPS; step++) {
        fill_grid(&grid, 0.5 * step);
        check_on(context, smk_array_write(smk_matrix_values(a), 0, smk_matrix_nnz(a), grid.values));
        check_on(context, smk_direct_plan_refactor(plan));

        /* x holds b, and then the solution. On SMK_UNSAFE_PIVOTS a simulator would make a new plan and try again. */
        smk_direct_report report = {.size = sizeof report};
        check_on(context, smk_array_write(x, 0, POINTS, grid.b));
        check_on(context, smk_direct_plan_solve(plan, x, x, &report));

        const double error = grid_error(context, x);
        printf("step %d: growth %.2f, backward error %.1e, error %.1e\n", step, report.growth, report.backward_error,
               error);
        right = right && error <= 1e-11;
    }

    smk_direct_plan_destroy(plan);
    smk_array_destroy(x);
    smk_matrix_destroy(a);
    smk_context_destroy(context);
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}

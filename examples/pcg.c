/* Solves Poisson's equation on a grid by conjugate gradients, preconditioned with IC(0). */
#include "example.h"

int main(void) {
    static grid_system grid;
    fill_grid(&grid, 0);

    smk_context *context = open_context();
    smk_matrix *a = upload_csr(context, POINTS, grid.row_ptr, grid.cols, grid.values);
    smk_array *b = NULL, *x = NULL;
    check_on(context, smk_array_create(context, SMK_F64, POINTS, grid.b, &b));
    check_on(context, smk_array_create(context, SMK_F64, POINTS, NULL, &x));

    const smk_krylov_options options = {
        .size = sizeof options, .preconditioner = SMK_PRECONDITIONER_IC0, .tolerance = 1e-10};
    smk_krylov_report report = {.size = sizeof report};
    check_on(context, smk_krylov(SMK_CG, a, &options, b, NULL, x, &report));

    const double error = grid_error(context, x);
    printf("%lld iterations, residual %.1e, error %.1e\n", (long long)report.iterations, report.residual, error);

    smk_array_destroy(b);
    smk_array_destroy(x);
    smk_matrix_destroy(a);
    smk_context_destroy(context);
    /* The error is at most the residual times the condition number, which is below POINTS. */
    return error <= POINTS * options.tolerance ? EXIT_SUCCESS : EXIT_FAILURE;
}

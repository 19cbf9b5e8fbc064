/* Matrices, the operations that make one from others, and their products with dense arrays. */
#include <initializer_list>

#include <nanobind/stl/pair.h>
#include <nanobind/stl/tuple.h>

#include "binding.h"

namespace {

using SpmvPlan = Handle<smk_spmv_plan, smk_spmv_plan_destroy>;
using SpmmPlan = Handle<smk_spmm_plan, smk_spmm_plan_destroy>;

/* The lender of an array, if it is one of these matrices'. */
Lender lender_of(const smk_array *array, std::initializer_list<const Matrix *> operands) {
    for (const Matrix *a : operands) {
        if (array == smk_matrix_major(a->handle))
            return a->major_lender;
        if (array == smk_matrix_minor(a->handle))
            return a->minor_lender;
        if (array == smk_matrix_values(a->handle))
            return a->values_lender;
    }
    return {};
}

/* A result may share arrays with its operands. It then keeps their lenders, and nothing else of them. */
template <typename Create> Matrix derive(std::initializer_list<const Matrix *> operands, const Create &create) {
    auto made = make<Matrix>((*operands.begin())->device, create);
    made.major_lender = lender_of(smk_matrix_major(made.handle), operands);
    made.minor_lender = lender_of(smk_matrix_minor(made.handle), operands);
    made.values_lender = lender_of(smk_matrix_values(made.handle), operands);
    return made;
}

template <auto function, typename... Arguments> Matrix unary(const Matrix &a, Arguments... arguments) {
    return derive({&a}, [&](smk_matrix **c) { return function(a.handle, arguments..., c); });
}

template <auto function> void with_vector(Matrix &a, Array &vector) {
    a.device->run([&] { return function(a.handle, vector.handle); });
}

void from_arrays(Matrix *place, smk_format format, int64_t rows, int64_t cols, const Array &major, const Array &minor,
                 const Array &values) {
    auto made = make<Matrix>(values.device, [&](smk_matrix **a) {
        return smk_matrix_from_arrays(format, rows, cols, major.handle, minor.handle, values.handle, a);
    });
    /* 64-bit indices were narrowed into copies. */
    if (smk_matrix_major(made.handle) == major.handle) {
        made.major_lender = major.lender;
        made.minor_lender = minor.lender;
    }
    made.values_lender = values.lender;
    new (place) Matrix(std::move(made));
}

Matrix with_values(const Matrix &a, const Array &values) {
    Matrix made = unary<smk_matrix_with_values>(a, values.handle);
    made.values_lender = values.lender;
    return made;
}

Matrix drop_zeros(const Matrix &a) {
    auto options = sized<smk_drop_options>();
    options.small = true;
    return unary<smk_drop>(a, &options);
}

Matrix submatrix(const Matrix &a, const Array &rows, const Array &cols) {
    return unary<smk_submatrix>(a, rows.handle, cols.handle);
}

Matrix merge(const Matrix &a, const Matrix &b, smk_merge_op op) {
    return derive({&a, &b}, [&](smk_matrix **c) { return smk_merge(op, a.handle, b.handle, nullptr, c); });
}

Matrix spgemm(const Matrix &a, const Matrix &b) {
    return derive({&a, &b}, [&](smk_matrix **c) { return smk_spgemm(a.handle, b.handle, c); });
}

void scale(Matrix &a, double by) {
    a.device->run([&] { return smk_matrix_scale(a.handle, smk_scalar{by, nullptr, 0, false}); });
}

/* values = x y' on the pattern, for x and y by rows. */
void sddmm(const Matrix &pattern, int64_t columns, const Array &x, const Array &y, const Array &values) {
    auto options = sized<smk_sddmm_options>();
    options.columns = columns;
    const Matrix c = with_values(pattern, values);
    c.device->run([&] { return smk_sddmm(1, x.handle, y.handle, 0, c.handle, &options); });
}

auto describe(const Matrix &a) {
    return std::tuple(a.device, smk_matrix_format(a.handle), smk_matrix_dtype(a.handle),
                      std::pair(smk_matrix_rows(a.handle), smk_matrix_cols(a.handle)));
}

template <auto array_of> Array part(const Matrix &a) {
    return view_of(a.device, array_of(a.handle), lender_of(array_of(a.handle), {&a}));
}

void plan_spmv(SpmvPlan *place, const Matrix &a) {
    new (place) SpmvPlan(make<SpmvPlan>(a.device, [&](auto **plan) { return smk_spmv_plan_create(a.handle, plan); }));
}

void plan_spmm(SpmmPlan *place, const Matrix &a, int64_t columns, bool by_columns) {
    auto options = sized<smk_spmm_options>();
    options.columns = columns;
    options.layout = by_columns ? SMK_BY_COLUMNS : SMK_BY_ROWS;
    new (place)
        SpmmPlan(make<SpmmPlan>(a.device, [&](auto **plan) { return smk_spmm_plan_create(a.handle, &options, plan); }));
}

template <typename Plan, auto execute> void multiply(Plan &plan, const Array &x, Array &y) {
    plan.device->run([&] { return execute(plan.handle, 1, x.handle, 0, y.handle); });
}

/* y = A x for CUDA memory that the caller keeps alive, on its stream, in one turn. */
void multiply_at(SpmvPlan &plan, smk_dtype dtype, uintptr_t x, int64_t x_length, uintptr_t y, int64_t y_length,
                 uintptr_t stream, nb::object stream_owner) {
    Device &device = *plan.device;
    device.run_on(stream, std::move(stream_owner), [&] {
        smk_array *input = nullptr;
        smk_array *output = nullptr;
        smk_status status = smk_array_from_cuda(device.context, dtype, x_length, reinterpret_cast<void *>(x), &input);
        if (status == SMK_OK)
            status = smk_array_from_cuda(device.context, dtype, y_length, reinterpret_cast<void *>(y), &output);
        if (status == SMK_OK)
            status = smk_spmv_plan_execute(plan.handle, 1, input, 0, output);
        smk_array_destroy(input);
        smk_array_destroy(output);
        return status;
    });
}

} // namespace

void bind_matrix(nb::module_ &module) {
    nb::enum_<smk_format>(module, "Format").value("csr", SMK_CSR).value("csc", SMK_CSC).value("coo", SMK_COO);
    nb::enum_<smk_merge_op>(module, "MergeOp").value("add", SMK_ADD).value("sub", SMK_SUB).value("mul", SMK_MUL);
    nb::class_<Matrix>(module, "Matrix")
        .def("__init__", from_arrays)
        .def("describe", describe)
        .def_prop_ro("nnz", [](const Matrix &a) { return smk_matrix_nnz(a.handle); })
        .def_prop_ro("canonical", [](const Matrix &a) { return smk_matrix_is_canonical(a.handle); })
        .def("major", part<smk_matrix_major>, nb::keep_alive<0, 1>())
        .def("minor", part<smk_matrix_minor>, nb::keep_alive<0, 1>())
        .def("values", part<smk_matrix_values>, nb::keep_alive<0, 1>())
        .def("shares_pattern",
             [](const Matrix &a, const Matrix &b) {
                 return smk_matrix_major(a.handle) == smk_matrix_major(b.handle) &&
                        smk_matrix_minor(a.handle) == smk_matrix_minor(b.handle);
             })
        .def("with_values", with_values)
        .def("transposed_view", unary<smk_matrix_transposed_view>)
        .def("convert", unary<smk_convert, smk_format>)
        .def("tril", unary<smk_tril, int64_t>)
        .def("triu", unary<smk_triu, int64_t>)
        .def("drop_zeros", drop_zeros)
        .def("submatrix", submatrix)
        .def("merge", merge)
        .def("spgemm", spgemm)
        .def("sddmm", sddmm)
        .def("scale", scale)
        .def("scale_rows", with_vector<smk_matrix_scale_rows>)
        .def("scale_columns", with_vector<smk_matrix_scale_columns>)
        .def("diagonal", with_vector<smk_diagonal_get>)
        .def("row_sums", with_vector<smk_matrix_row_sums>)
        .def("column_sums", with_vector<smk_matrix_column_sums>);
    nb::class_<SpmvPlan>(module, "SpmvPlan")
        .def("__init__", plan_spmv, nb::keep_alive<1, 2>())
        .def("execute", multiply<SpmvPlan, smk_spmv_plan_execute>)
        .def("execute_at", multiply_at, nb::arg("dtype"), nb::arg("x"), nb::arg("x_length"), nb::arg("y"),
             nb::arg("y_length"), nb::arg("stream"), nb::arg("owner").none());
    nb::class_<SpmmPlan>(module, "SpmmPlan")
        .def("__init__", plan_spmm, nb::keep_alive<1, 2>())
        .def("execute", multiply<SpmmPlan, smk_spmm_plan_execute>);
}

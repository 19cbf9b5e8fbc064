#include "kernels.h"

namespace {

constexpr int THREADS = 256;

template <typename Step> __global__ void for_each(int64_t n, Step step) {
    int64_t i = blockIdx.x * int64_t{THREADS} + threadIdx.x;
    if (i < n) {
        step(i);
    }
}

/* Takes n steps of Step<float> or Step<double>. */
template <template <typename> class Step, typename... Fields>
cudaError_t enqueue(vector_space on, int64_t n, Fields... fields) {
    unsigned blocks = (n + THREADS - 1) / THREADS;
    if (on.dtype == SMK_PEER_F32) {
        for_each<<<blocks, THREADS, 0, on.stream>>>(n, Step<float>{fields...});
    } else {
        for_each<<<blocks, THREADS, 0, on.stream>>>(n, Step<double>{fields...});
    }
    return cudaGetLastError();
}

/* An array of the type that a step is for. */
template <typename T> struct array {
    array(const void *address) : elements(static_cast<T *>(const_cast<void *>(address))) {}
    __device__ T &operator[](int64_t i) const {
        return elements[i];
    }
    T *elements;
};

template <typename T> struct divide {
    progress *state;
    array<T> quotient, a, b, c, d;
    __device__ void operator()(int64_t) const {
        T value = a[0] / b[0] * (c.elements ? c[0] / d[0] : 1);
        state->broken |= !isfinite(value);
        quotient[0] = state->broken || state->stopped ? 0 : value;
        quotient[1] = -quotient[0];
    }
};

template <typename T> struct record {
    progress *state;
    array<T> square;
    double b_norm, tolerance;
    int64_t limit;
    double *history;
    __device__ void operator()(int64_t) const {
        if (!state->stopped) {
            double residual = sqrt(double{square[0]}) / b_norm;
            history[++state->iterations] = residual;
            state->stopped =
                state->broken || !isfinite(residual) || residual <= tolerance || state->iterations == limit;
        }
    }
};

template <typename T> struct transpose {
    int64_t height, width;
    array<T> x, y;
    __device__ void operator()(int64_t i) const {
        y[i] = x[i % width * height + i / width];
    }
};

template <typename T> struct xpay {
    array<T> x, c, y;
    __device__ void operator()(int64_t i) const {
        y[i] = x[i] + c[0] * y[i];
    }
};

template <typename T> struct scale {
    double c;
    array<T> x, y;
    __device__ void operator()(int64_t i) const {
        y[i] = static_cast<T>(c * x[i]);
    }
};

template <typename T> struct multiply {
    array<T> d, x, y;
    __device__ void operator()(int64_t i) const {
        y[i] = d[i] * x[i];
    }
};

template <typename T> struct inverse_diagonal {
    const int32_t *row_ptr, *cols;
    array<T> values, d;
    __device__ void operator()(int64_t i) const {
        int32_t low = row_ptr[i];
        for (int32_t high = row_ptr[i + 1] - 1; low < high;) {
            int32_t middle = low + (high - low) / 2;
            if (cols[middle] < i) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        d[i] = 1 / values[low];
    }
};

} // namespace

cudaError_t enqueue_quotient(vector_space on, void *quotient, const void *a, const void *b, const void *c,
                             const void *d) {
    return enqueue<divide>(on, 1, on.progress, quotient, a, b, c, d);
}

cudaError_t enqueue_record(vector_space on, const void *square, double b_norm, double tolerance, int64_t limit,
                           double *history) {
    return enqueue<record>(on, 1, on.progress, square, b_norm, tolerance, limit, history);
}

cudaError_t enqueue_xpay(vector_space on, const void *x, const void *c, void *y) {
    return enqueue<xpay>(on, on.n, x, c, y);
}

cudaError_t enqueue_scale(vector_space on, double c, const void *x, void *y) {
    return enqueue<scale>(on, on.n, c, x, y);
}

cudaError_t enqueue_multiply(vector_space on, const void *d, const void *x, void *y) {
    return enqueue<multiply>(on, on.n, d, x, y);
}

cudaError_t enqueue_transpose(vector_space on, int64_t height, const void *x, void *y) {
    return enqueue<transpose>(on, on.n, height, on.n / height, x, y);
}

cudaError_t enqueue_inverse_diagonal(vector_space on, const smk_peer_data *a, void *d) {
    return enqueue<inverse_diagonal>(on, on.n, a->major, a->minor, a->values, d);
}

// The kernel dialect in CUDA: docs/architecture.md describes it. A kernel's source becomes the body of a struct, so
// that its helpers see `p` and its shared arrays as they would see globals in GLSL.
#pragma once

#include <cstdint>

extern "C" {
#include "device/kernels.h"
}

using uint = uint32_t;

#define CUDA_ELSE(on_cuda, on_vulkan) (on_cuda)
#define KERNEL(...) static_assert(true)
#define FN __device__ __forceinline__
#define CONSTANT static constexpr
#define OUT(type) type &
#define INOUT(type) type &
#define OUT_ARRAY(type) type
#define INOUT_ARRAY(type) type
#define UNROLL _Pragma("unroll")

CONSTANT uint LANES = 32;
CONSTANT uint HARDWARE_LANES = LANES;
CONSTANT uint ALL_LANES = 0xFFFFFFFFU;
#define THREAD threadIdx.x
#define GROUP blockIdx.x
#define LANE (threadIdx.x % LANES)
#define SUBGROUP (threadIdx.x / LANES)

template <class Kernel, class T, uint length, int id> FN T *shared_array() {
    __shared__ T storage[length];
    // The top byte names a block of a cluster, and would be worked out anew within loops. No launch has clusters.
    return static_cast<T *>(__cvta_shared_to_generic(uint(__cvta_generic_to_shared(storage)) & 0xFFFFFFU));
}
#define SHARED(type, name, length) type *const name = shared_array<Self, type, (length), __COUNTER__>()

// Loops have no budget here.
FN bool count_steps(uint) {
    return true;
}

// Device memory.
template <class T> FN T &element(smk_address base, uint index) {
    return static_cast<T *>(__cvta_global_to_generic(base))[index];
}
#define U32(base, index) element<uint>(base, index)
#define U64(base, index) element<uint64_t>(base, index)
#define QUAD(base, index) element<uint4>(base, index)
#define VALUE(base, index) element<value>(base, index)
#define WORD(base, index) element<word>(base, index)

// Four words with names, which travel as one access.
#define RECORD(name, f0, f1, f2, f3)                                                                                   \
    struct alignas(16) name {                                                                                          \
        uint f0, f1, f2, f3;                                                                                           \
        name() = default;                                                                                              \
        FN name(uint x, uint y, uint z, uint w) : f0(x), f1(y), f2(z), f3(w) {}                                        \
    };                                                                                                                 \
    FN name load_##name(smk_address base, uint at) {                                                                   \
        return element<name>(base, at);                                                                                \
    }                                                                                                                  \
    FN void store_##name(smk_address base, uint at, name r) {                                                          \
        element<name>(base, at) = r;                                                                                   \
    }                                                                                                                  \
    FN void stream_##name(smk_address base, uint at, name r) {                                                         \
        __stcs(&QUAD(base, at), make_uint4(r.f0, r.f1, r.f2, r.f3));                                                   \
    }

// Elements that are read once, and so should not push others out of the caches.
#define STREAMED(place) __ldcs(&(place))

#define atomic_add(place, x) atomicAdd(&(place), x)
#define atomic_min(place, x) atomicMin(&(place), x)
#define atomic_max(place, x) atomicMax(&(place), x)
#define atomic_or(place, x) atomicOr(&(place), x)
#define atomic_compare_swap(place, expected, x) atomicCAS(&(place), expected, x)

// Relaxed accesses that other workgroups can see while the kernel runs.
FN uint load_relaxed_u32(smk_address base, uint index) {
    uint x;
    asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(x) : "l"(base + 4ULL * index));
    return x;
}
FN uint64_t load_relaxed_u64(smk_address base, uint index) {
    uint64_t x;
    asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(x) : "l"(base + 8ULL * index));
    return x;
}
FN void store_relaxed_u32(smk_address base, uint index, uint x) {
    asm volatile("st.relaxed.gpu.global.u32 [%0], %1;" ::"l"(base + 4ULL * index), "r"(x));
}
FN void store_relaxed_u64(smk_address base, uint index, uint64_t x) {
    asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(base + 8ULL * index), "l"(x));
}
#define load_relaxed_word(base, index)                                                                                 \
    (VALUE_BYTES == 8U ? word(load_relaxed_u64(base, index)) : word(load_relaxed_u32(base, index)))
#define store_relaxed_word(base, index, x)                                                                             \
    (VALUE_BYTES == 8U ? store_relaxed_u64(base, index, x) : store_relaxed_u32(base, index, uint(x)))

// Likewise for shared memory, which the workgroup's other subgroups see without a barrier.
#define load_shared(place) (*static_cast<volatile word *>(&(place)))
#define store_shared(place, x) (*static_cast<volatile word *>(&(place)) = (x))

// Words that the lanes of one subgroup pass to each other, with a subgroup_barrier in between.
#define read_own(base, index) WORD(base, index)
#define write_own(base, index, x) WORD(base, index) = (x)

// Barriers and subgroups. Every lane takes part in each of these.
FN void barrier() {
    __syncthreads();
}
FN void device_memory_barrier() {
    __syncthreads();
}
FN void subgroup_barrier() {
    __syncwarp();
}
FN void shared_barrier() {
    __syncwarp();
}
// Keeps the compiler from putting off the loads before this point to save registers, which costs a round trip each.
FN void issue_loads() {
    __syncwarp();
}
FN uint lanes_where(bool vote) {
    return __ballot_sync(ALL_LANES, vote);
}
FN bool any_lane(bool vote) {
    return __any_sync(ALL_LANES, vote);
}
FN uint subgroup_max(uint x) {
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(ALL_LANES, x);
#else
    for (uint distance = 1; distance < LANES; distance *= 2)
        x = max(x, __shfl_xor_sync(ALL_LANES, x, distance));
    return x;
#endif
}
template <class T> FN T shuffle(T x, uint lane) {
    return __shfl_sync(ALL_LANES, x, lane);
}
FN uint shuffle_up(uint x, uint distance) {
    return __shfl_up_sync(ALL_LANES, x, distance);
}

// Matrix units for f64: C += A B, where A is 16 x 4 and B is 4 x 8. With g = LANE / 4 and t = LANE % 4, a lane has
// A[g][t] and A[g + 8][t], B[t][g], and C's columns 2t and 2t + 1 in the rows g and g + 8. Every lane takes part.
#if __CUDA_ARCH__ >= 900
#define MATRIX_UNITS
FN void multiply_add_16x8x4(double a_upper, double a_lower, double b, double *c_upper, double *c_lower) {
    asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                 : "+d"(c_upper[0]), "+d"(c_upper[1]), "+d"(c_lower[0]), "+d"(c_lower[1])
                 : "d"(a_upper), "d"(a_lower), "d"(b));
}
#endif

// Bits.
FN uint count_bits(uint x) {
    return __popc(x);
}
FN uint lowest_bit(uint x) {
    return __ffs(x) - 1;
}
FN uint highest_bit(uint x) {
    return 31 - __clz(x);
}
FN uint bits_of(float x) {
    return __float_as_uint(x);
}
FN uint64_t bits_of(double x) {
    return __double_as_longlong(x);
}
FN float float_of(uint bits) {
    return __uint_as_float(bits);
}
FN double float_of(uint64_t bits) {
    return __longlong_as_double(bits);
}

// Correctly rounded arithmetic that keeps subnormals.
template <class T> FN T ieee_add(T a, T b) {
    return a + b;
}
template <class T> FN T ieee_multiply(T a, T b) {
    return a * b;
}
template <class T> FN T ieee_divide(T a, T b) {
    return a / b;
}
template <class T> FN T ieee_fma(T a, T b, T c) {
    return fma(a, b, c);
}
template <class T> FN T ieee_sqrt(T a) {
    return sqrt(a);
}

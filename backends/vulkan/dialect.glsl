// The kernel dialect in GLSL: docs/architecture.md describes it. The includer defines `value`, `word` and VALUE_BYTES.
//
// The shaders use GLSL's memory model. Under Vulkan's, every access to shared memory carries a memory barrier, and
// Mesa 22's lavapipe takes each of those for a workgroup barrier.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int32 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require

#define smk_address uint64_t
#define SMK_STRUCT(name) name
#include "device/params.h"

// In the order of `constants` in pipelines.c.
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint THREADS = 256;
layout(constant_id = 2) const uint MODE = 0;
layout(constant_id = 3) const uint LANES = 32;
// A hardware subgroup wider than 32 acts as several of LANES each. The tests split a narrower one likewise.
layout(constant_id = 4) const uint HARDWARE_LANES = 32;
layout(constant_id = 5) const bool ON_LAVAPIPE = false;
layout(constant_id = 6) const bool LOADS_UNASKED = false;
layout(constant_id = 7) const bool BY_DIGITS = false;

#define CUDA_ELSE(on_cuda, on_vulkan) (on_vulkan)
#define KERNEL(params, types, modes, threads, needs)
#define FN
#define CONSTANT const
#define OUT(type) out type
#define INOUT(type) inout type
#define OUT_ARRAY(type) out type
#define INOUT_ARRAY(type) inout type
#define UNROLL [[unroll]]
#define SHARED(type, name, length) shared type name[length]

// Vulkan does not promise that consecutive invocations share a subgroup, so threads are numbered by subgroup.
#define THREAD (gl_SubgroupID * HARDWARE_LANES + gl_SubgroupInvocationID)
#define GROUP (first_group + gl_WorkGroupID.x)
#define LANE (HARDWARE_LANES == LANES ? gl_SubgroupInvocationID : gl_SubgroupInvocationID % LANES)

// NVIDIA's compiler checks at every shuffle which lanes are there, unless it can see that all took each branch on the
// way. So what decides a branch comes from a vote, a reduction or a broadcast, as this does.
uint SUBGROUP;
void find_subgroup() {
    SUBGROUP = HARDWARE_LANES == LANES ? subgroupBroadcastFirst(gl_SubgroupID) : THREAD / LANES;
}

// Later releases of lavapipe load from an address that all lanes share even under a branch that none takes, where it
// may be null. So there every address gains a zero that the compiler takes to differ from lane to lane.
uint64_t varying_zero;

// Lavapipe silently ends a thread's loops after 65,535 steps in all. The count here is rough, so it allows under half.
// All lanes of a subgroup make these calls together.
uint loop_steps = 0U;
bool count_steps(uint steps) {
    if (ON_LAVAPIPE)
        loop_steps += steps;
    return !ON_LAVAPIPE || loop_steps < 30000U;
}

// Device memory. The offset is worked out in 64 bits, since drivers may index an array in 32.
layout(buffer_reference, buffer_reference_align = 4) buffer u32_ref { uint at; };
layout(buffer_reference, buffer_reference_align = 8) buffer u64_ref { uint64_t at; };
layout(buffer_reference, buffer_reference_align = 16) buffer quad_ref { uvec4 at; };
layout(buffer_reference, buffer_reference_align = VALUE_BYTES) buffer value_ref { value at; };
layout(buffer_reference, buffer_reference_align = VALUE_BYTES) buffer word_ref { word at; };
#define U32(base, index) u32_ref((base) + varying_zero + uint64_t(index) * 4UL).at
#define U64(base, index) u64_ref((base) + varying_zero + uint64_t(index) * 8UL).at
#define QUAD(base, index) quad_ref((base) + varying_zero + uint64_t(index) * 16UL).at
#define VALUE(base, index) value_ref((base) + varying_zero + uint64_t(index) * uint64_t(VALUE_BYTES)).at
#define WORD(base, index) word_ref((base) + varying_zero + uint64_t(index) * uint64_t(VALUE_BYTES)).at

// Four words with names, which travel as one access.
#define RECORD(name, f0, f1, f2, f3)                                                                                   \
    struct name { uint f0, f1, f2, f3; };                                                                              \
    name load_##name(smk_address base, uint at) { uvec4 q = QUAD(base, at); return name(q.x, q.y, q.z, q.w); }         \
    void store_##name(smk_address base, uint at, name r) { QUAD(base, at) = uvec4(r.f0, r.f1, r.f2, r.f3); }     \
    void stream_##name(smk_address base, uint at, name r) { store_##name(base, at, r); }

#define STREAMED(place) (place)

#define RELAXED gl_ScopeDevice, gl_StorageSemanticsNone, gl_SemanticsRelaxed
#define atomic_add(place, x) atomicAdd(place, x, RELAXED)
#define atomic_min(place, x) atomicMin(place, x, RELAXED)
#define atomic_max(place, x) atomicMax(place, x, RELAXED)
#define atomic_or(place, x) atomicOr(place, x, RELAXED)
#define atomic_compare_swap(place, expected, x) atomicCompSwap(place, expected, x)

// Relaxed accesses that other workgroups can see while the kernel runs.
#define load_relaxed_u32(base, index) atomicLoad(U32(base, index), RELAXED)
#define load_relaxed_u64(base, index) atomicLoad(U64(base, index), RELAXED)
#define load_relaxed_word(base, index) atomicLoad(WORD(base, index), RELAXED)
#define store_relaxed_u32(base, index, x) atomicStore(U32(base, index), x, RELAXED)
#define store_relaxed_u64(base, index, x) atomicStore(U64(base, index), x, RELAXED)
#define store_relaxed_word(base, index, x) atomicStore(WORD(base, index), x, RELAXED)

// Words that the lanes of one subgroup pass to each other, with a subgroup_barrier in between.
#define NEARBY gl_ScopeWorkgroup, gl_StorageSemanticsNone, gl_SemanticsRelaxed
#define read_own(base, index) atomicLoad(WORD(base, index), NEARBY)
#define write_own(base, index, x) atomicStore(WORD(base, index), x, NEARBY)

// Relaxed accesses to shared memory, which the workgroup's other subgroups see without a barrier.
#define load_shared(place) atomicLoad(place, NEARBY)
#define store_shared(place, x) atomicStore(place, x, NEARBY)

// Barriers and subgroups. Every lane takes part in each of these.
#define ALL_MEMORY gl_StorageSemanticsBuffer | gl_StorageSemanticsShared, gl_SemanticsAcquireRelease

void device_memory_barrier() {
    controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, ALL_MEMORY);
}
// On lavapipe a subgroup is one CPU thread's vector. It needs no barrier, and Mesa 22 would take one for a workgroup's.
void subgroup_barrier() {
    if (!ON_LAVAPIPE)
        controlBarrier(gl_ScopeSubgroup, gl_ScopeSubgroup, ALL_MEMORY);
}
// The same for shared memory alone, which need not wait for the loads and stores of device memory.
void shared_barrier() {
    if (!ON_LAVAPIPE)
        controlBarrier(gl_ScopeSubgroup, gl_ScopeSubgroup, gl_StorageSemanticsShared, gl_SemanticsAcquireRelease);
}
void issue_loads() {}
uint lanes_where(bool vote) {
    uvec4 votes = subgroupBallot(vote);
    uint first = gl_SubgroupInvocationID - LANE;
    return HARDWARE_LANES == LANES ? votes.x : votes[first / 32U] >> first % 32U & ~0U >> 32U - LANES;
}
uint shuffle(uint x, uint lane) {
    return subgroupShuffle(x, gl_SubgroupInvocationID - LANE + lane);
}
float shuffle(float x, uint lane) {
    return uintBitsToFloat(shuffle(floatBitsToUint(x), lane));
}
double shuffle(double x, uint lane) {
    uvec2 halves = unpackDouble2x32(x);
    return packDouble2x32(uvec2(shuffle(halves.x, lane), shuffle(halves.y, lane)));
}
#define shuffle_up subgroupShuffleUp
bool any_lane(bool vote) {
    return HARDWARE_LANES == LANES ? subgroupAny(vote) : lanes_where(vote) != 0U;
}
// NVIDIA's driver 580 can put its instruction for subgroupMax under the wrong predicate, and so return a stale register.
// Two votes check the answer, which is still quicker than the shuffles.
uint subgroup_max(uint x) {
    if (HARDWARE_LANES == LANES) {
        uint most = subgroupMax(x);
        if (ON_LAVAPIPE || (subgroupAny(x == most) && subgroupAll(x <= most)))
            return most;
    }
    for (uint distance = 1U; distance < LANES; distance *= 2U)
        x = max(x, shuffle(x, LANE ^ distance));
    return HARDWARE_LANES == LANES ? subgroupBroadcastFirst(x) : x;
}

// Bits.
uint count_bits(uint x) {
    return uint(bitCount(x));
}
uint lowest_bit(uint x) {
    return uint(findLSB(x));
}
uint highest_bit(uint x) {
    return uint(findMSB(x));
}
uint bits_of(float x) {
    return floatBitsToUint(x);
}
uint64_t bits_of(double x) {
    return doubleBitsToUint64(x);
}
float float_of(uint bits) {
    return uintBitsToFloat(bits);
}
double float_of(uint64_t bits) {
    return uint64BitsToDouble(bits);
}

#include "vulkan/ieee.glsl"

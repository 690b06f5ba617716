// Starting a SIMT function, its threads' indices, barriers and fences.
#pragma once

#include "ascendc/core/system.h"
#include "toprope/threads.h"

struct dim3 : tr_dim3 {
    constexpr dim3(uint32_t along_x = 1, uint32_t along_y = 1, uint32_t along_z = 1)
        : tr_dim3{along_x, along_y, along_z} {}

    constexpr dim3(tr_dim3 same) : tr_dim3(same) {}
};

extern TR_PER_THREAD dim3 threadIdx __asm__("tr_kernel_thread_index");
// These stay the same while a function's threads run. Only if their type has no constructor will g++ rely on
// that.
extern TR_PER_THREAD const tr_dim3 blockDim __asm__("tr_kernel_thread_extent");
extern TR_PER_THREAD const tr_dim3 blockIdx __asm__("tr_kernel_block_index");
extern TR_PER_THREAD const tr_dim3 gridDim __asm__("tr_kernel_block_extent");
constexpr int32_t warpSize = TR_WARP_THREADS;

namespace toprope {

// The first argument of a call that has no room for a last `Site site = {}`.
struct Threads {
    tr_dim3 extent;
    Site site;

    TOPROPE_INLINE Threads(tr_dim3 given, Site at = {}) : extent(given), site(at) {}

    TOPROPE_INLINE Threads(uint32_t x, uint32_t y = 1, uint32_t z = 1, Site at = {})
        : extent{x, y, z}, site(at) {}
};

// For what is not the kernel's own access, so that a checked build has no hooks there.
#define TOPROPE_UNHOOKED __attribute__((no_sanitize("thread")))

TOPROPE_UNHOOKED inline void enter_flat_thread(uint32_t number) {
    threadIdx.x = number;
}

TOPROPE_UNHOOKED inline void enter_thread(uint32_t number) {
    if (likely(tr_kernel_threads.is_flat))
        enter_flat_thread(number);
    else
        tr_kernel_place_thread(number);
}

TOPROPE_UNHOOKED inline uint32_t thread_number() {
    return tr_kernel_threads.is_flat ? threadIdx.x : tr_kernel_threads.placed;
}

template <typename Call> void loop_over_threads(const void *given) {
    Call call = *static_cast<const Call *>(given); // so that the arguments can stay in registers
    while (tr_kernel_threads.next < tr_kernel_threads.limit) {
        enter_thread(tr_kernel_threads.next++);
        call();
    }
}

template <int dimension> TOPROPE_INLINE uint32_t part_of(const tr_dim3 &whole) {
    static_assert(dimension >= 0 && dimension < 3, "the dimension is 0, 1 or 2");
    return dimension == 0 ? whole.x : dimension == 1 ? whole.y : whole.z;
}

// The driver puts the rest into the kernel's own functions: see src/compile/vector_functions.h.

TOPROPE_INLINE void require_bound(uint32_t bound, bool is_written, Site site = {}) {
    if (unlikely(tr_kernel_threads.count > bound))
        tr_kernel_exceed_bound(bound, is_written, site);
}

TOPROPE_INLINE void end_thread() {
    tr_kernel_threads.ended++;
}

class ThreadLevel : tr_thread_level {
public:
    TOPROPE_INLINE ThreadLevel() : tr_thread_level{0, tr_kernel_threads.level} {
        if (outer)
            outer->position++;
        tr_kernel_threads.level = this;
    }

    ThreadLevel(const ThreadLevel &) = delete;

    TOPROPE_INLINE ~ThreadLevel() { tr_kernel_threads.level = outer; }
};

TOPROPE_INLINE void reach_statement(uint64_t number) {
    tr_kernel_threads.level->position = number << 32;
}

} // namespace toprope

template <auto function, typename... Arguments,
          typename = std::enable_if_t<std::is_invocable_v<decltype(function), Arguments &...>>>
TOPROPE_API void asc_vf_call(toprope::Threads threads, Arguments... arguments) {
    toprope::uses<TR_LAUNCH_VECTOR, decltype(function)>();
    auto call = [=]() mutable { function(arguments...); };
    tr_kernel_run_threads(threads.extent, toprope::loop_over_threads<decltype(call)>, &call, threads.site);
}

TOPROPE_API void asc_syncthreads(toprope::Site site = {}) {
    tr_kernel_thread_barrier(site);
}

TOPROPE_API void asc_threadfence() {
    tr_kernel_thread_fence();
}

TOPROPE_API void asc_threadfence_block() {
    tr_kernel_thread_fence();
}

namespace AscendC::Simt {

using Dim3 = dim3;

template <auto function, typename... Arguments>
TOPROPE_API void VF_CALL(toprope::Threads threads, Arguments... arguments) {
    asc_vf_call<function>(threads, arguments...);
}

template <int32_t dimension = 0> TOPROPE_INLINE uint32_t GetThreadIdx() {
    return toprope::part_of<dimension>(threadIdx);
}

template <int32_t dimension = 0> TOPROPE_INLINE uint32_t GetThreadNum() {
    return toprope::part_of<dimension>(blockDim);
}

// With `using namespace` for both, these lose to AscendC's own.
template <typename... None> TOPROPE_INLINE uint32_t GetBlockIdx(None...) {
    return blockIdx.x;
}

template <typename... None> TOPROPE_INLINE uint32_t GetBlockNum(None...) {
    return gridDim.x;
}

TOPROPE_INLINE constexpr int32_t GetWarpSize() {
    return warpSize;
}

TOPROPE_API void ThreadBarrier(toprope::Site site = {}) {
    asc_syncthreads(site);
}

TOPROPE_API void ThreadFence() {
    asc_threadfence();
}

} // namespace AscendC::Simt

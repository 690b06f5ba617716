// The GPU back end. Include it before a kernel's source, and use TOPROPE_CUDA_ENTRY after it.
//
// One AI core is one thread block, and its Unified Buffer is that block's shared memory. The other local
// memories (L1, L0A and so on) lie in device memory. An Ascend C kernel is sequential code that issues wide
// instructions, so one thread of the block, the scalar thread, runs it as the chip's scalar unit does. The
// block's other threads, the workers, stand for all the pipes, and share the elements of each instruction.
//
// The kernel's calls fill in the same records as on the CPU, but the tr_kernel_ functions that take them are
// defined here and inlined. They turn a record into a command (submit.cuh) and add it to one of two batches
// in shared memory. One barrier swaps the batches, so the scalar thread prepares the next while the
// workers carry out the last (commands.cuh, worker.cuh). Commands take effect in program order, which leaves
// flags and pipe barriers nothing to do. The scalar thread waits for the workers only when it must see their
// results, as in GetValue. Aligned copies and elementwise arithmetic, which are most of any kernel, have
// short commands of their own (dense.cuh). Any other instruction travels as its whole record, and one that
// worker.cuh has no code for stops the launch with its name.
#pragma once

#define TR_KERNEL_API static __device__ __forceinline__
#include "ascendc/cuda/survey.cuh"

#include "kernel_operator.h"

#include "ascendc/cuda/buffers.cuh"
#include "ascendc/cuda/print.cuh"
#include "ascendc/cuda/submit.cuh"
#include "ascendc/cuda/sync.cuh"
#include "ascendc/cuda/worker.cuh"

#include "toprope/argument_layout.h"

#include <utility>

namespace toprope::cuda {

// On a multiprocessor, whose registers they share. A scalar thread takes those of a whole warp.
constexpr unsigned most_threads = kernel_traits & TR_CUDA_MULTIPLIES
                                      ? TR_CUDA_MATRIX_WORKERS + warp_threads
                                      : TR_CUDA_MAX_WORKERS + TR_CUDA_MOST_BLOCKS * warp_threads;

// The first threads of the block, and the last, each set up a part of the core.
TOPROPE_API void start_core(const tr_cuda_launch &launch) {
    unsigned own = threadIdx.x;
    if (own < TR_CUDA_NEAR_REGIONS)
        core.regions[own] = launch.regions[own];
    if (own < TR_REGISTER_COUNT)
        core.registers[own] = own <= TR_REGISTER_MASK_HIGH   ? UINT64_MAX
                              : own == TR_REGISTER_PAD_VALUE ? TR_NO_PAD_VALUE
                                                             : 0;
    if (own < TR_LOCAL_MEMORY_COUNT) {
        uint64_t before = 0, all = 0;
        for (unsigned i = TR_MEMORY_UB + 1; i < TR_LOCAL_MEMORY_COUNT; i++) {
            before += i < own ? launch.label.memory_bytes[i] : 0;
            all += launch.label.memory_bytes[i];
        }
        core.memory[own] = launch.other_memories + blockIdx.x * all + before;
        core.memory_bytes[own] = launch.label.memory_bytes[own];
        core.pools[own] = {0, 0, launch.label.memory_bytes[own]};
    }
    if (is_scalar_thread()) {
        core.launch = &launch;
        core.region_count = launch.region_count;
        core.exact = launch.exact;
        core.saturates = launch.saturates;
        core.identity = identity_of(launch, blockIdx.x);
        core.stopped = core.stores_atomically = false;
        core.pool_count = core.buffer_end = 0;
        core.issue = {0, false,
                      launch.saturates || core.identity.kind == TR_CORE_CUBE ? 0
                                                                             : workers() * dense_elements};
        core.pipe = 0;
        if constexpr (kernel_traits & TR_CUDA_SHARES_STATE)
            atomicAdd(&launch.core_states->starts, 1);
    }
    sync_block();
}

template <typename Kernel> TOPROPE_API void run_core(const tr_cuda_launch &launch, Kernel kernel) {
    if constexpr (surveying) {
        asm volatile("" ::"l"(&core) : "memory"); // its contents must count as unknown
        kernel();
    } else {
        start_core(launch);
        if (!is_scalar_thread())
            return work();
        kernel();
        if constexpr (kernel_traits & TR_CUDA_SHARES_STATE)
            release_increment(launch.core_states->waits);
        stop_core();
    }
}

// A kernel's arguments, each at its natural alignment, as the host has laid them out.
template <typename Entry> struct Arguments;

template <typename... Parameters> struct Arguments<void (*)(Parameters...)> {
    using Layout = ArgumentLayout<std::remove_cv_t<std::remove_reference_t<Parameters>>...>;

    alignas(Layout::alignment) uint8_t bytes[Layout::bytes];

    template <typename Parameter, size_t index> TOPROPE_API auto get() const {
        return *reinterpret_cast<const std::remove_reference_t<Parameter> *>(bytes +
                                                                             Layout::template offset<index>);
    }

    template <size_t... index>
    TOPROPE_API void pass(void (*entry)(Parameters...), std::index_sequence<index...>) const {
        [&](auto... copies) { entry(static_cast<Parameters &&>(copies)...); }(get<Parameters, index>()...);
    }

    TOPROPE_API void pass(void (*entry)(Parameters...)) const {
        pass(entry, std::index_sequence_for<Parameters...>());
    }
};

} // namespace toprope::cuda

extern "C" {
__device__ tr_cuda_module_info toprope_cuda_module = {TR_CUDA_ABI_VERSION, toprope::cuda::kernel_traits};
}

// nvcc refuses a function that is both __global__ and __device__, so the user's entry is only the second.
#undef __global__
#define __global__ __device__

// Host code in the same source is read too, though nothing is made of it.
#define printf PRINTF

namespace std {
using ::PRINTF;
}

// `Given` is the type of the kernel's second parameter, which the statement may use as `arguments`.
#define TOPROPE_CUDA_ENTRY(name, Given, ...)                                                                 \
    extern "C" __attribute__((global)) void __launch_bounds__(::toprope::cuda::most_threads, 1)              \
        name(const __grid_constant__ tr_cuda_launch launch, const __grid_constant__ Given arguments) {       \
        ::toprope::cuda::run_core(launch, [&] { __VA_ARGS__; });                                             \
    }

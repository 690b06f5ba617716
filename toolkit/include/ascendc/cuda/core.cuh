// The state of one core, which its threads share, and the faults that stop it.
#pragma once

#include "ascendc/cuda/survey.cuh"
#include "toprope/composite.h"
#include "toprope/cube.h"
#include "toprope/elements/lanes.h"

#define TOPROPE_OUT_OF_LINE static __device__ __noinline__

namespace toprope::cuda {

constexpr unsigned warp_threads = 32, all_lanes = ~0u, chunk_bytes = sizeof(uint4);
constexpr unsigned max_pools = 16;

// What the workers do next. The common cases need nothing but this.
struct alignas(chunk_bytes) Command {
    enum Kind : uint32_t {
        DENSE,
        LOAD,
        STORE,
        RECORD,
        SET_REGISTER,
        FINISH,
        END, // of a batch
        STOP
    };

    Kind kind;
    uint32_t out, count; // a place in the Unified Buffer or a register's name; elements or bytes
    uint16_t opcode;
    uint8_t mode;

    union {
        struct {
            uint32_t x, y;
            float s, t;
        };

        uint8_t *global;
        uint64_t value;
    };
};

constexpr unsigned batch_commands = 16, batch_bytes = batch_commands * sizeof(Command);

// The instruction that a batch's RECORD stands for.
struct Recorded {
    tr_instruction record;
    alignas(tr_product_parameters) uint8_t parameters[sizeof(tr_product_parameters)]; // the largest
};

// The scalar thread's side of the batches. It is one word, since the scalar thread waits for every
// load.
struct alignas(uint64_t) IssueState {
    uint16_t offset;      // in bytes, of the command that is filled in next
    uint16_t busy;        // the workers may not have finished
    uint32_t dense_limit; // elements in one DENSE command; 0 where this core can use none
};

struct Pool {
    uint32_t first, next, end;
};

struct Buffer {
    uint16_t first_block, blocks;
};

struct Core {
    // The scalar thread fills in one batch while the workers carry out the other.
    Command batches[2][batch_commands];
    Recorded recorded[2];

    // Set before the first command.
    const tr_cuda_launch *launch;
    uint8_t *memory[TR_LOCAL_MEMORY_COUNT];
    uint32_t memory_bytes[TR_LOCAL_MEMORY_COUNT];
    uint32_t region_count;
    tr_cuda_region regions[TR_CUDA_NEAR_REGIONS];
    bool exact, saturates;

    // The workers'. The scalar thread looks only once they have finished.
    uint64_t registers[TR_REGISTER_COUNT];
    uint64_t passed[TR_CUDA_MAX_WORKERS / TR_REPEAT_BLOCKS]; // from one to the others, within an instruction
    bool stopped;

    // The scalar thread's.
    IssueState issue;
    bool stores_atomically;
    uint64_t pipe;
    tr_core_identity identity;
    uint32_t pool_count;
    Pool pools[TR_LOCAL_MEMORY_COUNT + max_pools]; // TPipe's for each memory, then the TBufPools
    Buffer buffers[TR_CUDA_MAX_BUFFERS];
    uint8_t owners[TR_CUDA_MAX_BUFFERS]; // a pool's handle, plus 1; 0 for none
    uint32_t buffer_end;                 // no buffer from here on has an owner
    bool in_use[TR_CUDA_MAX_BUFFERS];
};

static_assert(sizeof(Core) <= TR_CUDA_STATE_BYTES);
static __shared__ Core core;
extern __shared__ __align__(128) uint8_t unified_buffer[];

// Calls `visit` with each index below `count` as a constant. Arrays that are indexed so stay in registers.
template <int count, int index = 0, typename Visit> TOPROPE_API void unrolled(Visit visit) {
    visit(std::integral_constant<int, index>());
    if constexpr (index + 1 < count)
        unrolled<count, index + 1>(visit);
}

TOPROPE_API unsigned workers() {
    return blockDim.x - 1;
}

// The last thread, which has a warp to itself.
TOPROPE_API bool is_scalar_thread() {
    return threadIdx.x == workers();
}

// The one barrier that the scalar thread shares with the workers. Each side waits at a place of its own.
TOPROPE_API void sync_block() {
    asm volatile("barrier.sync 0;" ::: "memory");
}

TOPROPE_API void sync_workers() {
    asm volatile("barrier.sync 1, %0;" ::"r"(workers()) : "memory");
}

// The first worker makes the change, when all have done what came before.
template <typename Change> TOPROPE_API void once(Change change) {
    sync_workers();
    if (threadIdx.x == 0)
        change();
}

TOPROPE_API uint32_t shared_address(const void *pointer) {
    return static_cast<uint32_t>(__cvta_generic_to_shared(pointer));
}

// Keeps a value in a register. nvcc would sooner work out an address in shared memory again at each use.
TOPROPE_API uint32_t pinned(uint32_t value) {
    asm volatile("" : "+r"(value));
    return value;
}

template <typename Value> TOPROPE_API Value &in_shared(uint32_t address) {
    return *static_cast<Value *>(__cvta_shared_to_generic(address));
}

TOPROPE_API void start_load(uint32_t shared, const void *global) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared),
                 "l"(__cvta_generic_to_global(global))
                 : "memory");
}

// nvcc may split a plain assignment into four stores.
TOPROPE_API void store_chunk(void *global, uint4 chunk) {
    asm volatile("st.global.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(__cvta_generic_to_global(global)),
                 "r"(chunk.x), "r"(chunk.y), "r"(chunk.z), "r"(chunk.w)
                 : "memory");
}

TOPROPE_API void finish_loads() {
    asm volatile("cp.async.wait_all;" ::: "memory");
}

// The survey must not know that it is shared memory: see survey.cuh.
TOPROPE_API uint8_t *start_of(unsigned memory) {
    return memory == TR_MEMORY_UB && !surveying ? unified_buffer : core.memory[memory];
}

TOPROPE_API uint32_t offset_in_ub(const uint8_t *address) {
    return static_cast<uint32_t>(address - start_of(TR_MEMORY_UB));
}

TOPROPE_API uint32_t cores_in_block(const tr_cuda_launch &launch) {
    return launch.cube_cores + launch.vector_cores ? launch.cube_cores + launch.vector_cores : 1;
}

TOPROPE_API tr_core_identity identity_of(const tr_cuda_launch &launch, uint32_t index) {
    uint32_t place = index % cores_in_block(launch);
    tr_core_kind kind = place < launch.cube_cores ? TR_CORE_CUBE
                        : launch.vector_cores     ? TR_CORE_VECTOR
                                                  : TR_CORE_COUPLED;
    return {kind,
            index / cores_in_block(launch),
            launch.block_dim,
            kind == TR_CORE_VECTOR ? place - launch.cube_cores : 0,
            kind == TR_CORE_VECTOR ? launch.vector_cores : 1,
            launch.tiling_key,
            launch.system_workspace,
            launch.user_workspace};
}

// Keeps the end of a text that is too long.
TOPROPE_API void copy_text(char *to, const char *text) {
    unsigned length = 0;
    while (text[length])
        length++;
    for (text += length < TR_CUDA_TEXT_BYTES ? 0 : length + 1 - TR_CUDA_TEXT_BYTES; (*to++ = *text++);)
        continue;
}

TOPROPE_API Command &command_at(uint32_t offset) {
    return *reinterpret_cast<Command *>(reinterpret_cast<uint8_t *>(core.batches) + offset);
}

TOPROPE_API uint32_t other_batch(uint32_t offset) {
    return ~offset & batch_bytes;
}

[[noreturn]] TOPROPE_API void exit_thread() {
    sync_block();
    asm volatile("exit;");
    __builtin_unreachable();
}

[[noreturn]] TOPROPE_API void stop_core() {
    command_at(core.issue.offset).kind = Command::STOP;
    exit_thread();
}

// The scalar thread calls it, or else every worker does.
[[noreturn]] TOPROPE_OUT_OF_LINE void fault(tr_cuda_fault_kind kind, const char *text, tr_site site,
                                            uint32_t subject = 0, uint64_t bytes = 0) {
    const tr_cuda_launch &launch = *core.launch;
    if ((threadIdx.x == 0 || is_scalar_thread()) && atomicExch(&launch.counters->faulted, 1) == 0) {
        tr_cuda_outcome *outcome = launch.outcome;
        tr_core_identity identity = identity_of(launch, blockIdx.x);
        outcome->core = tr_core_number(&identity);
        outcome->line = site.line;
        outcome->subject = subject;
        outcome->bytes = bytes;
        outcome->label = launch.label;
        copy_text(outcome->file, site.line ? site.where : "");
        copy_text(outcome->text, text);
        outcome->fault = kind;
    }
    if (is_scalar_thread())
        stop_core();
    // Later barriers do not wait for threads that have exited, so the scalar thread goes on until it looks.
    finish_loads();
    once([] { core.stopped = true; });
    exit_thread();
}

[[noreturn]] TOPROPE_API void fail_unsupported(const char *name, tr_site site) {
    fault(TR_CUDA_UNSUPPORTED, name, site);
}

} // namespace toprope::cuda

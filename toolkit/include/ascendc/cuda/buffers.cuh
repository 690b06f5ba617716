// Pools, queues and tensors, which only the scalar thread knows of. A buffer's handle is its number plus 1.
#pragma once

#include "ascendc/cuda/commands.cuh"

namespace toprope::cuda {

constexpr unsigned order_bits = 8, max_queued = 64 / order_bits;

TOPROPE_API Pool &pool_of(tr_pool_handle handle, unsigned memory, tr_site site) {
    if (handle > core.pool_count)
        fault(TR_CUDA_QUEUE, "this TBufPool has no memory", site);
    return core.pools[handle ? TR_LOCAL_MEMORY_COUNT + handle - 1 : memory];
}

TOPROPE_API uint32_t take(tr_pool_handle handle, unsigned memory, uint64_t bytes, tr_site site) {
    Pool &pool = pool_of(handle, memory, site);
    uint32_t offset = pool.next;
    if (bytes > pool.end - offset)
        fault(handle ? TR_CUDA_UNSUPPORTED : TR_CUDA_CAPACITY, "a buffer that its memory has no room for",
              site, memory, offset + bytes);
    pool.next = offset + static_cast<uint32_t>(bytes);
    return offset;
}

// Gives the first of `count` consecutive numbers.
TOPROPE_OUT_OF_LINE uint32_t reserve(tr_pool_handle pool, unsigned memory, uint32_t count, uint64_t bytes,
                                     tr_site site) {
    bytes = tr_whole_blocks(bytes);
    uint32_t offset = take(pool, memory, bytes * count, site), first = core.buffer_end;
    if (first + count > TR_CUDA_MAX_BUFFERS) {
        first = 0;
        for (uint32_t i = 0; i < core.buffer_end && i < first + count; i++)
            first = core.owners[i] ? i + 1 : first;
    }
    if (!count || first + count > TR_CUDA_MAX_BUFFERS)
        fail_unsupported("a queue of no buffers, or more than 128 buffers in all", site);
#pragma unroll 1
    for (uint32_t i = first; i < first + count; i++, offset += bytes) {
        core.buffers[i] = {static_cast<uint16_t>(offset / TR_BLOCK_BYTES),
                           static_cast<uint16_t>(bytes / TR_BLOCK_BYTES)};
        core.owners[i] = static_cast<uint8_t>(pool + 1);
        core.in_use[i] = false;
    }
    core.buffer_end = ::max(core.buffer_end, first + count);
    return first;
}

TOPROPE_OUT_OF_LINE void reset_pool(tr_pool_handle handle, tr_site site) {
    Pool *first = &pool_of(handle, 0, site);
    for (Pool *pool = first; pool < first + (handle ? 1 : TR_LOCAL_MEMORY_COUNT); pool++)
        pool->next = pool->first;
    if (!handle)
        core.pool_count = core.buffer_end = 0;
    for (uint32_t i = 0; i < core.buffer_end; i++)
        if (core.owners[i] == handle + 1)
            core.owners[i] = 0;
}

TOPROPE_OUT_OF_LINE tr_pool_handle create_pool(tr_pool_handle parent, tr_pool_handle shared, unsigned memory,
                                               uint64_t bytes, tr_site site) {
    if (core.pool_count == max_pools)
        fail_unsupported("more than 16 TBufPools", site);
    auto length = static_cast<uint32_t>(tr_whole_blocks(bytes));
    uint32_t first = shared ? pool_of(shared, memory, site).first : take(parent, memory, length, site);
    core.pools[TR_LOCAL_MEMORY_COUNT + core.pool_count] = {first, first,
                                                           ::min(first + length, core.memory_bytes[memory])};
    return ++core.pool_count;
}

TOPROPE_API tr_local tensor_of(const tr_queue *queue, uint32_t number, Buffer buffer) {
    uint32_t bytes = buffer.blocks * TR_BLOCK_BYTES;
    return {start_of(queue->memory) + buffer.first_block * uint32_t{TR_BLOCK_BYTES},
            bytes,
            bytes,
            number + 1,
            queue->memory,
            queue->position};
}

TOPROPE_API uint32_t number_of(tr_buffer_handle handle, tr_site site) {
    if (!handle)
        fault(TR_CUDA_QUEUE, "a queue is given a tensor that came from no queue", site);
    return handle - 1;
}

TOPROPE_OUT_OF_LINE const void *keep(const uint32_t *words, uint32_t count) {
    tr_cuda_core_state &state = core_state_of(blockIdx.x);
    for (uint32_t first = 0; first + count <= TR_CUDA_KEPT_WORDS; first += count) {
        bool fresh = first >= state.kept_words, same = true;
        for (uint32_t i = 0; i < count; i++) {
            if (fresh)
                state.kept[state.kept_words++] = words[i];
            same &= state.kept[first + i] == words[i];
        }
        if (same)
            return state.kept + first;
    }
    fail_unsupported("SetShapeInfo with more than 30 different shapes", {});
}

} // namespace toprope::cuda

TR_KERNEL_API void tr_kernel_pool_reset(tr_pool_handle handle, tr_site site) {
    toprope::cuda::reset_pool(handle, site);
}

TR_KERNEL_API void tr_kernel_pipe_open(tr_site site) {
    if (toprope::cuda::core.buffer_end || toprope::cuda::core.pool_count)
        tr_kernel_pool_reset(0, site);
}

TR_KERNEL_API void tr_kernel_pipe_close(tr_site) {}

TR_KERNEL_API tr_pool_handle tr_kernel_pool_create(tr_pool_handle parent, tr_pool_handle shared,
                                                   tr_memory memory, uint64_t bytes, tr_site site) {
    return toprope::cuda::create_pool(parent, shared, memory, bytes, site);
}

TR_KERNEL_API void tr_kernel_reserve(tr_pool_handle pool, tr_queue *queue, uint32_t buffers, uint64_t bytes,
                                     tr_site site) {
    using namespace toprope::cuda;
    queue->first_buffer = static_cast<uint16_t>(reserve(pool, queue->memory, buffers, bytes, site));
    queue->packed.offset = core.buffers[queue->first_buffer].first_block;
    queue->packed.bytes = core.buffers[queue->first_buffer].blocks;
    queue->buffer_count = static_cast<uint8_t>(buffers);
    queue->next_buffer = queue->queued = 0;
}

TR_KERNEL_API void tr_kernel_get_tensor(const tr_queue *queue, tr_local *tensor, tr_site site) {
    using namespace toprope::cuda;
    if (!queue->buffer_count)
        fault(TR_CUDA_QUEUE, "this TBuf has no memory: InitBuffer was not called for it", site);
    *tensor =
        tensor_of(queue, queue->first_buffer,
                  {static_cast<uint16_t>(queue->packed.offset), static_cast<uint16_t>(queue->packed.bytes)});
}

TR_KERNEL_API void tr_kernel_alloc_tensor(tr_queue *queue, tr_local *tensor, tr_site site) {
    using namespace toprope::cuda;
    if (queue->plain)
        return tr_kernel_get_tensor(queue, tensor, site);
    uint32_t number, tried = 0;
#pragma unroll 1
    do {
        if (tried++ == queue->buffer_count)
            fault(TR_CUDA_QUEUE, "AllocTensor finds no free buffer", site);
        number = queue->first_buffer + queue->next_buffer;
        queue->next_buffer = queue->next_buffer + 1 == queue->buffer_count ? 0 : queue->next_buffer + 1;
    } while (core.in_use[number]);
    core.in_use[number] = true;
    *tensor = tensor_of(queue, number, core.buffers[number]);
}

TR_KERNEL_API void tr_kernel_free_tensor(tr_queue *queue, tr_buffer_handle buffer, tr_site site) {
    if (!queue->plain)
        toprope::cuda::core.in_use[toprope::cuda::number_of(buffer, site)] = false;
}

TR_KERNEL_API bool tr_kernel_enqueue(tr_queue *queue, tr_buffer_handle buffer, tr_pipe, tr_pipe,
                                     tr_site site) {
    using namespace toprope::cuda;
    if (queue->plain)
        return true;
    queue->packed.order = queue->packed.order << order_bits | number_of(buffer, site);
    queue->queued += queue->queued < TR_QUEUE_SLOTS;
    return !queue->depth || queue->queued <= queue->depth;
}

TR_KERNEL_API void tr_kernel_dequeue(tr_queue *queue, tr_local *tensor, tr_site site) {
    using namespace toprope::cuda;
    if (queue->plain)
        return tr_kernel_get_tensor(queue, tensor, site);
    unsigned later = queue->queued - 1u;
    if (later >= max_queued)
        fault(queue->queued ? TR_CUDA_UNSUPPORTED : TR_CUDA_QUEUE,
              queue->queued ? "more than 8 tensors waiting in one queue" : "DeQue takes from an empty queue",
              site);
    queue->queued--;
    uint32_t number = static_cast<uint8_t>(queue->packed.order >> later * order_bits);
    *tensor = tensor_of(queue, number, core.buffers[number]);
}

TR_KERNEL_API uint32_t tr_kernel_idle_buffers(const tr_queue *queue) {
    uint32_t idle = 0;
    for (uint32_t i = 0; i < queue->buffer_count; i++)
        idle += !toprope::cuda::core.in_use[queue->first_buffer + i];
    return idle;
}

TR_KERNEL_API void tr_kernel_place_tensor(tr_memory memory, uint64_t offset, uint64_t bytes,
                                          tr_local *tensor) {
    using namespace toprope::cuda;
    uint64_t left = offset < core.memory_bytes[memory] ? core.memory_bytes[memory] - offset : 0;
    *tensor = {start_of(memory) + offset,    static_cast<uint32_t>(bytes < left ? bytes : left),
               static_cast<uint32_t>(bytes), 0,
               static_cast<uint8_t>(memory), 0};
}

TR_KERNEL_API void tr_kernel_locate(tr_memory memory, const volatile void *pointer, tr_local *tensor) {
    uintptr_t address = reinterpret_cast<uintptr_t>(pointer);
    uintptr_t start =
        address <= UINT32_MAX ? 0 : reinterpret_cast<uintptr_t>(toprope::cuda::start_of(memory));
    uintptr_t unified = reinterpret_cast<uintptr_t>(toprope::cuda::start_of(TR_MEMORY_UB));
    uint32_t room = toprope::cuda::core.memory_bytes[memory];
    if (start && address - start >= room && address - unified < room)
        start = unified;
    tr_kernel_place_tensor(memory, address - start, UINT32_MAX, tensor);
    tensor->size = tensor->bytes;
}

TR_KERNEL_API void tr_kernel_stack_tensor(tr_memory memory, uint64_t least_bytes, const char *,
                                          tr_local *tensor, tr_site site) {
    toprope::cuda::Pool whole = toprope::cuda::core.pools[memory];
    if (least_bytes > whole.end - whole.next)
        toprope::cuda::fault(TR_CUDA_CAPACITY, "", site, memory, whole.next + least_bytes);
    tr_kernel_place_tensor(memory, whole.next, whole.end - whole.next, tensor);
}

TR_KERNEL_API int32_t *tr_kernel_buffer_tag(tr_buffer_handle buffer) {
    using namespace toprope::cuda;
    mark_traits<TR_CUDA_SHARES_STATE>();
    return &core_state_of(blockIdx.x).tags[buffer % TR_CUDA_MAX_BUFFERS];
}

TR_KERNEL_API const void *tr_kernel_keep(const void *value, uint32_t bytes) {
    toprope::cuda::mark_traits<TR_CUDA_SHARES_STATE>();
    return toprope::cuda::keep(static_cast<const uint32_t *>(value), bytes / sizeof(uint32_t));
}

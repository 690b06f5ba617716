#include "mutation.h"

#include "schedule.h"
#include "toprope/copy.h"
#include "toprope/registers.h"
#include "toprope/threads.h"

#include <string.h>

mutation current_mutation;
mutations *possible_mutations;

/* What the running core's queues remember between a mutant's calls, by their first buffer. */
static struct queue_memory {
    tr_local last_allocated;
    bool skips_deque, skips_free;
} queues[1 << TR_BUFFER_INDEX_BITS];

/* A kernel's checked build has its own copy of each file's name. */
static bool is_same_site(tr_site one, tr_site other) {
    return one.line == other.line && strcmp(one.where, other.where) == 0;
}

static void offer(mutation offered) {
    for (size_t i = 0; i < possible_mutations->count; i++) {
        const mutation *known = &possible_mutations->items[i];
        if (known->kind == offered.kind && is_same_site(known->site, offered.site) &&
            known->operand == offered.operand && known->elements == offered.elements &&
            known->blocks == offered.blocks)
            return;
    }
    *TR_APPEND(possible_mutations) = offered;
}

static bool is_current(mutation_kind kind, tr_site site) {
    return current_mutation.kind == kind && is_same_site(current_mutation.site, site);
}

static bool applies(mutation_kind kind, tr_site site) {
    if (possible_mutations)
        offer((mutation){kind, .site = site});
    return is_current(kind, site);
}

static bool applies_everywhere(mutation_kind kind, unsigned number) {
    if (possible_mutations)
        offer((mutation){kind, {"anywhere"}, number});
    return current_mutation.kind == kind && current_mutation.operand == number;
}

uint64_t tr_kernel_register(tr_register name) {
    return name < TR_REGISTER_COUNT ? REAL(tr_kernel_register)(name)
                                    : applies_everywhere(EDIT, name - TR_REGISTER_COUNT);
}

static void offer_amounts(mutation_kind kind, tr_site site, unsigned operand) {
    for (int sign = -1; sign <= 1; sign += 2) {
        offer((mutation){kind, site, operand, .elements = sign});
        offer((mutation){kind, site, operand, .blocks = sign});
    }
}

static int amount_in_bytes(const tr_operand *operand) {
    return current_mutation.elements * (int)tr_dtype_bytes(operand->dtype, 1) +
           current_mutation.blocks * TR_BLOCK_BYTES;
}

void tr_kernel_submit(const tr_instruction *instruction) {
    tr_instruction changed = *instruction;
    tr_copy_parameters copy;
    if (possible_mutations) {
        offer_amounts(CHANGE_LENGTH, changed.site, 0);
        for (unsigned i = 0; i < changed.operand_count; i++)
            offer_amounts(SHIFT_OFFSET, changed.site, i);
    }
    tr_operand *operand = &changed.operand[current_mutation.operand];
    if (is_current(SHIFT_OFFSET, changed.site) && current_mutation.operand < changed.operand_count) {
        operand->address += amount_in_bytes(operand);
        operand->bytes -= amount_in_bytes(operand);
    } else if (is_current(CHANGE_LENGTH, changed.site) && changed.opcode == TR_OP_DATA_COPY_PAD) {
        copy = *(const tr_copy_parameters *)changed.parameters;
        copy.burst_bytes += amount_in_bytes(operand);
        changed.parameters = &copy;
    } else if (is_current(CHANGE_LENGTH, changed.site)) {
        changed.count += amount_in_bytes(operand) / (int)tr_dtype_bytes(operand->dtype, 1);
    }
    schedule_instruction(&changed);
}

static tr_lane_transfer shifted(tr_lane_transfer transfer, tr_site site) {
    if (possible_mutations)
        offer_amounts(SHIFT_OFFSET, site, 0);
    if (is_current(SHIFT_OFFSET, site))
        transfer.address = (const char *)transfer.address + current_mutation.elements * transfer.width +
                           current_mutation.blocks * TR_BLOCK_BYTES;
    return transfer;
}

void tr_kernel_vector_load(const tr_lane_transfer *transfer, tr_site site) {
    tr_lane_transfer changed = shifted(*transfer, site);
    REAL(tr_kernel_vector_load)(&changed, site);
}

void tr_kernel_vector_store(const tr_lane_transfer *transfer, tr_site site) {
    tr_lane_transfer changed = shifted(*transfer, site);
    REAL(tr_kernel_vector_store)(&changed, site);
}

void tr_kernel_thread_barrier(tr_site site) {
    if (!applies(DROP_BARRIER, site))
        REAL(tr_kernel_thread_barrier)(site);
}

void tr_kernel_reserve(tr_pool_handle pool, tr_queue *queue, uint32_t buffers, uint64_t bytes, tr_site site) {
    REAL(tr_kernel_reserve)
    (pool, queue, buffers, bytes - applies(SHRINK_BUFFER, site) * TR_BLOCK_BYTES, site);
    queues[queue->first_buffer] = (struct queue_memory){0};
}

void tr_kernel_pipe_barrier(tr_pipe pipe, tr_site site) {
    if (applies(DROP_BARRIER, site))
        return;
    REAL(tr_kernel_pipe_barrier)(pipe, site);
    schedule_barrier(pipe);
}

void tr_kernel_set_flag(tr_pipe from, tr_pipe to, int32_t id, tr_site site) {
    if (applies(DROP_SET_FLAG, site) || applies_everywhere(DROP_EVENT, from * TR_PIPE_COUNT + to))
        return;
    REAL(tr_kernel_set_flag)(from, to, id, site);
    schedule_set(event_flag(to, id), from);
}

void tr_kernel_wait_flag(tr_pipe from, tr_pipe to, int32_t id, tr_site site) {
    if (applies(DROP_WAIT_FLAG, site) || applies_everywhere(DROP_EVENT, from * TR_PIPE_COUNT + to))
        return;
    REAL(tr_kernel_wait_flag)(from, to, id, site);
    schedule_wait(event_flag(to, id), from, to);
}

void tr_kernel_alloc_tensor(tr_queue *queue, tr_local *tensor, tr_site site) {
    struct queue_memory *memory = &queues[queue->first_buffer];
    bool drops_flag = applies(DROP_BACK_FLAG, site), drops_call = applies(DROP_ALLOC_TENSOR, site);
    memory->skips_free = drops_flag;
    if (!memory->last_allocated.address || !(drops_flag || drops_call)) {
        REAL(tr_kernel_alloc_tensor)(queue, &memory->last_allocated, site);
        schedule_wait(tr_buffer_index(memory->last_allocated.buffer), queue->consumer, queue->producer);
    }
    *tensor = memory->last_allocated;
}

void tr_kernel_free_tensor(tr_queue *queue, tr_buffer_handle handle, tr_site site) {
    if (applies(DROP_FREE_TENSOR, site) || queues[queue->first_buffer].skips_free)
        return;
    REAL(tr_kernel_free_tensor)(queue, handle, site);
    schedule_set(tr_buffer_index(handle), queue->consumer);
}

bool tr_kernel_enqueue(tr_queue *queue, tr_buffer_handle buffer, tr_pipe from, tr_pipe to, tr_site site) {
    bool drops_flag = applies(DROP_FORWARD_FLAG, site), drops_call = applies(DROP_ENQUE, site);
    queues[queue->first_buffer].skips_deque = drops_flag;
    if (drops_flag || drops_call)
        return true;
    schedule_set(tr_buffer_index(buffer), from);
    return REAL(tr_kernel_enqueue)(queue, buffer, from, to, site);
}

void tr_kernel_dequeue(tr_queue *queue, tr_local *tensor, tr_site site) {
    struct queue_memory *memory = &queues[queue->first_buffer];
    if (applies(DROP_DEQUE, site) || memory->skips_deque) {
        *tensor = memory->last_allocated;
        return;
    }
    REAL(tr_kernel_dequeue)(queue, tensor, site);
    schedule_wait(tr_buffer_index(tensor->buffer), queue->producer, queue->consumer);
    if (applies(FREE_EARLY, site)) {
        tr_kernel_free_tensor(queue, tensor->buffer, site);
        memory->skips_free = true;
    }
}

void tr_kernel_pipe_open(tr_site site) {
    schedule_begin_core();
    REAL(tr_kernel_pipe_open)(site);
}

void tr_kernel_pipe_close(tr_site site) {
    schedule_end_core();
    REAL(tr_kernel_pipe_close)(site);
}

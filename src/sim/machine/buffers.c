#include "sim/machine/buffers.h"

#include "toprope/copy.h"

#include <inttypes.h>
#include <string.h>

enum {
    /* Offsets stop growing here, far past any memory, so that they never wrap round. */
    LAST_OFFSET = 1 << 30
};

const tr_buffer *tr_core_buffer(const tr_core *core, tr_buffer_handle handle) {
    uint32_t index = tr_buffer_index(handle);
    return index && index < core->buffer_count ? &core->buffers[index] : NULL;
}

const tr_buffer *tr_core_buffers(const tr_core *core, size_t *count) {
    *count = core->buffer_count - 1;
    return core->buffers + 1;
}

int32_t *tr_kernel_buffer_tag(tr_buffer_handle buffer) {
    return &tr_core_calling()->buffers[tr_buffer_index(buffer)].tag;
}

void tr_buffers_fault_unreserved(tr_core *core, const tr_queue *queue, const char *call) {
    tr_core_fault(core, TR_RULE_QUEUE, "%s is called on a %s %s", call, queue->plain ? "TBuf" : "queue",
                  queue->buffer_count ? "whose memory has since been given to another"
                                      : "that has no buffers")
        ->hint =
        tr_strdup(queue->buffer_count ? "call InitBuffer again after Reset" : "call InitBuffer for it first");
    tr_core_stop(core);
}

static tr_pool *pool_of(tr_core *core, tr_pool_handle handle) {
    if (handle < core->pools.count)
        return &core->pools.items[handle];
    tr_core_fault(core, TR_RULE_QUEUE, "this TBufPool has no memory")->hint =
        tr_strdup("call InitBufPool for it first");
    tr_core_stop(core);
}

static uint64_t capacity_of(const tr_core *core, tr_memory memory) {
    return core->pools.items[0].end[memory];
}

/* How many of `bytes` at `offset` the memory has. */
static uint32_t bytes_within(const tr_core *core, tr_memory memory, uint64_t offset, uint64_t bytes) {
    uint64_t capacity = capacity_of(core, memory);
    return offset < capacity ? (uint32_t)TR_MIN(bytes, capacity - offset) : 0;
}

static uint32_t bytes_left(const tr_pool *pool, tr_memory memory) {
    return pool->end[memory] - TR_MIN(pool->next[memory], pool->end[memory]);
}

static void relate_holders(tr_core *core, tr_finding *finding, tr_pool_handle pool, tr_memory memory) {
    for (uint32_t i = 1; i < core->buffer_count; i++) {
        const tr_buffer *buffer = &core->buffers[i];
        if (buffer->state.phase == TR_BUFFER_RETIRED || buffer->pool != pool || buffer->memory != memory)
            continue;
        ptrdiff_t bytes = buffer->span.end - buffer->span.first;
        tr_finding_relate(
            finding, buffer->reserved_at, finding->core,
            tr_format("%td bytes taken here (%u x %td)", buffer->siblings * bytes, buffer->siblings, bytes));
        i += buffer->siblings - 1u;
    }
}

static void explain_shortage(tr_core *core, tr_finding *finding, tr_pool_handle handle, tr_memory memory,
                             uint64_t bytes, const char *user) {
    const tr_pool *pool = &core->pools.items[handle];
    free(finding->message);
    finding->message =
        tr_format("%s needs %" PRIu64 " bytes of %s, but only %u of the %u in %s are left", user, bytes,
                  tr_memory_name(memory), bytes_left(pool, memory), pool->end[memory] - pool->first[memory],
                  handle ? "its TBufPool" : core->unit.soc->name);
    finding->hint = tr_format("free %" PRIu64 " bytes with smaller tiles or fewer buffers",
                              pool->next[memory] + bytes - pool->end[memory]);
    relate_holders(core, finding, handle, memory);
}

/* Garbage after the memory's end shows whether a raw pointer has written there. */
static void extend_overhang(tr_core *core, tr_memory memory, uint64_t end) {
    uint64_t capacity = capacity_of(core, memory), marked = capacity + core->overhang[memory];
    end = TR_MIN(end, TR_LOCAL_WINDOW_BYTES / 2);
    if (end <= marked)
        return;
    memset(core->unit.memory[memory].first + marked, TR_GARBAGE_BYTE, end - marked);
    core->overhang[memory] = (uint32_t)(end - capacity);
    core->overhangs = true;
}

/* The offset of `bytes` more from the pool. The chip hands out addresses without looking, so a kernel that
 * asks for too much goes on until it touches what is not there. */
static uint32_t take(tr_core *core, tr_pool_handle handle, tr_memory memory, uint64_t bytes,
                     const char *user) {
    tr_pool *pool = pool_of(core, handle);
    uint32_t offset = pool->next[memory];
    tr_finding *finding = bytes > bytes_left(pool, memory)
                              ? tr_core_finding(core, TR_RULE_CAPACITY, TR_WARNING, core->site)
                              : NULL;
    if (finding)
        explain_shortage(core, finding, handle, memory, bytes, user);
    pool->next[memory] = (uint32_t)TR_MIN(offset + bytes, LAST_OFFSET);
    extend_overhang(core, memory, pool->next[memory]);
    return offset;
}

/* Takes over `evidence`, and stops the core. The warning of the reservation becomes the error. */
static _Noreturn void fault_overhang(tr_core *core, const tr_buffer *buffer, char *evidence) {
    tr_site touched_at = core->site;
    core->site = buffer->reserved_at;
    tr_finding *finding = tr_core_raise(core, TR_RULE_CAPACITY);
    if (!finding) {
        finding = tr_core_fault(
            core, TR_RULE_CAPACITY, "this buffer ends past the %" PRIu64 " bytes of %s on %s",
            capacity_of(core, buffer->memory), tr_memory_name(buffer->memory), core->unit.soc->name);
        finding->hint = tr_strdup("make the buffers and pools before it smaller");
    }
    tr_finding_relate(finding, touched_at, finding->core, evidence);
    tr_core_stop(core);
}

static bool overhangs(const tr_core *core, const tr_buffer *buffer) {
    return buffer && buffer->span.end > core->unit.memory[buffer->memory].end;
}

void tr_buffers_fault_if_overhanging(tr_core *core, const char *call, const char *verb,
                                     const tr_operand *operand) {
    const tr_buffer *buffer = tr_core_buffer(core, operand->buffer);
    if (overhangs(core, buffer))
        fault_overhang(core, buffer,
                       tr_format("%s %s past the end of %s here, where the chip faults", call, verb,
                                 tr_memory_name(operand->memory)));
}

void tr_buffers_inspect_overhang(tr_core *core) {
    for (int memory = 0; core->overhangs && memory < TR_LOCAL_MEMORY_COUNT; memory++) {
        const uint8_t *byte = core->unit.memory[memory].end, *end = byte + core->overhang[memory];
        while (byte < end && *byte == TR_GARBAGE_BYTE)
            byte++;
        for (const tr_buffer *buffer = core->buffers + 1;
             byte < end && buffer < core->buffers + core->buffer_count; buffer++) {
            if (byte < buffer->span.first || byte >= buffer->span.end)
                continue;
            core->site = buffer->reserved_at;
            fault_overhang(core, buffer,
                           tr_format("a pointer into it wrote past the end of %s, where the chip faults",
                                     tr_memory_name((tr_memory)memory)));
        }
    }
}

/* `count` consecutive buffer indices. Retired ones are used again only when fresh ones run out, so that a
 * tensor which outlives its TPipe or a Reset still names its own buffer. */
static uint32_t find_indices(tr_core *core, uint32_t count) {
    uint32_t first = core->buffer_count;
    if (first + count <= TR_MAX_BUFFERS) {
        core->buffer_count += count;
        return first;
    }
    for (uint32_t step = 0, run = 0; step < 2 * TR_MAX_BUFFERS; step++) {
        uint32_t i = core->next_reused_index++ % TR_MAX_BUFFERS;
        run = i && i < core->buffer_count && core->buffers[i].state.phase == TR_BUFFER_RETIRED ? run + 1 : 0;
        if (run == count)
            return i + 1 - count;
    }
    tr_core_fault(core, TR_RULE_CAPACITY, "the kernel holds over %d buffers; the chip allows 64",
                  TR_MAX_BUFFERS - 1)
        ->hint = tr_strdup("call InitBuffer once, outside loops");
    tr_core_stop(core);
}

/* A bit for each that the queue's buffers may take. */
static unsigned free_event_ids(const tr_core *core, const tr_queue *queue) {
    if (queue->plain || queue->producer == queue->consumer)
        return 0;
    unsigned held = core->kept_event_ids[queue->producer][queue->consumer];
    for (const tr_buffer *each = core->buffers + 1; each < core->buffers + core->buffer_count; each++)
        if (each->state.phase != TR_BUFFER_RETIRED && each->event_id >= 0 &&
            each->producer == queue->producer && each->consumer == queue->consumer)
            held |= 1u << each->event_id;
    return ~held & ((1u << core->unit.soc->architecture->event_ids) - 1);
}

static void reserve_nothing(tr_core *core, tr_queue *queue) {
    queue->buffer_count = 0;
    tr_finding *finding = tr_core_finding(core, TR_RULE_PARAMETER, TR_WARNING, core->site);
    if (!finding)
        return;
    finding->message = tr_strdup("InitBuffer is asked for no buffers, so the queue cannot be used");
    finding->hint = tr_strdup("leave the call out where the queue is not needed");
}

void tr_kernel_reserve(tr_pool_handle pool, tr_queue *queue, uint32_t buffers, uint64_t bytes, tr_site site) {
    tr_core *core = tr_core_called_at(site);
    if (buffers > TR_QUEUE_SLOTS || queue->memory == TR_MEMORY_GM) {
        tr_core_fault(core, TR_RULE_PARAMETER,
                      "InitBuffer is asked for %u buffers in %s; a queue has 1 to %d, in a local memory",
                      buffers, tr_memory_name(queue->memory), TR_QUEUE_SLOTS);
        tr_core_stop(core);
    }
    if (!buffers) {
        reserve_nothing(core, queue);
        return;
    }
    uint64_t length = tr_whole_blocks(TR_MIN(bytes, UINT32_MAX - TR_BLOCK_BYTES));
    uint32_t offset = take(core, pool, queue->memory, length * buffers, "InitBuffer");
    uint32_t room = bytes_within(core, queue->memory, offset, length * buffers);
    core->hooks.claim(core, queue->memory,
                      TR_MIN(offset + length * buffers, capacity_of(core, queue->memory)));

    unsigned ids = free_event_ids(core, queue);
    uint32_t first = find_indices(core, buffers);
    queue->first_buffer = (uint16_t)first;
    queue->buffer_count = (uint8_t)buffers;
    queue->next_buffer = queue->queued = queue->head = 0;
    queue->epoch = ++core->epoch;
    core->layouts++;
    const tr_queue own = *queue; /* which no store can change */
    uint8_t *start = core->unit.memory[own.memory].first + offset;
    for (uint32_t i = 0; core->events && i < buffers; i++)
        core->buffers[first + i].state.phase = TR_BUFFER_RETIRED;
    for (uint32_t i = first; i < first + buffers; i++, ids &= ids - 1, start += length) {
        uint32_t within = (uint32_t)TR_MIN(length, room);
        room -= within;
        core->buffers[i] = (tr_buffer){
            .state = {.whole = {start, within, (uint32_t)length, i, own.memory, own.position},
                      .epoch = own.epoch,
                      .phase = own.plain ? TR_BUFFER_PLAIN : TR_BUFFER_IDLE},
            .span = {start, start + length},
            .asked_bytes = (uint32_t)bytes,
            .memory = own.memory,
            .handle = i,
            .pool = pool,
            .position = own.position,
            .producer = own.producer,
            .consumer = own.consumer,
            .siblings = (uint8_t)buffers,
            .event_id = (int8_t)(__builtin_ffs((int)ids) - 1),
            .is_plain = own.plain,
            .reserved_at = site,
        };
        TR_ANNOUNCE(core, TR_EVENT_RESERVE, .buffer = {&core->buffers[i]});
    }
}

static void retire_buffers(tr_core *core, tr_pool_handle pool) {
    core->layouts++;
    for (tr_buffer *each = core->buffers + 1; each < core->buffers + core->buffer_count; each++) {
        if (each->state.phase != TR_BUFFER_RETIRED && (pool == 0 || each->pool == pool)) {
            TR_ANNOUNCE(core, TR_EVENT_RETIRE, .buffer = {each});
            each->state.phase = TR_BUFFER_RETIRED;
        }
    }
    tr_pool *state = pool_of(core, pool);
    for (int memory = 0; memory < TR_LOCAL_MEMORY_COUNT; memory++)
        state->next[memory] = state->first[memory];
    if (pool == 0)
        core->pools.count = 1;
}

/* Giving buffers back waits for the instructions that use them. */
void tr_kernel_pool_reset(tr_pool_handle pool, tr_site site) {
    tr_core *core = tr_core_called_at(site);
    TR_ANNOUNCE(core, TR_EVENT_PIPE_BARRIER, .pipe = TR_PIPE_ALL);
    retire_buffers(core, pool);
}

/* A new TPipe starts again at the bottom of each memory. */
void tr_kernel_pipe_open(tr_site site) {
    tr_core *core = tr_core_called_at(site);
    TR_ANNOUNCE(core, TR_EVENT_PIPE_OPEN);
    core->open_pipes++;
    for (int memory = 0; memory < TR_LOCAL_MEMORY_COUNT; memory++)
        core->pools.items[0].next[memory] = 0;
}

void tr_kernel_pipe_close(tr_site site) {
    tr_core *core = tr_core_called_at(site);
    TR_ANNOUNCE(core, TR_EVENT_PIPE_CLOSE);
    TR_ANNOUNCE(core, TR_EVENT_PIPE_BARRIER, .pipe = TR_PIPE_ALL);
    if (--core->open_pipes == 0) {
        retire_buffers(core, 0);
        __builtin_memset(core->kept_event_ids, 0, sizeof core->kept_event_ids);
    }
}

tr_pool_handle tr_kernel_pool_create(tr_pool_handle parent, tr_pool_handle shared, tr_memory memory,
                                     uint64_t bytes, tr_site site) {
    tr_core *core = tr_core_called_at(site);
    uint64_t length = tr_whole_blocks(bytes);
    uint32_t first =
        shared ? pool_of(core, shared)->first[memory] : take(core, parent, memory, length, "InitBufPool");
    tr_finding *finding = shared && length > pool_of(core, shared)->end[memory] - first
                              ? tr_core_finding(core, TR_RULE_CAPACITY, TR_WARNING, site)
                              : NULL;
    if (finding) {
        finding->message = tr_format("a TBufPool of %" PRIu64 " bytes shares one of only %u", length,
                                     pool_of(core, shared)->end[memory] - first);
        finding->hint = tr_strdup("make it no larger than the pool that it shares");
    }
    tr_pool *pool = TR_APPEND(&core->pools);
    pool->first[memory] = pool->next[memory] = first;
    pool->end[memory] = (uint32_t)TR_MIN(first + length, LAST_OFFSET);
    return (tr_pool_handle)(core->pools.count - 1);
}

/* A TBuf that InitBuffer never saw gives a tensor with no memory, which is a fault only if it is used. */
void tr_kernel_get_tensor(const tr_queue *queue, tr_local *tensor, tr_site site) {
    tr_core *core = tr_core_called_at(site);
    if (queue->buffer_count)
        tr_buffers_describe(tr_buffers_of(core, queue, "Get"), tensor);
    else
        *tensor = (tr_local){.memory = queue->memory, .position = queue->position};
}

void tr_kernel_place_tensor(tr_memory memory, uint64_t offset, uint64_t bytes, tr_local *tensor) {
    tr_core *core = tr_core_calling();
    if (memory == TR_MEMORY_GM)
        tr_core_lacks(core, "a LocalTensor at position GM");
    uint32_t within = bytes_within(core, memory, offset, bytes);
    core->hooks.claim(core, memory, within ? offset + within : 0);
    *tensor = (tr_local){(uint8_t *)((uintptr_t)core->unit.memory[memory].first + offset), within,
                         (uint32_t)bytes, .memory = (uint8_t)memory};
}

void tr_kernel_locate(tr_memory memory, const volatile void *pointer, tr_local *tensor) {
    tr_core *core = tr_core_calling();
    uintptr_t address = (uintptr_t)pointer;
    uintptr_t unified = (uintptr_t)core->unit.memory[TR_MEMORY_UB].first;
    uint64_t offset = address <= UINT32_MAX ? address
                      : address - unified < TR_LOCAL_WINDOW_BYTES / 2
                          ? address - unified
                          : address - (uintptr_t)core->unit.memory[memory].first;
    tr_kernel_place_tensor(memory, offset, UINT32_MAX, tensor);
    tensor->size = tensor->bytes;
}

void tr_kernel_stack_tensor(tr_memory memory, uint64_t least_bytes, const char *user, tr_local *tensor,
                            tr_site site) {
    tr_core *core = tr_core_called_at(site);
    const tr_pool *whole = &core->pools.items[0];
    uint32_t left = bytes_left(whole, memory);
    if (least_bytes > left) {
        explain_shortage(core, tr_core_fault(core, TR_RULE_CAPACITY, "%s", user), 0, memory, least_bytes,
                         user);
        tr_core_stop(core);
    }
    tr_kernel_place_tensor(memory, whole->next[memory], left, tensor);
}

/* TQue's operations, and the flags that they imply. On the fast path a kernel does the ordinary cases
 * itself: see ascendc/core/fast_path.h. */
#include "sim/machine/buffers.h"

typedef enum direction {
    FORWARD,
    BACK
} direction;

__attribute__((always_inline)) static inline void announce_flag(tr_core *core, tr_event_kind kind,
                                                                const tr_buffer *buffer, direction way) {
    tr_pipe from = way == FORWARD ? buffer->state.queued_from : buffer->consumer;
    tr_pipe to = way == FORWARD ? buffer->state.queued_to : buffer->producer;
    uint32_t channel = TR_FLAG_CHANNELS + 2 * tr_buffer_index(buffer->handle) + way;
    if (from != to)
        tr_core_announce_flag(core, kind, from, to, buffer->event_id, channel, true);
}

static _Noreturn void fault_none_idle(tr_core *core, const tr_buffer *buffers, uint32_t count) {
    tr_finding *finding = tr_core_fault(
        core, TR_RULE_QUEUE, "AllocTensor finds no free buffer: the queue has %u, and all are in use", count);
    finding->hint =
        tr_strdup("call FreeTensor for each tensor once it has been used, or give InitBuffer more buffers");
    for (uint32_t i = 0; i < count; i++)
        tr_finding_relate(finding, buffers[i].state.allocated_at, finding->core,
                          tr_format("buffer %u was taken here and not freed", i));
    tr_core_stop(core);
}

void tr_kernel_alloc_tensor(tr_queue *queue, tr_local *tensor, tr_site site) {
    tr_core *core = tr_core_called_at(site);
    tr_buffer *buffers = tr_buffers_of(core, queue, "AllocTensor"), *buffer = buffers;
    if (!queue->plain) {
        uint32_t tried = 0;
        do {
            if (tried++ == queue->buffer_count)
                fault_none_idle(core, buffers, queue->buffer_count);
            buffer = &buffers[queue->next_buffer];
            queue->next_buffer = queue->next_buffer + 1 == queue->buffer_count ? 0 : queue->next_buffer + 1;
        } while (buffer->state.phase != TR_BUFFER_IDLE && buffer->state.phase != TR_BUFFER_RETIRED);

        TR_ANNOUNCE(core, TR_EVENT_ALLOCATE, .buffer = {buffer});
        if (buffer->state.freed_once)
            announce_flag(core, TR_EVENT_WAIT_FLAG, buffer, BACK);
        buffer->state.phase = TR_BUFFER_ALLOCATED;
        buffer->handle += 1u << TR_BUFFER_INDEX_BITS;
        buffer->state.allocated_at = site;
    }
    tr_buffers_describe(buffer, tensor);
}

static _Noreturn void fault_not_from_queue(tr_core *core, const char *call) {
    tr_core_fault(core, TR_RULE_QUEUE, "%s is given a tensor that came from no queue", call)->hint =
        tr_strdup("pass the tensor that AllocTensor or DeQue returned");
    tr_core_stop(core);
}

/* On the chip a tensor carries its buffer's state, so one from another queue, or from a TBuf, is accepted
 * too. */
static tr_buffer *given_buffer(tr_core *core, tr_buffer_handle handle, const char *call) {
    uint32_t index = tr_buffer_index(handle);
    if (!index || index >= core->buffer_count)
        fault_not_from_queue(core, call);
    return &core->buffers[index];
}

static bool is_foreign(const tr_queue *queue, const tr_buffer *buffer) {
    return buffer->state.epoch != queue->epoch;
}

void tr_kernel_free_tensor(tr_queue *queue, tr_buffer_handle handle, tr_site site) {
    tr_core *core = tr_core_called_at(site);
    if (queue->plain)
        return;
    tr_buffer *buffer = given_buffer(core, handle, "FreeTensor");
    TR_ANNOUNCE(core, TR_EVENT_FREE, .buffer = {buffer, handle, .foreign = is_foreign(queue, buffer)});
    if (buffer->state.phase < TR_BUFFER_ALLOCATED)
        return;
    announce_flag(core, TR_EVENT_SET_FLAG, buffer, BACK);
    buffer->state.phase = TR_BUFFER_IDLE;
    buffer->state.freed_once = true;
    buffer->freed_at = site;
}

bool tr_kernel_enqueue(tr_queue *queue, tr_buffer_handle handle, tr_pipe from, tr_pipe to, tr_site site) {
    tr_core *core = tr_core_called_at(site);
    if (queue->plain)
        return true;
    tr_buffer *buffer = given_buffer(core, handle, "EnQue");
    bool full = queue->depth && queue->queued >= queue->depth;
    TR_ANNOUNCE(core, TR_EVENT_ENQUEUE, .buffer = {buffer, handle, full, is_foreign(queue, buffer)});
    if (queue->queued == TR_QUEUE_SLOTS) { /* nothing takes them out, so the oldest can go */
        queue->head = (queue->head + 1) % TR_QUEUE_SLOTS;
        queue->queued--;
    }
    queue->order[(unsigned)(queue->head + queue->queued++) % TR_QUEUE_SLOTS] =
        (uint16_t)tr_buffer_index(handle);
    buffer->state.queued_from = (uint8_t)from;
    buffer->state.queued_to = (uint8_t)to;
    announce_flag(core, TR_EVENT_SET_FLAG, buffer, FORWARD);
    if (buffer->state.phase >= TR_BUFFER_ALLOCATED)
        buffer->state.phase = TR_BUFFER_QUEUED;
    return !full;
}

static _Noreturn void fault_empty(tr_core *core) {
    tr_core_fault(core, TR_RULE_QUEUE, "DeQue takes from an empty queue")->hint =
        tr_strdup("each DeQue needs an earlier EnQue on the same queue");
    tr_core_stop(core);
}

void tr_kernel_dequeue(tr_queue *queue, tr_local *tensor, tr_site site) {
    tr_core *core = tr_core_called_at(site);
    if (queue->plain) {
        tr_kernel_get_tensor(queue, tensor, site);
        return;
    }
    if (!queue->queued)
        fault_empty(core);
    tr_buffer *buffer = &core->buffers[queue->order[queue->head]];
    queue->head = (queue->head + 1) % TR_QUEUE_SLOTS;
    queue->queued--;
    TR_ANNOUNCE(core, TR_EVENT_DEQUEUE, .buffer = {buffer});
    announce_flag(core, TR_EVENT_WAIT_FLAG, buffer, FORWARD);
    if (buffer->state.phase == TR_BUFFER_QUEUED)
        buffer->state.phase = TR_BUFFER_DEQUEUED;
    tr_buffers_describe(buffer, tensor);
}

uint32_t tr_kernel_idle_buffers(const tr_queue *queue) {
    const tr_buffer *buffers = &tr_core_calling()->buffers[queue->first_buffer];
    uint32_t idle = 0;
    for (uint32_t i = 0; i < queue->buffer_count; i++)
        idle += buffers[i].state.phase == TR_BUFFER_IDLE;
    return idle;
}

void tr_kernel_free_events(tr_queue *queue, tr_site site) {
    tr_core *core = tr_core_called_at(site);
    tr_buffer *buffers = &core->buffers[queue->first_buffer];
    for (tr_buffer *buffer = buffers; buffer < buffers + queue->buffer_count; buffer++) {
        if (buffer->state.phase == TR_BUFFER_IDLE && buffer->state.freed_once)
            announce_flag(core, TR_EVENT_WAIT_FLAG, buffer, BACK);
        buffer->state.freed_once = false;
        buffer->event_id = -1;
    }
}

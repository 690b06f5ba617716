/* Buffers in local memory, as TPipe and TBufPool reserve them. */
#pragma once

#include "machine/core.h"

static inline void tr_buffers_describe(const tr_buffer *buffer, tr_local *tensor) {
    *tensor = buffer->slot.whole;
    tensor->buffer = buffer->handle;
}

_Noreturn void tr_buffers_fault_unreserved(tr_core *core, const tr_queue *queue, const char *call);

/* The first of the queue's buffers. A fault that names `call` if it has none. */
static inline tr_buffer *tr_buffers_of(tr_core *core, const tr_queue *queue, const char *call) {
    tr_buffer *first = &core->buffers[queue->first_buffer % TR_MAX_BUFFERS];
    if (__builtin_expect(!queue->buffer_count || first->slot.epoch != queue->epoch, 0))
        tr_buffers_fault_unreserved(core, queue, call);
    return first;
}

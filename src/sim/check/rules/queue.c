/* A queue's steps out of their order: AllocTensor, EnQue, DeQue, FreeTensor. The machine itself stops a
 * kernel that takes from an empty queue. */
#include "sim/check/wording.h"

static bool was_freed(const tr_buffer *buffer, tr_buffer_handle given) {
    return buffer->state.phase == TR_BUFFER_IDLE ||
           (buffer->state.phase != TR_BUFFER_PLAIN && given != buffer->handle);
}

static tr_finding *report(tr_checker *checker, tr_severity severity, const char *problem, const char *hint) {
    tr_finding *finding = tr_check_report(checker, TR_RULE_QUEUE, severity);
    if (finding) {
        finding->message = tr_format("%s %s", tr_check_call(checker), problem);
        finding->hint = tr_strdup(hint);
    }
    return finding;
}

static void report_freed(tr_checker *checker, const tr_buffer *buffer, const char *problem,
                         const char *hint) {
    tr_finding *finding = report(checker, TR_ERROR, problem, hint);
    if (!finding)
        return;
    if (buffer->freed_at.where)
        tr_finding_relate(finding, buffer->freed_at, finding->core, tr_strdup("it was freed here"));
    if (buffer->state.phase != TR_BUFFER_IDLE)
        tr_finding_relate(finding, buffer->state.allocated_at, finding->core,
                          tr_strdup("its buffer has since been given to another tensor here"));
}

/* A TBuf is only an address, which stays good until InitBuffer gives its bytes to another. */
static bool is_still_its_own(const tr_checker *checker, const tr_buffer *retired, const tr_touch *touch) {
    size_t count;
    const tr_buffer *buffers = tr_core_buffers(checker->core->machine, &count);
    for (const tr_buffer *each = buffers; each < buffers + count; each++)
        if (each->state.phase != TR_BUFFER_RETIRED && (uintptr_t)each->span.first < touch->end &&
            touch->first < (uintptr_t)each->span.end)
            return false;
    return retired->is_plain;
}

static void check_operands(tr_checker *checker) {
    TR_EACH_TOUCH(touch, &checker->step) {
        tr_buffer_handle given = touch->operand->buffer;
        const tr_buffer *buffer =
            given && touch->bytes ? tr_core_buffer(checker->core->machine, given) : NULL;
        if (!buffer || (buffer->state.phase == TR_BUFFER_RETIRED && is_still_its_own(checker, buffer, touch)))
            continue;
        if (buffer->state.phase == TR_BUFFER_RETIRED)
            report(checker, TR_WARNING, "uses a tensor whose TPipe or TBufPool has been reset or destroyed",
                   "keep the TPipe alive for as long as its buffers, and call InitBuffer again after Reset");
        else if (was_freed(buffer, given))
            report_freed(checker, buffer,
                         "uses a tensor after FreeTensor, when the queue may be refilling it",
                         "move FreeTensor after the tensor's last use");
    }
}

static void check_free(tr_checker *checker, const tr_event *event) {
    const tr_buffer *buffer = event->buffer.state;
    if (was_freed(buffer, event->buffer.given))
        report_freed(checker, buffer, "frees a tensor a second time", "free each tensor once");
    else if (buffer->state.phase == TR_BUFFER_QUEUED)
        report(checker, TR_ERROR, "frees a tensor that is still in its queue",
               "DeQue it first: nothing else waits for the flag that EnQue set");
}

static void check_enqueue(tr_checker *checker, const tr_event *event) {
    const tr_buffer *buffer = event->buffer.state;
    if (was_freed(buffer, event->buffer.given))
        report_freed(checker, buffer, "queues a tensor after FreeTensor", "take a new one with AllocTensor");
    else if (buffer->state.phase == TR_BUFFER_QUEUED)
        report(checker, TR_ERROR, "queues a tensor that is already in the queue",
               "DeQue it before queueing it again");
    else if (event->buffer.queue_full)
        report(
            checker, TR_ERROR, "finds the queue full",
            "raise the depth, TQue's second template argument, to the number of EnQue calls without a DeQue");
}

static void on_event(tr_checker *checker, const tr_event *event) {
    if (event->kind == TR_EVENT_INSTRUCTION)
        check_operands(checker);
    else if (event->kind == TR_EVENT_FREE)
        check_free(checker, event);
    else
        check_enqueue(checker, event);
    if (event->kind != TR_EVENT_INSTRUCTION && event->buffer.foreign)
        report(checker, TR_WARNING, "is given a tensor that belongs to another queue, or to a TBuf",
               "use the queue whose AllocTensor gave the tensor");
}

const tr_check_rule tr_check_queue = {.events = TR_EVENT_BIT(TR_EVENT_INSTRUCTION) |
                                                TR_EVENT_BIT(TR_EVENT_FREE) | TR_EVENT_BIT(TR_EVENT_ENQUEUE),
                                      .follows_course = true,
                                      .on_event = on_event};

/* PAGE
Errors in the cycle of `AllocTensor`, `EnQue`, `DeQue` and `FreeTensor`: a tensor that is used, queued or freed
after `FreeTensor`, one that is queued twice or freed while queued, and an `EnQue` beyond the queue's depth. A
queue's tensor that outlives its `TPipe`, or is given to another queue, is a warning. A `TBuf` may be used after
`TPipe::Destroy`, until `InitBuffer` gives its bytes to another buffer. Taking from an empty queue stops the
kernel, with checks on or off.

```cpp
// Faulty
LocalTensor<float> tile = in.AllocTensor<float>();
DataCopy(tile, x, 64);
in.EnQue(tile);
tile = in.DeQue<float>();
in.FreeTensor(tile); // note
Abs(a, tile, 64);    // error: queue
Sync<HardEvent::V_MTE3>();
DataCopy(y, a, 64);
```

```cpp
// Repaired
LocalTensor<float> tile = in.AllocTensor<float>();
DataCopy(tile, x, 64);
in.EnQue(tile);
tile = in.DeQue<float>();
Abs(a, tile, 64);
in.FreeTensor(tile);
Sync<HardEvent::V_MTE3>();
DataCopy(y, a, 64);
```
*/

/* NOTE
---
kind: practice
title: "AllocTensor, EnQue, DeQue, FreeTensor: once each, in order"
title_zh: "队列四步必须成对且按顺序调用"
tags: "queue, TQue, EnQue, DeQue, FreeTensor, 队列, 释放后使用"
---

The four calls are the synchronisation. `EnQue` and `DeQue` make the consumer wait for the producer;
`FreeTensor` and the next `AllocTensor` make the producer wait for the consumer. A tensor that is used after
`FreeTensor` may already be being refilled.

The depth in `TQue<position, depth>` is how many `EnQue` calls may be outstanding. It is not double buffering,
which is the count given to `InitBuffer`.

这四个调用本身就是同步：`EnQue` 和 `DeQue` 让消费者等待生产者；`FreeTensor` 和下一次 `AllocTensor` 让生产者等待消费者。`FreeTensor` 之后再使用张量，缓冲区可能已经在被重新填充。

`TQue<position, depth>` 中的深度指允许连续 `EnQue` 的次数，与双缓冲无关；双缓冲由 `InitBuffer` 的缓冲区个数决定。
*/

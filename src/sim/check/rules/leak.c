/* A queue's buffer that is still taken when its TPipe ends. */
#include "sim/check/wording.h"

static void on_event(tr_checker *checker, const tr_event *event) {
    (void)event;
    size_t count;
    const tr_buffer *buffers = tr_core_buffers(checker->core->machine, &count);
    for (const tr_buffer *buffer = buffers; buffer < buffers + count; buffer++) {
        if (buffer->state.phase < TR_BUFFER_ALLOCATED)
            continue;
        uint32_t place = tr_source_places_number(&checker->places, buffer->state.allocated_at, "AllocTensor");
        tr_finding *finding =
            tr_check_report_at(checker, TR_RULE_LEAK, TR_WARNING, place, checker->core_index);
        if (!finding)
            continue;
        bool is_queued = buffer->state.phase == TR_BUFFER_QUEUED;
        finding->message = tr_format("this tensor %s when the kernel ends",
                                     is_queued ? "is still in its queue" : "has not been freed");
        finding->hint =
            tr_format("%s: one more pass of the loop would find no buffer left",
                      is_queued ? "DeQue it and call FreeTensor" : "call FreeTensor after its last use");
        tr_check_relate_buffer(checker, finding, buffer->handle);
    }
}

const tr_check_rule tr_check_leak = {.events =
                                         TR_EVENT_BIT(TR_EVENT_PIPE_CLOSE) | TR_EVENT_BIT(TR_EVENT_CORE_END),
                                     .follows_course = true,
                                     .on_event = on_event};

/* PAGE
A warning when a queue's tensor is still taken, or still queued, at the end of the kernel. With one more tile the
queue would have run out of buffers.

```cpp
// Faulty
LocalTensor<float> result = out.AllocTensor<float>(); // warning: leak
Duplicate(result, 1.0f, 64);
out.EnQue(result);
DataCopy(y, out.DeQue<float>(), 64);
```

```cpp
// Repaired
LocalTensor<float> result = out.AllocTensor<float>();
Duplicate(result, 1.0f, 64);
out.EnQue(result);
DataCopy(y, out.DeQue<float>(), 64);
out.FreeTensor(result);
```
*/

/* NOTE
---
kind: anti-pattern
title: "A tensor that is never freed"
title_zh: "张量申请后没有释放"
tags: "leak, FreeTensor, AllocTensor, 泄漏, 释放"
---

A queue has only the buffers that `InitBuffer` gave it. A path that skips `FreeTensor` works for a small
input, and fails once there are more tiles than buffers.

Free each tensor on every path, early returns and the tail included. For scratch that lasts the whole kernel,
use a `TBuf`, which needs no freeing.

队列只有 `InitBuffer` 分配的那几块缓冲区。某条路径漏掉 `FreeTensor` 时，小输入还能运行，分块数超过缓冲区个数就会失败。

每条路径都要释放张量，包括提前返回和尾块处理。整个核函数期间都要用的临时空间请使用 `TBuf`，它不需要释放。
*/

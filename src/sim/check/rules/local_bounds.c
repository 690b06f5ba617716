/* An access that leaves its tensor's buffer. The machine itself stops one that leaves the memory.
 *
 * A read past the end harms nothing unless its values are used, so it starts as a warning. The uninitialised
 * rule follows those values, and makes it an error if they are. */
#include "sim/check/wording.h"

static void relate_victim(const tr_checker *checker, tr_finding *finding, uint64_t address) {
    size_t count;
    const tr_buffer *buffers = tr_core_buffers(checker->core->machine, &count);
    for (size_t i = 0; i < count; i++) {
        if (buffers[i].state.phase != TR_BUFFER_RETIRED && address >= (uintptr_t)buffers[i].span.first &&
            address < (uintptr_t)buffers[i].span.end) {
            tr_finding_relate(finding, buffers[i].reserved_at, finding->core,
                              tr_strdup("the bytes next to it belong to a buffer reserved here"));
            return;
        }
    }
}

static void report(tr_checker *checker, const tr_touch *touch, uint64_t start, uint64_t end) {
    bool underruns = touch->first < start;
    tr_finding *finding =
        tr_check_report(checker, TR_RULE_LOCAL_BOUNDS, touch->writes || underruns ? TR_ERROR : TR_WARNING);
    if (!finding)
        return;
    TR_AUTO_FREE char *bytes = tr_check_name_bytes(checker, touch, touch->first, touch->end);
    finding->message =
        tr_format("%s %s %s, %" PRIu64 " bytes %s", tr_check_call(checker), tr_check_verb(touch), bytes,
                  underruns ? start - touch->first : touch->end - end,
                  underruns ? "before its start" : "past the tensor's end");
    if (underruns)
        finding->hint = tr_strdup("the offset is negative, or has wrapped round");
    else if (touch->operand->buffer)
        finding->hint = tr_format("lower the count or offset, or give InitBuffer at least %" PRIu64
                                  " bytes: its length is in bytes, not elements",
                                  touch->end - start);
    else
        finding->hint = tr_strdup("lower the count or offset, or make the tensor longer");
    tr_check_relate_buffer(checker, finding, touch->operand->buffer);
    relate_victim(checker, finding, underruns ? start - 1 : end);
}

static void on_event(tr_checker *checker, const tr_event *event) {
    (void)event;
    TR_EACH_TOUCH(touch, &checker->step) {
        if (touch->is_global || !touch->bytes)
            continue;
        const tr_buffer *owner = tr_core_buffer(checker->core->machine, touch->operand->buffer);
        uint64_t start = owner && owner->state.phase != TR_BUFFER_RETIRED ? (uintptr_t)owner->span.first : 0;
        if (touch->first < start || touch->end > touch->limit)
            report(checker, touch, start, touch->limit);
    }
}

const tr_check_rule tr_check_local_bounds = {.events = TR_EVENT_BIT(TR_EVENT_INSTRUCTION),
                                             .skips_repeats = true,
                                             .follows_course = true,
                                             .on_event = on_event};

/* PAGE
An access that leaves its tensor's own buffer, even if it stays inside the memory. The finding names the buffer
that it runs into. A write is an error. A read is an error once its values reach global memory or steer scalar
code, and otherwise a warning.

```cpp
// Faulty
Duplicate(a, 1.0f, 64 * sizeof(float)); // error: local-bounds
Sync<HardEvent::V_MTE3>();
DataCopy(y, a, 64);
```

```cpp
// Repaired
Duplicate(a, 1.0f, 64);
Sync<HardEvent::V_MTE3>();
DataCopy(y, a, 64);
```
*/

/* NOTE
---
kind: failure
title: "An access runs into the next buffer"
title_zh: "访问越界到相邻的本地缓冲区"
tags: "local-bounds, overrun, InitBuffer, 越界, 踩内存"
---

The chip checks only the end of a memory, so a call that leaves its tensor silently reads or overwrites the
next buffer. The result is often almost right, or depends on the previous launch.

`InitBuffer` takes bytes, and calls take elements. Look for a missing `sizeof`, a half buffer used for floats,
a count rounded up to 256 bytes for `Compare`, or a repeat stride that carries the last repeat past the end.

芯片只检查整块存储的边界，指令一旦越过张量末尾，就会悄悄读写相邻的缓冲区。结果常常是“基本正确”，或者随上一次运行而变化。

`InitBuffer` 的单位是字节，计算接口的单位是元素。请检查是否漏乘 `sizeof`、是否把 half 缓冲区当作 float 使用、是否为 `Compare` 把长度向上取整到了 256 字节，以及迭代步长是否让最后一次迭代越界。
*/

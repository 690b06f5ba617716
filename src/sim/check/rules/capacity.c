/* More buffers than a TPipe can keep, and more TPipes than a core can. The machine itself reports buffers that
 * overflow a memory. */
#include "sim/check/wording.h"

enum {
    CHIP_BUFFERS = 64
};

typedef struct live_pipes {
    uint32_t count;
    uint32_t first, latest;   /* the places that made them */
    uint32_t reserved_at;     /* of the latest InitBuffer while any was alive */
    uint32_t reserved_before; /* the same when the latest was made */
} live_pipes;

static tr_finding *report_pipes(tr_checker *checker, const live_pipes *pipes, tr_severity severity) {
    tr_finding *finding =
        tr_check_report_at(checker, TR_RULE_CAPACITY, severity, pipes->latest, checker->core_index);
    if (!finding)
        return NULL;
    finding->message = tr_format("this TPipe is made while another is alive%s",
                                 severity == TR_ERROR ? ", and both hand out the same memory and event ids"
                                                      : ", and only one may be");
    finding->hint = tr_strdup("make one TPipe and pass its address around, or call Destroy on the first");
    tr_check_relate(checker, finding, pipes->first, checker->core_index, tr_strdup("the other is made here"));
    return finding;
}

static void open_pipe(tr_checker *checker, live_pipes *pipes) {
    if (!pipes->count)
        *pipes = (live_pipes){.first = checker->place};
    pipes->latest = checker->place;
    pipes->reserved_before = pipes->reserved_at;
    if (++pipes->count > 1)
        report_pipes(checker, pipes, TR_WARNING);
}

/* Kernels that hold a spare TPipe and never use it are not known to fail. */
static void check_pipes(tr_checker *checker, live_pipes *pipes) {
    pipes->reserved_at = checker->place;
    tr_finding *finding =
        pipes->count > 1 && pipes->reserved_before ? report_pipes(checker, pipes, TR_ERROR) : NULL;
    if (!finding)
        return;
    tr_check_relate(checker, finding, pipes->reserved_before, checker->core_index,
                    tr_strdup("a buffer is reserved here, before the second TPipe"));
    tr_check_relate(checker, finding, checker->place, checker->core_index,
                    tr_strdup("and one here, after it"));
}

static void check_buffers(tr_checker *checker, const tr_buffer *added) {
    size_t count, live = 1;
    const tr_buffer *buffers = tr_core_buffers(checker->core->machine, &count);
    /* A TBufPool keeps its buffers itself. */
    for (size_t i = 0; i < count; i++)
        live += &buffers[i] != added && buffers[i].state.phase != TR_BUFFER_RETIRED && !buffers[i].pool;
    if (added->pool || live != CHIP_BUFFERS + 1)
        return;
    tr_finding *finding = tr_check_report(checker, TR_RULE_CAPACITY, TR_ERROR);
    if (!finding)
        return;
    finding->message =
        tr_format("InitBuffer reserves buffer number %zu, and a TPipe holds at most %d", live, CHIP_BUFFERS);
    finding->hint = tr_strdup("reserve one large TBuf and cut it up with GetWithOffset");
}

static void on_event(tr_checker *checker, const tr_event *event) {
    live_pipes *pipes = checker->core->rule_state[TR_RULE_CAPACITY];
    if (event->kind == TR_EVENT_PIPE_OPEN) {
        open_pipe(checker, pipes);
    } else if (event->kind == TR_EVENT_PIPE_CLOSE) {
        pipes->count--;
    } else {
        check_pipes(checker, pipes);
        check_buffers(checker, event->buffer.state);
    }
}

const tr_check_rule tr_check_capacity = {.events = TR_EVENT_BIT(TR_EVENT_RESERVE) |
                                                   TR_EVENT_BIT(TR_EVENT_PIPE_OPEN) |
                                                   TR_EVENT_BIT(TR_EVENT_PIPE_CLOSE),
                                         .follows_course = true,
                                         .on_event = on_event,
                                         .core_state_bytes = sizeof(live_pipes)};

/* PAGE
`InitBuffer` takes more of a memory than the chip has, or than its `TBufPool`. The finding has a table of who took what.
It is a warning while the kernel leaves the bytes past the memory's end alone. Touching them is an error, and stops the
kernel as it does on the chip, with checks on or off. A 65th buffer is an error too.

Only one `TPipe` may be alive at a time. A second is a warning, and an error once both have reserved buffers.

```cpp
// Faulty
TBuf<> big;
pipe.InitBuffer(big, 192 * 1024); // error: capacity
Duplicate(big.Get<float>(), 0.0f, 192 * 256);
```

```cpp
// Repaired
TBuf<> big;
pipe.InitBuffer(big, 128 * 1024);
Duplicate(big.Get<float>(), 0.0f, 128 * 256);
Sync<HardEvent::V_MTE3>();
DataCopy(y, big.Get<float>(), 64);
```
*/

/* NOTE
---
kind: practice
title: "Work the tile size out from the size of UB"
title_zh: "根据 UB 容量计算分块大小"
tags: "capacity, UB, InitBuffer, tiling, 容量, 内存不足, 溢出"
---

UB has 192 KiB on the 910B and 910_93, and about 256 KiB on other chips, so a constant tile that fits one may
not fit the next. Count every buffer: each queue times its number of buffers, each `TBuf`, float32 copies of
half data, and the scratch of high-level calls. A `TPipe` also holds at most 64 buffers. `InitBuffer` itself
does not fail on the chip: the fault comes with the first input that is large enough to touch the missing bytes.

Ask for the size in the tiling function, and divide it by the bytes that one element needs in all of them.

910B 和 910_93 的 UB 为 192 KiB，其他芯片约为 256 KiB，写死的分块大小换一块芯片就可能放不下。要把所有缓冲区都算上：每个队列乘以其缓冲区个数、每个 `TBuf`、half 数据的 float32 副本，以及高阶接口的临时空间。一个 `TPipe` 最多管理 64 块缓冲区。在芯片上 `InitBuffer` 本身不会报错，直到某个足够大的输入访问到超出容量的部分，才会触发异常。

应在 tiling 函数里查询容量，再除以每个元素总共占用的字节数。

```cpp
platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubBytes);
tileLength = ubBytes / bytesPerElement / 128 * 128;
```
*/

/* SIMT takes the top of the Unified Buffer for its data cache, so a core that runs threads has less for itself. */
#include "sim/check/wording.h"

typedef struct reach {
    uint64_t end; /* an offset in the Unified Buffer */
    uint32_t place;
} reach;

typedef struct core_state {
    reach reserved, touched;
    uint32_t threads_at; /* the place of a SIMT function */
} core_state;

static void extend(const tr_checker *checker, reach *furthest, uint64_t end) {
    end -= (uintptr_t)tr_core_unit(checker->core->machine)->memory[TR_MEMORY_UB].first;
    if (end > furthest->end)
        *furthest = (reach){end, checker->place};
}

static void report(tr_checker *checker, const core_state *core, reach furthest, uint32_t limit,
                   tr_severity severity) {
    tr_finding *finding =
        tr_check_report_at(checker, TR_RULE_THREAD_CACHE, severity, furthest.place, checker->core_index);
    if (!finding)
        return;
    finding->message =
        tr_format("%s reaches byte %" PRIu64 " of UB, but from %u on that is SIMT's data cache",
                  tr_check_place(checker, furthest.place)->call, furthest.end - 1, limit);
    finding->hint = limit < TR_UB_BYTES_WITH_THREADS
                        ? tr_format("give SetLocalMemorySize at least %" PRIu64 " bytes", furthest.end)
                        : tr_strdup("leave 32 KiB of UB to SIMT when working out the tiles");
    tr_check_relate(checker, finding, core->threads_at, checker->core_index,
                    tr_strdup("the threads are started here"));
}

static void report_size(tr_checker *checker, uint32_t bytes) {
    tr_finding *finding = tr_check_report(checker, TR_RULE_THREAD_CACHE, TR_ERROR);
    if (!finding)
        return;
    finding->message =
        tr_format("the tiling keeps %u bytes of UB, which leaves SIMT less than its 32 KiB", bytes);
    finding->hint = tr_format("give SetLocalMemorySize at most %d bytes", TR_UB_BYTES_WITH_THREADS);
}

static void judge_core(tr_checker *checker, const core_state *core) {
    uint32_t given = checker->plan.launch->local_bytes;
    uint32_t limit = given && given < TR_UB_BYTES_WITH_THREADS ? given : TR_UB_BYTES_WITH_THREADS;
    if (core->touched.end > TR_UB_BYTES_WITH_THREADS)
        report(checker, core, core->reserved.end > TR_UB_BYTES_WITH_THREADS ? core->reserved : core->touched,
               TR_UB_BYTES_WITH_THREADS, TR_ERROR);
    else if (core->reserved.end > limit)
        report(checker, core, core->reserved, limit, TR_WARNING);
}

static void on_event(tr_checker *checker, const tr_event *event) {
    core_state *core = checker->core->rule_state[TR_RULE_THREAD_CACHE];
    if (!tr_soc_has(checker->soc, TR_CHIP_THREADS))
        return;
    if (event->kind == TR_EVENT_INSTRUCTION) {
        TR_EACH_TOUCH(touch, &checker->step)
            if (touch->operand->memory == TR_MEMORY_UB && touch->bytes)
                extend(checker, &core->touched, touch->end);
    } else if (event->kind == TR_EVENT_RESERVE && event->buffer.state->memory == TR_MEMORY_UB) {
        extend(checker, &core->reserved, (uintptr_t)event->buffer.state->span.end);
    } else if (event->kind == TR_EVENT_FUNCTION && event->thread_count && !core->threads_at) {
        core->threads_at = checker->place;
        if (checker->plan.launch->local_bytes > TR_UB_BYTES_WITH_THREADS)
            report_size(checker, checker->plan.launch->local_bytes);
    } else if (event->kind == TR_EVENT_CORE_END && core->threads_at) {
        judge_core(checker, core);
    }
}

const tr_check_rule tr_check_thread_cache = {
    .events = TR_EVENT_BIT(TR_EVENT_INSTRUCTION) | TR_EVENT_BIT(TR_EVENT_RESERVE) |
              TR_EVENT_BIT(TR_EVENT_FUNCTION) | TR_EVENT_BIT(TR_EVENT_CORE_END),
    .skips_repeats = true,
    .on_event = on_event,
    .core_state_bytes = sizeof(core_state)};

/* PAGE
A core that runs a SIMT function has 216 KiB of UB, since the threads' data cache takes at least 32 KiB. It is an
error to touch more, or to ask for more with the tiling's `SetLocalMemorySize` or `SetDynUBufSize`. It is a warning to
reserve more, or more than the tiling has asked for.

```cpp
// Faulty, with --soc Ascend950PR_9599
__simt_vf__ inline void CopyOut(__gm__ float *y, __ubuf__ float *tile) {
    y[threadIdx.x] = tile[threadIdx.x];
}
TBuf<> big;
pipe.InitBuffer(big, 240 * 1024); // error: thread-cache
Duplicate(big.Get<float>(), 0.0f, 240 * 256);
asc_vf_call<CopyOut>(dim3(64), y.GetPhyAddr(), big.Get<float>().GetPhyAddr()); // note
```

```cpp
// Repaired, with --soc Ascend950PR_9599
__simt_vf__ inline void CopyOut(__gm__ float *y, __ubuf__ float *tile) {
    y[threadIdx.x] = tile[threadIdx.x];
}
TBuf<> big;
pipe.InitBuffer(big, 200 * 1024);
Duplicate(big.Get<float>(), 0.0f, 200 * 256);
asc_vf_call<CopyOut>(dim3(64), y.GetPhyAddr(), big.Get<float>().GetPhyAddr());
```
*/

/* NOTE
---
kind: practice
title: "SIMT takes part of UB"
title_zh: "SIMT 会占用一部分 UB"
tags: "thread-cache, SIMT, UB, SetLocalMemorySize, data cache, 950, 容量, 缓存"
---

Of the 950's 256 KiB of UB, 8 are the compiler's. What the kernel does not ask for becomes the data cache through
which threads reach global memory, and that must have at least 32 KiB. Take those 32 KiB off what
`GetCoreMemSize` gives before sizing the tiles, and pass the rest to `SetLocalMemorySize`.

950 的 UB 共 256 KiB，其中 8 KiB 预留给编译器。核函数没有申请的部分用作线程访问全局内存的 Data Cache，且不能少于 32 KiB。计算分块之前，先从 `GetCoreMemSize` 的结果里减去 32 KiB，再把剩下的大小传给 `SetLocalMemorySize`。
*/

/* Two threads of one SIMT function touch the same bytes, and nothing orders them. The machine finds these, as it
 * keeps the threads' accesses anyway: see sim/machine/thread_log.h. */
#include "sim/check/wording.h"
#include "sim/machine/core.h"

static const char *verb_of(tr_thread_access kind) {
    return kind == TR_THREAD_LOAD ? "reads" : kind == TR_THREAD_STORE ? "writes" : "updates";
}

static const char *suggest_fix(const tr_thread_race *race) {
    if (race->excuse == TR_RACE_IN_LOCKSTEP)
        return "the threads of a warp may keep in step on the chip, but here they do not: put "
               "asc_syncthreads "
               "between the two, or use a shuffle";
    if (race->excuse == TR_RACE_FENCED)
        return "a fence makes no thread wait: use asc_syncthreads";
    if (race->kind == TR_THREAD_STORE && race->other_kind == TR_THREAD_STORE)
        return "give each thread its own elements, or combine the values with asc_atomic_add or its kin";
    return "put asc_syncthreads between the two, or make a sum with asc_atomic_add";
}

static char *name_bytes(tr_checker *checker, const tr_thread_race *race) {
    tr_core *core = checker->core->machine;
    uint64_t first = (uintptr_t)race->address;
    if (!tr_pointers_is_local(core, race->address))
        return tr_check_name_area_bytes(tr_areas_find(&checker->areas, core, first), first,
                                        first + race->bytes);
    first -= (uintptr_t)core->unit.memory[TR_MEMORY_UB].first;
    return tr_format("bytes %" PRIu64 " to %" PRIu64 " of %s", first, first + race->bytes - 1,
                     tr_memory_name(TR_MEMORY_UB));
}

static void on_event(tr_checker *checker, const tr_event *event) {
    const tr_thread_race *race = event->race;
    tr_finding *finding = tr_check_report(checker, TR_RULE_THREAD_RACE, race->excuse ? TR_WARNING : TR_ERROR);
    if (!finding)
        return;
    TR_AUTO_FREE char *bytes = name_bytes(checker, race);
    finding->message =
        tr_format("thread %u %s %s, and nothing orders it with thread %u, which %s them%s", race->thread,
                  verb_of(race->kind), bytes, race->other_thread, verb_of(race->other_kind),
                  race->excuse == TR_RACE_SAME_VALUE ? ", with the same values in this run" : "");
    finding->hint = tr_strdup(suggest_fix(race));
    tr_finding_relate(finding, race->other_site, finding->core,
                      tr_format("thread %u %s them here", race->other_thread, verb_of(race->other_kind)));
}

const tr_check_rule tr_check_thread_race = {.events = TR_EVENT_BIT(TR_EVENT_THREAD_RACE),
                                            .on_event = on_event};

/* PAGE
Two threads of one SIMT function touch the same bytes, one of them writes, and nothing orders them. A barrier orders
all threads, and a shuffle, vote or reduction those of a warp. So does a fence, for a thread that then makes an atomic
operation or waits in a loop. Atomic operations do not race with each other. Threads of two cores give a
[`core-race`](#core-race).

It is an error. These are warnings: a store that changes nothing, a load against an atomic operation, a load against
a store of the same warp, and a race across a fence that nobody waits for.

```cpp
// Faulty, with --soc Ascend950PR_9599
__simt_vf__ inline void Reverse(__gm__ float *y, __gm__ float *x, __ubuf__ float *tile) {
    tile[threadIdx.x] = x[threadIdx.x]; // error: thread-race
    y[threadIdx.x] = tile[63 - threadIdx.x]; // error: thread-race
}
Duplicate(a, 0.0f, 64);
asc_vf_call<Reverse>(dim3(64), y.GetPhyAddr(), x.GetPhyAddr(), a.GetPhyAddr());
```

```cpp
// Repaired, with --soc Ascend950PR_9599
__simt_vf__ inline void Reverse(__gm__ float *y, __gm__ float *x, __ubuf__ float *tile) {
    tile[threadIdx.x] = x[threadIdx.x];
    asc_syncthreads();
    y[threadIdx.x] = tile[63 - threadIdx.x];
}
asc_vf_call<Reverse>(dim3(64), y.GetPhyAddr(), x.GetPhyAddr(), a.GetPhyAddr());
```
*/

/* NOTE
---
kind: failure
title: "Threads touch the same memory with nothing between them"
title_zh: "SIMT 线程之间的数据竞争"
tags: "thread-race, SIMT, asc_syncthreads, atomic, 950, 线程, 竞争, 原子"
---

The warps of a SIMT function run in no particular order. A thread that reads what another has written needs
`asc_syncthreads` between the two, and so does one that overwrites what another has still to read, as in the
next turn of a loop. Where indices come from data, two threads may have the same one: `y[i] += v` then loses
updates, and `asc_atomic_add` does not.

SIMT 函数的各个 Warp 没有先后保证。一个线程读取另一个线程写入的数据时，两者之间要有 `asc_syncthreads`；覆盖别的线程还没读完的数据（例如循环的下一轮）也一样。下标来自数据时，两个线程可能得到同一个下标，这时 `y[i] += v` 会丢失更新，应改用 `asc_atomic_add`。
*/

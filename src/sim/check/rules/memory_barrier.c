/* Within a register-level function, loads and stores of different registers keep no order without LocalMemBar. */
#include "sim/check/wording.h"
#include "sim/machine/core.h"
#include "toprope/registers.h"

typedef enum hazard {
    LOAD_AFTER_STORE,
    STORE_AFTER_LOAD,
    STORE_AFTER_STORE,
    HAZARDS
} hazard;

/* The earlier accesses of each hazard since its last barrier. A mark has the register's address, and then the place
 * above the load's number. */
typedef struct core_state {
    tr_ranges unordered[HAZARDS];
} core_state;

static const struct {
    unsigned earlier, later;
    const char *earlier_name, *later_name, *verb;
} hazards[] = {
    [LOAD_AFTER_STORE] = {TR_VECTOR_STORES, TR_VECTOR_LOADS, "VEC_STORE", "VEC_LOAD", "writing"},
    [STORE_AFTER_LOAD] = {TR_VECTOR_LOADS, TR_VECTOR_STORES, "VEC_LOAD", "VEC_STORE", "reading"},
    [STORE_AFTER_STORE] = {TR_VECTOR_STORES, TR_VECTOR_STORES, "VEC_STORE", "VEC_STORE", "writing"}};

static void report(tr_checker *checker, hazard kind, const tr_touch *touch, tr_marked_range part) {
    /* A load's last lanes are often none of the kernel's concern. */
    bool is_certain = kind == LOAD_AFTER_STORE && part.first == touch->first;
    tr_finding *finding =
        tr_check_report(checker, TR_RULE_MEMORY_BARRIER, is_certain ? TR_ERROR : TR_WARNING);
    if (!finding)
        return;
    uint32_t place = (uint32_t)(part.mark.words[1] >> 32);
    TR_AUTO_FREE char *bytes = tr_check_name_bytes(checker, touch, part.first, part.end);
    finding->message = tr_format("%s %s %s while an earlier access of another register may still be %s them",
                                 tr_check_call(checker), tr_check_verb(touch), bytes, hazards[kind].verb);
    finding->hint = tr_format("put LocalMemBar<MemType::%s, MemType::%s>() between the two",
                              hazards[kind].earlier_name, hazards[kind].later_name);
    tr_check_relate(checker, finding, place, checker->core_index, tr_strdup("the earlier access is here"));
}

/* A store of what has been computed from a load, or from a later one, cannot overtake that load. */
static void examine(tr_checker *checker, core_state *core, hazard kind, const tr_runs *runs) {
    TR_EACH_TOUCH(touch, &checker->step)
        for (tr_marked_range part = {.end = touch->first};
             tr_ranges_next(&core->unordered[kind], &part, touch->end);)
            if (part.mark.words[0] != (uintptr_t)runs->vector &&
                (kind != STORE_AFTER_LOAD || (uint32_t)part.mark.words[1] > runs->load_number))
                report(checker, kind, touch, part);
}

static void follow_access(tr_checker *checker, core_state *core, const tr_runs *runs, unsigned stream) {
    tr_mark mark = {
        .words = {(uintptr_t)runs->vector,
                  (uint64_t)checker->place << 32 | (stream == TR_VECTOR_LOADS ? runs->load_number : 0)}};
    for (hazard kind = 0; kind < HAZARDS; kind++) {
        if (hazards[kind].later == stream)
            examine(checker, core, kind, runs);
        if (hazards[kind].earlier == stream)
            TR_EACH_TOUCH(touch, &checker->step)
                tr_ranges_set(&core->unordered[kind], touch->first, touch->end, mark);
    }
}

static void on_event(tr_checker *checker, const tr_event *event) {
    core_state *core = checker->core->rule_state[TR_RULE_MEMORY_BARRIER];
    if (event->kind == TR_EVENT_INSTRUCTION) {
        tr_opcode opcode = checker->step.record->opcode;
        if ((opcode == TR_OP_REGISTER_LOAD || opcode == TR_OP_REGISTER_STORE) &&
            checker->core->machine->function.depth)
            follow_access(checker, core, tr_step_runs(&checker->step),
                          opcode == TR_OP_REGISTER_LOAD ? TR_VECTOR_LOADS : TR_VECTOR_STORES);
        return;
    }
    for (hazard kind = 0; kind < HAZARDS; kind++)
        if (event->kind == TR_EVENT_FUNCTION ||
            (event->streams.earlier & hazards[kind].earlier && event->streams.later & hazards[kind].later))
            tr_ranges_free(&core->unordered[kind]);
}

static void release_core(void *state) {
    for (hazard kind = 0; kind < HAZARDS; kind++)
        tr_ranges_free(&((core_state *)state)->unordered[kind]);
}

const tr_check_rule tr_check_memory_barrier = {.events = TR_EVENT_BIT(TR_EVENT_INSTRUCTION) |
                                                         TR_EVENT_BIT(TR_EVENT_FUNCTION) |
                                                         TR_EVENT_BIT(TR_EVENT_MEMORY_BARRIER),
                                               .skips_repeats = true,
                                               .on_event = on_event,
                                               .core_state_bytes = sizeof(core_state),
                                               .release_core = release_core};

/* PAGE
Within one register-level function, two registers are loaded from or stored to the same bytes, with no `LocalMemBar`
between. A load after a store is an error, or a warning if only its later lanes are concerned. A store after a store is
a warning, and so is one after a load that its values do not depend on. Accesses of the same register keep their order.

```cpp
// Faulty, with --soc Ascend950PR_9599
__simd_vf__ inline void SetOnes(__ubuf__ float *a, __ubuf__ float *b) {
    Reg::RegTensor<float> first, second;
    Reg::MaskReg all = Reg::CreateMask<float>();
    Reg::Duplicate(first, 1.0f);
    Reg::StoreAlign(a, first, all); // note
    Reg::LoadAlign(second, a);      // error: memory-barrier
    Reg::StoreAlign(b, second, all);
}
asc_vf_call<SetOnes>(a.GetPhyAddr(), b.GetPhyAddr());
Sync<HardEvent::V_MTE3>();
DataCopy(y, b, 64);
```

```cpp
// Repaired, with --soc Ascend950PR_9599
__simd_vf__ inline void SetOnes(__ubuf__ float *a, __ubuf__ float *b) {
    Reg::RegTensor<float> first, second;
    Reg::MaskReg all = Reg::CreateMask<float>();
    Reg::Duplicate(first, 1.0f);
    Reg::StoreAlign(a, first, all);
    Reg::LocalMemBar<Reg::MemType::VEC_STORE, Reg::MemType::VEC_LOAD>();
    Reg::LoadAlign(second, a);
    Reg::StoreAlign(b, second, all);
}
asc_vf_call<SetOnes>(a.GetPhyAddr(), b.GetPhyAddr());
Sync<HardEvent::V_MTE3>();
DataCopy(y, b, 64);
```
*/

/* NOTE
---
kind: failure
title: "A register's load can overtake an earlier store"
title_zh: "寄存器的搬入可能越过之前的搬出"
tags: "memory-barrier, LocalMemBar, RegTensor, MicroAPI, 950, 寄存器, 同步, 保序"
---

Inside a vector function, loads and stores are separate pipelines, which keep order only for the same register.
A value that goes through UB from one register to another needs
`LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>()`, as when a loop adds to what its last turn stored. Keeping
the value in a register needs no barrier, and is faster.

在矢量函数内部，搬入和搬出是两条流水，只有使用同一个寄存器时才保序。数据经 UB 从一个寄存器传到另一个寄存器时，需要 `LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>()`，例如循环读取上一轮写出的结果。把中间值留在寄存器里则不需要同步，而且更快。
*/

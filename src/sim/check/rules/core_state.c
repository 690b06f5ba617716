/* A core keeps its atomic mode and its vector mask from one kernel to the next. What that does depends on the
 * kernel before or after, so these are warnings. */
#include "sim/check/wording.h"

typedef struct core_modes {
    uint32_t atomic_at, counting_at; /* the places that last set the two modes */
    bool has_mask;
} core_modes;

/* Not every call that leaves the mask alone obeys it. One that does touches less under an empty mask. */
static bool obeys_mask(const tr_checker *checker, const tr_event *event) {
    tr_unit unmasked = *tr_core_unit(checker->core->machine);
    unmasked.registers[TR_REGISTER_MASK_LOW] = unmasked.registers[TR_REGISTER_MASK_HIGH] = 0;
    tr_effects effects = {0};
    tr_event trial = *event;
    trial.instruction.effects = &effects;
    checker->step.row->form->describe(checker->step.row, checker->step.record, &unmasked, &effects);
    tr_step step = {0};
    tr_step_describe(&step, &trial);
    uint64_t difference = 0;
    TR_EACH_TOUCH(touch, &checker->step)
        difference += touch->bytes;
    TR_EACH_TOUCH(touch, &step)
        difference -= touch->bytes;
    tr_step_free(&step);
    tr_effects_free(&effects);
    return difference != 0;
}

static void check_mask(tr_checker *checker, const tr_event *event, core_modes *modes) {
    if (modes->has_mask || checker->step.row->pipe != TR_PIPE_V)
        return;
    modes->has_mask = checker->step.record->extent != TR_EXTENT_MASK_REGISTER;
    if (modes->has_mask || !obeys_mask(checker, event))
        return;
    modes->has_mask = true;
    tr_finding *finding = tr_check_report(checker, TR_RULE_CORE_STATE, TR_WARNING);
    if (!finding)
        return;
    finding->message =
        tr_format("%s uses the vector mask before anything has set it, so it gets the one that "
                  "the last kernel on this core left",
                  tr_check_call(checker));
    finding->hint = tr_strdup("start the kernel with InitSocState(), or with SetMaskNorm() and ResetMask()");
}

static void report_left_on(tr_checker *checker, uint32_t place, const char *message, const char *call) {
    tr_finding *finding =
        tr_check_report_at(checker, TR_RULE_CORE_STATE, TR_WARNING, place, checker->core_index);
    if (!finding)
        return;
    finding->message = tr_strdup(message);
    finding->hint = tr_format("call %s before the kernel ends, on every path", call);
}

static void check_end(tr_checker *checker, const core_modes *modes) {
    const uint64_t *registers = tr_core_unit(checker->core->machine)->registers;
    if (registers[TR_REGISTER_ATOMIC] != TR_ATOMIC_NONE)
        report_left_on(
            checker, modes->atomic_at,
            "this atomic mode is still on when the kernel ends, so it can make the next kernel's plain "
            "stores atomic",
            "SetAtomicNone()");
    if (registers[TR_REGISTER_MASK_COUNTS])
        report_left_on(
            checker, modes->counting_at,
            "the mask is still a counter when the kernel ends, so the next kernel's masks can be taken "
            "for counts",
            "SetMaskNorm() and ResetMask()");
}

static void on_event(tr_checker *checker, const tr_event *event) {
    core_modes *modes = checker->core->rule_state[TR_RULE_CORE_STATE];
    if (event->kind == TR_EVENT_INSTRUCTION)
        check_mask(checker, event, modes);
    else if (event->kind == TR_EVENT_CORE_END)
        check_end(checker, modes);
    else if (event->kind == TR_EVENT_PIPE_OPEN || event->register_name == TR_REGISTER_MASK_LOW)
        modes->has_mask = true;
    else if (event->register_name == TR_REGISTER_ATOMIC)
        modes->atomic_at = checker->place;
    else if (event->register_name == TR_REGISTER_MASK_COUNTS)
        modes->counting_at = checker->place;
}

const tr_check_rule tr_check_core_state = {
    .events = TR_EVENT_BIT(TR_EVENT_INSTRUCTION) | TR_EVENT_BIT(TR_EVENT_CORE_END) |
              TR_EVENT_BIT(TR_EVENT_PIPE_OPEN) | TR_EVENT_BIT(TR_EVENT_SET_REGISTER),
    .skips_repeats = true,
    .follows_course = true,
    .on_event = on_event,
    .core_state_bytes = sizeof(core_modes)};

/* PAGE
A core keeps its atomic mode and its vector mask from one kernel to the next. It is a warning when a kernel ends with an
atomic mode or `SetMaskCount` still on. It is also one when a call uses the mask before a `TPipe`, `InitSocState` or anything
else has set it. Toprope itself starts every kernel with no atomic mode and a full mask.

```cpp
// Faulty
Duplicate(a, 1.0f, 64);
Sync<HardEvent::V_MTE3>();
DataCopy(y, a, 64);
PipeBarrier<PIPE_MTE3>();
SetAtomicAdd<float>(); // warning: core-state
DataCopy(y, a, 64);
```

```cpp
// Repaired
Duplicate(a, 1.0f, 64);
Sync<HardEvent::V_MTE3>();
DataCopy(y, a, 64);
PipeBarrier<PIPE_MTE3>();
SetAtomicAdd<float>();
DataCopy(y, a, 64);
SetAtomicNone();
```
*/

/* NOTE
---
kind: failure
title: "One kernel's modes break the next kernel"
title_zh: "上一个核函数遗留的状态影响下一个核函数"
tags: "core-state, SetAtomicAdd, SetAtomicNone, SetMaskCount, InitSocState, 原子, 掩码, 残留"
---

Nothing resets a core between kernels. An atomic mode that is left on makes the next kernel add to its output, and a
mask that is left behind makes it skip elements. Each kernel passes alone, and the pair fails.

End with `SetAtomicNone` and `SetMaskNorm`. A `TPipe` resets the core when it is made, so a kernel that has none should
start with `InitSocState`.

核函数之间不会复位核的状态。没有关闭的原子模式会让下一个核函数把结果累加到输出上，遗留的掩码会让它漏算元素。两个核函数单独测试都正确，连在一起就出错。

结束前应调用 `SetAtomicNone` 和 `SetMaskNorm`。`TPipe` 在构造时会复位这些状态；不使用 `TPipe` 的核函数应先调用 `InitSocState`。
*/

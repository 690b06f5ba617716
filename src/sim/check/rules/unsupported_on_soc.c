/* A call, a type, a mode, a place for an operand or a pipe that the chosen chip lacks, by the instruction table. */
#include "base/dtype.h"
#include "sim/check/wording.h"
#include "sim/machine/core.h"

static char *name_families(unsigned families) {
    tr_text text = {0};
    size_t count;
    const tr_soc *chips = tr_soc_all(&count);
    for (const tr_soc *chip = chips; chip < chips + count; chip++) {
        if (families & chip->architecture->family)
            tr_text_add(&text, "%s%s", text.length ? ", " : "", chip->architecture->compute_unit);
        families &= ~(unsigned)chip->architecture->family;
    }
    return tr_text_take(&text);
}

static void check_call(tr_checker *checker, const char *call, unsigned families) {
    if (families & checker->soc->architecture->family)
        return;
    tr_finding *finding = tr_check_report(checker, TR_RULE_UNSUPPORTED_ON_SOC, TR_ERROR);
    if (!finding)
        return;
    TR_AUTO_FREE char *others = name_families(families);
    finding->message = tr_format("%s has no %s", checker->soc->name, call);
    finding->hint = tr_format("it exists on %s: choose one with --soc, or give this chip another path under "
                              "#if __NPU_ARCH__ == %d",
                              others, checker->soc->architecture->npu_arch);
}

/* The table lists the types of the first source, or of the destination where there is none. */
static tr_dtype listed_type(const tr_step *step) {
    const tr_operand *source = NULL;
    TR_EACH_TOUCH(touch, step)
        if (!touch->writes && touch->operand != step->record->operand && (!source || touch->operand < source))
            source = touch->operand;
    return (source ? source : step->record->operand)->dtype;
}

static const char *name_type(tr_dtype dtype) {
    return tr_dtype_kernel_name(dtype) ? tr_dtype_kernel_name(dtype) : tr_dtype_name(dtype);
}

static const char *name_type_bit(const void *unused, unsigned bit) {
    (void)unused;
    return tr_dtype_kernel_name(bit);
}

static const char *name_mode_bit(const void *names, unsigned bit) {
    return ((const char *const *)names)[bit];
}

static const char *name_memory_bit(const void *unused, unsigned bit) {
    (void)unused;
    return tr_memory_name(bit);
}

static char *name_set(uint32_t set, const char *(*name)(const void *context, unsigned bit),
                      const void *context) {
    tr_text text = {0};
    for (unsigned bit = 0; set; bit++, set >>= 1)
        if (set & 1 && name(context, bit))
            tr_text_add(&text, "%s%s", text.length ? ", " : "", name(context, bit));
    return tr_text_take(&text);
}

/* Pairs and modes are many, so where a chip's are a guess, a call outside them is only a warning. */
static void check_types(tr_checker *checker, const tr_instruction_row *row, tr_dtype source, tr_dtype result,
                        unsigned mode) {
    tr_family family = checker->soc->architecture->family;
    tr_allowance allowed = tr_instruction_allows(row, family, source, result);
    bool takes = allowed.sources & TR_TYPE(source), gives = allowed.results & TR_TYPE(result);
    if (!allowed.sources || (gives && (!allowed.modes.names || allowed.modes.allowed >> mode & 1)))
        return;
    tr_finding *finding = tr_check_report(checker, TR_RULE_UNSUPPORTED_ON_SOC,
                                          !takes || row->confirmed & family ? TR_ERROR : TR_WARNING);
    if (!finding)
        return;
    const char *chip = checker->soc->name, *from = name_type(source), *to = name_type(result);
    TR_AUTO_FREE char *others =
        gives ? name_set(allowed.modes.allowed, name_mode_bit, allowed.modes.names)
              : name_set(takes ? allowed.results : allowed.sources, name_type_bit, NULL);
    if (gives) {
        finding->message = tr_format("%s from %s to %s has no mode %s on %s", row->name, from, to,
                                     allowed.modes.names[mode], chip);
        finding->hint = tr_format("there it has %s", others);
    } else if (takes) {
        finding->message = tr_format("%s does not give %s from %s on %s", row->name, to, from, chip);
        finding->hint = tr_format("there it gives %s: use one of those, and Cast", others);
    } else {
        finding->message = tr_format("%s does not take %s on %s", row->name, from, chip);
        finding->hint = tr_format("there it takes %s: use one of those, and Cast", others);
    }
}

static void check_memory(tr_checker *checker, const tr_instruction_row *row, const tr_touch *touch) {
    unsigned memories = tr_instruction_memories(row, touch->access->operand);
    tr_finding *finding = memories >> touch->operand->memory & 1
                              ? NULL
                              : tr_check_report(checker, TR_RULE_UNSUPPORTED_ON_SOC, TR_ERROR);
    if (!finding)
        return;
    TR_AUTO_FREE char *others = name_set(memories, name_memory_bit, NULL);
    finding->message = tr_format("%s %s %s, which it cannot reach", row->name, tr_check_verb(touch),
                                 tr_memory_name(touch->operand->memory));
    finding->hint = tr_format("give that operand a TPosition in %s", others);
}

static void check_atomic(tr_checker *checker) {
    const uint64_t *registers = checker->core->machine->unit.registers;
    const tr_instruction_row *row = &tr_atomic_table[registers[TR_REGISTER_ATOMIC]];
    tr_dtype dtype = (tr_dtype)registers[TR_REGISTER_ATOMIC_DTYPE];
    if (!row->name) /* a Matmul that is told to add, whatever the core's mode */
        return;
    check_call(checker, row->name, row->chips);
    check_types(checker, row, dtype, dtype, 0);
}

static void check_path(tr_checker *checker, const tr_instruction_row *row) {
    const tr_missing_path *path = tr_instruction_missing_path(checker->step.record, checker->soc);
    tr_finding *finding = path ? tr_check_report(checker, TR_RULE_UNSUPPORTED_ON_SOC, TR_ERROR) : NULL;
    if (!finding)
        return;
    finding->message = tr_format("%s cannot %s on %s", row->name, path->what, checker->soc->name);
    finding->hint = tr_strdup(path->instead);
}

static void check_instruction(tr_checker *checker, const tr_instruction_row *row) {
    const tr_instruction *record = checker->step.record;
    check_call(checker, row->name, row->chips);
    check_path(checker, row);
    if (checker->step.touches.count && row->types->sources != TR_ANY_TYPE)
        check_types(checker, row, listed_type(&checker->step), record->operand[0].dtype, record->mode);
    TR_EACH_TOUCH(touch, &checker->step) {
        if (touch->bytes && touch->access->operand < TR_LENGTH(row->memories))
            check_memory(checker, row, touch);
        if (touch->access->flags & TR_ACCESS_ATOMIC)
            check_atomic(checker);
    }
}

static void check_pipe(tr_checker *checker, tr_pipe pipe) {
    if (pipe == TR_PIPE_FIX)
        check_call(checker, "PIPE_FIX", TR_FAMILIES_WITH(TR_CHIP_FIXPIPE));
}

static void on_event(tr_checker *checker, const tr_event *event) {
    switch (event->kind) {
    case TR_EVENT_INSTRUCTION:
        check_instruction(checker, event->instruction.row);
        break;
    case TR_EVENT_SIGNAL:
        check_call(checker, event->meeting.call, event->meeting.chips);
        break;
    case TR_EVENT_PIPE_BARRIER:
        check_pipe(checker, event->pipe);
        break;
    case TR_EVENT_SET_FLAG:
        if (!event->flag.by_queue) {
            check_pipe(checker, event->flag.from);
            check_pipe(checker, event->flag.to);
        }
        break;
    default:
        if (event->misuse.kind == TR_MISUSE_NOT_ON_SOC)
            check_call(checker, event->misuse.name, (unsigned)event->misuse.given);
    }
}

const tr_check_rule tr_check_unsupported_on_soc = {
    .events = TR_EVENT_BIT(TR_EVENT_INSTRUCTION) | TR_EVENT_BIT(TR_EVENT_SIGNAL) |
              TR_EVENT_BIT(TR_EVENT_PIPE_BARRIER) | TR_EVENT_BIT(TR_EVENT_SET_FLAG) |
              TR_EVENT_BIT(TR_EVENT_MISUSE),
    .skips_repeats = true,
    .follows_course = true,
    .on_event = on_event};

/* PAGE
An error when the chosen chip lacks a call, a pipe, a call's element type, a `Cast` between two types or in some
rounding mode, or an atomic store of some type, and when an operand lies in a memory that the call cannot reach.
So it is for [what the 950 has lost](../guide/port-to-950.md), such as the way from L1 to global memory.
The finding lists what would do, and the kernel goes on as if the chip had it. Where
[the table](instructions.md) only guesses a chip's pairs of types and modes, a call outside them is a warning.

```cpp
// Faulty, with --soc Ascend310P3
Duplicate(a, 1.0f, 64);
Sync<HardEvent::V_MTE3>();
DataCopyPad(y, a, DataCopyExtParams{1, 64 * sizeof(float), 0, 0, 0}); // error: unsupported-on-soc
```

```cpp
// Repaired, with --soc Ascend310P3
Duplicate(a, 1.0f, 64);
Sync<HardEvent::V_MTE3>();
DataCopy(y, a, 64);
```
*/

/* NOTE
---
kind: practice
title: "Not every chip has every call"
title_zh: "不同芯片支持的接口和类型不同"
tags: "unsupported-on-soc, 310P, 910A, bfloat16, DataCopyPad, 芯片, 不支持, 移植"
---

The 310P and 910A have no `DataCopyPad` and no bfloat16. The 310B has no `SyncAll`. The 910B casts and copies
bfloat16, but its arithmetic does not take it: widen to float first. Integer and 8-bit support varies from
call to call.

List in the spec each chip that `AddConfig` names, so that all are tested, and keep the differences in one
small function under `#if __CCE_AICORE__`.

310P 和 910A 没有 `DataCopyPad`，也不支持 bfloat16；310B 没有 `SyncAll`。910B 可以转换和搬运 bfloat16，但算术指令不支持，需要先转成 float。整数和 8 位类型的支持情况因接口而异。

请把 `AddConfig` 注册的每种芯片都写进 spec，使它们都得到测试，并把差异集中到一个由 `#if __CCE_AICORE__` 控制的小函数里。
*/

/* A copy whose length is not a whole number of blocks, and so loses its tail. It is an error unless the
 * kernel turns out to move those bytes some other way, or they lie past the end of the tensor. */
#include "sim/check/wording.h"

/* Lost bytes are marked, at their destination, with the place of the copy. */
typedef struct launch_state {
    tr_ranges lost;
    tr_ranges harmful; /* keyed by place */
} launch_state;

static void report(tr_checker *checker, uint64_t moved, uint32_t dropped, bool leaves_core) {
    tr_finding *finding = tr_check_report(checker, TR_RULE_COPY_LENGTH, TR_ERROR);
    if (!finding)
        return;
    finding->message =
        tr_format("%s is given %" PRIu64 " bytes and moves whole %d-byte blocks: the last %" PRIu32
                  " byte%s %s not copied",
                  tr_check_call(checker), moved + dropped, TR_BLOCK_BYTES, dropped, dropped == 1 ? "" : "s",
                  dropped == 1 ? "is" : "are");
    if (!leaves_core)
        finding->hint = tr_strdup("round the count up to a whole block");
    else if (tr_instruction_exists(TR_OP_DATA_COPY_PAD, checker->soc))
        finding->hint = tr_strdup("use DataCopyPad, whose length is in bytes");
    else
        finding->hint = tr_format("%s has no DataCopyPad: split the work at whole blocks, and round only the "
                                  "tensor's last copy up",
                                  checker->soc->name);
}

static void lose(tr_checker *checker, uint32_t dropped) {
    const tr_operand *operands = checker->step.record->operand; /* the destination, then the source */
    uint64_t moved = 0, needed = dropped;
    TR_EACH_TOUCH(touch, &checker->step)
        moved += touch->writes ? touch->bytes : 0;
    bool leaves_core = false;
    for (int side = 0; side < 2; side++) {
        if (operands[side].memory != TR_MEMORY_GM)
            continue;
        leaves_core = true;
        uint64_t start = (uintptr_t)operands[side].address;
        const tr_area *area = tr_areas_find(&checker->areas, checker->core->machine, start);
        if (area)
            needed = TR_MIN(needed, area->end - TR_MIN(area->end, start + moved));
    }
    report(checker, moved, dropped, leaves_core);
    launch_state *state = checker->rule_state[TR_RULE_COPY_LENGTH];
    tr_ranges *lost =
        operands[0].memory == TR_MEMORY_GM ? &state->lost : checker->core->rule_state[TR_RULE_COPY_LENGTH];
    uint64_t first = (uintptr_t)operands[0].address + moved;
    tr_ranges_set(lost, first, first + needed, (tr_mark){.words = {checker->place}});
}

/* Only a copy or scalar store elsewhere in the source makes up for a loss, not the next tile or a
 * computation. */
static void make_up(tr_checker *checker, tr_ranges *lost) {
    TR_EACH_TOUCH(touch, &checker->step) {
        if (!touch->writes || touch->is_global ||
            (touch->access->pipe != TR_PIPE_S && touch->access->pipe != TR_PIPE_MTE2))
            continue;
        TR_EACH_RUN(run, touch)
            for (tr_marked_range part = {.end = run->first}; tr_ranges_next(lost, &part, run->end);)
                if (part.mark.words[0] != checker->place)
                    tr_ranges_erase(lost, part.first, part.end);
    }
}

static void blame(launch_state *state, tr_marked_range lost) {
    tr_ranges_set(&state->harmful, lost.mark.words[0], lost.mark.words[0] + 1, (tr_mark){0});
}

static void on_event(tr_checker *checker, const tr_event *event) {
    tr_ranges *lost = checker->core->rule_state[TR_RULE_COPY_LENGTH];
    if (event->kind == TR_EVENT_CORE_END) {
        for (tr_marked_range part = {0}; tr_ranges_next(lost, &part, UINT64_MAX);)
            blame(checker->rule_state[TR_RULE_COPY_LENGTH], part);
        return;
    }
    if (lost->count)
        make_up(checker, lost);
    if (event->instruction.effects->dropped_bytes)
        lose(checker, event->instruction.effects->dropped_bytes);
}

static void conclude(tr_checker *checker) {
    launch_state *state = checker->rule_state[TR_RULE_COPY_LENGTH];
    for (size_t i = 0; i < checker->areas.list.count; i++) {
        tr_area *area = checker->areas.list.items[i];
        for (tr_marked_range part = {.end = area->first}; tr_ranges_next(&state->lost, &part, area->end);)
            if (tr_ranges_next_gap(&area->latest[TR_USE_WRITE], &(tr_marked_range){.end = part.first},
                                   part.end))
                blame(state, part);
    }
    for (size_t i = 0; i < checker->findings.count; i++) {
        tr_check_finding *made = &checker->findings.items[i];
        if (made->finding.rule == TR_RULE_COPY_LENGTH && !tr_ranges_at(&state->harmful, made->place))
            made->finding.severity = TR_WARNING;
    }
}

static void release(void *context) {
    launch_state *state = context;
    tr_ranges_free(&state->lost);
    tr_ranges_free(&state->harmful);
}

static void release_core(void *lost) {
    tr_ranges_free(lost);
}

const tr_check_rule tr_check_copy_length = {.events = TR_EVENT_BIT(TR_EVENT_INSTRUCTION) |
                                                      TR_EVENT_BIT(TR_EVENT_CORE_END),
                                            .skips_repeats = true,
                                            .on_event = on_event,
                                            .conclude = conclude,
                                            .state_bytes = sizeof(launch_state),
                                            .core_state_bytes = sizeof(tr_ranges),
                                            .release = release,
                                            .release_core = release_core};

/* PAGE
`DataCopy` moves whole 32-byte blocks, so a count that does not fill its last block loses that block. The finding
says how many bytes are lost. It is an error unless nothing needs them: the kernel moves them some other way, or
they lie past the end of the tensor. Then it is a warning.

```cpp
// Faulty, with 61 elements
Duplicate(a, 1.0f, 61);
Sync<HardEvent::V_MTE3>();
DataCopy(y, a, 61); // error: copy-length, error: unwritten-output
```

```cpp
// Repaired, with 61 elements
Duplicate(a, 1.0f, 61);
Sync<HardEvent::V_MTE3>();
DataCopyPad(y, a, DataCopyExtParams{1, 61 * sizeof(float), 0, 0, 0});
```
*/

/* NOTE
---
kind: anti-pattern
title: "DataCopy with a count that fills no whole block"
title_zh: "DataCopy 长度不是整块导致尾部丢失"
tags: "copy-length, DataCopy, DataCopyPad, tail, 搬运, 尾块"
---

`DataCopy` moves whole 32-byte blocks, and silently drops the rest. Rounding the count up is safe on the way
in, but on the way out it overwrites the neighbouring elements, which may be another core's.

Use `DataCopyPad`, whose length is in bytes. The 310P and 910A lack it: there, split the work at whole blocks
so that only the tensor's very end is ragged.

`DataCopy` 以 32 字节为单位搬运，不足一块的部分会被悄悄丢弃。搬入时向上取整是安全的，搬出时却会覆盖相邻元素，而它们可能属于另一个核。

请改用以字节为单位的 `DataCopyPad`。310P 和 910A 没有该接口：应按整块切分任务，使不完整的块只出现在张量的最末尾。

```cpp
DataCopyPad(yGlobal[offset], y, DataCopyExtParams{1, count * uint32_t(sizeof(T)), 0, 0, 0});
```
*/

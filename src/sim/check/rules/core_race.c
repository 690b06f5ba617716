/* Accesses of two cores to the same bytes of global memory, one of them a write, that nothing orders. */
#include "sim/check/running_extremes.h"
#include "sim/check/wording.h"

/* A core may poll before the flag is written, and only a later read shows that it does. So each finding keeps the
 * bytes that it is about, marked with the place of the other access, and is judged again at the end. */
typedef TR_LIST(tr_ranges) contested_bytes; /* by index in checker->findings */

/* A warning that becomes an error unless running_extremes.h excuses the read. */
typedef struct doubtful_finding {
    size_t index;
    uint32_t reader;
} doubtful_finding;

typedef struct launch_state {
    contested_bytes contested;
    tr_running_extremes extremes;
    TR_LIST(doubtful_finding) doubtful;
} launch_state;

static launch_state *launch_of(const tr_checker *checker) {
    return checker->rule_state[TR_RULE_CORE_RACE];
}

enum {
    MOST_FLAGS = 1 << 16
};

static void keep_bytes(tr_checker *checker, const tr_conflict *conflict, tr_severity severity) {
    contested_bytes *all = &launch_of(checker)->contested;
    size_t index = tr_check_finding_index(checker, TR_RULE_CORE_RACE, severity, checker->place);
    while (all->count <= index)
        TR_APPEND(all);
    if (all->items[index].count < MOST_FLAGS)
        tr_ranges_set(&all->items[index], conflict->first, conflict->end,
                      (tr_mark){.words = {conflict->other.place}});
}

static bool are_all_flags(tr_checker *checker, tr_ranges *bytes) {
    for (tr_marked_range part = {0}; tr_ranges_next(bytes, &part, UINT64_MAX);)
        if (!tr_polling_are_flags(&checker->polling, part.first, part.end) &&
            !tr_check_place(checker, (uint32_t)part.mark.words[0])->polls)
            return false;
    return bytes->count && bytes->count < MOST_FLAGS;
}

static const char *suggest_fix(const tr_checker *checker, const tr_conflict *conflict, bool both_write) {
    bool is_tail =
        conflict->end - conflict->first < TR_BLOCK_BYTES && conflict->touch->access->pipe != TR_PIPE_S;
    bool can_pad = tr_instruction_exists(TR_OP_DATA_COPY_PAD, checker->soc);
    if ((conflict->other_use == TR_USE_ATOMIC) != !!(conflict->touch->access->flags & TR_ACCESS_ATOMIC) &&
        both_write)
        return "finish the plain write, such as zeroing, before a SyncAll, and start the atomic ones after "
               "it";
    if (is_tail && (both_write || conflict->is_padding))
        return can_pad
                   ? "a copy that is rounded up to 32 bytes runs into the next core's part: use DataCopyPad"
                   : "a copy that is rounded up to 32 bytes runs into the next core's part: split at whole "
                     "blocks";
    if (both_write)
        return "give each core its own part by GetBlockIdx(), or combine the results with SetAtomicAdd";
    return "put SyncAll, or a cross-core flag, between the write and the read";
}

static void keep_doubt(tr_checker *checker, uint32_t reader) {
    launch_state *state = launch_of(checker);
    size_t index = tr_check_finding_index(checker, TR_RULE_CORE_RACE, TR_WARNING, checker->place);
    for (size_t i = 0; i < state->doubtful.count; i++)
        if (state->doubtful.items[i].index == index && state->doubtful.items[i].reader == reader)
            return;
    *TR_APPEND(&state->doubtful) = (doubtful_finding){index, reader};
}

static void report(tr_checker *checker, const tr_conflict *conflict) {
    const tr_touch *touch = conflict->touch;
    bool other_writes = conflict->other_use <= TR_USE_ATOMIC;
    bool is_atomic = conflict->other_use == TR_USE_ATOMIC || touch->access->flags & TR_ACCESS_ATOMIC;
    bool rewrites = conflict->is_unchanged && !is_atomic;
    uint32_t reader = tr_running_extremes_reader(&launch_of(checker)->extremes, checker, conflict);
    tr_severity severity = rewrites || conflict->is_padding || reader ? TR_WARNING : TR_ERROR;
    tr_finding *finding = tr_check_report(checker, TR_RULE_CORE_RACE, severity);
    keep_bytes(checker, conflict, severity);
    if (reader && !conflict->is_padding)
        keep_doubt(checker, reader);
    if (!finding)
        return;
    const char *other_verb = other_writes ? "writes" : "reads";
    TR_AUTO_FREE char *bytes = tr_check_name_bytes(checker, touch, conflict->first, conflict->end);
    TR_AUTO_FREE char *own = tr_check_name_core(checker, checker->core_index);
    TR_AUTO_FREE char *other = tr_check_name_core(checker, conflict->other.core);
    finding->message = tr_format("%s on %s %s %s, and nothing orders it with %s, which %s them%s",
                                 tr_check_call(checker), own, tr_check_verb(touch), bytes, other, other_verb,
                                 rewrites ? ", with the same values in this run" : "");
    finding->hint = tr_strdup(suggest_fix(checker, conflict, other_writes && touch->writes));
    tr_check_relate(checker, finding, conflict->other.place, conflict->other.core,
                    tr_format("%s on %s %s them here", tr_check_place(checker, conflict->other.place)->call,
                              other, other_verb));
}

static void on_event(tr_checker *checker, const tr_event *event) {
    if (event->kind == TR_EVENT_INSTRUCTION) {
        tr_running_extremes_follow(&launch_of(checker)->extremes, checker,
                                   checker->core->rule_state[TR_RULE_CORE_RACE]);
        return;
    }
    for (size_t i = 0; i < checker->conflicts.list.count; i++) {
        const tr_conflict *conflict = &checker->conflicts.list.items[i];
        if (conflict->other.core != checker->core_index && !conflict->is_flag)
            report(checker, conflict);
    }
}

static void conclude(tr_checker *checker) {
    const launch_state *state = launch_of(checker);
    for (size_t i = 0; i < state->doubtful.count; i++)
        if (!tr_running_extremes_excuse(&state->extremes, state->doubtful.items[i].reader))
            checker->findings.items[state->doubtful.items[i].index].finding.severity = TR_ERROR;
    contested_bytes *all = &launch_of(checker)->contested;
    for (size_t i = 0; i < all->count; i++)
        checker->findings.items[i].is_withdrawn |= are_all_flags(checker, &all->items[i]);
    tr_finding *finding = checker->plan.core_count > 1 && checker->areas.forgetful
                              ? tr_check_report_at(checker, TR_RULE_CORE_RACE, TR_WARNING, TR_NO_PLACE, 0)
                              : NULL;
    if (!finding)
        return;
    TR_AUTO_FREE char *name = tr_check_name_area(checker->areas.forgetful);
    finding->message = tr_format(
        "the accesses to %s are too scattered to remember them all, so a race may have been missed", name);
    finding->hint = tr_strdup("check a smaller shape too");
}

static void release(void *context) {
    launch_state *state = context;
    for (size_t i = 0; i < state->contested.count; i++)
        tr_ranges_free(&state->contested.items[i]);
    free(state->contested.items);
    free(state->doubtful.items);
    tr_running_extremes_free(&state->extremes);
}

static void release_core(void *shadow) {
    tr_ranges_free(shadow);
}

const tr_check_rule tr_check_core_race = {.events = TR_EVENT_BIT(TR_EVENT_INSTRUCTION) |
                                                    TR_EVENT_BIT(TR_EVENT_EXECUTED),
                                          .spans_blocks = true,
                                          .on_event = on_event,
                                          .conclude = conclude,
                                          .state_bytes = sizeof(launch_state),
                                          .core_state_bytes = sizeof(tr_ranges),
                                          .release = release,
                                          .release_core = release_core};

/* PAGE
The same between two cores, in global memory, with the same two exceptions. `SyncAll`, cross-core flags and
`IBSet` with `IBWait` give order, and so does [polling](checker.md#polling). Atomic writes do not race with each other, but do with plain accesses.
A copy that reads a running maximum or minimum is only a warning, if its values go nowhere but back there by such a write.

Here each core rounds its 28 elements up to a block, so the first overwrites the start of the second's.

```cpp
// Faulty, with 2 cores and 56 elements
Duplicate(a, core + 1.0f, 32);
Sync<HardEvent::V_MTE3>();
DataCopy(y[core * 28], a, 32); // error: core-race, warning: global-bounds
```

```cpp
// Repaired, with 2 cores and 56 elements
Duplicate(a, core + 1.0f, 32);
Sync<HardEvent::V_MTE3>();
DataCopyPad(y[core * 28], a, DataCopyExtParams{1, 28 * sizeof(float), 0, 0, 0});
```
*/

/* NOTE
---
kind: failure
title: "Two cores touch the same global memory"
title_zh: "多核读写同一段全局内存"
tags: "core-race, SyncAll, atomic, 多核, 竞争, 踩踏, 原子"
---

Cores run in no particular order. The usual overlap is a copy rounded up to 32 bytes that runs into the next
core's share: the result then depends on which core is later. Split at whole blocks, or write with
`DataCopyPad`.

To combine results, zero the destination, call `SyncAll`, and then add with `SetAtomicAdd`. To read another
core's data, put `SyncAll` between its write and your read.

各核的执行没有先后保证。最常见的重叠是搬出长度向上取整到 32 字节，踩到下一个核的数据，结果取决于哪个核后写。应按整块切分，或用 `DataCopyPad` 搬出。

需要汇总结果时，先清零目的地址，调用 `SyncAll`，再用 `SetAtomicAdd` 累加。读取其他核写的数据时，写和读之间要有 `SyncAll`。
*/

/* Misuse of flags and barriers. The machine itself reports a wait that nothing will ever satisfy. */
#include "sim/check/wording.h"

/* The places of the sets that nothing has waited for yet. */
typedef struct raised_flag {
    uint32_t by_kernel, by_queue;
} raised_flag;

typedef struct raised_flags {
    raised_flag of[TR_PIPE_COUNT][TR_PIPE_COUNT][TR_MAX_EVENT_IDS];
} raised_flags;

static char *name_flag(tr_pipe from, tr_pipe to, int32_t id) {
    return tr_format("flag %s_%s %" PRId32, tr_pipe_name(from), tr_pipe_name(to), id);
}

static bool core_has(tr_core_kind kind, tr_pipe pipe) {
    if (kind == TR_CORE_VECTOR)
        return pipe != TR_PIPE_M && pipe != TR_PIPE_MTE1 && pipe != TR_PIPE_FIX;
    return kind != TR_CORE_CUBE || pipe != TR_PIPE_V;
}

/* In a mixed launch both kinds of core run the same source, and a call meant for one is harmless on the
 * other. Only in a vector kernel is a pipe of the Cube known to hang or fault. */
static void check_pipe(tr_checker *checker, tr_pipe pipe) {
    tr_core_kind kind = checker->cores[checker->core_index].kind;
    if (core_has(kind, pipe) || checker->plan.core_count > checker->plan.launch->block_dim)
        return;
    tr_finding *finding =
        tr_check_report(checker, TR_RULE_FLAG, kind == TR_CORE_VECTOR ? TR_ERROR : TR_WARNING);
    if (!finding)
        return;
    finding->message =
        tr_format("%s names PIPE_%s, which a %s core of %s does not have", tr_check_call(checker),
                  tr_pipe_name(pipe), kind == TR_CORE_VECTOR ? "vector" : "cube", checker->soc->name);
    finding->hint =
        tr_strdup(kind == TR_CORE_VECTOR ? "name the pipe that does the work here: MTE2, V, MTE3 or S"
                                         : "name the pipe that does the work here: MTE2, MTE1, M or FIX");
}

static void check_barrier(tr_checker *checker, tr_pipe pipe) {
    check_pipe(checker, pipe);
    tr_finding *finding = pipe == TR_PIPE_S ? tr_check_report(checker, TR_RULE_FLAG, TR_ERROR) : NULL;
    if (!finding)
        return;
    finding->message = tr_strdup("PipeBarrier<PIPE_S> is a hardware error");
    finding->hint = tr_strdup("remove it: the scalar unit keeps its own order");
}

static void report_id(tr_checker *checker, int32_t id) {
    tr_finding *finding = tr_check_report(checker, TR_RULE_FLAG, TR_ERROR);
    if (!finding)
        return;
    finding->message =
        tr_format("%s uses event id %" PRId32 ", and %s has ids 0 to %" PRIu32, tr_check_call(checker), id,
                  checker->soc->name, checker->soc->architecture->event_ids - 1);
    finding->hint = tr_strdup("take ids from AllocEventID, and give them back with ReleaseEventID");
}

static void report_second_set(tr_checker *checker, const tr_event *event, uint32_t first_set) {
    tr_finding *finding = tr_check_report(checker, TR_RULE_FLAG, TR_ERROR);
    if (!finding)
        return;
    TR_AUTO_FREE char *flag = name_flag(event->flag.from, event->flag.to, event->flag.id);
    finding->message = tr_format("SetFlag sets %s again before anything has waited for it", flag);
    finding->hint = tr_strdup("a flag is one bit: wait for it first, or take a second id from AllocEventID "
                              "(FetchEventID gives the same one each time)");
    tr_check_relate(checker, finding, first_set, checker->core_index, tr_strdup("it was set here"));
}

/* A buffer holds an id from EnQue to DeQue, and one for the way back from FreeTensor to AllocTensor. */
static uint32_t ids_held_by_queues(const tr_checker *checker, tr_pipe from, tr_pipe to) {
    size_t count;
    const tr_buffer *buffers = tr_core_buffers(checker->core->machine, &count);
    uint32_t held = 0;
    for (const tr_buffer *each = buffers; each < buffers + count; each++) {
        held += each->state.phase == TR_BUFFER_QUEUED && each->state.queued_from == from &&
                each->state.queued_to == to;
        held += each->state.phase == TR_BUFFER_IDLE && each->state.freed_once && each->consumer == from &&
                each->producer == to;
    }
    return held;
}

/* Queues take the lowest ids that AllocEventID has not given away. The event's own set is not yet counted. */
static void check_collision(tr_checker *checker, const tr_event *event, const raised_flag *raised) {
    tr_pipe from = event->flag.from, to = event->flag.to;
    if (!raised->by_kernel || !raised->by_queue || event->flag.is_kept ||
        (uint32_t)event->flag.id >= ids_held_by_queues(checker, from, to) + event->flag.by_queue)
        return;
    tr_finding *finding =
        tr_check_report_at(checker, TR_RULE_FLAG, TR_ERROR, raised->by_kernel, checker->core_index);
    if (!finding)
        return;
    TR_AUTO_FREE char *flag = name_flag(from, to, event->flag.id);
    finding->message =
        tr_format("SetFlag sets %s while a queue has it set too, so one of the two waits can hang", flag);
    finding->hint =
        tr_strdup("beside queues, take the id from FetchEventID or AllocEventID instead of choosing it");
    tr_check_relate(checker, finding, raised->by_queue, checker->core_index,
                    tr_strdup("the queue sets it here"));
}

static void check_ids_left(tr_checker *checker, tr_pipe from, tr_pipe to) {
    uint32_t ids = checker->soc->architecture->event_ids;
    size_t buffers;
    tr_core_buffers(checker->core->machine, &buffers);
    if (buffers < ids || ids_held_by_queues(checker, from, to) < ids)
        return;
    tr_finding *finding = tr_check_report(checker, TR_RULE_FLAG, TR_ERROR);
    if (!finding)
        return;
    finding->message = tr_format("no event id from %s to %s is left for this tensor: %s has %" PRIu32
                                 ", and other buffers of queues hold them all",
                                 tr_pipe_name(from), tr_pipe_name(to), checker->soc->name, ids);
    finding->hint =
        tr_strdup("use fewer buffers at this position, for example one queue for several inputs, or "
                  "call FreeAllEvent on queues that are finished");
}

static void follow_flag(tr_checker *checker, const tr_event *event, raised_flags *flags) {
    /* The order that a library call keeps within itself takes no id of the kernel's. */
    if (event->flag.channel == TR_FLAG_CHANNELS)
        return;
    bool in_range = event->flag.id >= 0 && (uint32_t)event->flag.id < checker->soc->architecture->event_ids;
    bool sets = event->kind == TR_EVENT_SET_FLAG;
    if (!event->flag.by_queue) {
        check_pipe(checker, event->flag.from);
        check_pipe(checker, event->flag.to);
        if (!in_range)
            report_id(checker, event->flag.id);
    } else if (sets) {
        check_ids_left(checker, event->flag.from, event->flag.to);
    }
    if (!in_range)
        return;
    raised_flag *raised = &flags->of[event->flag.from][event->flag.to][event->flag.id];
    uint32_t *own = event->flag.by_queue ? &raised->by_queue : &raised->by_kernel;
    if (sets && !event->flag.by_queue && *own)
        report_second_set(checker, event, *own);
    *own = sets ? checker->place : TR_NO_PLACE;
    check_collision(checker, event, raised);
}

static void report_left_set(tr_checker *checker, tr_pipe from, tr_pipe to, int32_t id, uint32_t place) {
    tr_finding *finding = tr_check_report_at(checker, TR_RULE_FLAG, TR_WARNING, place, checker->core_index);
    if (!finding)
        return;
    TR_AUTO_FREE char *flag = name_flag(from, to, id);
    finding->message = tr_format("nothing waits for %s, which stays set and can satisfy a wait of the next "
                                 "kernel on this core too early",
                                 flag);
    finding->hint = tr_format("add WaitFlag<HardEvent::%s_%s>(%" PRId32 ") before the kernel ends",
                              tr_pipe_name(from), tr_pipe_name(to), id);
}

static void check_end(tr_checker *checker, const raised_flags *flags) {
    for (tr_pipe from = 0; from < TR_PIPE_COUNT; from++)
        for (tr_pipe to = 0; to < TR_PIPE_COUNT; to++)
            for (int32_t id = 0; id < TR_MAX_EVENT_IDS; id++)
                if (flags->of[from][to][id].by_kernel)
                    report_left_set(checker, from, to, id, flags->of[from][to][id].by_kernel);
}

static void on_event(tr_checker *checker, const tr_event *event) {
    raised_flags *flags = checker->core->rule_state[TR_RULE_FLAG];
    if (event->kind == TR_EVENT_PIPE_BARRIER)
        check_barrier(checker, event->pipe);
    else if (event->kind == TR_EVENT_CORE_END)
        check_end(checker, flags);
    else
        follow_flag(checker, event, flags);
}

static void conclude(tr_checker *checker) {
    for (size_t i = 0; i < checker->order.meetings.count; i++) {
        const tr_open_meeting *open = &checker->order.meetings.items[i];
        if (open->is_turn)
            continue;
        uint32_t place = tr_source_places_number(&checker->places, open->site, open->call);
        tr_finding *finding = tr_check_report_at(checker, TR_RULE_FLAG, TR_WARNING, place, open->core);
        if (!finding)
            continue;
        finding->message =
            tr_format("not every core that %s signals waits for it, so the signal can satisfy a "
                      "wait of the next kernel too early",
                      open->call);
        finding->hint = tr_strdup("give each signal its wait, on every core that receives it");
    }
}

const tr_check_rule tr_check_flag = {
    .events = TR_EVENT_BIT(TR_EVENT_SET_FLAG) | TR_EVENT_BIT(TR_EVENT_WAIT_FLAG) |
              TR_EVENT_BIT(TR_EVENT_PIPE_BARRIER) | TR_EVENT_BIT(TR_EVENT_CORE_END),
    .follows_course = true,
    .on_event = on_event,
    .conclude = conclude,
    .core_state_bytes = sizeof(raised_flags)};

/* PAGE
A flag is one bit, named by two pipes and an id. These are errors:

- a flag that is set twice with no wait between, by the kernel alone or by the kernel and a queue;
- an id that the chip lacks, or more buffers at one position than it has ids;
- a flag or barrier on a pipe of the Cube in a vector kernel, and `PipeBarrier<PIPE_S>`.

A flag that is left set at the end, within a core or between cores, is a warning: it can satisfy a wait of the next kernel too early.

```cpp
// Faulty
TEventID first = pipe.FetchEventID(HardEvent::MTE2_V), second = pipe.FetchEventID(HardEvent::MTE2_V);
DataCopy(a, x, 64);
SetFlag<HardEvent::MTE2_V>(first); // note
DataCopy(b, x, 64);
SetFlag<HardEvent::MTE2_V>(second); // error: flag
WaitFlag<HardEvent::MTE2_V>(first);
WaitFlag<HardEvent::MTE2_V>(second);
Add(a, a, b, 64);
Sync<HardEvent::V_MTE3>();
DataCopy(y, a, 64);
```

```cpp
// Repaired
TEventID first = pipe.AllocEventID<HardEvent::MTE2_V>(), second = pipe.AllocEventID<HardEvent::MTE2_V>();
DataCopy(a, x, 64);
SetFlag<HardEvent::MTE2_V>(first);
DataCopy(b, x, 64);
SetFlag<HardEvent::MTE2_V>(second);
WaitFlag<HardEvent::MTE2_V>(first);
WaitFlag<HardEvent::MTE2_V>(second);
Add(a, a, b, 64);
Sync<HardEvent::V_MTE3>();
DataCopy(y, a, 64);
```
*/

/* NOTE
---
kind: practice
title: "Pair every flag, and take its id from the TPipe"
title_zh: "同步标志要成对使用，事件号由 TPipe 分配"
tags: "flag, SetFlag, WaitFlag, event id, PipeBarrier, 同步, 事件"
---

A flag is one bit. Setting it twice without a wait is illegal, and one that is left set can satisfy a wait in
the next kernel. Queues use the same ids, so a hand-picked `EVENT_ID0` can collide with theirs. `FetchEventID`
does not reserve: two flags that overlap in time need `AllocEventID`.

Each buffer of a queue holds an id, which allows 8 at one position, or 4 on the 910A. A vector core has no M,
MTE1 or FIX pipe to wait for.

标志只有一位。没有等待就重复置位是非法的；结束时仍处于置位状态的标志，会让下一个核函数的等待提前通过。队列使用同一组事件号，手写的 `EVENT_ID0` 可能与之冲突。`FetchEventID` 并不占用事件号，时间上重叠的两个标志要用 `AllocEventID`。

队列的每块缓冲区占用一个事件号，同一位置最多 8 块（910A 为 4 块）。矢量核没有 M、MTE1 和 FIX 流水，不能等待它们。

```cpp
TEventID id = GetTPipePtr()->FetchEventID(HardEvent::V_S);
SetFlag<HardEvent::V_S>(id);
WaitFlag<HardEvent::V_S>(id);
```
*/

/* The limits of CrossCoreSetFlag: its ids, its pipes, and the counter behind each id.
 *
 * A set raises a counter on each receiver, and a wait lowers it. How high the counter got in this run says
 * nothing, since that depends on which core was faster. It stays within a limit L on every run just if the
 * (n - L)th wait of each receiver happens before the nth set. */
#include "sim/check/wording.h"

enum {
    FREE_IDS = 11,     /* SyncAll takes those above */
    SAFE_COUNT = 15,   /* what production kernels keep to */
    COUNTER_LIMIT = 16 /* as documented */
};

typedef struct receiver {
    uint32_t core;
    uint64_t waits;
    uint32_t ticks[COUNTER_LIMIT + 1]; /* of the latest waits, by their number modulo this length */
} receiver;

typedef TR_LIST(receiver) receivers;
typedef TR_LIST(receivers) all_series;

static receivers *series_of(const tr_checker *checker, const tr_event *event) {
    all_series *all = checker->rule_state[TR_RULE_CROSS_CORE_FLAG];
    uint64_t series = event->meeting.id >> TR_MEETING_COUNT_BITS;
    while (all->count <= series)
        TR_APPEND(all);
    return &all->items[series];
}

static void note_wait(tr_checker *checker, receivers *series) {
    size_t i = 0;
    while (i < series->count && series->items[i].core != checker->core_index)
        i++;
    receiver *own = i < series->count ? &series->items[i] : TR_APPEND(series);
    own->core = checker->core_index;
    own->ticks[own->waits++ % TR_LENGTH(own->ticks)] = checker->core->order.now.ticks[TR_LANE_SCALAR_READS];
}

static bool may_exceed(const tr_checker *checker, const tr_event *event, uint64_t limit) {
    uint64_t earlier_sets = event->meeting.id & ((UINT64_C(1) << TR_MEETING_COUNT_BITS) - 1);
    if (earlier_sets < limit)
        return false;
    uint64_t wait = earlier_sets - limit;
    const receivers *series = series_of(checker, event);
    uint32_t kept_up = 0;
    for (size_t i = 0; i < series->count; i++) {
        const receiver *each = &series->items[i];
        tr_stamp waited = {each->core, each->ticks[wait % TR_LENGTH(each->ticks)],
                           .lane = TR_LANE_SCALAR_READS};
        kept_up += each->waits > wait && tr_order_precedes(&checker->core->order, waited, TR_PIPE_S);
    }
    return kept_up < event->meeting.waiters;
}

static void check_counter(tr_checker *checker, const tr_event *event) {
    if (!may_exceed(checker, event, SAFE_COUNT))
        return;
    bool overflows = may_exceed(checker, event, COUNTER_LIMIT);
    tr_finding *finding =
        tr_check_report(checker, TR_RULE_CROSS_CORE_FLAG, overflows ? TR_ERROR : TR_WARNING);
    if (!finding)
        return;
    TR_AUTO_FREE char *core = tr_check_name_core(checker, checker->core_index);
    finding->message =
        tr_format("%s can set flag %" PRIu32 " %d times before a receiver has waited for it once, %s", core,
                  event->meeting.flag, (overflows ? COUNTER_LIMIT : SAFE_COUNT) + 1,
                  overflows ? "so signals can be lost and the receiver can wait for ever"
                            : "which is the very most that its counter holds");
    finding->hint = tr_format(
        "let the receivers answer on a second flag, and wait for that at least once in %d sets", SAFE_COUNT);
}

static void check_id(tr_checker *checker, uint32_t id) {
    bool exists = id < TR_CROSS_CORE_IDS;
    tr_finding *finding =
        id < FREE_IDS ? NULL
                      : tr_check_report(checker, TR_RULE_CROSS_CORE_FLAG, exists ? TR_WARNING : TR_ERROR);
    if (!finding)
        return;
    finding->message = tr_format("%s uses flag %" PRIu32 ", which %s", tr_check_call(checker), id,
                                 exists ? "the vendor's library keeps for itself" : "the chip does not have");
    finding->hint = tr_format("use an id from 0 to %d", FREE_IDS - 1);
}

static void check_pipe(tr_checker *checker, tr_pipe pipe) {
    if ((pipe != TR_PIPE_S && pipe != TR_PIPE_ALL) || tr_soc_has(checker->soc, TR_CHIP_VECTOR_REGISTERS))
        return;
    tr_finding *finding = tr_check_report(checker, TR_RULE_CROSS_CORE_FLAG, TR_ERROR);
    if (!finding)
        return;
    finding->message = tr_format("PIPE_%s cannot set a flag between cores on %s",
                                 pipe == TR_PIPE_S ? "S" : "ALL", checker->soc->name);
    finding->hint = tr_strdup("name the pipe that writes the data: PIPE_MTE3, or PIPE_FIX on a cube core");
}

static void on_event(tr_checker *checker, const tr_event *event) {
    if (!event->meeting.is_flag)
        return;
    if (event->kind == TR_EVENT_AWAITED) {
        note_wait(checker, series_of(checker, event));
        return;
    }
    check_pipe(checker, event->meeting.pipe);
    check_id(checker, event->meeting.flag);
    check_counter(checker, event);
}

static void release(void *state) {
    all_series *all = state;
    for (size_t i = 0; i < all->count; i++)
        free(all->items[i].items);
    free(all->items);
}

const tr_check_rule tr_check_cross_core_flag = {.events = TR_EVENT_BIT(TR_EVENT_SIGNAL) |
                                                          TR_EVENT_BIT(TR_EVENT_AWAITED),
                                                .follows_course = true,
                                                .on_event = on_event,
                                                .state_bytes = sizeof(all_series),
                                                .release = release};

/* PAGE
`CrossCoreSetFlag` raises a counter on each core that receives it, and `CrossCoreWaitFlag` lowers that again. These are errors:

- a core that can get more than 16 sets ahead of a receiver's waits, whether or not it did in this run;
- an id above 15;
- a set on `PIPE_S` or `PIPE_ALL`, on the 910B and 910_93.

A lead of exactly 16 is a warning, and so are the ids 11 to 15, which the vendor keeps for its library.

```cpp
// Faulty
for (int tile = 0; tile < 20; tile++) CrossCoreSetFlag<0, PIPE_MTE3>(3); // error: cross-core-flag
for (int tile = 0; tile < 20; tile++) CrossCoreWaitFlag(3);
Duplicate(a, 1.0f, 64);
Sync<HardEvent::V_MTE3>();
DataCopy(y, a, 64);
```

```cpp
// Repaired
for (int tile = 0; tile < 20; tile++) {
    CrossCoreSetFlag<0, PIPE_MTE3>(3);
    CrossCoreWaitFlag(3);
}
Duplicate(a, 1.0f, 64);
Sync<HardEvent::V_MTE3>();
DataCopy(y, a, 64);
```
*/

/* NOTE
---
kind: failure
title: "A core runs too far ahead on a cross-core flag"
title_zh: "核间同步的计数器溢出"
tags: "cross-core-flag, CrossCoreSetFlag, CrossCoreWaitFlag, 507014, 核间同步, 计数器, 卡死"
---

Each flag between cores is a small counter. A cube core that signals every tile and never waits works while the
vector cores keep up. Once they fall behind, signals are lost and they wait for ever, so the kernel hangs only on
long inputs or a busy card.

Let the receivers answer on a second flag, and wait for that answer at least once in 15 sets. Keep to the ids 0 to
10, and set the flag on the pipe that wrote the data.

每个核间同步标志都是一个很小的计数器。Cube 核每个分块都置位却从不等待时，只要矢量核跟得上就能运行；一旦矢量核落后，信号就会丢失，矢量核将永远等待。所以这种卡死只在输入较长或设备繁忙时出现。

应让接收方用另一个标志回应，发送方至少每置位 15 次就等待一次回应。标志号使用 0 到 10，并在写数据的那条流水上置位。
*/

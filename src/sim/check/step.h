/* One instruction's accesses, with their masks and strides spelt out as runs of bytes. */
#pragma once

#include "sim/check/ranges.h"
#include "sim/isa/function/rows.h"
#include "sim/machine/event.h"

TR_BEGIN_C

typedef struct tr_byte_run {
    uint64_t first, end; /* addresses */
    uint64_t offset;     /* bytes of the access's earlier runs */
} tr_byte_run;

/* One access of an instruction, by the bytes that it touches. */
typedef struct tr_touch {
    const tr_access *access;
    const tr_operand *operand;
    const tr_byte_run *runs, *runs_end; /* only after tr_touch_runs */
    uint64_t bytes;                     /* of all runs */
    uint64_t first, end;                /* from the lowest byte to past the highest */
    /* With neither, the kernel was handed the element's address, and may do either. */
    bool reads, writes;
    bool is_global;
    const tr_stray *stray; /* NULL unless its operand leaves its tensor */
    uint64_t floor, limit; /* where that tensor starts and ends; else 0 and UINT64_MAX */

    /* The checker fills in the rest, and sets `limit` for every buffer and tensor. */
    struct tr_area *area; /* NULL in local memory */
    tr_stamp stamp;       /* in global memory */
    /* A copy between layouts has a touch for each column of fractals. Where those lie side by side in global
     * memory, the first has the width of them all, and the others are marked. */
    uint64_t joined_bytes;
    bool is_joined;
    /* Where the runs are. */
    tr_byte_run only_run;
    TR_LIST(tr_byte_run) spelt;
} tr_touch;

/* Zeroed is empty. */
typedef struct tr_step {
    const tr_instruction *record;
    const tr_instruction_row *row;
    TR_LIST(tr_touch) touches;                  /* one for each access */
    bool is_streak, is_global, writes_globally; /* the latter two of any touch */
} tr_step;

#define TR_EACH_TOUCH(touch, step)                                                                           \
    for (tr_touch *touch = (step)->touches.items, *touch##_end = tr_step_end(step); touch != touch##_end;    \
         touch++)
#define TR_EACH_RUN(run, touch)                                                                              \
    for (const tr_byte_run *run = tr_touch_runs(touch); run != (touch)->runs_end; run++)

/* Of a step that has been described. */
static inline tr_touch *tr_step_end(const tr_step *step) {
    return step->touches.items + step->touches.count;
}

/* NULL unless a vector function makes these accesses. */
static inline const tr_runs *tr_step_runs(const tr_step *step) {
    return step->row->form == &tr_form_runs ? (const tr_runs *)step->record->parameters : NULL;
}

const tr_byte_run *tr_touch_spell(const tr_touch *touch);

/* A strided access has many runs, which are spelt out only for whoever needs more than its hull. */
static inline const tr_byte_run *tr_touch_runs(const tr_touch *touch) {
    return touch->runs ? touch->runs : tr_touch_spell(touch);
}

static inline bool tr_touch_is_one_run(const tr_touch *touch) {
    const tr_byte_run *first = tr_touch_runs(touch);
    return touch->runs_end - first == 1;
}

/* Where the part of a run that is within its tensor would start. */
static inline uint64_t tr_run_inner_first(const tr_touch *touch, const tr_byte_run *run) {
    return TR_MAX(run->first, touch->floor);
}

/* Whether it leaves its tensor by more than the slack. */
static inline bool tr_touch_leaves_slack(const tr_touch *touch) {
    return touch->stray && (touch->first < touch->floor ||
                            touch->end > touch->limit + tr_global_slack(touch->stray->region.bytes));
}

/* The result holds until the instruction has run. */
void tr_step_describe(tr_step *step, const tr_event *event);
/* Once the touches have their areas. */
void tr_step_join_columns(const tr_step *step);
/* Visits the whole lines of a touch that has `joined_bytes`. */
void tr_touch_visit_joined(const tr_touch *touch, tr_run_visitor *visit, void *context);
/* Again, for an access that has moved. */
void tr_touch_measure(tr_touch *touch);
void tr_step_free(tr_step *step);

TR_END_C

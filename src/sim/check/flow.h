/* Follows values that a kernel must not rely on, from what each instruction reads to what it writes.
 *
 * Reading garbage is no fault in itself: kernels compute on padding all the time, and then drop it. So, as in
 * Valgrind's Memcheck, such values are only marked, and a finding waits until one is used. The mark is a
 * taint, which names where the value began (origins.h). Shadow memory maps addresses to taints. It counts in
 * bits, because Compare packs the results of eight elements, padding or not, into one byte. Before an
 * instruction runs, the tainted pieces of its reads are gathered, the shadow of its writes is cleared, and
 * each piece is carried to the elements that it feeds: its own place for arithmetic, its group's result for a
 * reduction, and wherever it is moved to for a gather (flow_moves.c).
 *
 * A matrix product carries taints by row and column (flow_product.c), a sort to the places that they
 * change (flow_trials.c), and a mask may stop them (flow_masks.c).
 *
 * Those look at values. A rough flow looks only at an instruction's accesses, and taints all that any values
 * could make it taint (flow_rough.c).
 *
 * rules/uninitialised.c taints memory that nothing has written, and strays, which are values read from
 * outside a tensor. It reports those that end in an output or meet a scalar read. Strays are followed with
 * checks off too (sim/machine/watch.h).
 * rules/overflow.c follows Inf and NaN in the same way. */
#pragma once

#include "sim/check/step.h"
#include "sim/isa/cube/rows.h"

TR_BEGIN_C

enum {
    TR_UNTAINTED,
    TR_BEYOND_LIMIT /* on_read sees what lies outside a touch's limits with this origin */
};

enum {
    TR_MAX_SOURCE_DISTANCE = 32 /* the bits of tr_access.sources */
};

/* Sees each tainted range of bits that is read, and gives the taint that goes on. */
typedef tr_taint tr_taint_filter(void *context, const tr_touch *touch, tr_marked_range bits);
/* Gives the taint of a write's values apart from what its sources bring, and may replace theirs. */
typedef tr_taint tr_taint_source(void *context, const tr_touch *touch, tr_taint *replacement);

/* Tainted bits of a read, counted from the start of its first run. */
typedef struct tr_piece {
    const tr_touch *touch;
    uint64_t first, end;
    tr_taint taint;
} tr_piece;

typedef struct tr_flow {
    tr_ranges *local, *global;
    void *context;
    tr_taint_filter *on_read;  /* optional */
    tr_taint_source *on_write; /* optional */
    uint32_t place, core;      /* recorded with what is stored in global memory */
    bool is_rough;             /* on_read may set it */

    TR_LIST(tr_piece) pieces;       /* of the last instruction, in the order of its reads */
    TR_LIST(tr_marked_range) moved; /* bits that it moves tainted elements to */
} tr_flow;

static inline tr_ranges *tr_flow_shadow(const tr_flow *flow, const tr_touch *touch) {
    return touch->is_global ? flow->global : flow->local;
}

/* Call it before the instruction runs. */
void tr_flow_follow(tr_flow *flow, const tr_step *step, const tr_unit *unit);
/* Where an instruction that only moves elements, such as Select, Gather or Transpose, will put those of
 * `flow->pieces`. Fills `flow->moved`. */
void tr_flow_trace_moves(tr_flow *flow, const tr_step *step, const tr_unit *unit);
/* Taints the rows and columns of a matrix product that `flow->pieces` feed. */
void tr_flow_trace_product(tr_flow *flow, const tr_step *step);
/* Whether an Mmad has 8-bit factors, and a K that ends inside a fractal. */
bool tr_step_pads_depth(const tr_step *step);
/* Before such an Mmad: whether the rest of that fractal holds garbage in one factor, and anything but zeros
 * in the other. */
bool tr_flow_pads_depth_with_garbage(tr_flow *flow, const tr_step *step);
/* Whether an instruction in local memory does not say what its results depend on. */
bool tr_step_is_opaque(const tr_step *step);
/* The same as tr_flow_trace_product for such a one. */
void tr_flow_trace_by_trials(tr_flow *flow, const tr_step *step, const tr_unit *unit);
/* Stands in for all three tracers, once `flow->pieces` have been carried to the writes that they feed. */
void tr_flow_trace_roughly(tr_flow *flow, const tr_step *step);
/* Whether one of an instruction's two sources can decide its result alone, */
bool tr_step_can_mask(const tr_step *step);
/* and whether they differ in every bit. */
bool tr_step_reads_complements(const tr_step *step);
/* For such an instruction, gives `remainder` to what the other source decides among `flow->pieces`. */
void tr_flow_drop_masked(tr_flow *flow, const tr_step *step, tr_taint remainder);
/* Overwrites the bytes that hold a piece. */
void tr_piece_paint(const tr_piece *piece, uint8_t label);
/* Taints the bits [first, end) of what a write's operand covers. */
void tr_flow_put(tr_flow *flow, const tr_touch *write, uint64_t first, uint64_t end, tr_taint taint);
void tr_flow_free(tr_flow *flow);

static inline bool tr_step_only_moves(const tr_step *step, const tr_touch *touch) {
    return step->row->form->moved_operands >> touch->access->operand & 1;
}

static inline bool tr_step_is_local_move(const tr_step *step) {
    return step->row->form->moved_operands && !step->is_global;
}

static inline bool tr_step_is_product(const tr_step *step) {
    return step->row->form == &tr_form_mmad || step->row->form == &tr_form_matmul;
}

/* An atomic write is also a read that feeds itself. */
static inline bool tr_touch_feeds(const tr_touch *read, const tr_touch *write) {
    return read == write || (read < write && write - read <= TR_MAX_SOURCE_DISTANCE &&
                             write->access->sources >> (write - read - 1) & 1);
}

TR_END_C

/* The records of an attempt, which a listener hears of before they take their short cuts. */
#include "sim/fastpath/fast_path.h"
#include "sim/isa/copy/rows.h"
#include "sim/machine/attempt.h"
#include "sim/machine/repeats.h"

enum {
    RECORD_BYTES = 256, /* that are copied in the time that a record takes */
    MOST_DEBT_BYTES = 64 << 10
};

static void open_streak(tr_core *core, const tr_instruction *instruction) {
    const tr_operand *element = instruction->operand;
    if (element->memory != TR_MEMORY_GM && instruction->count > element->bytes)
        tr_fast_path_submit_scalar(core, instruction);
    else
        tr_streaks_open(core, instruction, NULL, tr_fast_path_submit_scalar);
}

/* Describing an instruction that is never deferred may read local memory. */
static void announce(tr_core *core, const tr_instruction *instruction) {
    core->fast->is_bounded = true;
    if (tr_fast_path_may_defer(instruction->opcode) && core->identity.kind != TR_CORE_CUBE) {
        tr_execute_by(core, instruction, tr_fast_path_submit);
    } else {
        tr_fast_path_flush(core);
        tr_execute(core, instruction);
    }
}

/* All that is left to say of a copy in the trail is where it lies in global memory. */
static void announce_run(tr_core *core, const tr_instruction *instruction, uint64_t bytes) {
    bool loads = instruction->operand[1].memory == TR_MEMORY_GM;
    tr_access run = {instruction->operand[loads].address,
                     bytes,
                     {1},
                     {1},
                     .operand = loads,
                     .pipe = loads ? TR_PIPE_MTE2 : TR_PIPE_MTE3,
                     .flags = loads ? TR_ACCESS_READ : TR_ACCESS_WRITE};
    tr_effects effects = {{&run, 1, 1}};
    tr_event event = {TR_EVENT_INSTRUCTION,
                      {core->site.where, core->site.line},
                      .instruction = {instruction, &tr_instruction_table[instruction->opcode], &effects,
                                      .is_in_trail = true}};
    bool is_omitted = core->is_dry && tr_attempt_omits(core, &event);
    tr_core_deliver(core, &event);
    if (!is_omitted)
        tr_fast_path_submit(core, instruction);
}

/* For a listener that is content with the trail. */
static void announce_briefly(tr_core *core, const tr_instruction *instruction) {
    core->fast->is_bounded = false;
    uint64_t bytes;
    if (!tr_instruction_is_global(instruction))
        tr_fast_path_submit(core, instruction);
    else if ((bytes = tr_fast_path_simple_run(core, instruction)))
        announce_run(core, instruction, bytes);
    else
        announce(core, instruction);
}

void tr_fast_path_submit_heard(tr_core *core, const tr_instruction *instruction) {
    if (tr_instruction_table[instruction->opcode].form == &tr_form_scalar) {
        open_streak(core, instruction);
        return;
    }
    core->is_in_trail = core->keeps_trail && tr_repeats_extend_trail(core, instruction);
    if (core->is_in_trail && !(core->events & TR_ROUTINE_EVENTS) && core->identity.kind != TR_CORE_CUBE)
        announce_briefly(core, instruction);
    else
        announce(core, instruction);
    core->is_in_trail = false;
}

/* Leaves the attempt once doing the work twice costs more than keeping what its stores replace. */
void tr_fast_path_submit_dry(tr_core *core, const tr_instruction *instruction) {
    tr_fast_path_submit_heard(core, instruction);
    const tr_form *form = tr_instruction_table[instruction->opcode].form;
    /* The first setback is often only a list of indices, which scalars read. */
    bool is_deferred = core->fast->mode == TR_FAST_PENDING && core->fast->deferral.setbacks <= 1;
    uint64_t work = form == &tr_form_copy || instruction->opcode == TR_OP_GET_VALUE || is_deferred ? 0
                    : form == &tr_form_scalar                ? MOST_DEBT_BYTES / 8
                    : instruction->extent == TR_EXTENT_COUNT ? instruction->count * sizeof(float)
                                                             : instruction->operand->bytes;
    core->turn.spared_bytes -= (int64_t)(RECORD_BYTES + TR_MIN(work, MOST_DEBT_BYTES));
    if (core->turn.spared_bytes < -MOST_DEBT_BYTES)
        tr_core_leave_attempt(core);
}

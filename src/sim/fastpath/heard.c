/* The records of an attempt, which a listener hears of before they take their short cuts. */
#include "sim/fastpath/fast_path.h"
#include "sim/isa/copy/rows.h"
#include "sim/machine/attempt.h"
#include "sim/machine/bounds.h"
#include "sim/machine/repeats.h"

enum {
    RECORD_BYTES = 256, /* that are copied in the time that a record takes */
    MOST_DEBT_BYTES = 64 << 10
};

/* All that is left to say of an instruction in the trail is where it lies in global memory. Returns whether
 * it is to be made. */
static bool announce_run(tr_core *core, const tr_instruction *instruction, const tr_region *region,
                         tr_span run, tr_pipe pipe) {
    if (core->is_dry && pipe != TR_PIPE_MTE3 && !tr_attempt_loads_dry(region))
        tr_core_leave_attempt(core);
    core->run_listener(core->listener_context, core, instruction, run, pipe);
    if (!core->is_dry || pipe != TR_PIPE_MTE3)
        return true;
    core->turn.spared_bytes += run.end - run.first;
    return false;
}

static void submit_element(tr_core *core, const tr_instruction *instruction, tr_streak_part part) {
    const tr_operand *element = instruction->operand;
    tr_site site = {instruction->site.where, instruction->site.line};
    tr_span bytes = {element->address, element->address + instruction->count};
    tr_core_catch_up(core);
    bool is_in_trail =
        tr_streaks_extend_trail(core, site, instruction->opcode, element, (uint32_t)instruction->count, part);
    bool is_brief = is_in_trail && core->run_listener;
    if (is_brief && element->memory == TR_MEMORY_GM) {
        const tr_region *region = tr_bounds_region(core, element->address);
        is_brief = instruction->count <= tr_bounds_bytes_left(region, element->address) &&
                   announce_run(core, instruction, region, bytes, TR_PIPE_S);
    } else if (is_brief && part == TR_STREAK_NONE) {
        core->run_listener(core->listener_context, core, instruction, bytes, TR_PIPE_S);
    }
    tr_fast_path_prepare_scalar(core, instruction);
    if (is_brief) {
        tr_form_scalar.execute(&tr_instruction_table[instruction->opcode], instruction, &core->unit);
        return;
    }
    core->is_in_trail = is_in_trail;
    core->is_lone = is_in_trail && part == TR_STREAK_NONE;
    tr_execute(core, instruction);
    core->is_in_trail = core->is_lone = false;
}

static void start_streak(tr_core *core, const tr_instruction *instruction) {
    submit_element(core, instruction, TR_STREAK_START);
}

static void announce_scalar(tr_core *core, const tr_instruction *instruction) {
    const tr_operand *element = instruction->operand;
    if (element->memory != TR_MEMORY_GM && instruction->count > element->bytes) {
        tr_fast_path_prepare_scalar(core, instruction);
        tr_execute(core, instruction);
    } else if (tr_streaks_leave_lone(&core->streaks, instruction->opcode, element->memory)) {
        core->streaks.lone_reads_left--;
        submit_element(core, instruction, TR_STREAK_NONE);
    } else {
        tr_streaks_open(core, instruction, NULL, start_streak);
    }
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

/* For a listener that is content with the trail. */
static void announce_briefly(tr_core *core, const tr_instruction *instruction) {
    core->fast->is_bounded = false;
    if (!tr_instruction_is_global(instruction)) {
        tr_fast_path_submit(core, instruction);
        return;
    }
    tr_simple_run run = tr_fast_path_simple_run(core, instruction);
    bool loads = instruction->operand[1].memory == TR_MEMORY_GM;
    uint8_t *first = instruction->operand[loads].address;
    if (!run.region) {
        announce(core, instruction);
        return;
    }
    tr_region_role role = run.region->role;
    if (announce_run(core, instruction, run.region, (tr_span){first, first + run.bytes},
                     loads ? TR_PIPE_MTE2 : TR_PIPE_MTE3))
        tr_fast_path_submit_run(core, instruction, run.bytes, role);
}

void tr_fast_path_submit_heard(tr_core *core, const tr_instruction *instruction) {
    if (tr_instruction_table[instruction->opcode].form == &tr_form_scalar) {
        announce_scalar(core, instruction);
        return;
    }
    core->streaks.lone_reads_left = core->keeps_trail ? TR_LONE_READS : 0;
    core->is_in_trail = core->keeps_trail && tr_repeats_extend_trail(core, instruction);
    if (core->is_in_trail && core->run_listener)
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

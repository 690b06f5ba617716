/* The plain route from an instruction record to its result: describe, check bounds, announce, execute. */
#include "sim/machine/attempt.h"
#include "sim/machine/bounds.h"
#include "sim/machine/repeats.h"
#include "sim/machine/run.h"
#include "sim/machine/sampler.h"
#include "sim/machine/stand_ins.h"

/* The same code runs on both kinds of core, and each leaves out the other's part, as the vendor's compiler
 * does. */
static bool belongs_to_other_core(tr_core *core, const tr_instruction_row *row,
                                  const tr_instruction *instruction) {
    unsigned memories = 0;
    for (unsigned i = 0; i < instruction->operand_count; i++)
        memories |= 1u << instruction->operand[i].memory;
    if (memories == (TR_IN(UB) | TR_IN(L1)) && tr_soc_has(core->unit.soc, TR_CHIP_VECTOR_REGISTERS))
        tr_core_lacks(core, "copies between a vector core's UB and a cube core's L1");
    return ((core->foreign_pipes >> row->pipe & 1) || (core->foreign_memories & memories)) &&
           !row->form->runs_on_any_core;
}

void tr_execute_by(tr_core *core, const tr_instruction *instruction, tr_submitter *compute) {
    tr_core_catch_up(core);
    const tr_instruction_row *row = &tr_instruction_table[instruction->opcode];
    tr_known_record *known = core->listener ? tr_repeats_find(core, instruction) : NULL;
    tr_effects *effects = known ? &known->effects : &core->effects;
    bool is_described = known && known->is_in_bounds,
         is_repeat = is_described && known->layout == core->layouts;
    unsigned strays = 0;
    if (!is_described) {
        if (belongs_to_other_core(core, row, instruction))
            return;
        tr_effects_clear(effects);
        row->form->describe(row, instruction, &core->unit, effects);
        if (effects->unsupported)
            tr_core_lacks(core, effects->unsupported);
    }
    if (!is_described || (!is_repeat && !known->keeps_to_tensors))
        strays = tr_bounds_enforce(core, row, instruction, effects);
    if (known && !is_described)
        tr_repeats_keep(known, instruction, strays);
    if (known)
        known->layout = core->layouts;

    tr_event event = {TR_EVENT_INSTRUCTION, core->site,
                      .instruction = {instruction, row, effects, strays, core->strays,
                                      .number = known ? (uint16_t)(known - core->known_records + 1) : 0,
                                      .is_repeat = is_repeat, .is_in_trail = core->is_in_trail,
                                      .is_lone = core->is_lone}};
    bool is_omitted = core->is_dry && (!known || known->is_global) && tr_attempt_omits(core, &event);
    if (tr_core_announces(core, event.kind))
        tr_core_deliver(core, &event);
    if (is_omitted)
        return;
    if (!core->run->bounds_are_checked)
        tr_watch_instruction(core, &event);
    tr_sampler *sampler = core->run->plan.launch->sampler;
    if (sampler && !tr_sampler_computes(sampler, core))
        return;
    if (strays && !compute)
        tr_core_leave_attempt(core);
    if (strays) {
        core->hooks.flush(core);
        tr_stand_ins_execute(core, row, instruction, effects, strays);
    } else if (compute) {
        compute(core, instruction);
    }
    TR_ANNOUNCE(core, TR_EVENT_EXECUTED, .instruction = event.instruction);
}

static void compute_plainly(tr_core *core, const tr_instruction *instruction) {
    const tr_instruction_row *row = &tr_instruction_table[instruction->opcode];
    row->form->execute(row, instruction, &core->unit);
}

void tr_execute(tr_core *core, const tr_instruction *instruction) {
    tr_execute_by(core, instruction, compute_plainly);
}

void tr_kernel_submit(const tr_instruction *instruction) {
    tr_core *core = tr_core_called_at(instruction->site);
    if (atomic_load_explicit(&core->must_stop, memory_order_relaxed))
        tr_core_stop(core);
    (__builtin_expect(tr_core_loops_copies(core), 0) ? tr_submit_in_loops : core->hooks.submit)(core,
                                                                                                instruction);
}

/* What kernels of ABI version 1 import. Their opcodes have other meanings now. */
void tr_refuse_earlier_kernel(const tr_instruction *instruction) __asm__("tr_kernel_submit");

void tr_refuse_earlier_kernel(const tr_instruction *instruction) {
    tr_core_lacks(tr_core_called_at(instruction->site),
                  "the instructions of an earlier release (build it again, with `toprope cc` or as before)");
}

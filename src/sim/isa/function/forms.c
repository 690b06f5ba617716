/* The records that stand for a vector function. They only describe, since the kernel has done the work. */
#include "sim/isa/function/rows.h"

static void describe_function(const tr_instruction_row *row, const tr_instruction *instruction,
                              const tr_unit *unit __attribute__((unused)), tr_effects *effects) {
    tr_effects_add_cycles(effects, row->pipe, (double)instruction->count, 1);
}

static void describe_runs(const tr_instruction_row *row, const tr_instruction *instruction,
                          const tr_unit *unit __attribute__((unused)), tr_effects *effects) {
    const tr_runs *runs = instruction->parameters;
    unsigned flags = *(const unsigned *)row->meaning;
    uint64_t bytes = 0;
    for (const tr_span *span = runs->spans; span < runs->spans + runs->count; span++) {
        tr_access *access =
            tr_effects_touch(effects, instruction, 0, row->pipe, flags, (uint64_t)(span->end - span->first));
        access->address = span->first;
        access->alignment = runs->alignment;
        bytes += access->bytes;
    }
    if (instruction->operand[0].memory != TR_MEMORY_GM)
        return;
    bool loads = flags == TR_ACCESS_READ;
    tr_effects_add_transfer(effects, row->pipe, loads ? TR_MEMORY_GM : TR_MEMORY_UB,
                            loads ? TR_MEMORY_UB : TR_MEMORY_GM, bytes, runs->count);
}

static void leave_to_kernel(const tr_instruction_row *row, const tr_instruction *instruction, tr_unit *unit) {
    (void)row, (void)instruction, (void)unit;
}

const tr_form tr_form_function = {.describe = describe_function, .execute = leave_to_kernel};
const tr_form tr_form_runs = {.describe = describe_runs, .execute = leave_to_kernel};

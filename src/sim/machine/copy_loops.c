/* The two loops that SetLoopModePara puts round each copy between global memory and the Unified Buffer. */
#include "sim/isa/copy/rows.h"
#include "sim/machine/core.h"

static const tr_copy_loops *loops_round(const tr_core *core, const tr_instruction *instruction) {
    if (tr_instruction_table[instruction->opcode].form != &tr_form_copy)
        return NULL;
    tr_memory to = instruction->operand[0].memory, from = instruction->operand[1].memory;
    uint64_t address =
        from == TR_MEMORY_GM && to == TR_MEMORY_UB   ? core->unit.registers[TR_REGISTER_LOAD_LOOPS]
        : from == TR_MEMORY_UB && to == TR_MEMORY_GM ? core->unit.registers[TR_REGISTER_STORE_LOOPS]
                                                     : 0;
    return (const tr_copy_loops *)address;
}

static void advance(tr_operand *operand, const uint64_t *strides, uint32_t inner, uint32_t outer) {
    uint64_t bytes = inner * strides[0] + outer * strides[1];
    operand->address = (uint8_t *)((uintptr_t)operand->address + bytes);
    operand->bytes -= (uint32_t)TR_MIN(bytes, operand->bytes);
}

void tr_submit_in_loops(tr_core *core, const tr_instruction *instruction) {
    const tr_copy_loops *loops = loops_round(core, instruction);
    if (!loops) {
        core->hooks.submit(core, instruction);
        return;
    }
    for (uint32_t outer = 0; outer < loops->counts[1]; outer++) {
        for (uint32_t inner = 0; inner < loops->counts[0]; inner++) {
            tr_instruction one = *instruction;
            advance(&one.operand[0], loops->destination_strides, inner, outer);
            advance(&one.operand[1], loops->source_strides, inner, outer);
            core->hooks.submit(core, &one);
        }
    }
}

/* The forms of Brcb and of CreateVecIndex. */
#include "sim/isa/vector/rows.h"
#include "sim/isa/vector/walk.h"
#include "toprope/elements/rearrange.h"

#include <string.h>

static void describe_broadcast(const tr_instruction_row *row, const tr_instruction *instruction,
                               const tr_unit *unit, tr_effects *effects) {
    (void)unit;
    const tr_operand *source = &instruction->operand[1];
    if (!tr_effects_admit_type(effects, source, TR_WORDS) || !instruction->repeats)
        return;
    tr_effects_touch_blocks(effects, instruction, 1, TR_ACCESS_READ,
                            tr_dtype_bytes(source->dtype, instruction->repeats * TR_REPEAT_BLOCKS));
    tr_effects_touch_whole_repeats(effects, instruction, 0, TR_ACCESS_WRITE)->sources = 1;
    tr_effects_add_repeats(effects, row, tr_operand_bits(source), instruction->repeats);
}

static void execute_broadcast(const tr_instruction_row *row, const tr_instruction *instruction,
                              tr_unit *unit) {
    (void)row, (void)unit;
    const tr_operand *out = &instruction->operand[0];
    unsigned bits = tr_operand_bits(out);
    uint64_t copies = UINT64_MAX / tr_low_bits(bits); /* a 1 at the foot of each element of a word */
    for (size_t repeat = 0; repeat < instruction->repeats; repeat++) {
        uint64_t words[TR_REPEAT_BLOCKS];
        for (size_t block = 0; block < TR_REPEAT_BLOCKS; block++)
            words[block] =
                tr_bits_load(instruction->operand[1].address, repeat * TR_REPEAT_BLOCKS + block, bits) *
                copies;
        for (size_t block = 0; block < TR_REPEAT_BLOCKS; block++)
            memcpy(out->address + (repeat * out->repeat_stride + block * out->block_stride) * TR_BLOCK_BYTES,
                   (uint64_t[]){words[block], words[block], words[block], words[block]}, TR_BLOCK_BYTES);
    }
}

const tr_form tr_form_broadcast_blocks = {describe_broadcast, execute_broadcast,
                                          .moved_operands = 1 << 0 | 1 << 1};

static void describe_progression(const tr_instruction_row *row, const tr_instruction *instruction,
                                 const tr_unit *unit, tr_effects *effects) {
    if (!tr_effects_admit_type(effects, &instruction->operand[0], TR_REALS | TR_INTEGERS))
        return;
    tr_lanes lanes = tr_lanes_of_operand(instruction, unit, 0);
    tr_effects_require_mask(effects, instruction, unit, lanes.width);
    tr_effects_map_lanes(effects, instruction, &lanes, 1, 0);
    tr_effects_add_repeats(effects, row, tr_operand_bits(&instruction->operand[0]), lanes.repeats);
}

static inline void count_lanes(tr_repeat *values, tr_scalar first, uint64_t index, unsigned lanes,
                               tr_dtype dtype) {
    for (unsigned lane = 0; lane < lanes; lane++)
        tr_bits_store(values->bytes, lane, tr_dtype_bits(dtype),
                      tr_element_progression(first, index + lane, dtype));
}

__attribute__((flatten)) static void execute_progression(const tr_instruction_row *row,
                                                         const tr_instruction *instruction, tr_unit *unit) {
    (void)row;
    const tr_operand *out = &instruction->operand[0];
    tr_lanes lanes = tr_lanes_of_operand(instruction, unit, 0);
    for (uint64_t repeat = 0; repeat < lanes.repeats; repeat++) {
        tr_repeat values;
        uint64_t index = repeat * lanes.width;
        if (out->dtype == TR_INT32)
            count_lanes(&values, instruction->scalar[0], index, TR_REPEAT_BYTES / 4, TR_INT32);
        else if (out->dtype == TR_FLOAT32)
            count_lanes(&values, instruction->scalar[0], index, TR_REPEAT_BYTES / 4, TR_FLOAT32);
        else
            count_lanes(&values, instruction->scalar[0], index, lanes.width, out->dtype);
        tr_repeat_store(&values, &lanes, out, repeat);
    }
    tr_lanes_leave_mask(instruction, unit->registers);
}

const tr_form tr_form_progression = {.describe = describe_progression, .execute = execute_progression};

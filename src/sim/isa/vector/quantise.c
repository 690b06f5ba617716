/* The forms of the casts that scale: CastDeq, AddDeqRelu, and Cast from int32 to half. */
#include "toprope/elements/quantise.h"

#include "sim/isa/vector/map.h"
#include "sim/isa/vector/rows.h"

static unsigned traits_of(const tr_instruction *instruction) {
    return instruction->operand_count > 2 ? TR_READS_XY : TR_READS_X;
}

static void describe_scaled(const tr_instruction_row *row, const tr_instruction *instruction,
                            const tr_unit *unit, tr_effects *effects) {
    tr_effects_admit_type(effects, &instruction->operand[0], TR_TYPE(TR_FLOAT16));
    tr_effects_admit_type(effects, &instruction->operand[1], TR_TYPE(TR_INT32));
    tr_map_describe(row, instruction, unit, traits_of(instruction), effects);
}

static void scale_span(const tr_elements *span) {
    if (span->scalar[0].real == 1) {
        tr_span_cast(span);
        return;
    }
    for (size_t i = 0; i < span->count; i++) {
        int64_t value = tr_integer_from_bits(tr_bits_load(span->x, i, 32), TR_INT32);
        tr_bits_store(span->out, i, 16, tr_element_scale_to_half(value, span->scalar[0].real, span->mode));
    }
}

static void scale_sum_span(const tr_elements *span) {
    for (size_t i = 0; i < span->count; i++) {
        int64_t sum = (int32_t)(uint32_t)(tr_bits_load(span->x, i, 32) + tr_bits_load(span->y, i, 32));
        float scaled = tr_half_to_float(tr_element_scale_to_half(sum, span->scalar[0].real, span->mode));
        tr_bits_store(span->out, i, 16, tr_half_from_float(tr_element_relu(scaled)));
    }
}

static void execute_scaled(const tr_instruction_row *row, const tr_instruction *instruction, tr_unit *unit) {
    (void)row;
    unsigned traits = traits_of(instruction);
    tr_map map = tr_map_of(instruction, unit, traits, traits == TR_READS_XY ? scale_sum_span : scale_span);
    tr_map_execute(&map, instruction, unit);
}

const tr_form tr_form_scaled_cast = {.describe = describe_scaled, .execute = execute_scaled};

enum {
    QUANTISERS = 2, /* the operand */
    BLOCK_LANES = TR_BLOCK_BYTES / sizeof(int16_t)
};

/* Each block of the source goes to one half of a block of the destination. */
static uint64_t half_block_offset(const tr_instruction *instruction, const tr_lanes *lanes, uint64_t repeat,
                                  unsigned block) {
    tr_operand as_source = instruction->operand[0];
    as_source.dtype = TR_INT16;
    return repeat * tr_lanes_repeat_step(lanes, &as_source) + block * tr_lanes_block_step(lanes, &as_source) +
           (instruction->mode ? BLOCK_LANES : 0);
}

static void describe_quantise(const tr_instruction_row *row, const tr_instruction *instruction,
                              const tr_unit *unit, tr_effects *effects) {
    if (!tr_effects_admit_type(effects, &instruction->operand[0], TR_8_BITS) ||
        !tr_effects_admit_type(effects, &instruction->operand[1], TR_TYPE(TR_INT16)))
        return;
    tr_lanes lanes = tr_lanes_of_operand(instruction, unit, 1);
    tr_effects_require_mask(effects, instruction, unit, lanes.width);
    if (instruction->operand_count > QUANTISERS)
        tr_effects_touch_blocks(effects, instruction, QUANTISERS, TR_ACCESS_READ,
                                TR_QUANTISERS_IN_TABLE * sizeof(uint64_t));
    tr_stretch stretches[2];
    for (unsigned i = 0, count = tr_lanes_stretches(&lanes, stretches); i < count; i++) {
        tr_effects_touch_lanes(effects, instruction, 1, TR_ACCESS_READ, &lanes, &stretches[i]);
        uint64_t origin = half_block_offset(instruction, &lanes, 0, 0);
        tr_access *access = tr_effects_touch_blocks(effects, instruction, 0, TR_ACCESS_WRITE, BLOCK_LANES);
        tr_access_skip(access, half_block_offset(instruction, &lanes, stretches[i].first, 0));
        access->inner = (struct tr_access_step){
            TR_REPEAT_BLOCKS, (int64_t)(half_block_offset(instruction, &lanes, 0, 1) - origin)};
        access->outer = (struct tr_access_step){
            stretches[i].repeats, (int64_t)(half_block_offset(instruction, &lanes, 1, 0) - origin)};
        access->lanes[0] = stretches[i].mask.word[0], access->lanes[1] = stretches[i].mask.word[1];
        access->sources = 1;
    }
    tr_effects_add_repeats(effects, row, 16, lanes.repeats);
}

static void execute_quantise(const tr_instruction_row *row, const tr_instruction *instruction,
                             tr_unit *unit) {
    (void)row;
    tr_lanes lanes = tr_lanes_of_operand(instruction, unit, 1);
    for (uint64_t repeat = 0; repeat < lanes.repeats; repeat++) {
        tr_repeat values;
        tr_repeat_load(&values, &lanes, &instruction->operand[1], repeat);
        for (unsigned lane = 0; lane < lanes.width; lane++) {
            if (!tr_mask_has(tr_lanes_mask(&lanes, repeat), lane))
                continue;
            uint64_t quantiser =
                instruction->operand_count > QUANTISERS
                    ? tr_bits_load(instruction->operand[QUANTISERS].address, lane % BLOCK_LANES, 64)
                    : (uint64_t)instruction->scalar[0].integer;
            instruction->operand[0]
                .address[half_block_offset(instruction, &lanes, repeat, lane / BLOCK_LANES) +
                         lane % BLOCK_LANES] =
                tr_element_quantise((int16_t)tr_bits_load(values.bytes, lane, 16), quantiser);
        }
    }
    tr_lanes_leave_mask(instruction, unit->registers);
}

const tr_form tr_form_quantise = {.describe = describe_quantise, .execute = execute_quantise};

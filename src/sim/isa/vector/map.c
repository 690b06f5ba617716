#include "sim/isa/vector/map.h"

#include "sim/isa/copy/bytes.h"
#include "sim/isa/vector/rows.h"

static unsigned source_count(unsigned traits) {
    return traits & TR_SOURCE_COUNT;
}

tr_map tr_map_of(const tr_instruction *instruction, const tr_unit *unit, unsigned traits,
                 tr_span_function *compute) {
    return (tr_map){compute,
                    traits,
                    {.scalar = {instruction->scalar[0], instruction->scalar[1]},
                     .opcode = instruction->opcode,
                     .dtype = instruction->operand[source_count(traits) ? 1 : 0].dtype,
                     .out_dtype = instruction->operand[0].dtype,
                     .mode = instruction->mode,
                     .exact = unit->numerics == TR_NUMERICS_EXACT}};
}

void tr_map_describe(const tr_instruction_row *row, const tr_instruction *instruction, const tr_unit *unit,
                     unsigned traits, tr_effects *effects) {
    unsigned bits = tr_map_widest_bits(instruction, traits), sources = source_count(traits);
    tr_lanes lanes = tr_map_lanes(instruction, unit, traits);
    if (!tr_effects_admit_type(effects, &instruction->operand[0], TR_WORDS | TR_TYPE(TR_INT4)))
        return;
    tr_effects_require_mask(effects, instruction, unit, lanes.width);
    tr_effects_map_lanes(effects, instruction, &lanes, traits & TR_READS_Z ? 0 : 1, sources);
    for (unsigned operand = sources + 1; lanes.repeats && operand < instruction->operand_count; operand++)
        tr_effects_touch_scratch(effects, instruction, operand, instruction->operand[operand].bytes);
    tr_effects_add_repeats(effects, row, bits, lanes.repeats);
}

static void compute(tr_map *map, const tr_unit *unit) {
    map->compute(&map->span);
    if (tr_map_saturates(unit, map->traits))
        tr_span_saturate(map->span.out, map->span.out_dtype, map->span.count);
}

/* Computes `count` elements from the start of a repeat where they lie, unless operands overlap harmfully. */
static bool compute_in_place(tr_map *map, const tr_unit *unit, uint8_t *const start[3], uint64_t count) {
    map->span.out = start[0], map->span.x = start[1], map->span.y = start[2];
    map->span.count = count;
    for (unsigned i = 1; i <= source_count(map->traits); i++)
        if (tr_span_overtakes(&map->span, start[i]))
            return false;
    compute(map, unit);
    return true;
}

/* Whether an operand's lanes in each repeat are one array, and no repeat of it overlaps the destination's in
 * part. */
static bool serves_in_place(const tr_instruction *instruction, const tr_lanes *lanes, unsigned operand) {
    const tr_operand *own = &instruction->operand[operand], *out = instruction->operand;
    uint64_t step = tr_lanes_repeat_step(lanes, own), out_step = tr_lanes_repeat_step(lanes, out);
    if (!tr_mask_is_prefix(lanes->mask) || tr_lanes_block_step(lanes, own) != TR_BLOCK_BYTES)
        return false;
    if (own->address == out->address && step == out_step && tr_operand_bits(own) >= tr_operand_bits(out))
        return true;
    unsigned end = tr_mask_end(lanes->mask);
    return own->address + (lanes->repeats - 1) * step + tr_dtype_bytes(own->dtype, end) <= out->address ||
           out->address + (lanes->repeats - 1) * out_step + tr_dtype_bytes(out->dtype, end) <= own->address;
}

/* The usual kind of repeat has its destination in place, and whole blocks of any source that is staged. Gives
 * how many it has computed, which is none or all but the last. */
static uint64_t compute_usual_repeats(tr_map *map, const tr_instruction *instruction, const tr_lanes *lanes,
                                      const bool is_staged[3], tr_repeat values[3]) {
    const tr_operand *operands = instruction->operand;
    tr_elements span = map->span;
    span.count = tr_mask_end(lanes->mask);
    unsigned sources = source_count(map->traits);
    uint64_t bytes = tr_dtype_bytes(span.dtype, span.count), steps[3] = {0}, block_steps[3] = {0};
    if (is_staged[0] || bytes % TR_BLOCK_BYTES || !lanes->repeats ||
        tr_operand_bits(&operands[sources]) < 8 || (sources == 2 && operands[2].dtype != span.dtype))
        return 0;
    tr_span_function *routine = map->compute == tr_span_compute ? tr_span_routine(&span) : map->compute;
    tr_repeat_function *whole = sources == 2 && bytes == TR_REPEAT_BYTES && span.dtype == span.out_dtype &&
                                        routine == tr_span_dispatch.elementwise[span.opcode][span.dtype]
                                    ? tr_span_dispatch.repeat[span.opcode][span.dtype]
                                    : NULL;
    uint8_t *at[3] = {0};
    for (unsigned i = 0; i <= sources; i++) {
        at[i] = operands[i].address;
        steps[i] = tr_lanes_repeat_step(lanes, &operands[i]);
        block_steps[i] = tr_lanes_block_step(lanes, &operands[i]);
    }
    for (uint64_t left = lanes->repeats - 1; left; left--) {
        for (unsigned i = 1; i < 3; i++)
            if (is_staged[i])
                tr_isa_bytes.blocks(values[i].bytes, TR_BLOCK_BYTES, at[i], block_steps[i],
                                    bytes / TR_BLOCK_BYTES);
        span.out = at[0];
        span.x = is_staged[1] ? values[1].bytes : at[1];
        span.y = is_staged[2] ? values[2].bytes : at[2];
        whole ? whole(span.out, span.x, span.y, span.scalar[0], span.dtype) : routine(&span);
        for (unsigned i = 0; i <= sources; i++)
            at[i] += steps[i];
    }
    return lanes->repeats - 1;
}

void tr_map_compute_by_repeats(tr_map *map, const tr_instruction *instruction, const tr_unit *unit,
                               const tr_lanes *lanes) {
    const tr_operand *operands = instruction->operand;
    unsigned sources = source_count(map->traits);
    bool is_whole = tr_mask_is_prefix(lanes->mask) && tr_lanes_block_step(lanes, operands) == TR_BLOCK_BYTES;
    bool is_staged[3] = {!is_whole || tr_operand_bits(operands) < 8};
    uint64_t steps[3] = {0};
    tr_repeat values[3];
    for (unsigned i = 0; i <= sources; i++) {
        if (i)
            is_staged[i] = !serves_in_place(instruction, lanes, i);
        if (is_staged[i])
            values[i] = (tr_repeat){0};
        steps[i] = tr_lanes_repeat_step(lanes, &operands[i]);
    }
    uint64_t done = tr_map_saturates(unit, map->traits)
                        ? 0
                        : compute_usual_repeats(map, instruction, lanes, is_staged, values);
    for (uint64_t repeat = done; repeat < lanes->repeats; repeat++) {
        uint8_t *start[3] = {0};
        for (unsigned i = 0; i <= sources; i++) {
            start[i] = is_staged[i] ? values[i].bytes : operands[i].address + repeat * steps[i];
            if (is_staged[i] && (i || map->traits & TR_READS_Z))
                tr_repeat_load(&values[i], lanes, &operands[i], repeat);
        }
        map->span.out = start[0], map->span.x = start[1], map->span.y = start[2];
        map->span.count = tr_mask_end(tr_lanes_mask(lanes, repeat));
        compute(map, unit);
        if (is_staged[0])
            tr_repeat_store(&values[0], lanes, &operands[0], repeat);
    }
}

void tr_map_execute(tr_map *map, const tr_instruction *instruction, tr_unit *unit) {
    unsigned sources = source_count(map->traits);
    uint8_t *start[3] = {0};
    for (unsigned i = 0; i <= sources; i++)
        start[i] = instruction->operand[i].address;
    if (instruction->extent != TR_EXTENT_COUNT || !compute_in_place(map, unit, start, instruction->count)) {
        tr_lanes lanes = tr_map_lanes(instruction, unit, map->traits);
        bool consecutive = true;
        for (unsigned i = 0; i <= sources; i++)
            consecutive &= tr_lanes_are_consecutive(&lanes, &instruction->operand[i]);
        if (!consecutive || !compute_in_place(map, unit, start, tr_lanes_reach(&lanes)))
            tr_map_compute_by_repeats(map, instruction, unit, &lanes);
    }
    tr_lanes_leave_mask(instruction, unit->registers);
}

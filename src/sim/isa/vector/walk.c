#include "sim/isa/vector/walk.h"
#include "sim/isa/copy/bytes.h"

#include <string.h>

bool tr_lanes_are_consecutive(const tr_lanes *lanes, const tr_operand *operand) {
    if (lanes->dense || !lanes->repeats)
        return true;
    if (!tr_mask_is_prefix(lanes->last))
        return false;
    if (lanes->repeats == 1)
        return operand->block_stride == 1 ||
               tr_dtype_bytes(operand->dtype, tr_mask_end(lanes->last)) <= TR_BLOCK_BYTES;
    return operand->block_stride == 1 && tr_mask_is_prefix(lanes->mask) &&
           tr_mask_end(lanes->mask) == lanes->width &&
           tr_lanes_repeat_step(lanes, operand) == tr_dtype_bytes(operand->dtype, lanes->width);
}

__attribute__((always_inline)) static inline void
move_lanes(uint8_t *values, uint8_t *start, uint64_t block_step, tr_mask mask, unsigned bits, bool stores) {
    unsigned per_block = TR_BLOCK_BYTES * 8 / bits;
    for (unsigned word = 0; word < 2; word++) {
        for (uint64_t left = mask.word[word]; left; left &= left - 1) {
            unsigned lane = 64 * word + (unsigned)__builtin_ctzll(left);
            uint8_t *block = start + lane / per_block * block_step;
            if (stores)
                tr_bits_store(block, lane % per_block, bits, tr_bits_load(values, lane, bits));
            else
                tr_bits_store(values, lane, bits, tr_bits_load(block, lane % per_block, bits));
        }
    }
}

__attribute__((always_inline)) static inline void
move_repeat(uint8_t *values, const tr_lanes *lanes, const tr_operand *operand, uint64_t repeat, bool stores) {
    tr_mask mask = tr_lanes_mask(lanes, repeat);
    unsigned bits = tr_operand_bits(operand), end = tr_mask_end(mask), lane = 0;
    uint8_t *start = operand->address + repeat * tr_lanes_repeat_step(lanes, operand);
    uint64_t block_step = tr_lanes_block_step(lanes, operand);
    unsigned per_block = TR_BLOCK_BYTES * 8u >> __builtin_ctz(bits);
    if (tr_mask_is_prefix(mask)) {
        unsigned blocks = end * bits / (TR_BLOCK_BYTES * 8);
        if (stores)
            tr_isa_bytes.blocks(start, block_step, values, TR_BLOCK_BYTES, blocks);
        else
            tr_isa_bytes.blocks(values, TR_BLOCK_BYTES, start, block_step, blocks);
        lane = blocks * per_block;
    }
    if (lane == end)
        return;
    tr_mask moved = tr_mask_first(lane),
            rest = {{mask.word[0] & ~moved.word[0], mask.word[1] & ~moved.word[1]}};
    if (bits == 32)
        move_lanes(values, start, block_step, rest, 32, stores);
    else if (bits == 16)
        move_lanes(values, start, block_step, rest, 16, stores);
    else
        move_lanes(values, start, block_step, rest, bits, stores);
}

void tr_repeat_load(tr_repeat *values, const tr_lanes *lanes, const tr_operand *operand, uint64_t repeat) {
    move_repeat(values->bytes, lanes, operand, repeat, false);
}

void tr_repeat_store(const tr_repeat *values, const tr_lanes *lanes, const tr_operand *operand,
                     uint64_t repeat) {
    move_repeat((uint8_t *)values->bytes, lanes, operand, repeat, true);
}

unsigned tr_lanes_stretches(const tr_lanes *lanes, tr_stretch stretches[2]) {
    if (!lanes->repeats)
        return 0;
    if (lanes->repeats == 1 || !memcmp(&lanes->mask, &lanes->last, sizeof lanes->mask)) {
        stretches[0] = (tr_stretch){0, lanes->repeats, lanes->last};
        return 1;
    }
    stretches[0] = (tr_stretch){0, lanes->repeats - 1, lanes->mask};
    stretches[1] = (tr_stretch){lanes->repeats - 1, 1, lanes->last};
    return 2;
}

tr_access *tr_effects_touch_blocks(tr_effects *effects, const tr_instruction *instruction, unsigned operand,
                                   unsigned flags, uint64_t bytes) {
    tr_access *access = tr_effects_touch(effects, instruction, operand, TR_PIPE_V, flags, bytes);
    access->alignment = TR_BLOCK_BYTES;
    return access;
}

tr_access *tr_effects_touch_lanes(tr_effects *effects, const tr_instruction *instruction, unsigned operand,
                                  unsigned flags, const tr_lanes *lanes, const tr_stretch *stretch) {
    const tr_operand *tensor = &instruction->operand[operand];
    uint64_t bytes = tr_dtype_bytes(tensor->dtype, tr_mask_end(stretch->mask));
    uint64_t block_step = tr_lanes_block_step(lanes, tensor),
             repeat_step = tr_lanes_repeat_step(lanes, tensor);
    tr_access *access = tr_effects_touch_blocks(effects, instruction, operand, flags, bytes);
    tr_access_skip(access, stretch->first * repeat_step);
    bool whole_runs = tr_mask_is_prefix(stretch->mask);
    if (bytes > TR_BLOCK_BYTES && block_step != TR_BLOCK_BYTES) {
        access->bytes = TR_BLOCK_BYTES;
        access->inner = (struct tr_access_step){tr_ceil_div(bytes, TR_BLOCK_BYTES), (int64_t)block_step};
        whole_runs &= bytes % TR_BLOCK_BYTES == 0;
    }
    if (!whole_runs)
        memcpy(access->lanes, stretch->mask.word, sizeof access->lanes);
    if (tr_access_is_one_run(access) && repeat_step == bytes)
        access->bytes *= stretch->repeats;
    else
        access->outer = (struct tr_access_step){stretch->repeats, (int64_t)repeat_step};
    return access;
}

/* The count form needs no stretches: it is one run. */
static tr_access *touch_mapped(tr_effects *effects, const tr_instruction *instruction, unsigned operand,
                               unsigned flags, const tr_lanes *lanes, const tr_stretch *stretch) {
    if (!lanes->dense)
        return tr_effects_touch_lanes(effects, instruction, operand, flags, lanes, stretch);
    return tr_effects_touch_blocks(
        effects, instruction, operand, flags,
        tr_dtype_bytes(instruction->operand[operand].dtype, tr_lanes_reach(lanes)));
}

void tr_effects_map_lanes(tr_effects *effects, const tr_instruction *instruction, const tr_lanes *lanes,
                          unsigned first_source, unsigned last_source) {
    tr_stretch stretches[2];
    unsigned count = tr_lanes_stretches(lanes, stretches);
    if (!lanes->dense && tr_operand_bits(&instruction->operand[0]) < 16 &&
        tr_operand_bits(&instruction->operand[last_source]) < 16)
        effects->unsupported = "the mask/repeat form on 8-bit elements";
    for (unsigned i = 0; i < TR_MIN(count, lanes->dense ? 1u : 2u); i++) {
        for (unsigned operand = first_source; operand <= last_source; operand++)
            touch_mapped(effects, instruction, operand, TR_ACCESS_READ, lanes, &stretches[i]);
        touch_mapped(effects, instruction, 0, TR_ACCESS_WRITE, lanes, &stretches[i])->sources =
            (uint32_t)tr_low_bits(last_source + 1 - first_source);
    }
}

tr_access *tr_effects_touch_whole_repeats(tr_effects *effects, const tr_instruction *instruction,
                                          unsigned operand, unsigned flags) {
    const tr_operand *tensor = &instruction->operand[operand];
    tr_access *access = tr_effects_touch_blocks(effects, instruction, operand, flags, TR_BLOCK_BYTES);
    access->inner = (struct tr_access_step){TR_REPEAT_BLOCKS, (int64_t)tensor->block_stride * TR_BLOCK_BYTES};
    access->outer =
        (struct tr_access_step){instruction->repeats, (int64_t)tensor->repeat_stride * TR_BLOCK_BYTES};
    return access;
}

void tr_effects_add_repeats(tr_effects *effects, const tr_instruction_row *row, unsigned bits,
                            uint64_t repeats) {
    double cycles = bits <= 16 ? row->cost.cycles_16_bit : row->cost.cycles_32_bit;
    tr_effects_add_cycles(effects, row->pipe, cycles * (double)repeats, row->cost.pieces);
}

void tr_effects_require_mask(tr_effects *effects, const tr_instruction *instruction, const tr_unit *unit,
                             unsigned width) {
    if (instruction->extent == TR_EXTENT_MASK_COUNT && !unit->registers[TR_REGISTER_MASK_COUNTS])
        tr_effects_require(effects, "mask", (int64_t)instruction->mask[0], 0, width);
}

void tr_effects_touch_scratch(tr_effects *effects, const tr_instruction *instruction, unsigned operand,
                              uint64_t bytes) {
    if (operand < instruction->operand_count && bytes)
        tr_effects_touch_blocks(effects, instruction, operand, TR_ACCESS_WRITE | TR_ACCESS_ARBITRARY, bytes);
}

bool tr_effects_admit_type(tr_effects *effects, const tr_operand *operand, uint32_t types) {
    if (!(TR_TYPE(operand->dtype) & types))
        effects->unsupported = "this call on elements of this type";
    return !effects->unsupported;
}

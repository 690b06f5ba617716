/* Which lanes of which repeats a vector instruction covers, and where each lies. Valid as C, C++ and CUDA. */
#pragma once

#include "toprope/kernel_abi.h"

enum {
    TR_MAX_LANES = 128,
    TR_REPEAT_BLOCKS = TR_REPEAT_BYTES / TR_BLOCK_BYTES
};

typedef struct tr_mask {
    uint64_t word[2]; /* bit i of word 0 is lane i */
} tr_mask;

/* The count form, the mask/repeat form and counter mode, reduced to one shape. */
typedef struct tr_lanes {
    uint64_t repeats;
    tr_mask mask, last; /* of every repeat but the last, and of the last */
    unsigned width;     /* lanes in a repeat */
    bool dense;         /* the count form: operands' strides do not apply */
} tr_lanes;

TR_INLINE uint64_t tr_low_bits(uint64_t count) {
    return count >= 64 ? UINT64_MAX : ((uint64_t)1 << count) - 1;
}

TR_INLINE tr_mask tr_mask_first(uint64_t count) {
    tr_mask mask = {{tr_low_bits(count), count > 64 ? tr_low_bits(count - 64) : 0}};
    return mask;
}

TR_INLINE bool tr_mask_has(tr_mask mask, unsigned lane) {
    return mask.word[lane / 64] >> lane % 64 & 1;
}

/* The widest operand fills the 256 bytes of a repeat, and the mask has 128 bits. */
TR_INLINE unsigned tr_lanes_width(unsigned widest_bits) {
    return (unsigned)TR_MAX_LANES >> ((widest_bits > 16) + (widest_bits > 32) + (widest_bits > 64));
}

TR_INLINE tr_lanes tr_lanes_counted(uint64_t count, unsigned width, bool dense) {
    count = count > UINT32_MAX ? UINT32_MAX : count; /* the counter has 32 bits; this is past any memory */
    uint32_t earlier = count ? (uint32_t)(count - 1) / width : 0; /* repeats; 32 bits divide sooner */
    tr_lanes lanes = {earlier + (uint64_t)(count != 0), tr_mask_first(width),
                      tr_mask_first(count - (uint64_t)earlier * width), width, dense};
    return lanes;
}

TR_INLINE tr_lanes tr_lanes_masked(tr_mask mask, uint64_t repeats, unsigned width) {
    tr_mask all = tr_mask_first(width), kept = {{mask.word[0] & all.word[0], mask.word[1] & all.word[1]}};
    tr_lanes lanes = {kept.word[0] | kept.word[1] ? repeats : 0, kept, kept, width, false};
    return lanes;
}

/* What the mask register holds while a call in the mask/repeat form runs. */
TR_INLINE tr_mask tr_mask_in_force(const tr_instruction *instruction, const uint64_t *registers) {
    tr_mask mask = {{registers[TR_REGISTER_MASK_LOW], registers[TR_REGISTER_MASK_HIGH]}};
    if (instruction->extent == TR_EXTENT_MASK_REGISTER)
        return mask;
    if (instruction->extent == TR_EXTENT_MASK_COUNT && !registers[TR_REGISTER_MASK_COUNTS])
        return tr_mask_first(instruction->mask[0]);
    mask.word[0] = instruction->mask[0];
    mask.word[1] = instruction->extent == TR_EXTENT_MASK_BITS ? instruction->mask[1] : 0;
    return mask;
}

TR_INLINE tr_lanes tr_lanes_of(const tr_instruction *instruction, const uint64_t *registers, unsigned width) {
    if (instruction->extent == TR_EXTENT_COUNT)
        return tr_lanes_counted(instruction->count, width, true);
    tr_mask mask = tr_mask_in_force(instruction, registers);
    if (registers[TR_REGISTER_MASK_COUNTS])
        return tr_lanes_counted(mask.word[0], width, false);
    return tr_lanes_masked(mask, instruction->repeats, width);
}

/* A call leaves its own mask in the register. The count form leaves normal mode with every lane on. */
TR_INLINE void tr_lanes_leave_mask(const tr_instruction *instruction, uint64_t *registers) {
    bool counted = instruction->extent == TR_EXTENT_COUNT;
    tr_mask mask = counted ? tr_mask_first(TR_MAX_LANES) : tr_mask_in_force(instruction, registers);
    registers[TR_REGISTER_MASK_LOW] = mask.word[0];
    registers[TR_REGISTER_MASK_HIGH] = mask.word[1];
    if (counted)
        registers[TR_REGISTER_MASK_COUNTS] = 0;
}

TR_INLINE tr_mask tr_lanes_mask(const tr_lanes *lanes, uint64_t repeat) {
    return repeat + 1 == lanes->repeats ? lanes->last : lanes->mask;
}

/* Bytes from one block of an operand to the next, and from one repeat to the next. */
TR_INLINE uint64_t tr_lanes_block_step(const tr_lanes *lanes, const tr_operand *operand) {
    return (uint64_t)(lanes->dense ? 1 : operand->block_stride) * TR_BLOCK_BYTES;
}

TR_INLINE uint64_t tr_lanes_repeat_step(const tr_lanes *lanes, const tr_operand *operand) {
    return lanes->dense ? tr_dtype_bytes((tr_dtype)operand->dtype, lanes->width)
                        : (uint64_t)operand->repeat_stride * TR_BLOCK_BYTES;
}

/* The byte where a lane starts. An odd lane of 4 bits is that byte's high half. */
TR_INLINE uint8_t *tr_lane_address(const tr_lanes *lanes, const tr_operand *operand, uint64_t repeat,
                                   unsigned lane) {
    unsigned byte = lane * tr_dtype_bits((tr_dtype)operand->dtype) / 8;
    return operand->address + repeat * tr_lanes_repeat_step(lanes, operand) +
           byte / TR_BLOCK_BYTES * tr_lanes_block_step(lanes, operand) + byte % TR_BLOCK_BYTES;
}

/* Parameters of the instructions in instructions/copy.def. */
#pragma once

#include "toprope/instruction.h"

typedef enum tr_movement {
    TR_MOVE_COUNT,
    TR_MOVE_BURSTS,
    TR_MOVE_PADDED,
    TR_MOVE_FILL,
    TR_MOVE_GET,
    TR_MOVE_SET,
    TR_MOVE_REFERENCE
} tr_movement;

/* Operand 0 is the destination and operand 1 the source. All lengths are in bytes. */
typedef struct tr_copy_parameters {
    uint64_t burst_bytes;
    uint32_t bursts;
    uint64_t source_gap, destination_gap; /* from the end of one burst to the start of the next */
    /* DataCopyPad into local memory: each burst takes whole blocks there, these paddings included. */
    uint32_t left_bytes, right_bytes;
    bool pads;          /* with `pad_value`; otherwise with what the core's register holds, or arbitrarily */
    uint64_t pad_value; /* one element's bits */
    bool is_compact;    /* the bursts follow each other in local memory, with no filler */
} tr_copy_parameters;

/* What SetLoopModePara repeats a copy by. The inner loop comes first, and strides are in bytes. */
typedef struct tr_copy_loops {
    uint32_t counts[2];
    uint64_t source_strides[2], destination_strides[2];
} tr_copy_loops;

/* TR_REGISTER_PAD_VALUE before any SetPadValue. */
#define TR_NO_PAD_VALUE UINT64_MAX

/* Each byte of memory that nothing has written: 203.25 as a half, 1.5e16 as a float. */
enum {
    TR_GARBAGE_BYTE = 0x5a
};

typedef struct tr_copy_layout {
    uint64_t bytes, bursts;
    uint64_t source_pitch, destination_pitch; /* from the start of one burst to the start of the next */
    uint64_t before, after;                   /* filler around each burst in the destination */
} tr_copy_layout;

TR_INLINE uint64_t tr_whole_blocks(uint64_t bytes) {
    return (bytes + TR_BLOCK_BYTES - 1) / TR_BLOCK_BYTES * TR_BLOCK_BYTES;
}

TR_INLINE tr_copy_layout tr_copy_layout_of(const tr_instruction *instruction, tr_movement movement) {
    tr_copy_layout layout = {0, 1, 0, 0, 0, 0};
    if (movement == TR_MOVE_COUNT) {
        layout.bytes = instruction->count / TR_BLOCK_BYTES * TR_BLOCK_BYTES;
        return layout;
    }
    const tr_copy_parameters *copy = (const tr_copy_parameters *)instruction->parameters;
    bool loads = instruction->operand[1].memory == TR_MEMORY_GM;
    layout.bytes = copy->burst_bytes;
    layout.bursts = copy->bursts;
    if (loads && !copy->is_compact) {
        layout.before = copy->left_bytes;
        layout.after =
            tr_whole_blocks(layout.before + layout.bytes + copy->right_bytes) - layout.before - layout.bytes;
    }
    layout.source_pitch =
        (loads || copy->is_compact ? layout.bytes : tr_whole_blocks(layout.bytes)) + copy->source_gap;
    layout.destination_pitch = layout.before + layout.bytes + layout.after + copy->destination_gap;
    return layout;
}

/* Whether the kernel chose DataCopyPad's filler, by isPad or by SetPadValue. */
TR_INLINE bool tr_copy_filler_is_chosen(const tr_copy_parameters *copy, uint64_t pad_register) {
    return (copy->left_bytes || copy->right_bytes) && (copy->pads || pad_register != TR_NO_PAD_VALUE);
}

/* Byte `index` of the filler, counted from the start of the burst's blocks. With no padding asked for, the
 * filler repeats the burst's first element. `width` is an element's bytes. */
TR_INLINE uint8_t tr_copy_filler(const tr_copy_parameters *copy, uint64_t pad_register, const uint8_t *burst,
                                 uint64_t index, uint64_t width) {
    if (!copy->left_bytes && !copy->right_bytes)
        return burst[index % width % copy->burst_bytes];
    if (!tr_copy_filler_is_chosen(copy, pad_register))
        return TR_GARBAGE_BYTE;
    return (uint8_t)((copy->pads ? copy->pad_value : pad_register) >> index % width * 8);
}

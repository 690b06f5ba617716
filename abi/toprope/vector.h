/* The modes and parameter structs of the vector unit's instructions. Valid as C, C++ and CUDA. */
#pragma once

#include "toprope/types.h"

/* Numbered as AscendC::CMPMODE is. */
typedef enum tr_comparison {
    TR_COMPARE_LT,
    TR_COMPARE_GT,
    TR_COMPARE_EQ,
    TR_COMPARE_LE,
    TR_COMPARE_GE,
    TR_COMPARE_NE
} tr_comparison;

/* The mode of Exp, Ln, Div, Reciprocal and the roots that a configuration gives: see
 * TR_CHIP_DROPS_SUBNORMALS. */
enum {
    TR_KEEPS_SUBNORMALS = 1
};

/* Which bits choose for a repeat of Select. */
typedef enum tr_selection {
    TR_SELECT_SAME_BITS, /* the selector's first ones */
    TR_SELECT_NEXT_BITS, /* those after the last repeat's */
    TR_SELECT_REGISTER   /* the compare register; there is no selector operand */
} tr_selection;

/* What a search for the extreme stores. Numbered as AscendC::ReduceOrder is. */
typedef enum tr_extreme_layout {
    TR_VALUE_THEN_INDEX,
    TR_INDEX_THEN_VALUE,
    TR_VALUE_ONLY,
    TR_INDEX_ONLY
} tr_extreme_layout;

/* CastDeq's scale, offset and sign, packed as the DEQSCALE register holds them. */
enum {
    TR_QUANTISER_SCALE_DROPPED_BITS = 13, /* of a float's 32 */
    TR_QUANTISER_OFFSET_SHIFT = 37,
    TR_QUANTISER_OFFSET_BITS = 9,
    TR_QUANTISER_SIGNED_SHIFT = 46,
    TR_QUANTISERS_IN_TABLE = 16
};

typedef struct tr_gather_mask {
    uint32_t count;  /* elements in each repeat, if `counted` */
    bool counted;    /* otherwise a repeat is 256 bytes */
    uint8_t pattern; /* 1 to 7; unused where the third operand holds the bits */
} tr_gather_mask;

/* `batches` matrices, one after the other. */
typedef struct tr_transpose {
    uint32_t batches, rows, columns;
} tr_transpose;

enum {
    TR_TRANSPOSED_BLOCKS = 16
};

/* TransDataTo5HD. Each block is given in bytes from its operand's address. */
typedef struct tr_block_transpose {
    uint32_t to[TR_TRANSPOSED_BLOCKS], from[TR_TRANSPOSED_BLOCKS];
    bool to_high_half, from_high_half; /* for 8-bit elements */
} tr_block_transpose;

/* What the sorts order: a score and its index in 8 bytes, or a Region Proposal of 8 elements. */
typedef enum tr_record_kind {
    TR_RECORD_PAIR,
    TR_RECORD_PROPOSAL
} tr_record_kind;

enum {
    TR_PAIR_BYTES = 8,
    TR_PAIR_INDEX_OFFSET = 4,
    TR_PAIRS_IN_REPEAT = 32,
    TR_PROPOSAL_FIELDS = 8,
    TR_PROPOSAL_SCORE_FIELD = 4,
    TR_PROPOSALS_IN_REPEAT = 16,
    TR_MERGED_LISTS = 4
};

typedef struct tr_merge {
    uint16_t length[TR_MERGED_LISTS];
    uint16_t valid_bits;
    bool stops_early; /* as soon as one list runs out */
} tr_merge;

/* One element in each of `count` records. */
typedef struct tr_record_field {
    uint32_t record_bytes, offset;
} tr_record_field;

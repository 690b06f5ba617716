/* A loop submits the same few records again and again, but for their scalars and their places in global
 * memory. In an attempt a core remembers what each touched, even from block to block, and that this was
 * within bounds. Subscribers are told of the repeat, and may remember their own findings under the same
 * number. */
#pragma once

#include "sim/machine/event.h"

enum {
    TR_REPEAT_OPERANDS = 4,
    TR_REPEAT_KEY_WORDS = 12 + 3 * TR_REPEAT_OPERANDS
};

typedef struct tr_known_record {
    tr_effects effects;
    uint8_t *global; /* the address of its one operand there, which `effects` are for */
    bool is_global, is_in_bounds;
    bool keeps_to_tensors; /* in local memory; if not, its bounds are enforced again in each layout */
    uint64_t layout;       /* the core's `layouts` when it last came */
    uint64_t key[TR_REPEAT_KEY_WORDS]; /* all that the effects depend on */
} tr_known_record;

/* The entry for a record, or NULL if what it touches may depend on more than is kept. If the entry
 * `is_in_bounds`, its effects are this record's. Otherwise the caller fills them in. */
tr_known_record *tr_repeats_find(tr_core *core, const tr_instruction *record);
/* After the caller has done that, and enforced their bounds. */
void tr_repeats_keep(tr_known_record *known, const tr_instruction *record, bool strays);
/* Adds to the core's trail all that such an entry would depend on. False if there would be none. */
bool tr_repeats_extend_trail(tr_core *core, const tr_instruction *record);

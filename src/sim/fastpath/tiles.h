/* Spares deferral the tiles that it has seen before.
 *
 * A tile is a load and the links after it, up to the one whose result is stored. If they read only each
 * other, the same steps always make the same chain, so a copy of it is kept. When its first step comes again,
 * the core only compares each step with the copy's, and the store runs the copy on the new inputs. Deferral
 * is owed those steps, and gets them before anything else happens. But of each tile it needs only the last
 * time, which covers the earlier ones.
 *
 * The store waits too. While each tile goes on where the last one ended, in its inputs and in its output,
 * they grow into a batch, which is computed as if it were one long tile. A short batch may go on in the next
 * block. A kernel with raw pointers could see that, so its stores are made at once. */
#pragma once

#include "sim/fastpath/deferral.h"

enum {
    TR_KNOWN_TILES = 8,
    TR_TILE_STEPS = 32
};

/* What an instruction must be, to repeat a link. */
typedef struct tr_tile_step {
    uint16_t opcode; /* TR_OPCODE_COUNT for a load or a copy, and after the last step */
    uint8_t mode, operand_count, dtype[TR_SOURCES];
    uint32_t count, bytes[TR_SOURCES]; /* that each operand must have: the destination, x and y */
    tr_scalar scalar[2];
    const uint8_t *address[1 + TR_SOURCES]; /* in the Unified Buffer: the destination, and then each source */
} tr_tile_step;

typedef struct tr_tile {
    unsigned length;
    size_t work;                    /* the elements that its links compute */
    uint64_t kind;                  /* which tiles share that differ only in their buffers and their count */
    uint64_t stored, loads, global; /* the links that the last one needs, that load, and that read an input */
    tr_link links[TR_TILE_STEPS];   /* the loads are those of its last time */
    tr_tile_step steps[TR_TILE_STEPS + 1];
} tr_tile;

typedef struct tr_tile_batch {
    uint8_t *to;
    size_t count;
    const uint8_t *inputs[TR_TILE_STEPS];
} tr_tile_batch;

typedef struct tr_tiles {
    tr_tile *followed;        /* or NULL */
    const tr_tile_step *next; /* of that; or NULL */
    tr_tile *batched;         /* the batch's first; or NULL */
    unsigned owed_count;
    unsigned lessons; /* tries at keeping a copy */
    bool are_large;   /* this core has met one with enough work to pay for following it */

    /* From here on nothing is cleared for a launch. */
    const uint8_t *inputs[TR_TILE_STEPS]; /* of the followed tile's loads */
    tr_tile *owed[TR_KNOWN_TILES];        /* oldest first */
    tr_tile_batch batch;
    const tr_soc *soc; /* for which, and for this instruction set, the known tiles hold */
    const char *instruction_set;
    unsigned next_replaced;
    uint64_t kinds;
    tr_tile known[TR_KNOWN_TILES];
} tr_tiles;

/* For each core that starts. */
void tr_tiles_begin(tr_tiles *tiles, const tr_soc *soc);
/* Makes the stores that wait. */
void tr_tiles_finish(tr_core *core);
/* Also gives deferral all that it is owed. */
void tr_tiles_settle(tr_core *core);

/* These take a step if it is a known tile's next. If not, the caller must settle, and offer it to deferral.
 */

/* For the count form. What made the link safe to defer holds again if the tensors are long enough. */
static inline bool tr_tiles_repeat(tr_tiles *tiles, const tr_instruction *instruction) {
    const tr_tile_step *step = tiles->next;
    if (!step || step->opcode != instruction->opcode || instruction->extent != TR_EXTENT_COUNT ||
        step->mode != instruction->mode || step->count != instruction->count ||
        step->scalar[0].integer != instruction->scalar[0].integer ||
        step->scalar[1].integer != instruction->scalar[1].integer)
        return false;
#pragma GCC unroll 3
    for (unsigned i = 0; i < TR_SOURCES; i++) {
        const tr_operand *given = &instruction->operand[i];
        if (i == step->operand_count)
            break;
        if (given->address != step->address[i] || given->dtype != step->dtype[i] ||
            given->bytes < step->bytes[i])
            return false;
    }
    tiles->next = step + 1;
    return true;
}

/* For any other, once it is known to be one call of a routine. */
bool tr_tiles_compute(tr_tiles *tiles, tr_span_function *compute, const tr_elements *span);
bool tr_tiles_load(tr_core *core, const tr_operand *to, const uint8_t *from, uint64_t bytes);
bool tr_tiles_store(tr_core *core, uint8_t *to, const tr_operand *from, uint64_t bytes);

/* After deferral has made a store. */
void tr_tiles_learn(tr_core *core, const tr_operand *from, uint64_t bytes);

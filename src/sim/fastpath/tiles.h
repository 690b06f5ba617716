/* Spares deferral the tiles that it has seen before.
 *
 * A tile is a load and the links after it, up to the one whose result is stored. If they read only each
 * other, the same steps always make the same chain, so a copy of it is kept. When its first step comes again,
 * the core only compares each step with the copy's, and the store runs the copy on the new inputs. Deferral
 * is owed those steps, and gets them before anything else happens. But of each tile it needs only the last
 * time, which covers the earlier ones.
 *
 * The store waits too. While each tile goes on where the last one ended, in its inputs and in its output, they
 * grow into a batch, which is computed as if it were one long tile. */
#pragma once

#include "sim/fastpath/deferral.h"

enum {
    TR_KNOWN_TILES = 8,
    TR_TILE_STEPS = 32
};

typedef struct tr_tile {
    unsigned length;
    uint64_t kind; /* which tiles share that differ only in their buffers and their count */
    uint64_t stored, loads, global; /* the links that the last one needs, that load, and that read an input */
    tr_link links[TR_TILE_STEPS];   /* the loads are those of its last time */
    const uint8_t *named[TR_TILE_STEPS][TR_SOURCES]; /* their sources in the Unified Buffer */
} tr_tile;

typedef struct tr_tile_batch {
    uint8_t *to;
    size_t count;
    const uint8_t *inputs[TR_TILE_STEPS];
} tr_tile_batch;

typedef struct tr_tiles {
    tr_tile *followed; /* or NULL */
    tr_tile *batched; /* the batch's first; or NULL */
    unsigned position, owed_count;
    unsigned lessons; /* tries at keeping a copy */

    /* From here on nothing is cleared for a launch. */
    const uint8_t *inputs[TR_TILE_STEPS]; /* of the followed tile's loads */
    tr_tile *owed[TR_KNOWN_TILES];        /* oldest first */
    tr_tile_batch batch;
    unsigned next_replaced;
    uint64_t kinds;
    tr_tile known[TR_KNOWN_TILES];
} tr_tiles;

/* Makes the stores that wait. */
void tr_tiles_finish(tr_core *core);
/* Also gives deferral all that it is owed. */
void tr_tiles_settle(tr_core *core);

/* These take a step if it is a known tile's next. If not, the caller must settle, and offer it to deferral.
 */
__attribute__((always_inline)) static inline bool tr_tiles_compute(tr_tiles *tiles, tr_span_function *compute,
                                                                   tr_elements span) {
    const tr_tile *tile = tiles->followed;
    if (!tile || tiles->position == tile->length)
        return false;
    const tr_link *link = &tile->links[tiles->position];
    const tr_operation *known = &link->operation;
    const uint8_t *const *named = tile->named[tiles->position];
    if (known->compute != compute || known->opcode != span.opcode || known->dtype != span.dtype ||
        known->out_dtype != span.out_dtype || known->mode != span.mode ||
        known->scalar[0].integer != span.scalar[0].integer ||
        known->scalar[1].integer != span.scalar[1].integer || link->out != span.out ||
        link->count != span.count || named[TR_SOURCE_X] != span.x || named[TR_SOURCE_Y] != span.y)
        return false;
    tiles->position++;
    return true;
}

bool tr_tiles_load(tr_core *core, const tr_operand *to, const uint8_t *from, uint64_t bytes);
bool tr_tiles_store(tr_core *core, uint8_t *to, const tr_operand *from, uint64_t bytes);

/* After deferral has made a store. */
void tr_tiles_learn(tr_core *core, const tr_operand *from, uint64_t bytes);

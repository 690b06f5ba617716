#include "sim/fastpath/fast_path.h"
#include "sim/machine/run.h"

enum {
    MOST_LESSONS = 6 /* on one core: for both buffers, and for a last tile, twice over */
};

static bool is_load(const tr_link *link) {
    return !link->operation.compute;
}

static bool writes(const tr_link *link, const tr_operand *operand, uint64_t bytes) {
    return link->out == operand->address && link->operation.out_dtype == operand->dtype &&
           tr_dtype_bytes(operand->dtype, link->count) == bytes;
}

static tr_tile *tile_that_starts(tr_tiles *tiles, const uint8_t *out, tr_dtype dtype, uint64_t bytes) {
    const tr_operand loaded = {(uint8_t *)out, .dtype = (uint8_t)dtype};
    for (tr_tile *each = tiles->known; each < tiles->known + TR_KNOWN_TILES; each++)
        if (writes(each->links, &loaded, bytes))
            return each;
    return NULL;
}

static void hand_over(tr_core *core, const tr_tile *tile, unsigned step, const uint8_t *input) {
    const tr_link *link = &tile->links[step];
    tr_deferral_redo(core, link, is_load(link) ? (const uint8_t *[TR_SOURCES]){input} : tile->named[step]);
}

void tr_tiles_settle(tr_core *core) {
    tr_tiles *tiles = &core->fast->tiles;
    for (tr_tile **owed = tiles->owed; owed < tiles->owed + tiles->owed_count; owed++)
        for (unsigned step = 0; step < (*owed)->length; step++)
            hand_over(core, *owed, step, (*owed)->links[step].source[TR_SOURCE_X]);
    for (unsigned step = 0; tiles->followed && step < tiles->position; step++)
        hand_over(core, tiles->followed, step, tiles->inputs[step]);
    tiles->followed = NULL;
    tiles->owed_count = 0;
}

bool tr_tiles_load(tr_core *core, const tr_operand *to, const uint8_t *from, uint64_t bytes) {
    tr_tiles *tiles = &core->fast->tiles;
    tr_deferral *deferral = &core->fast->deferral;
    if (!tiles->followed) {
        if (core->events || deferral->keeps_all || !core->run->may_defer_loads ||
            !(tiles->followed = tile_that_starts(tiles, to->address, to->dtype, bytes)))
            return false;
        tiles->position = 0;
        deferral->holds_inputs = true;
        tr_fast_path_mark_pending(core);
    }
    const tr_link *link = &tiles->followed->links[tiles->position];
    if (tiles->position == tiles->followed->length || !is_load(link) || !writes(link, to, bytes))
        return false;
    tiles->inputs[tiles->position++] = from;
    return true;
}

static void owe(tr_tiles *tiles, tr_tile *tile) {
    unsigned kept = 0;
    for (unsigned i = 0; i < tiles->owed_count; i++)
        if (tiles->owed[i] != tile)
            tiles->owed[kept++] = tiles->owed[i];
    tiles->owed[kept] = tile;
    tiles->owed_count = kept + 1;
}

bool tr_tiles_store(tr_core *core, uint8_t *to, const tr_operand *from, uint64_t bytes) {
    tr_tiles *tiles = &core->fast->tiles;
    tr_tile *tile = tiles->followed;
    if (!tile || tiles->position < tile->length || !writes(&tile->links[tile->length - 1], from, bytes))
        return false;
    for (uint64_t rest = tile->global; rest; rest &= rest - 1) {
        unsigned step = (unsigned)__builtin_ctzll(rest);
        tr_link *link = &tile->links[step];
        for (int k = 0; k < TR_SOURCES; k++)
            if (link->operation.origin[k] == TR_ORIGIN_GLOBAL)
                link->source[k] = tiles->inputs[step - link->back[k]];
    }
    tiles->followed = NULL;
    owe(tiles, tile);
    tr_deferral_store_chain(
        core, &(tr_chain){tile->links, 0, tile->stored, core->unit.numerics == TR_NUMERICS_EXACT}, to,
        tile->links[tile->length - 1].count);
    return true;
}

static const tr_link *link_before(const tr_deferral *deferral, unsigned back) {
    return &deferral->ring[(deferral->next_link - back) % TR_MAX_LINKS];
}

/* How many of the latest links read only each other; 0 if no tile's worth do. */
static unsigned tile_length(const tr_deferral *deferral) {
    unsigned length = 1;
    for (unsigned back = 1; back <= length; back++) {
        const tr_link *link = link_before(deferral, back);
        for (int k = 0; k < TR_SOURCES; k++) {
            length = TR_MAX(length, back + link->back[k]);
            if (link->operation.origin[k] == TR_ORIGIN_LOCAL || length > TR_TILE_STEPS)
                return 0;
        }
    }
    return length;
}

void tr_tiles_learn(tr_core *core, const tr_operand *from, uint64_t bytes) {
    tr_tiles *tiles = &core->fast->tiles;
    const tr_deferral *deferral = &core->fast->deferral;
    const tr_link *last = link_before(deferral, 1);
    if (core->events || last->count < TR_LEAST_DEFERRED || is_load(last) || !writes(last, from, bytes) ||
        tiles->lessons++ >= MOST_LESSONS)
        return;
    unsigned length = tile_length(deferral);
    const tr_link *first = link_before(deferral, length);
    if (!length || !is_load(first))
        return;
    tr_dtype dtype = first->operation.dtype;
    tr_tile *tile = tile_that_starts(tiles, first->out, dtype, tr_dtype_bytes(dtype, first->count));
    tile = tile ? tile : &tiles->known[tiles->next_replaced++ % TR_KNOWN_TILES];
    tile->length = length;
    tile->stored =
        tr_links_counted_from((unsigned)(first - deferral->ring), deferral->needs[last - deferral->ring]);
    tile->global = 0;
    for (unsigned step = 0; step < length; step++) {
        const tr_link *link = &tile->links[step];
        tile->links[step] = *link_before(deferral, length - step);
        for (int k = 0; k < TR_SOURCES; k++) {
            tile->named[step][k] = link->back[k] ? tile->links[step - link->back[k]].out : NULL;
            tile->global |= (uint64_t)(link->operation.origin[k] == TR_ORIGIN_GLOBAL) << step;
        }
    }
}

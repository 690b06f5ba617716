#include "sim/fastpath/fast_path.h"
#include "sim/machine/run.h"
#include "sim/simd/simd.h"

#include <string.h>

enum {
    MOST_LESSONS = 6 /* on one core: for both buffers, and for a last tile, twice over */
};

static bool is_load(const tr_link *link) {
    return !link->operation.compute;
}

static bool writes(const tr_link *link, const uint8_t *out, tr_dtype dtype, uint64_t bytes) {
    return link->out == out && link->operation.out_dtype == dtype &&
           tr_dtype_bytes(dtype, link->count) == bytes;
}

static tr_tile *tile_that_starts(tr_tiles *tiles, const uint8_t *out, tr_dtype dtype, uint64_t bytes) {
    for (tr_tile *each = tiles->known; each < tiles->known + TR_KNOWN_TILES; each++)
        if (writes(each->links, out, dtype, bytes))
            return each;
    return NULL;
}

void tr_tiles_begin(tr_tiles *tiles, const tr_soc *soc) {
    memset(tiles, 0, offsetof(tr_tiles, inputs));
    if (tiles->soc == soc && tiles->instruction_set == tr_simd_current())
        return;
    tiles->soc = soc;
    tiles->instruction_set = tr_simd_current();
    for (tr_tile *each = tiles->known; each < tiles->known + TR_KNOWN_TILES; each++)
        each->links->out = NULL, each->length = 0;
}

/* In the followed tile. */
static unsigned position(const tr_tiles *tiles) {
    return (unsigned)(tiles->next - tiles->followed->steps);
}

/* NULL at its end, or if there is none. */
static const tr_link *next_link(const tr_tiles *tiles) {
    return tiles->followed && position(tiles) < tiles->followed->length
               ? &tiles->followed->links[position(tiles)]
               : NULL;
}

static void stop_following(tr_tiles *tiles) {
    tiles->followed = NULL;
    tiles->next = NULL;
}

void tr_tiles_finish(tr_core *core) {
    tr_tiles *tiles = &core->fast->tiles;
    tr_tile *tile = tiles->batched;
    if (!tile)
        return;
    for (uint64_t rest = tile->global; rest; rest &= rest - 1) {
        unsigned step = (unsigned)__builtin_ctzll(rest);
        tr_link *link = &tile->links[step];
        for (int k = 0; k < TR_SOURCES; k++)
            if (link->operation.origin[k] == TR_ORIGIN_GLOBAL)
                link->source[k] = tiles->batch.inputs[step - link->back[k]];
    }
    tiles->batched = NULL;
    tr_deferral_store_chain(
        core, &(tr_chain){tile->links, 0, tile->stored, core->unit.numerics == TR_NUMERICS_EXACT, tile->kind},
        tiles->batch.to, tiles->batch.count);
}

static void hand_over(tr_core *core, const tr_tile *tile, unsigned step, const uint8_t *input) {
    const tr_link *link = &tile->links[step];
    tr_deferral_redo(core, link,
                     is_load(link) ? (const uint8_t *[TR_SOURCES]){input} : tile->steps[step].address + 1);
}

void tr_tiles_settle(tr_core *core) {
    tr_tiles *tiles = &core->fast->tiles;
    tr_tiles_finish(core);
    for (tr_tile **owed = tiles->owed; owed < tiles->owed + tiles->owed_count; owed++)
        for (unsigned step = 0; step < (*owed)->length; step++)
            hand_over(core, *owed, step, (*owed)->links[step].source[TR_SOURCE_X]);
    for (unsigned step = 0; tiles->followed && step < position(tiles); step++)
        hand_over(core, tiles->followed, step, tiles->inputs[step]);
    stop_following(tiles);
    tiles->owed_count = 0;
}

bool tr_tiles_compute(tr_tiles *tiles, tr_span_function *compute, const tr_elements *span) {
    const tr_link *link = next_link(tiles);
    if (!link)
        return false;
    const tr_operation *known = &link->operation;
    const uint8_t *const *named = tiles->next->address + 1;
    if (known->compute != compute || known->opcode != span->opcode || known->dtype != span->dtype ||
        known->out_dtype != span->out_dtype || known->mode != span->mode ||
        known->scalar[0].integer != span->scalar[0].integer ||
        known->scalar[1].integer != span->scalar[1].integer || link->out != span->out ||
        link->count != span->count || named[TR_SOURCE_X] != span->x || named[TR_SOURCE_Y] != span->y)
        return false;
    tiles->next++;
    return true;
}

/* The followed tile has had all its steps. */
static void owe(tr_tiles *tiles) {
    tr_tile *tile = tiles->followed;
    for (uint64_t rest = tile->loads; rest; rest &= rest - 1)
        tile->links[__builtin_ctzll(rest)].source[TR_SOURCE_X] = tiles->inputs[__builtin_ctzll(rest)];
    unsigned kept = 0;
    for (unsigned i = 0; i < tiles->owed_count; i++)
        if (tiles->owed[i] != tile)
            tiles->owed[kept++] = tiles->owed[i];
    tiles->owed[kept] = tile;
    tiles->owed_count = kept + 1;
    stop_following(tiles);
}

/* A small tile is quicker run at once, unless it is the last of some large ones. */
static bool pays(tr_tiles *tiles, size_t work) {
    return tiles->are_large |= work >= TR_LEAST_DEFERRED;
}

bool tr_tiles_load(tr_core *core, const tr_operand *to, const uint8_t *from, uint64_t bytes) {
    tr_tiles *tiles = &core->fast->tiles;
    tr_deferral *deferral = &core->fast->deferral;
    if (tiles->followed && !next_link(tiles)) /* a dry attempt leaves its store out */
        owe(tiles);
    if (!tiles->followed) {
        tr_tile *tile =
            !tr_deferral_takes_loads(core) ? NULL : tile_that_starts(tiles, to->address, to->dtype, bytes);
        if (!tile || !pays(tiles, tile->work))
            return false;
        tiles->followed = tile;
        tiles->next = tile->steps;
        deferral->holds_inputs = true;
        tr_fast_path_mark_pending(core);
    }
    const tr_link *link = next_link(tiles);
    if (!link || !is_load(link) || !writes(link, to->address, to->dtype, bytes))
        return false;
    tiles->inputs[position(tiles)] = from;
    tiles->next++;
    return true;
}

static bool goes_on(const uint8_t *next, const uint8_t *first, size_t count, const tr_link *link) {
    return next == first + tr_dtype_bytes(link->operation.out_dtype, count);
}

bool tr_tiles_store(tr_core *core, uint8_t *to, const tr_operand *from, uint64_t bytes) {
    tr_tiles *tiles = &core->fast->tiles;
    tr_tile *tile = tiles->followed;
    if (!tile || next_link(tiles))
        return false;
    const tr_link *last = &tile->links[tile->length - 1];
    if (!writes(last, from->address, from->dtype, bytes))
        return false;
    tr_tile_batch *batch = &tiles->batch;
    bool extends =
        tiles->batched && tiles->batched->kind == tile->kind && goes_on(to, batch->to, batch->count, last);
    for (uint64_t rest = tile->loads; rest; rest &= rest - 1) {
        unsigned step = (unsigned)__builtin_ctzll(rest);
        extends =
            extends && goes_on(tiles->inputs[step], batch->inputs[step], batch->count, &tile->links[step]);
    }
    if (!extends) {
        tr_tiles_finish(core);
        tiles->batched = tile;
        batch->to = to;
        batch->count = 0;
        for (uint64_t rest = tile->loads; rest; rest &= rest - 1)
            batch->inputs[__builtin_ctzll(rest)] = tiles->inputs[__builtin_ctzll(rest)];
    }
    batch->count += last->count;
    if (!core->run->may_defer_stores)
        tr_tiles_finish(core);
    owe(tiles);
    tr_deferral_count_store(&core->fast->deferral);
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

/* The link is in a tile's array, after those that it reads. */
static tr_tile_step step_of(const tr_link *link) {
    const tr_operation *own = &link->operation;
    uint32_t bytes = (uint32_t)tr_dtype_bytes(own->dtype, link->count);
    tr_tile_step step = {is_load(link) || own->compute == tr_span_copy ? TR_OPCODE_COUNT : own->opcode,
                         own->mode,
                         (uint8_t)(1 + !!link->back[TR_SOURCE_X] + !!link->back[TR_SOURCE_Y]),
                         {own->out_dtype, own->dtype, own->dtype},
                         link->count,
                         {(uint32_t)tr_dtype_bytes(own->out_dtype, link->count), bytes, bytes},
                         {own->scalar[0], own->scalar[1]},
                         {link->out}};
    for (int k = 0; k < TR_SOURCES; k++)
        step.address[1 + k] = link->back[k] ? (link - link->back[k])->out : NULL;
    return step;
}

static bool are_alike(const tr_tile *one, const tr_tile *other) {
    bool alike = one->length == other->length;
    for (unsigned step = 0; alike && step < one->length; step++)
        alike = tr_operations_are_the_same(&one->links[step].operation, &other->links[step].operation) &&
                memcmp(one->links[step].back, other->links[step].back, TR_SOURCES) == 0;
    return alike;
}

void tr_tiles_learn(tr_core *core, const tr_operand *from, uint64_t bytes) {
    tr_tiles *tiles = &core->fast->tiles;
    const tr_deferral *deferral = &core->fast->deferral;
    const tr_link *last = link_before(deferral, 1);
    if (is_load(last) || !writes(last, from->address, from->dtype, bytes) || tiles->lessons++ >= MOST_LESSONS)
        return;
    unsigned length = tile_length(deferral);
    const tr_link *first = link_before(deferral, length);
    size_t work = 0;
    for (unsigned back = 1; back <= length; back++)
        work += is_load(link_before(deferral, back)) ? 0 : link_before(deferral, back)->count;
    if (!length || !is_load(first) || !pays(tiles, work))
        return;
    tr_dtype dtype = first->operation.dtype;
    tr_tile *tile = tile_that_starts(tiles, first->out, dtype, tr_dtype_bytes(dtype, first->count));
    tile = tile ? tile : &tiles->known[tiles->next_replaced++ % TR_KNOWN_TILES];
    tile->length = length;
    tile->work = work;
    tile->stored =
        tr_links_counted_from((unsigned)(first - deferral->ring), deferral->needs[last - deferral->ring]);
    tile->loads = tile->global = 0;
    for (unsigned step = 0; step < length; step++) {
        const tr_link *link = &tile->links[step];
        tile->links[step] = *link_before(deferral, length - step);
        tile->loads |= (uint64_t)is_load(link) << step;
        for (int k = 0; k < TR_SOURCES; k++)
            tile->global |= (uint64_t)(link->back[k] && link->operation.origin[k] == TR_ORIGIN_GLOBAL)
                            << step;
        tile->steps[step] = step_of(link);
    }
    tile->steps[length].opcode = TR_OPCODE_COUNT;
    tile->kind = ++tiles->kinds;
    for (const tr_tile *each = tiles->known; each < tiles->known + TR_KNOWN_TILES; each++)
        if (are_alike(each, tile))
            tile->kind = TR_MIN(tile->kind, each->kind);
}

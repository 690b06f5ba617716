#include "sim/fastpath/fast_path.h"
#include "sim/isa/copy/bytes.h"
#include "sim/machine/run.h"
#include "toprope/elements/elementwise.h"

enum {
    /* Such as a last tile's. Flushing for them would cost more than deferring them. */
    SHORT_LINKS = 64,
    /* Below this an array stays in the first-level cache without strips. */
    LEAST_KEPT_BYTES = 8192
};

void tr_deferral_fill(tr_core *core, uint64_t end) {
    if (end <= core->filled[TR_MEMORY_UB])
        return;
    core->fast->deferral.garbage_end = TR_MAX(core->fast->deferral.garbage_end, (uint32_t)end);
    tr_fast_path_mark_pending(core);
}

static uint64_t bit(unsigned link) {
    return UINT64_C(1) << link;
}

static uint64_t needed_by(const tr_deferral *state, uint64_t links) {
    uint64_t needed = 0;
    for (; links; links &= links - 1)
        needed |= state->needs[__builtin_ctzll(links)];
    return needed;
}

static tr_chain chain_of(const tr_core *core, uint64_t members) {
    return (tr_chain){core->fast->deferral.ring, core->fast->deferral.next_link, members,
                      core->unit.numerics == TR_NUMERICS_EXACT};
}

static tr_fusion *fusion_of(tr_deferral *state) {
    if (!state->fusion)
        state->fusion = tr_fusion_new();
    return state->fusion;
}

/* Something was computed twice, or a load was deferred for nothing. Now and then that is worth it. */
static void count_setback(tr_deferral *state) {
    state->keeps_all |= ++state->setbacks > 1 + state->stores / 4;
}

void tr_deferral_flush(tr_core *core) {
    tr_deferral *state = &core->fast->deferral;
    tr_relays_finish(&state->relays, core->unit.streams_stores);
    tr_core_fill(core, TR_MEMORY_UB, state->garbage_end);
    if (state->visible) {
        tr_chain chain = chain_of(core, needed_by(state, state->visible));
        if (state->holds_inputs || chain.members & state->computed)
            count_setback(state);
        tr_fusion_keep(fusion_of(state), &chain, state->visible);
    }
    state->visible = state->in_use = state->computed = state->place_count = 0;
    state->holds_inputs = false;
    tr_fast_path_set_mode(core, TR_FAST_FLUSHED);
}

void tr_deferral_flush_operand(tr_core *core, const tr_operand *operand) {
    const tr_deferral *state = &core->fast->deferral;
    for (const tr_place *each = state->places; each < state->places + state->place_count; each++) {
        if (each->writers && operand->address < each->first + each->bytes &&
            each->first < operand->address + operand->bytes) {
            tr_deferral_flush(core);
            return;
        }
    }
    uint64_t end = (uint64_t)(operand->address - core->unit.memory[TR_MEMORY_UB].first) + operand->bytes;
    tr_core_fill(core, TR_MEMORY_UB, TR_MIN(end, state->garbage_end));
}

/* NULL if the array overlaps a place in another way than by being it. */
static tr_place *find_place(tr_deferral *state, const uint8_t *first, size_t count, unsigned width) {
    tr_place *places = state->places, *end = places + state->place_count, *found = end;
    size_t bytes = count * width;
    for (tr_place *each = places; each < end; each++) {
        if (each->first == first && each->width == width) {
            if (bytes <= each->bytes)
                return each;
            found = each;
        } else if (first < each->first + each->bytes && each->first < first + bytes) {
            return NULL;
        }
    }
    if (found == places + TR_MAX_PLACES)
        return NULL;
    if (found == end) {
        *found = (tr_place){first, .width = (uint8_t)width};
        state->place_count++;
    }
    found->bytes = (uint32_t)bytes;
    return found;
}

static inline tr_place *place_of(tr_deferral *state, const uint8_t *first, size_t count, unsigned width) {
    uint8_t *hint =
        &state->hints[(uintptr_t)first * UINT64_C(0x9e3779b97f4a7c15) >> (64 - TR_PLACE_HINT_BITS)];
    tr_place *place = &state->places[*hint];
    if (*hint < state->place_count && place->first == first && place->width == width &&
        count * width <= place->bytes)
        return place;
    place = find_place(state, first, count, width);
    if (place)
        *hint = (uint8_t)(place - state->places);
    return place;
}

/* Where the elements at an address come from. */
typedef struct source {
    const uint8_t *address;
    uint8_t origin; /* as the next link would have it; TR_ORIGIN_NONE if no one origin has them all */
    uint64_t needs;
    uint8_t back;
} source;

/* A load is passed over for what it reads. */
TR_ALWAYS_INLINE source trace(tr_core *core, const tr_place *place, size_t count) {
    tr_deferral *state = &core->fast->deferral;
    if (!place)
        return (source){0};
    if (!place->writers) {
        tr_core_fill(core, TR_MEMORY_UB, state->garbage_end);
        return (source){place->first, TR_ORIGIN_LOCAL};
    }
    const tr_link *writer = &state->ring[place->latest];
    if (count > writer->count)
        return (source){0};
    uint8_t back = (unsigned)(state->next_link - place->latest) % TR_MAX_LINKS;
    if (!writer->operation.compute)
        return (source){writer->source[TR_SOURCE_X], TR_ORIGIN_GLOBAL, 0, back};
    return (source){place->first, back, state->needs[place->latest], back};
}

/* The link to fill in next, or NULL if the ring is full. */
static inline tr_link *vacant_link(tr_deferral *state) {
    if (state->in_use & bit(state->next_link))
        state->in_use = needed_by(state, state->visible);
    return state->in_use & bit(state->next_link) ? NULL : &state->ring[state->next_link];
}

/* Makes that link the latest writer of its destination. */
TR_ALWAYS_INLINE bool admit(tr_core *core, tr_place *place, size_t count, uint64_t needs) {
    tr_deferral *state = &core->fast->deferral;
    if (!place)
        return false;
    unsigned index = state->next_link;
    uint64_t covered = place->writers;
    if (count * place->width < place->bytes)
        for (uint64_t rest = covered; rest; rest &= rest - 1)
            if (state->ring[__builtin_ctzll(rest)].count > count)
                covered ^= rest & -rest;
    place->latest = (uint8_t)index;
    place->writers ^= covered | bit(index);
    state->visible ^= covered | bit(index);
    state->needs[index] = needs | bit(index);
    state->in_use |= bit(index);
    state->computed &= ~bit(index);
    state->scalar_accesses = 0;
    state->next_link = (uint8_t)((index + 1) % TR_MAX_LINKS);
    tr_fast_path_mark_pending(core);
    return true;
}

/* Gives the vacant link its arrays, and admits it. A source that it lacks is NULL. */
TR_ALWAYS_INLINE bool connect(tr_core *core, tr_link *link, const uint8_t *const sources[TR_SOURCES],
                              uint8_t *out, uint32_t count, unsigned width, unsigned out_width) {
    tr_deferral *state = &core->fast->deferral;
    uint64_t needs = 0;
    tr_place *destination = NULL;
    link->out = out;
    link->count = count;
#pragma GCC unroll 3
    for (int k = 0; k < TR_SOURCES; k++) {
        source found = {0};
        if (sources[k]) {
            unsigned own_width = k == TR_SOURCE_Z ? out_width : width;
            tr_place *place = place_of(state, sources[k], count, own_width);
            found = trace(core, place, count);
            if (!found.origin)
                return false;
            if (sources[k] == out && own_width == out_width)
                destination = place;
        }
        link->source[k] = found.address;
        link->operation.origin[k] = found.origin;
        link->back[k] = found.back;
        needs |= found.needs;
    }
    return admit(core, destination ? destination : place_of(state, out, count, out_width), count, needs);
}

static bool try_to_defer(tr_core *core, const tr_operation *operation,
                         const uint8_t *const sources[TR_SOURCES], uint8_t *out, uint32_t count) {
    tr_link *link = vacant_link(&core->fast->deferral);
    if (!link)
        return false;
    link->operation = *operation;
    return connect(core, link, sources, out, count, tr_dtype_bits(operation->dtype) / 8,
                   tr_dtype_bits(operation->out_dtype) / 8);
}

static bool is_worth_deferring(tr_core *core, tr_dtype dtype, size_t count) {
    tr_deferral *state = &core->fast->deferral;
    if (state->keeps_all)
        return tr_dtype_bytes(dtype, count) >= LEAST_KEPT_BYTES;
    return count >= TR_LEAST_DEFERRED ||
           (count && core->fast->mode == TR_FAST_PENDING && state->short_links++ < SHORT_LINKS);
}

bool tr_deferral_compute(tr_core *core, const tr_map *map) {
    const tr_elements *span = &map->span;
    const tr_operation operation = {map->compute,         (uint16_t)span->opcode,
                                    (uint8_t)span->dtype, (uint8_t)span->out_dtype,
                                    span->mode,           .scalar = {span->scalar[0], span->scalar[1]}};
    const uint8_t *sources[] = {span->x, span->y, map->traits & TR_READS_Z ? span->out : NULL};
    if (!is_worth_deferring(core, span->dtype, span->count))
        return false;
    for (int attempt = 0; attempt < 2; attempt++) { /* the second fails only if its own operands overlap */
        if (try_to_defer(core, &operation, sources, span->out, (uint32_t)span->count))
            return true;
        tr_deferral_flush(core);
    }
    return false;
}

TR_ALWAYS_INLINE bool defer_elementwise(tr_core *core, const tr_instruction *instruction,
                                        tr_span_function *compute, bool is_binary) {
    const tr_operand *out = instruction->operand;
    tr_deferral *state = &core->fast->deferral;
    tr_link *link = state->keeps_all || instruction->count < TR_LEAST_DEFERRED ? NULL : vacant_link(state);
    if (!link)
        return false;
    unsigned width = tr_dtype_bits(out->dtype) / 8;
    link->operation =
        (tr_operation){compute,           (uint16_t)instruction->opcode,
                       out->dtype,        out->dtype,
                       instruction->mode, .scalar = {instruction->scalar[0], instruction->scalar[1]}};
    return connect(core, link, (const uint8_t *[]){out[1].address, is_binary ? out[2].address : NULL, NULL},
                   out->address, (uint32_t)instruction->count, width, width);
}

bool tr_deferral_unary(tr_core *core, const tr_instruction *instruction, tr_span_function *compute) {
    return defer_elementwise(core, instruction, compute, false);
}

bool tr_deferral_binary(tr_core *core, const tr_instruction *instruction, tr_span_function *compute) {
    return defer_elementwise(core, instruction, compute, true);
}

/* The elements in `bytes` of an operand, or 0 if they are not whole. */
static size_t count_in(const tr_operand *operand, uint64_t bytes) {
    unsigned width = tr_operand_bits(operand) / 8;
    return width && !(bytes & (width - 1)) ? bytes >> __builtin_ctz(width) : 0;
}

static bool try_to_defer_load(tr_core *core, uint8_t *to, uint8_t dtype, const uint8_t *from, size_t count) {
    tr_deferral *state = &core->fast->deferral;
    tr_link *link = vacant_link(state);
    if (!link)
        return false;
    *link = (tr_link){
        {.dtype = dtype, .out_dtype = dtype, .origin = {TR_ORIGIN_GLOBAL}}, {from}, to, (uint32_t)count};
    if (!admit(core, place_of(state, to, count, tr_dtype_bits(dtype) / 8), count, 0))
        return false;
    state->holds_inputs = true;
    return true;
}

bool tr_deferral_takes_loads(const tr_core *core) {
    return !core->fast->deferral.keeps_all && core->run->may_defer_loads;
}

bool tr_deferral_load(tr_core *core, const tr_operand *to, const uint8_t *from, uint64_t bytes) {
    size_t count = count_in(to, bytes);
    return tr_deferral_takes_loads(core) && is_worth_deferring(core, to->dtype, count) &&
           try_to_defer_load(core, to->address, to->dtype, from, count);
}

/* It was deferred before, so with nothing else deferred it can be again. */
void tr_deferral_redo(tr_core *core, const tr_link *link, const uint8_t *const sources[TR_SOURCES]) {
    while (!(link->operation.compute ? try_to_defer(core, &link->operation, sources, link->out, link->count)
                                     : try_to_defer_load(core, link->out, link->operation.dtype,
                                                         sources[TR_SOURCE_X], link->count)))
        tr_deferral_flush(core);
}

void tr_deferral_store_chain(tr_core *core, const tr_chain *chain, uint8_t *to, size_t count) {
    tr_relays_finish(&core->fast->deferral.relays, core->unit.streams_stores);
    tr_fusion_store(fusion_of(&core->fast->deferral), chain, to, count, core->unit.streams_stores);
}

static void store_traced(tr_core *core, uint8_t *to, source found, size_t count, unsigned width) {
    tr_deferral *state = &core->fast->deferral;
    tr_deferral_count_store(state);
    if (found.origin == TR_ORIGIN_GLOBAL && core->run->may_defer_stores) {
        tr_relays_add(&state->relays, to, found.address, count * width, core->unit.streams_stores);
        return;
    }
    if (!found.needs) {
        tr_relays_finish(&state->relays, core->unit.streams_stores);
        tr_isa_store_mover(core->unit.streams_stores)(to, found.address, count * width);
        return;
    }
    /* One link again, such as a Duplicate before the loop, costs less than reading its result. */
    uint64_t again = found.needs & state->computed;
    if (again & (again - 1))
        count_setback(state);
    state->computed |= found.needs;
    tr_chain chain = chain_of(core, found.needs);
    tr_deferral_store_chain(core, &chain, to, count);
}

/* Of the `count` elements at `first`, those that the link which last wrote there has; 0 if none has. */
static size_t written_at(const tr_deferral *state, const uint8_t *first, size_t count, unsigned width) {
    for (const tr_place *each = state->places; each < state->places + state->place_count; each++)
        if (each->first == first && each->width == width && each->writers)
            return TR_MIN(count, state->ring[each->latest].count);
    return 0;
}

/* Rows that were loaded or computed side by side are stored one by one. If one cannot be, the caller stores
 * them all again. */
bool tr_deferral_store(tr_core *core, uint8_t *to, const tr_operand *from, uint64_t bytes) {
    tr_deferral *state = &core->fast->deferral;
    size_t left = count_in(from, bytes);
    unsigned width = tr_operand_bits(from) / 8;
    if (state->keeps_all || !state->holds_inputs || !left)
        return false;
    for (size_t done = 0, count; left; done += count * width, left -= count) {
        count = written_at(state, from->address + done, left, width);
        count = count ? count : left;
        source found = trace(core, place_of(state, from->address + done, count, width), count);
        if (!found.origin)
            return false;
        store_traced(core, to + done, found, count, width);
    }
    return true;
}

/* Of the `count` elements at `first`, those that one deferred load has; 0 if none has. */
static size_t loaded_at(tr_core *core, const uint8_t *first, size_t count, unsigned width,
                        const uint8_t **input) {
    tr_deferral *state = &core->fast->deferral;
    count = state->holds_inputs ? written_at(state, first, count, width) : 0;
    source found = count ? trace(core, place_of(state, first, count, width), count) : (source){0};
    *input = found.address;
    return found.origin == TR_ORIGIN_GLOBAL ? count : 0;
}

bool tr_deferral_is_loaded(tr_core *core, const tr_operand *operand, uint64_t bytes) {
    const uint8_t *input;
    size_t count = count_in(operand, bytes);
    return count && loaded_at(core, operand->address, count, tr_operand_bits(operand) / 8, &input) == count;
}

bool tr_deferral_copy_loads(tr_core *core, const tr_operand *to, const tr_operand *from, uint64_t bytes) {
    unsigned width = tr_operand_bits(from) / 8;
    tr_operand part = *to;
    for (size_t done = 0, count; done < bytes; done += count * width) {
        const uint8_t *input;
        count = loaded_at(core, from->address + done, (bytes - done) / width, width, &input);
        part.address = to->address + done;
        if (!count || !tr_deferral_load(core, &part, input, count * width))
            return false;
    }
    return true;
}

/* Defers a core's elementwise instructions and its loads of inputs.
 *
 * Each becomes a link in a ring, and remembers which earlier links made its sources. A place is an array in
 * the Unified Buffer, and remembers which links wrote it last. A store to an output follows the links back
 * from its source and computes just those, straight from the inputs. A link whose result has been
 * overwritten, and that no other needs, is dropped, so most results never reach the Unified Buffer. A flush
 * computes the rest. */
#pragma once

#include "sim/fastpath/fusion.h"
#include "sim/fastpath/relays.h"
#include "sim/isa/vector/map.h"

typedef struct tr_core tr_core;

enum {
    TR_MAX_PLACES = 40,
    TR_PLACE_HINT_BITS = 7,
    /* Deferring an instruction costs about as much as running it on this many elements. */
    TR_LEAST_DEFERRED = 1024
};

/* An array in the Unified Buffer that a link reads or writes. Places never overlap. */
typedef struct tr_place {
    const uint8_t *first;
    uint32_t bytes;
    uint8_t width;    /* of an element */
    uint8_t latest;   /* of the writers */
    uint64_t writers; /* the links whose results no later one has wholly covered */
} tr_place;

typedef struct tr_deferral {
    bool keeps_all;    /* skipping the Unified Buffer has not paid, so only the strips remain */
    bool holds_inputs; /* some link has yet to read global memory */
    uint8_t next_link, place_count;
    uint32_t garbage_end; /* the offset up to which the Unified Buffer is owed its garbage */
    uint32_t stores, setbacks, short_links; /* counts that say whether deferral pays */
    uint32_t scalar_accesses;               /* to the Unified Buffer, since the last link was made */
    uint64_t visible;                       /* the writers of all places */
    uint64_t in_use;                        /* at least the links that those need */
    uint64_t computed;                      /* for a store already */

    /* From here on nothing is cleared for a launch. */
    tr_link ring[TR_MAX_LINKS];
    tr_relays relays;
    uint64_t needs[TR_MAX_LINKS]; /* each link, and those that it reads from, directly or not */
    tr_place places[TR_MAX_PLACES];
    uint8_t hints[1 << TR_PLACE_HINT_BITS]; /* by a hash of an address, the place that it last was */
    tr_fusion *fusion;
} tr_deferral;

static inline void tr_deferral_count_store(tr_deferral *state) {
    state->stores++;
    state->scalar_accesses = 0;
}

bool tr_deferral_takes_loads(const tr_core *core);

/* These return false if the caller must flush the core and execute the instruction itself. */
bool tr_deferral_compute(tr_core *core, const tr_map *map);
bool tr_deferral_load(tr_core *core, const tr_operand *to, const uint8_t *from, uint64_t bytes);
bool tr_deferral_store(tr_core *core, uint8_t *to, const tr_operand *from, uint64_t bytes);
/* A copy of rows that are deferred loads is those loads again. It is of whole elements, and clear of its
 * source. */
bool tr_deferral_copy_loads(tr_core *core, const tr_operand *to, const tr_operand *from, uint64_t bytes);

/* Whether an operand is all one deferred load. */
bool tr_deferral_is_loaded(tr_core *core, const tr_operand *operand, uint64_t bytes);

/* Quicker ways for the count form on one type, where the destination is not read. They change nothing but the
 * places if they return false, and tr_deferral_compute may then succeed. */
bool tr_deferral_unary(tr_core *core, const tr_instruction *instruction, tr_span_function *compute);
bool tr_deferral_binary(tr_core *core, const tr_instruction *instruction, tr_span_function *compute);

/* Defers a copy of an earlier link. A load's source is in global memory. */
void tr_deferral_redo(tr_core *core, const tr_link *link, const uint8_t *const sources[TR_SOURCES]);
/* Stores the results of a chain, which may be of another ring. */
void tr_deferral_store_chain(tr_core *core, const tr_chain *chain, uint8_t *to, size_t count);

/* Brings up to date what a scalar may read of an operand in the Unified Buffer. */
void tr_deferral_flush_operand(tr_core *core, const tr_operand *operand);
/* Brings the Unified Buffer up to date. */
void tr_deferral_flush(tr_core *core);
/* Defers tr_core_fill of the Unified Buffer, which a kernel that never flushes can do without. */
void tr_deferral_fill(tr_core *core, uint64_t end);

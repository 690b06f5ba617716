/* A map from disjoint ranges of addresses to marks. Its size follows the number of ranges, not their length.
 */
#pragma once

#include "base/alloc.h"

TR_BEGIN_C

/* Who made an access, and when. */
typedef struct tr_stamp {
    uint32_t core;             /* index in the launch */
    uint32_t tick;             /* of the lane's clock */
    uint32_t moment;           /* writes to global memory only: see tr_order */
    uint32_t place : 27;       /* index in tr_source_places */
    uint32_t lane : 3;         /* a tr_pipe, or TR_LANE_SCALAR_READS */
    uint32_t written_back : 1; /* a scalar store has left its core's cache */
    uint32_t is_tail : 1;      /* a displaced access: these bytes are less than a block, at its end */
} tr_stamp;

/* A value that is being followed. `place` and `core` say who stored it in global memory. */
typedef struct tr_taint {
    uint32_t origin;
    uint32_t is_weak; /* it gives way where it meets one that is not */
    uint32_t place, core;
} tr_taint;

/* Marks are compared as bytes, so every member fills the union. */
typedef union tr_mark {
    uint64_t words[2];
    tr_stamp stamp;
    tr_taint taint;
} tr_mark;

typedef struct tr_marked_range {
    uint64_t first, end;
    tr_mark mark;
} tr_marked_range;

/* Zeroed is empty. Looking a range up moves the map's position, so nothing here is const or thread-safe. */
typedef struct tr_ranges {
    TR_LIST(struct tr_range_chunk *) chunks;
    uint32_t count;
    uint32_t chunk, index; /* the position */
} tr_ranges;

void tr_ranges_set(tr_ranges *ranges, uint64_t first, uint64_t end, tr_mark mark);
void tr_ranges_erase(tr_ranges *ranges, uint64_t first, uint64_t end);
/* The whole range that holds `address`, valid until the map changes, or NULL. */
const tr_marked_range *tr_ranges_at(tr_ranges *ranges, uint64_t address);

/* Moves `cursor` to the first marked part of [cursor->end, end). The map may change between calls:
 *     for (tr_marked_range part = {.end = first}; tr_ranges_next(ranges, &part, end);) */
bool tr_ranges_next(tr_ranges *ranges, tr_marked_range *cursor, uint64_t end);
/* The same for the parts that have no mark. */
bool tr_ranges_next_gap(tr_ranges *ranges, tr_marked_range *cursor, uint64_t end);

/* Whether any of these addresses has a mark. */
bool tr_ranges_any(tr_ranges *ranges, uint64_t first, uint64_t end);

/* Empties it, and keeps some memory. */
void tr_ranges_clear(tr_ranges *ranges);
void tr_ranges_free(tr_ranges *ranges);

TR_END_C

/* The marks that threads' accesses leave: see thread_log.h. Memory is shadowed in lines, which are made when
 * they are first touched. A line has a cell for each of the smallest elements that it has been touched in. */
#pragma once

#include "sim/isa/effects.h"
#include "toprope/threads.h"

enum {
    TR_SHADOW_LINE_BYTES = 256
};

enum {
    /* Of a read */
    TR_CELL_FOUND = 1, /* a load has taken what no plain store of this function put there */
    TR_CELL_SUSPECT = 2,
    /* Of a write */
    TR_CELL_STORED = 1, /* some write was plain */
    TR_CELL_UPDATED = 2 /* the latest was atomic */
};

/* Zeroed is no access. */
typedef struct tr_shadow_mark {
    uint32_t time;
    uint16_t site;
    uint16_t thread : 12, flags : 4;
} tr_shadow_mark;

typedef struct tr_shadow_cell {
    tr_shadow_mark write, read;
} tr_shadow_cell;

typedef struct tr_shadow_line {
    uint8_t *first;
    tr_shadow_cell *cells;
    uint8_t *earlier; /* its bytes before the first store, if they were kept */
    uint8_t shift;    /* a cell stands for 2 to this power of bytes */
    uint8_t prepared; /* the log's own */
} tr_shadow_line;

/* Zeroed is empty. */
typedef struct tr_shadow {
    struct tr_shadow_slot {
        uint8_t *first;
        tr_shadow_line *line;
    } * slots;

    uint32_t slot_bits;
    TR_LIST(tr_shadow_line *) lines;
    TR_LIST(uint8_t *) chunks;
    size_t used; /* bytes of the chunks, end to end */
} tr_shadow;

static inline bool tr_shadow_is_full(const tr_shadow *shadow) {
    return shadow->used > 256 << 20;
}

static inline struct tr_shadow_slot *tr_shadow_slot_for(const tr_shadow *shadow, const uint8_t *first) {
    uint64_t index = (uintptr_t)first * UINT64_C(0x9e3779b97f4a7c15) >> (64 - shadow->slot_bits);
    while (shadow->slots[index].line && shadow->slots[index].first != first)
        index = (index + 1) & ((UINT64_C(1) << shadow->slot_bits) - 1);
    return &shadow->slots[index];
}

tr_shadow_line *tr_shadow_add_line(tr_shadow *shadow, uint8_t *first, uint64_t sizes);

/* The shadow must have been cleared once. */
static inline tr_shadow_line *tr_shadow_line_at(tr_shadow *shadow, const uint8_t *address, uint64_t bytes) {
    uint8_t *first = (uint8_t *)((uintptr_t)address & -(uintptr_t)TR_SHADOW_LINE_BYTES);
    tr_shadow_line *line = tr_shadow_slot_for(shadow, first)->line;
    return line ? line : tr_shadow_add_line(shadow, first, (uintptr_t)address | bytes);
}

/* Makes its cells small enough to divide `sizes`. */
void tr_shadow_line_refine(tr_shadow *shadow, tr_shadow_line *line, uint64_t sizes);
/* Keeps those of its bytes that no store has marked yet. */
void tr_shadow_line_keep(tr_shadow *shadow, tr_shadow_line *line, tr_span bytes);
bool tr_shadow_is_unchanged(const void *shadow, tr_span bytes);
void tr_shadow_line_suspect(tr_shadow_line *line, tr_span bytes);

typedef void tr_shadow_visitor(void *context, tr_thread_access kind, uint16_t site, tr_span bytes);
/* Gives the loads that have TR_CELL_FOUND, and the writes, as runs. */
void tr_shadow_visit(tr_shadow *shadow, tr_shadow_visitor *visit, void *context);
void tr_shadow_clear(tr_shadow *shadow);

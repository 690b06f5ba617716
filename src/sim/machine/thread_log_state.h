/* What a tr_thread_log holds. Private to thread_log.c, which marks accesses, and thread_read_out.c, which
 * announces them. */
#pragma once

#include "sim/machine/load_map.h"
#include "sim/machine/thread_log.h"
#include "sim/machine/thread_shadow.h"

enum {
    MOST_SITES = 4096,
    SITE_SLOTS = 2 * MOST_SITES,
    MOST_SINGLE_LOADS = 64, /* of a site */
    RUNS_PER_RECORD = 64,
    LONGEST_COMPARED = 16,
    WHOLE_TENSOR_SHIFT = 62
};

/* A place in the source that makes accesses of one kind. */
typedef struct site_state {
    tr_site site;
    uint8_t *window;        /* where a hook's access needs no search: see open_window */
    uint64_t window_starts; /* the number of addresses there at which one may start */
    uint8_t *first;
    uint64_t bytes; /* where its last access lay: a tensor, a buffer, or the kernel's own variables */
    tr_shadow_line *line;
    tr_load_map map;  /* of the first constant tensor that it loaded from */
    uint64_t misfits; /* bits of an offset or a size that the map cannot record */
    bool uses_map;    /* that is where its last access lay */
    uint16_t number, slot;
    uint8_t kind; /* tr_thread_access */
    bool is_own;
    uint8_t single_loads;
    uint8_t reported; /* a bit for each tr_race_excuse */
} site_state;

/* A store that races, and does no harm if it changes nothing. */
typedef struct contested_store {
    site_state *site;
    tr_thread_race race;
    uint8_t earlier[LONGEST_COMPARED];
} contested_store;

typedef struct run {
    tr_span span;
    uint32_t group; /* its site, kind and memory, which one record has in common */
} run;

struct tr_thread_log {
    /* Cleared for each function */
    tr_core *core;
    uint64_t accesses;
    uint32_t time, last_barrier, last_meeting[TR_MOST_THREADS / TR_WARP_THREADS];
    bool synchronises, is_unsettled;
    contested_store contested;
    uint64_t fenced[TR_MOST_THREADS / 64], listening[TR_MOST_THREADS / 64];

    /* Kept */
    tr_shadow shadow;
    TR_LIST(run) runs;
    max_align_t stand_in;
    uint32_t site_count;
    uint16_t slots[SITE_SLOTS];
    site_state sites[MOST_SITES]; /* from 1 */
};

static inline tr_opcode opcode_of(tr_thread_access kind) {
    return kind == TR_THREAD_LOAD    ? TR_OP_THREAD_LOAD
           : kind == TR_THREAD_STORE ? TR_OP_THREAD_STORE
                                     : TR_OP_THREAD_UPDATE;
}

/* Announces what has been marked, and forgets that. */
void tr_thread_log_read_out(tr_thread_log *log);

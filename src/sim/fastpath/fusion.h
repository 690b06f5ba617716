/* Runs a chain of elementwise instructions together, a strip of elements at a time, so that what passes
 * between them stays in the host's first-level cache. Element i of a result depends only on element i of its
 * sources, so any order of strips gives the values of running each instruction whole. */
#pragma once

#include "sim/isa/vector/span.h"

enum {
    TR_MAX_LINKS = 64 /* a set of them is a uint64_t */
};

typedef enum tr_source {
    TR_SOURCE_X,
    TR_SOURCE_Y,
    TR_SOURCE_Z, /* what the destination held before */
    TR_SOURCES
} tr_source;

/* Where a source comes from. The values in between say how many links earlier it was made. */
enum {
    TR_ORIGIN_NONE = 0,
    TR_ORIGIN_LOCAL = TR_MAX_LINKS,
    TR_ORIGIN_GLOBAL
};

static inline bool tr_origin_is_link(unsigned origin) {
    return origin - 1 < TR_MAX_LINKS - 1;
}

/* The index of the link that made a source of the one at `index`. */
static inline unsigned tr_link_maker(unsigned index, unsigned origin) {
    return (index - origin) % TR_MAX_LINKS;
}

/* A set of links, by their distance from one. */
static inline uint64_t tr_links_counted_from(unsigned first, uint64_t links) {
    return links >> first | links << -first % TR_MAX_LINKS;
}

/* What an instruction computes, wherever its arrays are. It has no padding, so that bytes compare. */
typedef struct tr_operation {
    tr_span_function *compute; /* NULL for a copy */
    uint16_t opcode;
    uint8_t dtype, out_dtype, mode;
    uint8_t origin[TR_SOURCES];
    tr_scalar scalar[2];
} tr_operation;

static inline bool tr_operations_are_the_same(const tr_operation *one, const tr_operation *other) {
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): a scalar's bits are what counts */
    return __builtin_memcmp(one, other, sizeof *one) == 0;
}

/* An instruction over consecutive elements. */
typedef struct tr_link {
    tr_operation operation;
    const uint8_t *source[TR_SOURCES];
    uint8_t *out;
    uint32_t count;
    uint8_t back[TR_SOURCES]; /* how many links earlier each source was made or loaded; or 0 */
} tr_link;

/* Some links of a ring, among them the makers of all that they read. Any two of their arrays are disjoint, or
 * start together and have elements of the same width. */
typedef struct tr_chain {
    const tr_link *ring;
    unsigned oldest;  /* the index at which the ring's order starts */
    uint64_t members; /* by index */
    bool exact;       /* TR_NUMERICS_EXACT */
    uint64_t kind;    /* 0, or what it shares only with stored chains that differ in their arrays alone */
} tr_chain;

/* Scratch memory, and what has been worked out for recent chains. One thread at a time may use it. */
typedef struct tr_fusion tr_fusion;

tr_fusion *tr_fusion_new(void);
/* Writes the results of the links in `kept` to their destinations, and drops the others'. */
void tr_fusion_keep(tr_fusion *fusion, const tr_chain *chain, uint64_t kept);
/* Writes only `count` results of the last link, to global memory that the chain does not read. The links' own
 * counts are ignored. */
void tr_fusion_store(tr_fusion *fusion, const tr_chain *chain, uint8_t *destination, size_t count,
                     bool streams);

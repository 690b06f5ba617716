/* How copies move one run of bytes. sim/simd overwrites these with faster ones. */
#pragma once

#include "toprope/types.h"

TR_BEGIN_C

typedef void tr_byte_mover(uint8_t *destination, const uint8_t *source, size_t bytes);

typedef struct tr_byte_movers {
    tr_byte_mover *load;   /* from global memory to a local one */
    tr_byte_mover *store;  /* the other way */
    tr_byte_mover *stream; /* a store past the host's caches, which other threads see only after `fence` */
    void (*fence)(void);
    /* 32-byte blocks, a step apart. A loop that reads them next is quick only if they were stored whole. */
    void (*blocks)(uint8_t *to, size_t to_step, const uint8_t *from, size_t from_step, size_t count);
    /* A store or a stream from global memory, during which as many bytes are prefetched at `later`. */
    void (*relay)(uint8_t *destination, const uint8_t *source, size_t bytes, const uint8_t *later,
                  bool streams);
} tr_byte_movers;

/* The loop that each instruction set compiles for `blocks`. */
static inline void tr_isa_move_blocks(uint8_t *to, size_t to_step, const uint8_t *from, size_t from_step,
                                      size_t count) {
    typedef uint8_t block __attribute__((vector_size(TR_BLOCK_BYTES), aligned(1), may_alias));
    for (size_t i = 0; i < count; i++)
        *(block *)(to + i * to_step) = *(const block *)(from + i * from_step);
}

extern tr_byte_movers tr_isa_bytes;

static inline tr_byte_mover *tr_isa_store_mover(bool streams) {
    return streams ? tr_isa_bytes.stream : tr_isa_bytes.store;
}

TR_END_C

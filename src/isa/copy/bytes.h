/* How copies move one run of bytes. src/simd overwrites these with faster ones. */
#pragma once

#include "toprope/types.h"

TR_BEGIN_C

typedef struct tr_byte_movers {
    /* From global memory to a local one. */
    void (*load)(uint8_t *destination, const uint8_t *source, size_t bytes);
    void (*store)(uint8_t *destination, const uint8_t *source, size_t bytes);
    /* To global memory too, but bypassing the host's caches. Other threads see the bytes only after `fence`.
     */
    void (*stream)(uint8_t *destination, const uint8_t *source, size_t bytes);
    void (*fence)(void);
} tr_byte_movers;

extern tr_byte_movers tr_isa_bytes;

TR_END_C

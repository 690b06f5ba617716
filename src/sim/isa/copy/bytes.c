#include "sim/isa/copy/bytes.h"

#include <string.h>

static void move_bytes(uint8_t *destination, const uint8_t *source, size_t bytes) {
    memcpy(destination, source, bytes);
}

static void relay_bytes(uint8_t *destination, const uint8_t *source, size_t bytes, const uint8_t *later,
                        bool streams) {
    (void)later, (void)streams;
    memcpy(destination, source, bytes);
}

/* Plain stores are ordered by the locks that cores meet at. */
static void no_fence_needed(void) {}

tr_byte_movers tr_isa_bytes = {move_bytes,      move_bytes,         move_bytes,
                               no_fence_needed, tr_isa_move_blocks, relay_bytes};

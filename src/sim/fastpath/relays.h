/* Stores that only pass on what was loaded from an input wait in a short line, unless the kernel has raw
 * pointers. A gather's rows lie anywhere, and this way each is known in time to be prefetched. */
#pragma once

#include "toprope/types.h"

enum {
    TR_MOST_RELAYS = 8
};

typedef struct tr_relay {
    uint8_t *to;
    const uint8_t *from;
    size_t bytes;
} tr_relay;

/* It is empty if `added` equals `made`. */
typedef struct tr_relays {
    unsigned added, made;
    tr_relay items[TR_MOST_RELAYS];
} tr_relays;

void tr_relays_add(tr_relays *relays, uint8_t *to, const uint8_t *from, size_t bytes, bool streams);
/* Before any other store is made, or anything reads an output. */
void tr_relays_finish(tr_relays *relays, bool streams);

#include "sim/fastpath/relays.h"

#include "sim/isa/copy/bytes.h"

enum {
    LEAD_BYTES = 4096 /* that the host's memory can deliver during its latency */
};

static void make_oldest(tr_relays *relays, const uint8_t *later, bool streams) {
    const tr_relay *oldest = &relays->items[relays->made++ % TR_MOST_RELAYS];
    tr_isa_bytes.relay(oldest->to, oldest->from, oldest->bytes, later ? later : oldest->from, streams);
}

void tr_relays_add(tr_relays *relays, uint8_t *to, const uint8_t *from, size_t bytes, bool streams) {
    for (unsigned waiting;
         (waiting = relays->added - relays->made) == TR_MOST_RELAYS || waiting * bytes >= LEAD_BYTES;)
        make_oldest(relays, from, streams);
    relays->items[relays->added++ % TR_MOST_RELAYS] = (tr_relay){to, from, bytes};
}

void tr_relays_finish(tr_relays *relays, bool streams) {
    while (relays->made != relays->added)
        make_oldest(relays, NULL, streams);
}

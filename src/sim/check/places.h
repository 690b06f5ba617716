/* Numbers the calls in a kernel's source, so that a mark can name one in a few bits. */
#pragma once

#include "base/alloc.h"

TR_BEGIN_C

typedef struct tr_source_place {
    tr_site site;
    const char *call;         /* "DataCopy" */
    bool spans_pipes;         /* a library call that works on several pipes, and orders them itself */
    bool synchronises;        /* threads' accesses, in a function that orders them with other cores' itself */
    bool is_rehearsed, polls; /* see rehearsal.h */
    uint32_t next;            /* in its bucket */
} tr_source_place;

enum {
    TR_NO_PLACE
};

/* Zeroed is empty; release it with free(places.list.items). */
typedef struct tr_source_places {
    TR_LIST(tr_source_place) list;
    uint32_t buckets[256];
} tr_source_places;

uint32_t tr_source_places_add(tr_source_places *places, uint32_t *bucket, tr_site site, const char *call);

/* `call` must outlive `places`, and is compared by address. */
static inline uint32_t tr_source_places_number(tr_source_places *places, tr_site site, const char *call) {
    uint32_t *bucket =
        &places->buckets[((uintptr_t)site.where + site.line + (uintptr_t)call) % TR_LENGTH(places->buckets)];
    for (uint32_t number = *bucket; number; number = places->list.items[number].next) {
        const tr_source_place *place = &places->list.items[number];
        if (place->site.line == site.line && place->site.where == site.where && place->call == call)
            return number;
    }
    return tr_source_places_add(places, bucket, site, call);
}

TR_END_C

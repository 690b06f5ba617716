#include "sim/check/precedents.h"

#include <limits.h>

enum {
    MOST_KEPT_DIGESTS = 65536 /* and lookups, for one setting */
};

static tr_precedents *_Atomic kept[127];

static void forget(tr_precedents *precedents) {
    while (precedents->count) {
        tr_precedent *last = &precedents->items[--precedents->count];
        free(last->digests.items);
        free(last->lookups.items);
    }
}

static void release(tr_precedents *precedents) {
    if (precedents)
        forget(precedents);
    free(precedents);
}

tr_precedents *tr_precedents_take(uint64_t setting) {
    tr_precedents *precedents = atomic_exchange(&kept[setting % TR_LENGTH(kept)], NULL);
    if (precedents && precedents->setting == setting)
        return precedents;
    release(precedents);
    precedents = tr_alloc(1, sizeof *precedents);
    precedents->setting = setting;
    return precedents;
}

void tr_precedents_keep(tr_precedents *precedents) {
    if (!precedents)
        return;
    size_t digests = 0;
    bool warns = false;
    for (unsigned i = 0; i < precedents->count; i++) {
        digests += precedents->items[i].digests.count + precedents->items[i].lookups.count;
        warns |= precedents->items[i].warned_block != TR_NO_WARNINGS;
    }
    if (warns || digests > MOST_KEPT_DIGESTS ||
        (precedents->count == TR_MOST_PRECEDENTS && precedents->setbacks))
        forget(precedents);
    precedents->setbacks = precedents->followed = 0;
    precedents->launches++;
    release(atomic_exchange(&kept[precedents->setting % TR_LENGTH(kept)], precedents));
}

tr_precedent *tr_precedents_find(tr_precedents *precedents, size_t index, uint64_t digest, long block) {
    for (tr_precedent *each = precedents->items, *end = each + precedents->count; each < end; each++)
        if (index < each->digests.count && each->digests.items[index] == digest && each->warned_block < block)
            return each;
    return NULL;
}

void tr_precedents_add(tr_precedents *precedents, tr_digests *digests, tr_lookups *lookups,
                       long warned_block) {
    pthread_mutex_lock(&precedents->lock);
    size_t last = digests->count - 1;
    tr_precedent *same = tr_precedents_find(precedents, last, digests->items[last], LONG_MAX);
    if (same && warned_block < same->warned_block)
        same->warned_block = warned_block;
    if (!same && precedents->count < TR_MOST_PRECEDENTS) {
        precedents->items[precedents->count] = (tr_precedent){*digests, *lookups, warned_block};
        precedents->count++;
    } else {
        free(digests->items);
        free(lookups->items);
    }
    pthread_mutex_unlock(&precedents->lock);
    *digests = (tr_digests){0};
    *lookups = (tr_lookups){0};
}

uint64_t tr_precedents_warned_with(const tr_precedents *precedents, long block) {
    for (unsigned i = 0; i < precedents->count; i++)
        if (precedents->items[i].warned_block == block)
            return 1 + (uint64_t)precedents->items[i].followers;
    return 1;
}

bool tr_precedents_pay(const tr_precedents *precedents, uint32_t blocks) {
    return precedents->setbacks <= 1 + TR_MIN(blocks / 8, 2 * TR_MOST_PRECEDENTS) + precedents->followed / 2;
}

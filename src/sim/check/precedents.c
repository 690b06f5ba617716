#include "sim/check/precedents.h"

enum {
    MOST_KEPT_DIGESTS = 16384 /* for one setting */
};

static tr_precedents *_Atomic kept[127];

static void forget(tr_precedents *precedents) {
    while (precedents->count)
        free(precedents->items[--precedents->count].items);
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
    for (unsigned i = 0; i < precedents->count; i++)
        digests += precedents->items[i].count;
    if (digests > MOST_KEPT_DIGESTS || (precedents->count == TR_MOST_PRECEDENTS && precedents->setbacks))
        forget(precedents);
    precedents->setbacks = precedents->followed = 0;
    precedents->launches++;
    release(atomic_exchange(&kept[precedents->setting % TR_LENGTH(kept)], precedents));
}

bool tr_precedents_have(const tr_precedents *precedents, size_t index, uint64_t digest) {
    for (const tr_digests *each = precedents->items, *end = each + precedents->count; each < end; each++)
        if (index < each->count && each->items[index] == digest)
            return true;
    return false;
}

void tr_precedents_add(tr_precedents *precedents, tr_digests *digests) {
    pthread_mutex_lock(&precedents->lock);
    size_t last = digests->count - 1;
    if (precedents->count < TR_MOST_PRECEDENTS &&
        !tr_precedents_have(precedents, last, digests->items[last])) {
        precedents->items[precedents->count] = *digests;
        precedents->count++;
    } else {
        free(digests->items);
    }
    pthread_mutex_unlock(&precedents->lock);
    *digests = (tr_digests){0};
}

bool tr_precedents_pay(const tr_precedents *precedents, uint32_t blocks) {
    return precedents->setbacks <= 1 + TR_MIN(blocks / 8, 2 * TR_MOST_PRECEDENTS) + precedents->followed / 2;
}

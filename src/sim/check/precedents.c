#include "sim/check/precedents.h"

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

void tr_precedents_free(tr_precedents *precedents) {
    for (unsigned i = 0; i < precedents->count; i++)
        free(precedents->items[i].items);
}

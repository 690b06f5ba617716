/* Every sort orders keys, which have a score's place above its position. So they all differ, the highest
 * score has the least, and equal scores keep their order. Read as doubles they are normal, and in the same
 * order. */
#pragma once

#include "toprope/elements/reduce.h"

TR_BEGIN_C

enum {
    TR_KEY_POSITION_BITS = 24,
    TR_LEAST_KEYS = 32,    /* in a run */
    TR_KEYS_ALIGNMENT = 64 /* that is quickest */
};

static inline uint64_t tr_key_of(float score, uint32_t position) {
    return UINT64_C(1) << 62 | (uint64_t)~tr_score_rank(score) << TR_KEY_POSITION_BITS | position;
}

static inline uint32_t tr_key_position(uint64_t key) {
    return key & ((1u << TR_KEY_POSITION_BITS) - 1);
}

/* The shortest run that holds `count` keys. */
static inline size_t tr_keys_room(size_t count) {
    return (size_t)2 << (63 - __builtin_clzll((count - (count != 0)) | (TR_LEAST_KEYS - 1)));
}

/* Fills the rest of a run with keys that go last. */
static inline void tr_keys_pad(uint64_t *keys, size_t count, size_t room) {
    for (size_t i = count; i < room; i++)
        keys[i] = UINT64_C(3) << 61;
}

/* Interleaves two arrays of words. */
void tr_pairs_make(uint8_t *pairs, const uint8_t *scores, const uint8_t *indices, size_t count);

/* Each of the `pairs` is a float score and a word that is ignored. True if the keys are in order already. */
bool tr_keys_make(uint64_t *keys, const uint8_t *pairs, size_t count, uint32_t first_position);
bool tr_keys_make_portably(uint64_t *keys, const uint8_t *pairs, size_t count, uint32_t first_position);
bool tr_keys_of_scores(uint64_t *keys, const float *scores, size_t count, uint32_t first_position);

/* Sorts each `run` of keys, given that each `sorted` of them are in order. Both are results of tr_keys_room,
 * or `sorted` is 1. */
void tr_keys_sort(uint64_t *keys, size_t count, size_t sorted, size_t run);
void tr_keys_sort_portably(uint64_t *keys, size_t count, size_t sorted, size_t run);

TR_END_C

#include "sim/isa/vector/sort_keys.h"

#include "sim/isa/turn.h"
#include "sim/isa/vector/span.h"

#include <stdlib.h>

void tr_pairs_make(uint8_t *pairs, const uint8_t *scores, const uint8_t *indices, size_t count) {
    tr_four_words *to = (tr_four_words *)pairs;
#pragma GCC unroll 2
    for (size_t i = 0; i < count / 4; i++) {
        tr_four_words left = ((const tr_four_words *)scores)[i], right = ((const tr_four_words *)indices)[i];
        to[2 * i] = __builtin_shufflevector(left, right, 0, 4, 1, 5);
        to[2 * i + 1] = __builtin_shufflevector(left, right, 2, 6, 3, 7);
    }
    for (size_t i = count - count % 4; i < count; i++)
        tr_bits_store(pairs, i, 64, tr_bits_load(scores, i, 32) | tr_bits_load(indices, i, 32) << 32);
}

bool tr_keys_make_portably(uint64_t *keys, const uint8_t *pairs, size_t count, uint32_t first_position) {
    bool rises = true;
    for (size_t i = 0; i < count; i++) {
        float score = tr_float_from_bits((uint32_t)tr_bits_load(pairs, 2 * i, 32));
        keys[i] = tr_key_of(score, first_position + (uint32_t)i);
        rises &= !i || keys[i - 1] < keys[i];
    }
    return rises;
}

bool tr_keys_make(uint64_t *keys, const uint8_t *pairs, size_t count, uint32_t first_position) {
    return (tr_span_dispatch.make_keys ? tr_span_dispatch.make_keys
                                       : tr_keys_make_portably)(keys, pairs, count, first_position);
}

bool tr_keys_of_scores(uint64_t *keys, const float *scores, size_t count, uint32_t first_position) {
    tr_pairs_make((uint8_t *)keys, (const uint8_t *)scores, (const uint8_t *)scores, count);
    return tr_keys_make(keys, (const uint8_t *)keys, count, first_position);
}

static int compare_keys(const void *one, const void *other) {
    uint64_t left = *(const uint64_t *)one, right = *(const uint64_t *)other;
    return (left > right) - (left < right);
}

void tr_keys_sort_portably(uint64_t *keys, size_t count, size_t sorted, size_t run) {
    for (size_t first = 0; sorted < run && first < count; first += run)
        qsort(keys + first, run, sizeof *keys, compare_keys);
}

void tr_keys_sort(uint64_t *keys, size_t count, size_t sorted, size_t run) {
    (tr_span_dispatch.sort_keys ? tr_span_dispatch.sort_keys : tr_keys_sort_portably)(keys, count, sorted,
                                                                                      run);
}

/* Sorts by a bitonic network, which has no branch that depends on the values.
 *
 * A key has a score's leading bits above its position, so keys differ and equal scores keep their order. The
 * few neighbours that only the lost bits tell apart are put right afterwards. Keys have 30 bits, and so
 * compare as floats. With `height` vectors, key i lies in lane i / height of vector i % height: most steps
 * then compare two whole vectors, and only the last few move anything between lanes. */
#pragma once

#include "base/alloc.h"
#include "sim/isa/vector/span.h"

enum {
    KEY_BITS = 30
};

VECTOR mask lanes_with_bit(unsigned bit) {
    return less(splat(0), ints_to_floats((ints)(lane_numbers() & bit)));
}

VECTOR void put_in_order(floats *low, floats *high) {
    floats lower = at_most(*low, *high);
    *high = at_least(*low, *high);
    *low = lower;
}

/* Two steps of the network, on four vectors. With `mirrors` the first pairs the outer two and the inner two.
 */
VECTOR void order_four(floats *first, floats *second, floats *third, floats *fourth, bool mirrors) {
    floats a = *first, b = *second, c = *third, d = *fourth;
    put_in_order(&a, mirrors ? &d : &c);
    put_in_order(&b, mirrors ? &c : &d);
    put_in_order(&a, &b);
    put_in_order(&c, &d);
    *first = a, *second = b, *third = c, *fourth = d;
}

/* Sorts each lane's bitonic runs of `size`. */
static void finish_runs(floats *keys, size_t height, size_t size) {
    for (; size >= 4; size /= 4) {
        size_t step = size / 4;
        for (size_t i = 0; i < height / 4; i++) {
            floats *at = keys + (i & -step) * 4 + (i & (step - 1));
            order_four(at, at + step, at + 2 * step, at + 3 * step, false);
        }
    }
    for (size_t i = 0; size == 2 && i < height; i += 2)
        put_in_order(keys + i, keys + i + 1);
}

static void sort_each_lane(floats *keys, size_t height) {
    finish_runs(keys, height, 2);
    for (size_t size = 4; size <= height; size *= 2) {
        size_t step = size / 4;
        for (size_t i = 0; i < height / 4; i++) {
            size_t at = (i & -step) * 4 + (i & (step - 1)), mirror = at ^ (size - 1);
            order_four(keys + at, keys + at + step, keys + mirror - step, keys + mirror, true);
        }
        finish_runs(keys, height, step);
    }
}

VECTOR floats order_lanes(floats x, unsigned distance) {
    floats other = swap_lanes(x, distance);
    return choose(lanes_with_bit(distance), at_least(x, other), at_most(x, other));
}

/* Merges sorted runs of `lanes` / 2 lanes in pairs. */
VECTOR void merge_lanes(floats *keys, size_t height, unsigned lanes) {
    for (floats *top = keys, *bottom = keys + height - 1; top < bottom; top++, bottom--) {
        floats low = *top, high = swap_lanes(*bottom, lanes - 1);
        put_in_order(&low, &high);
        floats one = choose(lanes_with_bit(lanes / 2), high, low);
        floats other = swap_lanes(choose(lanes_with_bit(lanes / 2), low, high), lanes - 1);
#pragma GCC unroll 4
        for (unsigned distance = lanes / 4; distance; distance /= 2)
            one = order_lanes(one, distance), other = order_lanes(other, distance);
        *top = one, *bottom = other;
    }
    finish_runs(keys, height, height);
}

static void sort_keys(floats *keys, size_t height) {
    sort_each_lane(keys, height);
#pragma GCC unroll 4
    for (unsigned lanes = 2; lanes <= LANES; lanes *= 2)
        merge_lanes(keys, height, lanes);
}

/* ~tr_score_rank, which falls as the score rises. Adding 0 makes the two zeros one. */
VECTOR words places_of(floats scores) {
    words bits = (words)(scores + splat(0)), flips = (words)((ints)~bits >> 31) >> 1;
    return (words)choose(unordered(scores, scores), splat(0), (floats)(bits ^ flips));
}

VECTOR uint32_t largest_word(words x) {
#pragma GCC unroll 4
    for (unsigned distance = LANES / 2; distance; distance /= 2)
        x = larger_words(x, (words)swap_lanes((floats)x, distance));
    return x[0];
}

/* Says whether the keys have lost any bits. `count` is a multiple of LANES. The first vector has `positions`,
 * and each has `step` more than the last. */
static bool make_keys(floats *keys, size_t height, const float *scores, size_t count, unsigned position_bits,
                      words positions, uint32_t step) {
    words most = {0}, least_inverted = {0};
    for (size_t i = 0; i < count / LANES; i++) {
        words places = places_of(load(scores + i * LANES));
        most = larger_words(most, places), least_inverted = larger_words(least_inverted, ~places);
        keys[i] = (floats)places;
    }
    uint32_t least = ~largest_word(least_inverted);
    unsigned wanted = 32 - (unsigned)__builtin_clz((largest_word(most) - least) | 1) + position_bits;
    unsigned lost = wanted - TR_MIN(wanted, KEY_BITS);
    for (size_t i = 0; i < count / LANES; i++, positions += step)
        keys[i] = (floats)(((words)keys[i] - least) >> lost << position_bits | positions);
    for (size_t i = count / LANES; i < height; i++)
        keys[i] = (floats)splat_word(1u << KEY_BITS);
    return lost;
}

/* Orders the stretch of equal leading bits around keys[at] by the whole scores, and gives where it ends. */
static size_t break_ties(uint32_t *keys, size_t count, size_t at, const float *scores, uint32_t positions) {
    size_t first = at, end = at;
    while (first && (keys[first - 1] ^ keys[at]) <= positions)
        first--;
    while (end < count && (keys[end] ^ keys[at]) <= positions)
        end++;
    for (size_t i = first; i < end; i++)
        keys[i] &= positions;
    tr_span_reorder(keys + first, end - first, scores);
    return end;
}

static void find_ties(uint32_t *keys, size_t count, const float *scores, uint32_t positions) {
    for (size_t i = 0, settled = 0; i < count; i += LANES) {
        words differences = ((words)load(keys + i) ^ (words)load(keys + i + 1)) & ~positions;
        for (unsigned ties = mask_to_bits(equal((floats)differences, splat(0))); ties; ties &= ties - 1) {
            size_t at = i + (size_t)__builtin_ctz(ties);
            if (at >= settled && scores[keys[at] & positions] != scores[keys[at + 1] & positions])
                settled = break_ties(keys, count, at, scores, positions);
        }
    }
}

/* One lane after another, and then a key above them all. */
VECTOR void turn_keys(uint32_t *sorted, const floats *keys, size_t height) {
    for (size_t i = 0; i < height; i++)
#pragma GCC unroll 16
        for (size_t lane = 0; lane < LANES; lane++)
            memcpy(sorted + lane * height + i, (const float *)(keys + i) + lane, sizeof *sorted);
    sorted[height * LANES] = 1u << KEY_BITS;
}

static void order_scores(uint32_t *order, const float *scores, size_t count) {
    unsigned position_bits = 64 - (unsigned)__builtin_clzll((count - 1) | (2 * LANES - 1));
    uint32_t positions = (1u << position_bits) - 1;
    size_t height = ((size_t)positions + 1) / LANES;
    floats keys[height];
    uint32_t sorted[height * LANES + 1];
    bool has_lost_bits = make_keys(keys, height, scores, count, position_bits, lane_numbers(), LANES);
    sort_keys(keys, height);
    turn_keys(sorted, keys, height);
    if (has_lost_bits)
        find_ties(sorted, count, scores, positions);
    for (size_t i = 0; i < count; i += LANES)
        store(order + i, (floats)((words)load(sorted + i) & positions));
}

/* With a run in each lane, nothing moves between lanes. */
static void order_side_by_side(uint32_t *order, const float *scores, size_t runs) {
    enum {
        RUN = TR_SHORT_RUN,
        POSITION_BITS = 5
    };

    floats keys[RUN];
    for (size_t lane = 0; lane < LANES; lane++)
#pragma GCC unroll 8
        for (size_t i = 0; i < RUN; i++)
            memcpy((float *)(keys + i) + lane, scores + TR_MIN(lane, runs - 1) * RUN + i, sizeof *scores);
    bool has_lost_bits = make_keys(keys, RUN, (const float *)keys, RUN * LANES, POSITION_BITS, (words){0}, 1);
    sort_each_lane(keys, RUN);
    uint32_t sorted[RUN * LANES + 1];
    turn_keys(sorted, keys, RUN);
    for (size_t first = 0; has_lost_bits && first < runs * RUN; first += RUN)
        find_ties(sorted + first, RUN, scores + first, RUN - 1);
    for (size_t i = 0; i < runs * RUN; i += LANES)
        store(order + i, (floats)((words)load(sorted + i) & (RUN - 1)));
}

static void order_runs(uint32_t *order, const float *scores, size_t count, size_t run) {
    for (size_t first = 0, runs; first < count; first += runs * run) {
        runs = run == TR_SHORT_RUN ? TR_MIN((count - first) / run, LANES) : 1;
        runs = runs > LANES / 2 ? runs : 1;
        if (runs > 1)
            order_side_by_side(order + first, scores + first, runs);
        else
            order_scores(order + first, scores + first, run);
    }
}

static void install_sorting(void) {
    tr_span_dispatch.order = order_runs;
}

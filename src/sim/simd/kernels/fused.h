/* The loops of tr_fused and tr_fused_exp. */
#pragma once

#include "sim/simd/kernels/copies.h"
#include "sim/simd/kernels/functions.h"

enum {
    LINE_FLOATS = LINE / sizeof(float)
};

VECTOR floats fused_lanes(const tr_fused *fused, unsigned arrays, size_t index) {
    floats term[TR_FUSED_TERMS];
#pragma GCC unroll 3
    for (int k = 0; k < TR_FUSED_TERMS; k++)
        term[k] = arrays >> k & 1 ? load_as(TR_FLOAT32, fused->array[k], index) : splat(fused->scalar[k]);
    floats scaled = load_as(TR_FLOAT32, fused->span.x, index) * fused->factor * term[TR_FUSED_SCALE];
    /* A product with 1 or -1 is exact, so this rounds as the sum or the difference does. */
    floats shifted = arrays >> TR_FUSED_SHIFT & 1
                         ? mul_add(term[TR_FUSED_SHIFT], splat(fused->shift_sign), scaled)
                         : scaled + term[TR_FUSED_SHIFT];
    return shifted * term[TR_FUSED_RESCALE];
}

static __attribute__((noinline)) void finish_fused(const tr_fused *fused, unsigned arrays, size_t done) {
    floats x = {0}, terms[TR_FUSED_TERMS] = {0};
    size_t bytes = (fused->span.count - done) * sizeof(float);
    tr_fused padded = *fused;
    padded.span.x = memcpy(&x, tr_element_at(fused->span.x, TR_FLOAT32, done), bytes);
    for (int k = 0; k < TR_FUSED_TERMS; k++)
        if (arrays >> k & 1)
            padded.array[k] = memcpy(&terms[k], tr_element_at(fused->array[k], TR_FLOAT32, done), bytes);
    x = fused_lanes(&padded, arrays, 0);
    memcpy(tr_element_at(fused->span.out, TR_FLOAT32, done), &x, bytes);
}

/* Stores elements `first` to `end` of the line's worth that starts at `start`. */
VECTOR void store_part_of_line(const tr_fused *fused, unsigned arrays, size_t start, size_t first,
                               size_t end) {
    float line[LINE_FLOATS];
#pragma GCC unroll 4
    for (size_t k = 0; k < LINE_FLOATS; k += LANES)
        store(line + k, fused_lanes(fused, arrays, start + k));
    copy_part_of_line(tr_element_at(fused->span.out, TR_FLOAT32, first), (uint8_t *)(line + first - start),
                      (end - first) * sizeof(float));
}

/* Loads and streaming stores that alternate keep the memory busiest. Only whole lines are streamed. */
VECTOR void stream_fused(const tr_fused *fused, unsigned arrays) {
    float *out = fused->span.out;
    size_t count = fused->span.count, done = -(uintptr_t)out % LINE / sizeof(float);
    size_t lines = (count - done) / LINE_FLOATS;
    if (done)
        store_part_of_line(fused, arrays, 0, 0, done);
    tr_read_ahead ahead = tr_read_ahead_for(fused->span.x, lines, 1);
    /* Loads that straddle lines would cost more than moving the results' lanes. */
    size_t skew = ((uintptr_t)fused->span.x / sizeof(float) + done) % LANES;
    if (skew && skew <= done) {
        const words moved = lane_numbers() + (uint32_t)skew;
        for (floats earlier = fused_lanes(fused, arrays, done - skew); lines > 1; lines--) {
            tr_read_ahead_turn(&ahead);
#pragma GCC unroll 4
            for (int k = 0; k < LINE_FLOATS; k += LANES, done += LANES) {
                floats later = fused_lanes(fused, arrays, done - skew + LANES);
                store_streaming(out + done, pick_lanes(earlier, later, moved));
                earlier = later;
            }
        }
    }
    for (; lines; lines--) {
        tr_read_ahead_turn(&ahead);
#pragma GCC unroll 4
        for (int k = 0; k < LINE_FLOATS; k += LANES, done += LANES)
            store_streaming(out + done, fused_lanes(fused, arrays, done));
    }
    if (done < count)
        store_part_of_line(fused, arrays, count - LINE_FLOATS, done, count);
}

VECTOR void fused_all(const tr_fused *given, unsigned arrays) {
    const tr_fused fused = *given; /* which no store can change */
    if (fused.span.streams && fused.span.count >= LINE_FLOATS) {
        stream_fused(&fused, arrays);
        return;
    }
    size_t turns = fused.span.count / (2 * TURN), done = 0;
    for (tr_read_ahead ahead = tr_read_ahead_for(given, turns, 3); turns; turns--) {
        tr_read_ahead_turn(&ahead);
#pragma GCC unroll 8
        for (int k = 0; k < 2 * UNROLL; k++, done += LANES)
            store_as(TR_FLOAT32, fused.span.out, done, fused_lanes(&fused, arrays, done));
    }
    for (; done + LANES <= fused.span.count; done += LANES)
        store_as(TR_FLOAT32, fused.span.out, done, fused_lanes(&fused, arrays, done));
    if (done < fused.span.count)
        finish_fused(given, arrays, done);
}

/* Each choice of arrays gets a loop of its own. */
VECTOR void fused_by_first_terms(const tr_fused *fused, unsigned arrays) {
    const void *scales = fused->array[TR_FUSED_SCALE], *shifts = fused->array[TR_FUSED_SHIFT];
    if (scales && shifts)
        fused_all(fused, arrays | 1 << TR_FUSED_SCALE | 1 << TR_FUSED_SHIFT);
    else if (scales)
        fused_all(fused, arrays | 1 << TR_FUSED_SCALE);
    else if (shifts)
        fused_all(fused, arrays | 1 << TR_FUSED_SHIFT);
    else
        fused_all(fused, arrays);
}

static void fused_span(const tr_elements *span) {
    const tr_fused *fused = (const tr_fused *)span;
    if (fused->array[TR_FUSED_RESCALE])
        fused_by_first_terms(fused, 1 << TR_FUSED_RESCALE);
    else
        fused_by_first_terms(fused, 0);
}

LANE_FUNCTION(offset_exp_lanes, exponential(in.x, in.ordinary) + in.s)

static void fused_exp_span(const tr_elements *span) {
    const float *scalar = ((const tr_fused_exp *)span)->scalar;
    const loop how = {offset_exp_lanes,
                      TR_READS_X,
                      TR_FLOAT32,
                      TR_FLOAT32,
                      6,
                      splat(scalar[TR_EXP_OFFSET]),
                      .ordinary = EXP_RANGE,
                      .prepares = true,
                      splat(scalar[TR_EXP_SCALE]),
                      splat(scalar[TR_EXP_SHIFT]),
                      splat(scalar[TR_EXP_LIMIT])};
    size_t done = map_vectors(span, span->count, how), bytes = (span->count - done) * sizeof(float);
    if (bytes) {
        floats rest = {0};
        rest = evaluate(how, memcpy(&rest, tr_element_at(span->x, TR_FLOAT32, done), bytes), NULL, NULL, 0,
                        false);
        memcpy(tr_element_at(span->out, TR_FLOAT32, done), &rest, bytes);
    }
}

static void install_fused(void) {
    tr_span_dispatch.fused_exp = fused_exp_span;
    tr_span_dispatch.fused = fused_span;
}

/* Chooses the tiles of a matrix product on the host, for toprope/matmul_tiling.h. */
#include "toprope/matmul_tiling.h"

#include "base/alloc.h"
#include "base/dtype.h"
#include "base/translate.h"
#include "toprope/matrix.h"

#include <math.h>
#include <stdio.h>

enum {
    SUM_BYTES = 4,
    MOST_BASE = 512,
    MOST_BASE_K = 256, /* as in the tiling that the vendor shows for 32 x 2,048 x 32 */
    /* The Cube does 4,096 multiply-adds in the time that it takes to fetch about 64 elements. */
    FETCH_WEIGHT = 64
};

/* Many kernels have no code for a last piece that is shorter than the others, so even cuts are preferred. */
static const double uneven_penalty = 1.5;

static double cost_of_piece(int64_t m, int64_t n) {
    return (double)m * (double)n + FETCH_WEIGHT * (double)(m + n);
}

static double penalty(int64_t length, int64_t piece) {
    return piece < length && length % piece ? uneven_penalty : 1;
}

static int64_t asked_or(int32_t asked, int64_t otherwise) {
    return asked > 0 ? asked : otherwise;
}

/* An axis that runs along a matrix's lines is cut on 32-byte blocks, and every axis on fractals. */
static int64_t granule(const tr_tiling_matrix *factor, bool along_lines) {
    return along_lines ? TR_MAX(tr_fractal_width(factor->dtype), TR_FRACTAL_LINES) : TR_FRACTAL_LINES;
}

/* One core's share of an axis that is cut into at most `parts`. */
static int64_t share(const tr_tiling_axis *axis, int64_t least_multiple, int64_t parts) {
    if (axis->single > 0)
        return TR_MIN(axis->single, axis->length);
    int64_t multiple = asked_or(axis->base, least_multiple), asked = asked_or(axis->single_multiple, 1);
    int64_t common = multiple;
    while (common % asked)
        common += multiple;
    int64_t even = tr_round_up(TR_MAX((int64_t)tr_ceil_div(axis->length, parts), axis->least_single), common);
    if (axis->most_single > 0 && even > axis->most_single)
        even = axis->most_single >= common ? axis->most_single / common * common : axis->most_single;
    return TR_MIN(even, axis->length);
}

static void split_over_cores(const tr_tiling_request *request, tr_cube_tiling *tiling) {
    const tr_tiling_axis *m = &request->m, *n = &request->n;
    double best = INFINITY;
    for (int64_t down = TR_MIN(request->cores, (int64_t)tr_ceil_div(m->length, TR_FRACTAL_LINES)); down;
         down--) {
        int64_t single_m = share(m, granule(&request->a, request->a.transposed), down);
        int64_t most_across =
            TR_MIN(request->cores / down, (int64_t)tr_ceil_div(n->length, TR_FRACTAL_LINES));
        for (int64_t across = most_across; across; across--) {
            int64_t single_n = share(n, granule(&request->b, !request->b.transposed), across);
            int64_t pieces = tr_ceil_div(m->length, single_m) * tr_ceil_div(n->length, single_n);
            double cost = (double)tr_ceil_div(pieces, request->cores) * cost_of_piece(single_m, single_n) *
                          penalty(m->length, single_m) * penalty(n->length, single_n);
            if (cost < best) {
                best = cost;
                tiling->usedCoreNum = TR_MIN(pieces, request->cores);
                tiling->singleCoreM = single_m;
                tiling->singleCoreN = single_n;
            }
        }
    }
    tiling->singleCoreK = TR_MIN(asked_or(request->k.single, request->k.length), request->k.length);
}

typedef struct choices {
    int64_t least, most, step;
} choices;

static choices base_choices(const tr_tiling_axis *axis, int64_t single, int64_t step) {
    int64_t whole = tr_round_up(single, step);
    if (axis->base > 0)
        return (choices){TR_MIN(axis->base, whole), TR_MIN(axis->base, whole), step};
    int64_t most = TR_MIN(whole, asked_or(axis->most_base, MOST_BASE));
    return (choices){TR_MIN((int64_t)tr_round_up(asked_or(axis->least_base, 1), step), whole), most, step};
}

/* How deep a block may be for `copies` of each factor's to fit in L0, and one of each in L1. */
static int64_t deepest(const tr_tiling_request *request, int64_t m, int64_t n, int64_t copies) {
    int64_t a_bytes = tr_dtype_bytes(request->a.dtype, m), b_bytes = tr_dtype_bytes(request->b.dtype, n);
    int64_t in_l0 = TR_MIN(request->l0a_bytes / a_bytes, request->l0b_bytes / b_bytes) / copies;
    return TR_MIN(in_l0, (int64_t)request->l1_bytes / (a_bytes + b_bytes));
}

static bool sums_fit(const tr_tiling_request *request, int64_t m, int64_t n) {
    /* Left to choose, leave half of UB to the kernel. */
    bool fixed = request->m.base > 0 && request->n.base > 0;
    uint64_t ub_bytes = fixed ? request->ub_bytes : request->ub_bytes / 2;
    return (uint64_t)(m * n) <= request->l0c_bytes / SUM_BYTES &&
           (!(request->c.in_ub || request->stages_in_ub) ||
            tr_dtype_bytes(request->c.dtype, m * n) <= ub_bytes);
}

static bool choose_base(const tr_tiling_request *request, tr_cube_tiling *tiling) {
    choices ms = base_choices(&request->m, tiling->singleCoreM, granule(&request->a, request->a.transposed));
    choices ns = base_choices(&request->n, tiling->singleCoreN, granule(&request->b, !request->b.transposed));
    choices ks = base_choices(&request->k, tiling->singleCoreK, granule(&request->a, true));
    if (request->k.base <= 0 && request->k.most_base <= 0)
        ks.most = TR_MAX(TR_MIN(ks.most, MOST_BASE_K), ks.least);
    double best = INFINITY;
    for (int64_t m = ms.least; m <= ms.most && sums_fit(request, m, ns.least); m += ms.step) {
        for (int64_t n = ns.least; n <= ns.most && sums_fit(request, m, n); n += ns.step) {
            double blocks =
                (double)(tr_ceil_div(tiling->singleCoreM, m) * tr_ceil_div(tiling->singleCoreN, n));
            double cost = blocks * cost_of_piece(m, n) * penalty(tiling->singleCoreM, m) *
                          penalty(tiling->singleCoreN, n);
            if (cost < best && deepest(request, m, n, 1) >= ks.least) {
                best = cost;
                tiling->baseM = m;
                tiling->baseN = n;
                tiling->baseK =
                    TR_MAX(TR_MIN(deepest(request, m, n, 2), ks.most) / ks.step * ks.step, ks.least);
            }
        }
    }
    return best < INFINITY;
}

/* As many blocks as the room holds: all of them, all of one strip along K, or two halves that take turns. */
static void choose_depth(int64_t room, int64_t strips, int64_t deep, int32_t *depth, int32_t *step) {
    *step = room >= deep ? deep : 1;
    while (room < deep && *step * 4 <= room) /* the vendor's steps are powers of two */
        *step *= 2;
    *depth = room >= 2 * *step && (strips > 1 || *step < deep) ? 2 * *step : *step;
}

static void fill_buffers(const tr_tiling_request *request, tr_cube_tiling *tiling) {
    int64_t a_block = tr_dtype_bytes(request->a.dtype, (uint64_t)tiling->baseM * tiling->baseK);
    int64_t b_block = tr_dtype_bytes(request->b.dtype, (uint64_t)tiling->baseN * tiling->baseK);
    int64_t c_block = (int64_t)tiling->baseM * tiling->baseN * SUM_BYTES;
    int64_t bias = request->has_bias ? tiling->baseN * SUM_BYTES : 0;
    int64_t room = TR_MAX(((int64_t)request->l1_bytes - bias) / (a_block + b_block), 1);
    int64_t deep = tr_ceil_div(tiling->singleCoreK, tiling->baseK);
    choose_depth(room, tr_ceil_div(tiling->singleCoreM, tiling->baseM), deep, &tiling->depthA1,
                 &tiling->stepKa);
    choose_depth(room, tr_ceil_div(tiling->singleCoreN, tiling->baseN), deep, &tiling->depthB1,
                 &tiling->stepKb);
    tiling->stepM = tiling->stepN = 1;
    tiling->dbL0A = (uint64_t)a_block * 2 <= request->l0a_bytes ? 2 : 1;
    tiling->dbL0B = (uint64_t)b_block * 2 <= request->l0b_bytes ? 2 : 1;
    tiling->dbL0C = (uint64_t)c_block * 2 <= request->l0c_bytes ? 2 : 1;
    tiling->shareL1Size = tiling->depthA1 * a_block + tiling->depthB1 * b_block + bias;
    tiling->shareL0CSize = tiling->dbL0C * c_block;
    tiling->transLength = request->stages_in_ub ? TR_MAX(c_block, TR_MAX(a_block, b_block)) : 0;
    tiling->shareUbSize = tiling->transLength;
}

static bool is_factor_type(tr_dtype dtype) {
    return dtype == TR_FLOAT16 || dtype == TR_BFLOAT16 || dtype == TR_FLOAT32 || dtype == TR_INT8 ||
           dtype == TR_UINT8 || dtype == TR_INT4;
}

static const char *objection(const tr_tiling_request *request) {
    if (request->m.length <= 0 || request->n.length <= 0 || request->k.length <= 0)
        return "M, N and K must be positive";
    if (request->cores <= 0 || request->cores > UINT16_MAX)
        return "SetDim takes 1 to 65535 cores";
    if (!is_factor_type(request->a.dtype) || !is_factor_type(request->b.dtype) ||
        !tr_dtype_bits(request->c.dtype))
        return "A and B must be float16, bfloat16, float32, int8 or int4, and C must have a type";
    if (asked_or(request->m.base, 0) % TR_FRACTAL_LINES || asked_or(request->n.base, 0) % TR_FRACTAL_LINES ||
        asked_or(request->k.base, 0) % tr_fractal_width(request->a.dtype))
        return "SetFixSplit takes whole fractals: multiples of 16 for baseM and baseN, of 32 bytes for baseK";
    return NULL;
}

/* A block that is fixed at the whole of a short axis, as for a vector, works on a card. */
static void round_up_whole_base(tr_tiling_axis *axis) {
    if (axis->base > 0 && axis->base >= axis->length)
        axis->base = (int32_t)TR_MIN(tr_whole_fractal_lines(axis->base), INT32_MAX);
}

bool tr_matmul_tile(const tr_tiling_request *asked, tr_cube_tiling *tiling) {
    tr_tiling_request rounded = *asked;
    const tr_tiling_request *request = &rounded;
    round_up_whole_base(&rounded.m);
    round_up_whole_base(&rounded.n);
    const char *reason = objection(request);
    if (!reason) {
        split_over_cores(request, tiling);
        if (choose_base(request, tiling)) {
            fill_buffers(request, tiling);
            return true;
        }
        reason = "no block of the size asked for fits in L0A, L0B, L0C, L1 and UB";
    }
    /* GetTiling can only return -1, which by itself tells the user nothing. */
    tr_say(stderr, "toprope: GetTiling fails for M = %d, N = %d, K = %d: %s\n", request->m.length,
           request->n.length, request->k.length, reason);
    return false;
}

/* Factors of every type and layout are packed as floats, so one inner loop serves them all. A block of A
 * stays in the L2 cache while panels of B, packed just before their use, pass through L1. */
#include "sim/isa/cube/gemm.h"

#include "base/dtype.h"
#include "sim/isa/cube/gemm_kernels.h"

#include <pthread.h>
#include <string.h>

enum {
    LINE_BYTES = 64
};

typedef struct scratch {
    float a[TR_GEMM_BLOCK_ROWS * TR_GEMM_A_STRIDE];
    float b[TR_GEMM_BLOCK_DEPTH * TR_GEMM_MAX_TILE_COLUMNS];
    float sums[TR_GEMM_BLOCK_ROWS * TR_GEMM_C_STRIDE];
    uint32_t integer_sums[TR_GEMM_BLOCK_ROWS * TR_GEMM_C_STRIDE];
    float turning[TR_GEMM_RUN * TR_GEMM_A_STRIDE];
} scratch;

static pthread_key_t scratch_key;

__attribute__((constructor)) static void create_scratch_key(void) {
    pthread_key_create(&scratch_key, free);
}

/* One for each thread: an instruction runs to its end without yielding to another core. */
static scratch *thread_scratch(void) {
    void *memory = pthread_getspecific(scratch_key);
    if (!memory) {
        memory = tr_alloc(1, sizeof(scratch) + LINE_BYTES);
        pthread_setspecific(scratch_key, memory);
    }
    return (scratch *)tr_round_up((uintptr_t)memory, LINE_BYTES);
}

typedef struct block {
    uint32_t row, column, rows, columns;
} block;

static tr_matrix plain_matrix(void *values, tr_dtype dtype, size_t stride) {
    return (tr_matrix){values, dtype, tr_layout_nd(stride)};
}

/* Whole squares of halves need no staging, if each of their lines is in one piece. */
static bool turn_directly(float *to, size_t stride, const tr_matrix *lines, uint32_t length) {
    const tr_matrix_layout *layout = &lines->layout;
    bool is_fractal = layout->run == TR_GEMM_RUN && layout->first_element % TR_GEMM_RUN == 0;
    if (lines->dtype != TR_FLOAT16 || length % TR_GEMM_RUN || (layout->run && !is_fractal) ||
        (layout->band_stride && layout->first_line % TR_FRACTAL_LINES))
        return false;
    for (uint32_t done = 0, piece = layout->run ? TR_GEMM_RUN : length; done < length; done += piece)
        tr_gemm_kernels.turn_halves(to + done * stride, stride,
                                    lines->address + tr_layout_offset(layout, 0, done) * sizeof(uint16_t),
                                    layout->line_stride, piece);
    return true;
}

static void pack_turned(float *to, size_t stride, tr_matrix factor, block part, float *turning) {
    for (uint32_t done = 0; done < part.columns; done += TR_GEMM_RUN) {
        uint32_t lines = TR_MIN(TR_GEMM_RUN, part.columns - done);
        tr_matrix source = tr_matrix_from(factor, part.column + done, part.row);
        if (lines == TR_GEMM_RUN && turn_directly(to + done, stride, &source, part.rows))
            continue;
        tr_matrix_move(plain_matrix(turning, TR_FLOAT32, TR_GEMM_A_STRIDE), source, lines, part.rows, NULL);
        uint32_t squared = lines == TR_GEMM_RUN ? part.rows - part.rows % TR_GEMM_RUN : 0;
        tr_gemm_kernels.turn_floats(to + done, stride, turning, TR_GEMM_A_STRIDE, squared);
        for (size_t i = squared; i < part.rows; i++)
            for (size_t j = 0; j < lines; j++)
                to[i * stride + done + j] = turning[j * TR_GEMM_A_STRIDE + i];
    }
}

static void pack(float *to, size_t stride, tr_matrix factor, bool transposed, block part, unsigned hf32,
                 scratch *space) {
    if (transposed)
        pack_turned(to, stride, factor, part, space->turning);
    else
        tr_matrix_move(plain_matrix(to, TR_FLOAT32, stride), tr_matrix_from(factor, part.row, part.column),
                       part.rows, part.columns, NULL);
    if (hf32 & TR_HF32_ON && factor.dtype == TR_FLOAT32)
        for (uint32_t i = 0; i < part.rows; i++)
            for (uint32_t j = 0; j < part.columns; j++)
                to[i * stride + j] = tr_round_to_hf32(to[i * stride + j], hf32);
}

/* Whole tiles are always computed. Zeros in their spare part keep stale subnormals from slowing that. */
static void clear(void *sums, block part) {
    size_t rows = tr_round_up(part.rows, tr_gemm_kernels.row_step);
    size_t columns = tr_round_up(part.columns, tr_gemm_kernels.tile_columns);
    for (size_t i = 0; i < rows; i++)
        memset((float *)sums + i * TR_GEMM_C_STRIDE, 0, columns * sizeof(float));
}

/* One pass over part of the depth. */
typedef struct pass {
    uint32_t first, depth;
    bool goes_on; /* from the sums in the scratch memory */
    /* The whole tiles in so many rows and columns go to C, and the others to the scratch memory. */
    uint32_t final_rows, final_columns;
} pass;

static tr_gemm_target target_in(const tr_matrix *c, block part) {
    return (tr_gemm_target){c->address + tr_layout_offset(&c->layout, part.row, part.column) * sizeof(float),
                            c->layout.line_stride * sizeof(float),
                            (c->layout.run ? c->layout.run_stride : TR_GEMM_RUN) * sizeof(float)};
}

static void add_products(const tr_gemm_problem *problem, block part, pass step, scratch *space) {
    uint32_t tile_rows = tr_gemm_kernels.tile_rows, tile_columns = tr_gemm_kernels.tile_columns;
    tr_gemm_tile *tile = problem->a.dtype == TR_FLOAT32 ? tr_gemm_kernels.fused_tile : tr_gemm_kernels.tile;
    const tr_gemm_target in_c = step.final_rows ? target_in(&problem->c, part) : (tr_gemm_target){0},
                         in_scratch = {(uint8_t *)space->sums, TR_GEMM_C_STRIDE * sizeof(float),
                                       TR_GEMM_RUN * sizeof(float)};
    pack(space->a, TR_GEMM_A_STRIDE, problem->a, problem->a_transposed,
         (block){part.row, step.first, part.rows, step.depth}, problem->hf32, space);
    size_t rows = tr_round_up(part.rows, tr_gemm_kernels.row_step);
    for (size_t i = part.rows; i < rows; i++)
        memset(space->a + i * TR_GEMM_A_STRIDE, 0, step.depth * sizeof(float));
    for (uint32_t j = 0; j < part.columns; j += tile_columns) {
        block panel = {step.first, part.column + j, step.depth, TR_MIN(tile_columns, part.columns - j)};
        if (panel.columns < tile_columns)
            memset(space->b, 0, step.depth * tile_columns * sizeof(float));
        pack(space->b, tile_columns, problem->b, problem->b_transposed, panel, problem->hf32, space);
        for (size_t i = 0; i < part.rows; i += tile_rows) {
            tr_gemm_target target = i < step.final_rows && j < step.final_columns ? in_c : in_scratch;
            target.first = tr_gemm_target_at(&target, i, j);
            tile(TR_MIN(tile_rows, rows - i), step.depth, space->a + i * TR_GEMM_A_STRIDE, space->b,
                 step.goes_on ? space->sums + i * TR_GEMM_C_STRIDE + j : NULL, &target);
        }
    }
}

static void add_integer_products(const tr_gemm_problem *problem, block part, pass step, scratch *space) {
    add_products(problem, part, (pass){step.first, step.depth}, space);
    for (size_t i = 0; i < part.rows; i++)
        for (size_t at = i * TR_GEMM_C_STRIDE; at < i * TR_GEMM_C_STRIDE + part.columns; at++)
            space->integer_sums[at] += (uint32_t)(int32_t)space->sums[at];
}

static const uint8_t *end_of(const tr_matrix *matrix, uint32_t lines, uint32_t length) {
    return matrix->address +
           tr_dtype_bytes(matrix->dtype, tr_layout_offset(&matrix->layout, lines - 1, length - 1) + 1);
}

/* Whether tiles can be stored straight into C. B is still being read then. */
static bool takes_tiles(const tr_gemm_problem *problem) {
    const tr_matrix *c = &problem->c, *b = &problem->b;
    const tr_matrix_layout *layout = &c->layout;
    uint32_t n = problem->n, k = problem->k;
    if (!k || c->dtype != TR_FLOAT32 || !tr_dtype_is_floating(problem->a.dtype) ||
        !tr_finish_is_plain(&problem->finish) || problem->finish.steps.atomic || layout->band_stride)
        return false;
    bool has_runs = layout->run == TR_GEMM_RUN && layout->first_element % TR_GEMM_RUN == 0 &&
                    layout->run_stride >= problem->m * layout->line_stride;
    return (layout->run ? has_runs : layout->line_stride >= n) &&
           (end_of(c, problem->m, n) <= b->address ||
            end_of(b, problem->b_transposed ? n : k, problem->b_transposed ? k : n) <= c->address);
}

/* `rest` lies within `part`. */
static void store_sums(const tr_gemm_problem *problem, tr_matrix sums, block part, block rest) {
    tr_finish finish = problem->finish;
    if (finish.column_scales)
        finish.column_scales += (part.column + rest.column) * sizeof(uint64_t);
    tr_matrix_move(tr_matrix_from(problem->c, part.row + rest.row, part.column + rest.column),
                   tr_matrix_from(sums, rest.row, rest.column), rest.rows, rest.columns, &finish);
}

static void compute_block(const tr_gemm_problem *problem, block part, scratch *space) {
    bool integers = !tr_dtype_is_floating(problem->a.dtype);
    tr_matrix sums = integers ? plain_matrix(space->integer_sums, TR_INT32, TR_GEMM_C_STRIDE)
                              : plain_matrix(space->sums, TR_FLOAT32, TR_GEMM_C_STRIDE);
    if (integers || problem->start.address || !problem->k)
        clear(sums.address, part);
    if (problem->start.address)
        tr_matrix_move(sums, tr_matrix_from(problem->start, part.row, part.column), part.rows, part.columns,
                       NULL);
    pass step = {.goes_on = problem->start.address};
    for (; step.first < problem->k; step.first += step.depth, step.goes_on = true) {
        step.depth = TR_MIN(TR_GEMM_BLOCK_DEPTH, problem->k - step.first);
        if (step.first + step.depth == problem->k && takes_tiles(problem)) {
            step.final_rows =
                part.rows -
                (part.rows % tr_gemm_kernels.row_step ? part.rows % tr_gemm_kernels.tile_rows : 0);
            step.final_columns = part.columns - part.columns % tr_gemm_kernels.tile_columns;
        }
        (integers ? add_integer_products : add_products)(problem, part, step, space);
    }
    store_sums(problem, sums, part,
               (block){0, step.final_columns, step.final_rows, part.columns - step.final_columns});
    store_sums(problem, sums, part, (block){step.final_rows, 0, part.rows - step.final_rows, part.columns});
}

void tr_gemm(const tr_gemm_problem *problem) {
    scratch *space = thread_scratch();
    for (uint64_t row = 0; row < problem->m; row += TR_GEMM_BLOCK_ROWS)
        for (uint64_t column = 0; column < problem->n; column += TR_GEMM_BLOCK_COLUMNS)
            compute_block(problem,
                          (block){row, column, TR_MIN(TR_GEMM_BLOCK_ROWS, problem->m - row),
                                  TR_MIN(TR_GEMM_BLOCK_COLUMNS, problem->n - column)},
                          space);
}

#include "sim/isa/cube/matrix.h"

#include "base/dtype.h"
#include "sim/isa/copy/atomic.h"
#include "sim/isa/copy/bytes.h"
#include "sim/isa/cube/gemm_kernels.h"
#include "sim/isa/vector/span.h"

#include <math.h>
#include <string.h>

enum {
    /* Far more than any local memory holds. It keeps a wild shape from exhausting the host's memory. */
    MAX_RECTANGLES = 1 << 18,
    CHUNK = 256
};

/* A part of a matrix whose lines are each in one piece, and evenly spaced. */
typedef struct rectangle {
    uint32_t line, element, lines, length;
} rectangle;

static uint32_t even_lines(const tr_matrix_layout *layout, uint32_t line, uint32_t limit) {
    uint32_t in_band = TR_FRACTAL_LINES - (layout->first_line + line) % TR_FRACTAL_LINES;
    return layout->band_stride ? TR_MIN(in_band, limit) : limit;
}

static uint32_t unbroken_length(const tr_matrix_layout *layout, uint32_t element, uint32_t limit) {
    return layout->run ? TR_MIN(layout->run - (layout->first_element + element) % layout->run, limit) : limit;
}

/* Steps through the rectangles that two layouts share. `part` starts zeroed. */
static bool next_rectangle(const tr_matrix_layout *one, const tr_matrix_layout *other, uint32_t lines,
                           uint32_t length, rectangle *part) {
    part->element += part->length;
    if (part->element == length) {
        part->element = 0;
        part->line += part->lines;
    }
    if (!length || part->line == lines)
        return false;
    part->lines = even_lines(one, part->line, even_lines(other, part->line, lines - part->line));
    part->length =
        unbroken_length(one, part->element, unbroken_length(other, part->element, length - part->element));
    return true;
}

/* Describing */

static tr_access *touch_rectangle(tr_effects *effects, const tr_instruction *instruction,
                                  const tr_matrix_use *use, const rectangle *part) {
    const tr_operand *operand = &instruction->operand[use->operand];
    uint64_t bits = tr_dtype_bits((tr_dtype)operand->dtype);
    uint64_t first_bit = (use->offset + tr_layout_offset(&use->layout, part->line, part->element)) * bits;
    tr_access *access = tr_effects_touch(effects, instruction, use->operand, use->pipe, use->flags,
                                         tr_ceil_div(first_bit % 8 + part->length * bits, 8));
    access->address = (uint8_t *)((uintptr_t)operand->address + first_bit / 8);
    if (!first_bit)
        access->alignment = tr_cube_alignment((tr_memory)operand->memory);
    if (use->layout.line_stride == part->length)
        access->bytes = tr_ceil_div(first_bit % 8 + (uint64_t)part->lines * part->length * bits, 8);
    else
        access->inner = (struct tr_access_step){part->lines, (int64_t)(use->layout.line_stride * bits / 8)};
    return access;
}

static bool has_room(tr_effects *effects) {
    if (effects->accesses.count >= MAX_RECTANGLES)
        effects->unsupported = "a matrix cut into more than 131,072 columns of fractals";
    return !effects->unsupported;
}

void tr_matrix_touch(tr_effects *effects, const tr_instruction *instruction, const tr_matrix_use *use,
                     uint32_t lines, uint32_t length) {
    for (rectangle part = {0};
         next_rectangle(&use->layout, &use->layout, lines, length, &part) && has_room(effects);)
        touch_rectangle(effects, instruction, use, &part);
}

void tr_matrix_touch_move(tr_effects *effects, const tr_instruction *instruction, const tr_matrix_use *to,
                          const tr_matrix_use *from, uint32_t lines, uint32_t length) {
    for (rectangle part = {0};
         next_rectangle(&to->layout, &from->layout, lines, length, &part) && has_room(effects);) {
        touch_rectangle(effects, instruction, from, &part);
        touch_rectangle(effects, instruction, to, &part)->sources = 1;
    }
}

unsigned tr_fixpipe_write_flags(const tr_fixpipe_steps *steps) {
    return steps->atomic ? TR_ACCESS_READ | TR_ACCESS_WRITE | TR_ACCESS_ATOMIC : TR_ACCESS_WRITE;
}

tr_pipe tr_cube_copy_pipe(tr_memory to, tr_memory from, const tr_unit *unit) {
    if (from == TR_MEMORY_GM)
        return TR_PIPE_MTE2;
    if (from == TR_MEMORY_L1)
        return to == TR_MEMORY_GM ? TR_PIPE_MTE3 : TR_PIPE_MTE1;
    if (from == TR_MEMORY_L0C && tr_soc_has(unit->soc, TR_CHIP_FIXPIPE))
        return TR_PIPE_FIX;
    return to == TR_MEMORY_UB || to == TR_MEMORY_L0C ? TR_PIPE_V : TR_PIPE_MTE3;
}

uint16_t tr_cube_alignment(tr_memory memory) {
    static const uint16_t bytes[TR_MEMORY_COUNT] = {[TR_MEMORY_UB] = TR_BLOCK_BYTES,
                                                    [TR_MEMORY_L1] = TR_BLOCK_BYTES,
                                                    [TR_MEMORY_L0A] = TR_FRACTAL_BYTES,
                                                    [TR_MEMORY_L0B] = TR_FRACTAL_BYTES,
                                                    [TR_MEMORY_L0C] = 64,
                                                    [TR_MEMORY_BIAS] = 64,
                                                    [TR_MEMORY_FIXPIPE] = 128};
    return bytes[memory];
}

/* Moving */

tr_finish tr_finish_of(const tr_fixpipe_steps *steps, const tr_instruction *instruction,
                       const tr_unit *unit) {
    const uint8_t *scales =
        steps->scales_operand ? instruction->operand[steps->scales_operand].address : NULL;
    return (tr_finish){*steps, scales, tr_soc_has(unit->soc, TR_CHIP_SATURATES)};
}

static tr_gemm_convert *fast_conversion(tr_dtype to, tr_dtype from) {
    if (to == TR_FLOAT16)
        return from == TR_FLOAT32 ? tr_gemm_kernels.half_from_float : NULL;
    if (to != TR_FLOAT32)
        return NULL;
    return from == TR_FLOAT16    ? tr_gemm_kernels.half_to_float
           : from == TR_BFLOAT16 ? tr_gemm_kernels.bfloat16_to_float
           : from == TR_INT8     ? tr_gemm_kernels.int8_to_float
                                 : NULL;
}

static double finish_value(double value, const tr_finish *finish, uint32_t column, tr_dtype dtype) {
    if (finish->steps.relu && value < 0)
        value = 0;
    if (finish->steps.scales) {
        uint64_t scale = finish->steps.scale;
        if (finish->column_scales)
            memcpy(&scale, finish->column_scales + column * sizeof scale, sizeof scale);
        value = (float)value * tr_fixpipe_factor(scale);
        /* The product is rounded to 9 bits before the offset is added. */
        if (tr_dtype_bits(dtype) <= 8)
            value = fmin(fmax(nearbyint(value), -256), 255) + tr_fixpipe_offset(scale);
    }
    if (finish->saturates && dtype == TR_FLOAT16)
        value = isnan(value) ? 0 : fmin(fmax(value, -65504), 65504);
    return value;
}

/* One side of a rectangle, in elements from `address`. */
typedef struct lines_at {
    uint8_t *address;
    tr_dtype dtype;
    uint64_t first, stride;
} lines_at;

static uint8_t *line_address(const lines_at *side, uint32_t line) {
    return side->address + (side->first + line * side->stride) * tr_dtype_bits(side->dtype) / 8;
}

static bool starts_on_bytes(const lines_at *side) {
    return side->dtype != TR_INT4 || (side->first | side->stride) % 2 == 0;
}

/* A fractal's line is one block or two, which is too short to be worth a call of its own. */
static void copy_lines(const lines_at *to, const lines_at *from, uint32_t lines, size_t bytes) {
    uint8_t *out = line_address(to, 0), *in = line_address(from, 0);
    size_t out_step = (size_t)(line_address(to, 1) - out), in_step = (size_t)(line_address(from, 1) - in);
    if (bytes == TR_BLOCK_BYTES || bytes == 2 * TR_BLOCK_BYTES)
        for (size_t at = 0; at < bytes; at += TR_BLOCK_BYTES)
            tr_isa_bytes.blocks(out + at, out_step, in + at, in_step, lines);
    else
        for (size_t line = 0; line < lines; line++)
            memmove(out + line * out_step, in + line * in_step, bytes);
}

static void convert_rectangle(const lines_at *to, const lines_at *from, const rectangle *part,
                              const tr_finish *finish) {
    bool plain = tr_finish_is_plain(finish);
    tr_gemm_convert *convert = fast_conversion(to->dtype, from->dtype);
    uint64_t bits = (uint64_t)part->length * tr_dtype_bits(to->dtype);
    if (plain && convert) {
        convert(line_address(to, 0), to->stride, line_address(from, 0), from->stride, part->lines,
                part->length);
    } else if (plain && to->dtype == from->dtype && bits % 8 == 0 && starts_on_bytes(to) &&
               starts_on_bytes(from)) {
        copy_lines(to, from, part->lines, bits / 8);
    } else if (plain && to->dtype == TR_BFLOAT16 && from->dtype == TR_FLOAT32) {
        for (uint32_t line = 0; line < part->lines; line++)
            tr_span_convert(line_address(to, line), to->dtype, line_address(from, line), from->dtype,
                            part->length);
    } else {
        for (uint32_t line = 0; line < part->lines; line++) {
            for (uint32_t i = 0; i < part->length; i++) {
                double value =
                    tr_dtype_load(from->dtype, from->address, from->first + line * from->stride + i);
                tr_dtype_store(to->dtype, to->address, to->first + line * to->stride + i,
                               finish_value(value, finish, part->element + i, to->dtype));
            }
        }
    }
}

static void combine_rectangle(const lines_at *to, const lines_at *from, const rectangle *part,
                              const tr_finish *finish) {
    uint64_t chunk[CHUNK];
    lines_at staged = {(uint8_t *)chunk, to->dtype, 0, 0};
    for (uint32_t line = 0; line < part->lines; line++) {
        for (uint32_t done = 0; done < part->length; done += CHUNK) {
            rectangle piece = {.element = part->element + done, 1, TR_MIN(CHUNK, part->length - done)};
            lines_at source = {from->address, from->dtype, from->first + line * from->stride + done, 0};
            convert_rectangle(&staged, &source, &piece, finish);
            tr_isa_store_atomically((tr_atomic)finish->steps.atomic, to->dtype,
                                    line_address(to, line) + tr_dtype_bytes(to->dtype, done), staged.address,
                                    tr_dtype_bytes(to->dtype, piece.length));
        }
    }
}

static lines_at lines_of(const tr_matrix *matrix, const rectangle *part) {
    return (lines_at){matrix->address, matrix->dtype,
                      tr_layout_offset(&matrix->layout, part->line, part->element),
                      matrix->layout.line_stride};
}

/* Elements from one rectangle to the next beside it, if all as long as `part` are that far apart; or 0. */
static uint64_t column_step(const tr_matrix_layout *layout, const rectangle *part) {
    return !layout->run ? part->length : layout->run == part->length ? layout->run_stride : 0;
}

/* Moves `part` and the like rectangles beside it, a few lines of all at a time: the lines of a whole column
 * would fall in a few sets of the cache. Gives how many, or 0 if they need more than a conversion. */
static uint32_t move_columns(const tr_matrix *to, const tr_matrix *from, const rectangle *part,
                             uint32_t length) {
    tr_gemm_convert *convert = fast_conversion(to->dtype, from->dtype);
    uint64_t to_bytes = tr_dtype_bits(to->dtype) / 8, from_bytes = tr_dtype_bits(from->dtype) / 8;
    uint64_t to_step = column_step(&to->layout, part) * to_bytes, bytes = part->length * to_bytes,
             from_step = column_step(&from->layout, part) * from_bytes;
    uint32_t columns = (length - part->element) / part->length;
    if (columns < 2 || !to_step || !from_step ||
        (!convert && (to->dtype != from->dtype || bytes % TR_BLOCK_BYTES)))
        return 0;
    lines_at out = lines_of(to, part), in = lines_of(from, part);
    /* Columns that overlap must be written in their order. */
    if (to->layout.run ? to_step < part->lines * out.stride * to_bytes : out.stride < length)
        return 0;
    for (uint32_t line = 0; line < part->lines; line += TR_FRACTAL_LINES) {
        uint32_t lines = TR_MIN(TR_FRACTAL_LINES, part->lines - line);
        uint8_t *target = line_address(&out, line), *source = line_address(&in, line);
        for (uint32_t column = 0; column < columns; column++, target += to_step, source += from_step) {
            if (convert)
                convert(target, out.stride, source, in.stride, lines, part->length);
            for (size_t at = 0; !convert && at < bytes; at += TR_BLOCK_BYTES)
                tr_isa_bytes.blocks(target + at, out.stride * to_bytes, source + at, in.stride * from_bytes,
                                    lines);
        }
    }
    return columns;
}

void tr_matrix_move(tr_matrix to, tr_matrix from, uint32_t lines, uint32_t length, const tr_finish *finish) {
    static const tr_finish nothing;
    finish = finish ? finish : &nothing;
    for (rectangle part = {0}; next_rectangle(&to.layout, &from.layout, lines, length, &part);) {
        uint32_t columns =
            tr_finish_is_plain(finish) && !finish->steps.atomic ? move_columns(&to, &from, &part, length) : 0;
        if (columns) {
            part.length *= columns;
            continue;
        }
        lines_at destination = lines_of(&to, &part), source = lines_of(&from, &part);
        (finish->steps.atomic ? combine_rectangle : convert_rectangle)(&destination, &source, &part, finish);
    }
}

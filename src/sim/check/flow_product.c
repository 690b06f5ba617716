/* Follows taints through a matrix product. An element of C depends on its row of A, its
 * column of B, its column's bias and scale, and what it was added to. */
#include "base/dtype.h"
#include "sim/check/areas.h"
#include "sim/check/flow.h"
#include "toprope/cube.h"

enum {
    C,
    A,
    B
};

typedef struct tracer {
    tr_flow *flow;
    const tr_step *step;
    const tr_product_parameters *product;
    const tr_touch *write;
    tr_ranges taints[TR_MAX_OPERANDS]; /* by bit address */
    tr_ranges rows, columns;           /* of C, by index */
} tracer;

/* Consecutive elements of one line. */
typedef struct stretch {
    uint32_t line, first, end;
} stretch;

static void locate(tracer *self, const tr_piece *piece) {
    TR_EACH_RUN(run, piece->touch) {
        uint64_t shift = (run->first - run->offset) * 8;
        tr_ranges_set(&self->taints[piece->touch->access->operand],
                      TR_MAX(piece->first + shift, run->first * 8), TR_MIN(piece->end + shift, run->end * 8),
                      (tr_mark){.taint = piece->taint});
    }
}

/* Shortens `part` to what the layout keeps in one piece, and gives the bits that hold it. */
static tr_marked_range bits_of(const tr_operand *operand, const tr_matrix_layout *layout, stretch *part) {
    if (layout->run)
        part->end = TR_MIN(part->end,
                           part->first + layout->run - (layout->first_element + part->first) % layout->run);
    uint64_t width = tr_dtype_bits(operand->dtype);
    uint64_t first =
        (uintptr_t)operand->address * 8 + tr_layout_offset(layout, part->line, part->first) * width;
    return (tr_marked_range){.first = first, .end = first + (part->end - part->first) * width};
}

typedef void visitor(tracer *self, stretch part, tr_mark mark);

static void taint_result(tracer *self, stretch whole, tr_mark mark) {
    for (stretch part = whole; part.first < whole.end; part = (stretch){whole.line, part.end, whole.end}) {
        tr_marked_range bits = bits_of(self->write->operand, &self->product->c, &part);
        tr_flow_put(self->flow, self->write, bits.first, bits.end, mark.taint);
    }
}

static void line_is_row(tracer *self, stretch part, tr_mark mark) {
    tr_ranges_set(&self->rows, part.line, part.line + 1, mark);
}

static void elements_are_rows(tracer *self, stretch part, tr_mark mark) {
    tr_ranges_set(&self->rows, part.first, part.end, mark);
}

static void line_is_column(tracer *self, stretch part, tr_mark mark) {
    tr_ranges_set(&self->columns, part.line, part.line + 1, mark);
}

static void elements_are_columns(tracer *self, stretch part, tr_mark mark) {
    tr_ranges_set(&self->columns, part.first, part.end, mark);
}

static void visit_taints(tracer *self, unsigned index, tr_matrix_layout layout, uint32_t lines,
                         uint32_t length, visitor *visit) {
    const tr_operand *operand = &self->step->record->operand[index];
    uint64_t width = tr_dtype_bits(operand->dtype);
    for (uint32_t line = 0; self->taints[index].count && line < lines; line++) {
        for (stretch part = {line, 0, length}; part.first < length;
             part = (stretch){line, part.end, length}) {
            tr_marked_range all = bits_of(operand, &layout, &part);
            for (tr_marked_range bits = {.end = all.first};
                 tr_ranges_next(&self->taints[index], &bits, all.end);)
                visit(self,
                      (stretch){line, part.first + (uint32_t)((bits.first - all.first) / width),
                                part.first + (uint32_t)tr_ceil_div(bits.end - all.first, width)},
                      bits.mark);
        }
    }
}

static void trace(tracer *self) {
    const tr_product_parameters *product = self->product;
    uint32_t m = product->m, n = product->n, k = product->k;
    if (product->a_transposed)
        visit_taints(self, A, product->a, k, m, elements_are_rows);
    else
        visit_taints(self, A, product->a, m, k, line_is_row);
    if (product->b_transposed)
        visit_taints(self, B, product->b, n, k, line_is_column);
    else
        visit_taints(self, B, product->b, k, n, elements_are_columns);
    if (product->bias_operand)
        visit_taints(self, product->bias_operand, tr_layout_nd(0), 1, n, elements_are_columns);
    if (product->steps.scales_operand)
        visit_taints(self, product->steps.scales_operand, tr_layout_nd(0), 1, n, elements_are_columns);

    visit_taints(self, C, product->c, m, n, taint_result);
    for (uint32_t row = 0; row < m; row++) {
        const tr_marked_range *whole = tr_ranges_at(&self->rows, row);
        if (whole)
            taint_result(self, (stretch){row, 0, n}, whole->mark);
        for (tr_marked_range part = {0}; !whole && tr_ranges_next(&self->columns, &part, n);)
            taint_result(self, (stretch){row, (uint32_t)part.first, (uint32_t)part.end}, part.mark);
    }
}

static void trace_pieces(tr_flow *flow, const tr_step *step, bool weak_ones) {
    tracer self = {flow, step, step->record->parameters};
    for (size_t i = 0; i < flow->pieces.count; i++) {
        if ((bool)flow->pieces.items[i].taint.is_weak == weak_ones) {
            locate(&self, &flow->pieces.items[i]);
            self.write = tr_step_end(step) - 1;
        }
    }
    if (!self.write)
        return;
    trace(&self);
    for (int i = 0; i < TR_MAX_OPERANDS; i++)
        tr_ranges_free(&self.taints[i]);
    tr_ranges_free(&self.rows);
    tr_ranges_free(&self.columns);
}

void tr_flow_trace_product(tr_flow *flow, const tr_step *step) {
    trace_pieces(flow, step, true);
    trace_pieces(flow, step, false);
}

typedef enum padding {
    ZEROS,
    VALUES,
    GARBAGE
} padding;

static padding padding_of(tr_flow *flow, const tr_operand *factor, const tr_matrix_layout *layout,
                          uint32_t k) {
    stretch rest = {0, k, (uint32_t)tr_round_up(k, TR_BLOCK_BYTES)};
    tr_marked_range bits = bits_of(factor, layout, &rest);
    if (tr_ranges_any(flow->local, bits.first, bits.end))
        return GARBAGE;
    return tr_bytes_are_zero(bits.first / 8, bits.end / 8) ? ZEROS : VALUES;
}

bool tr_step_pads_depth(const tr_step *step) {
    const tr_product_parameters *product = step->record->parameters;
    return tr_dtype_bits(step->record->operand[A].dtype) == 8 && product->k % TR_BLOCK_BYTES && product->m &&
           product->n;
}

bool tr_flow_pads_depth_with_garbage(tr_flow *flow, const tr_step *step) {
    const tr_product_parameters *product = step->record->parameters;
    const tr_operand *operands = step->record->operand;
    padding left = padding_of(flow, &operands[A], &product->a, product->k);
    padding right = padding_of(flow, &operands[B], &product->b, product->k);
    return left != ZEROS && right != ZEROS && (left == GARBAGE || right == GARBAGE);
}

/* Gives each run of links that have steps a generated loop, in which their results stay in registers. */
#include "base/alloc.h"
#include "sim/fastpath/program.h"
#include "toprope/elements/bits.h"

#include <string.h>

enum {
    LINE = TR_HOST_LINE_BYTES
};

/* A loop for the links from `first` to `end`. The arrays go by a link's position. */
typedef struct drafting {
    tr_program *program;
    const tr_sequence *sequence;
    unsigned first, end;
    tr_draft draft;
    tr_program_loop *loop;
    tr_term results[TR_MAX_LINKS], scalars[TR_MAX_LINKS];
} drafting;

static tr_term add_array(drafting *self, const void **pointer, unsigned width) {
    tr_term array = tr_draft_array(&self->draft, width);
    self->loop->arrays[array.index] = pointer;
    return array;
}

static tr_term term_of(drafting *self, unsigned position, tr_source source) {
    if (tr_sequence_link(self->sequence, position)->operation.origin[source] == TR_ORIGIN_NONE)
        return (tr_term){TR_TERM_NONE};
    unsigned maker = tr_sequence_maker(self->sequence, position, source);
    if (maker >= self->first && maker < position)
        return self->results[maker];
    tr_program_call *call = &self->program->calls[position];
    return add_array(self, tr_call_source(call, source), tr_call_width(call, source));
}

static uint64_t wanted_afterwards(const drafting *self) {
    uint64_t wanted = self->sequence->kept | UINT64_C(1) << (self->end - 1);
    for (unsigned later = self->end; later < self->sequence->length; later++)
        for (tr_source source = 0; source < TR_SOURCES; source++)
            if (tr_sequence_maker(self->sequence, later, source) < TR_MAX_LINKS)
                wanted |= UINT64_C(1) << tr_sequence_maker(self->sequence, later, source);
    return wanted;
}

static bool write_recipe(drafting *self) {
    tr_draft *draft = memset(&self->draft, 0, sizeof self->draft);
    for (unsigned i = self->first; i < self->end; i++) {
        const tr_program_call *call = &self->program->calls[i];
        tr_terms in = {.scalar = tr_draft_constant(draft, tr_float_bits(call->span.scalar[0].real))};
        in.x = term_of(self, i, TR_SOURCE_X);
        in.y = term_of(self, i, TR_SOURCE_Y);
        in.z = term_of(self, i, TR_SOURCE_Z);
        self->scalars[i] = in.scalar;
        self->results[i] = tr_draft_instruction(draft, &call->span, call->compute == tr_span_copy, in);
    }
    uint64_t wanted = wanted_afterwards(self);
    for (unsigned i = self->first; i < self->end; i++) {
        tr_program_call *call = &self->program->calls[i];
        if (wanted >> i & 1)
            tr_draft_store(draft, self->results[i],
                           add_array(self, (const void **)&call->span.out, tr_call_width(call, TR_SOURCES)));
    }
    return tr_loop_suits(&draft->recipe);
}

/* Leaves `end` after the longest run from `first` that makes a recipe, or one link on if there is none. */
static bool write_longest_recipe(drafting *self) {
    self->end = self->first + 1;
    if (!write_recipe(self))
        return false;
    while (self->end < self->sequence->length && !(self->sequence->recount >> self->end & 1)) {
        self->end++;
        if (!write_recipe(self)) {
            self->end--;
            return write_recipe(self);
        }
    }
    return true;
}

static void add_loop(drafting *self) {
    tr_program_loop *loop = self->loop;
    tr_recipe *recipe = &self->draft.recipe;
    bool stores = !self->sequence->kept && self->end == self->sequence->length;
    loop->length = self->end - self->first;
    /* One link is as quick in its own routine, but that cannot stream. */
    loop->code = loop->length > 1 || stores ? tr_loop_for(recipe) : NULL;
    if (!loop->code)
        return;
    recipe->streams = true;
    loop->streaming_code = stores ? tr_loop_for(recipe) : NULL;
    loop->array_count = recipe->array_count;
    memcpy(loop->width, recipe->width, sizeof loop->width);
    memcpy(loop->frame.constants, self->draft.constants, sizeof loop->frame.constants);
    for (unsigned i = self->first; i < self->end; i++)
        self->program->calls[i].scalar = &loop->frame.constants[self->scalars[i].index];
    self->program->calls[self->first].loop = loop;
    self->program->loop_count++;
}

void tr_program_add_loops(tr_program *program, const tr_sequence *sequence) {
    drafting self = {program, sequence};
    for (; self.first < sequence->length && program->loop_count < TR_PROGRAM_LOOPS; self.first = self.end) {
        self.loop = &program->loops[program->loop_count];
        if (write_longest_recipe(&self))
            add_loop(&self);
    }
}

static void aim(tr_program_loop *loop, const tr_loop *code, size_t first, size_t count) {
    for (unsigned i = 0; i < loop->array_count; i++)
        loop->frame.arrays[i] = (const uint8_t *)*loop->arrays[i] + first * loop->width[i];
    loop->frame.count = count;
    loop->frame.ahead = tr_read_ahead_for(loop, count / code->turn * code->fetches, code->effort);
}

/* Computes the line's worth of elements from `start`, and stores those from `first` to `end`. */
static bool store_part_of_line(tr_program_loop *loop, size_t start, size_t first, size_t end) {
    unsigned last = loop->array_count - 1, width = loop->width[last];
    uint8_t line[LINE];
    aim(loop, loop->code, start, LINE / width);
    loop->frame.arrays[last] = line;
    if (loop->code->run(&loop->frame) < LINE / width)
        return false;
    memcpy((uint8_t *)*loop->arrays[last] + first * width, line + (first - start) * width,
           (end - first) * width);
    return true;
}

/* Only whole lines are streamed. */
static size_t stream(tr_program_loop *loop, size_t count) {
    unsigned last = loop->array_count - 1, width = loop->width[last], line = LINE / width;
    size_t lead = -(uintptr_t)*loop->arrays[last] % LINE / width, whole = (count - lead) & -(size_t)line;
    if (lead && !store_part_of_line(loop, 0, 0, lead))
        return 0;
    aim(loop, loop->streaming_code, lead, whole);
    size_t done = lead + loop->streaming_code->run(&loop->frame);
    return done == lead + whole && done < count && store_part_of_line(loop, count - line, done, count) ? count
                                                                                                       : done;
}

size_t tr_program_run_loop(tr_program_loop *loop, size_t count, bool streams) {
    if (streams && loop->streaming_code && count >= LINE)
        return stream(loop, count);
    if (loop->length == 1)
        return 0;
    aim(loop, loop->code, 0, count);
    return loop->code->run(&loop->frame);
}

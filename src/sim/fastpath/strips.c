/* Runs a program. */
#include "base/alloc.h"
#include "sim/fastpath/program.h"
#include "sim/isa/copy/bytes.h"
#include "sim/simd/half_tables.h"

#include <string.h>

enum {
    LINE = TR_HOST_LINE_BYTES
};

/* In elements. */
typedef struct progress {
    size_t done, end;
    const tr_cursor *inputs[TR_READ_AHEAD_STREAMS];
    unsigned input_count;
} progress;

void tr_program_aim(tr_program *program, const tr_sequence *sequence) {
    for (unsigned i = 0; sequence->kept && i < program->length; i++)
        program->calls[i].count = tr_sequence_link(sequence, i)->count;
    for (const tr_cursor *each = program->cursors; each < program->cursors + program->cursor_count; each++) {
        const tr_link *link = tr_sequence_link(sequence, each->position);
        *each->pointer = each->source == TR_SOURCES ? link->out : link->source[each->source];
    }
}

static void find_inputs(const tr_program *program, progress *at) {
    for (const tr_cursor *each = program->cursors; each < program->cursors + program->cursor_count; each++)
        if (each->is_global && at->input_count < TR_READ_AHEAD_STREAMS &&
            !(at->input_count && *at->inputs[0]->pointer == *each->pointer))
            at->inputs[at->input_count++] = each;
}

/* Prefetches each input two strips on. The next one's first loop would overtake the last lines. */
static void read_ahead(const tr_program *program, const progress *at, size_t count) {
    uintptr_t ahead[TR_READ_AHEAD_STREAMS];
    for (unsigned i = 0; i < at->input_count; i++)
        ahead[i] = (uintptr_t)*at->inputs[i]->pointer + 2 * program->strip * at->inputs[i]->width;
    if (at->input_count)
        tr_read_ahead_expect(ahead, at->input_count, count * at->inputs[0]->width);
}

static void move_on(tr_program *program, progress *at, size_t count) {
    for (const tr_cursor *each = program->cursors; each < program->cursors + program->cursor_count; each++)
        *each->pointer = (const uint8_t *)*each->pointer + count * each->width;
    at->done += count;
}

static void compute(const tr_program_call *call, const tr_elements *span, const void *z) {
    if (z && z != span->out)
        memcpy(span->out, z, tr_dtype_bytes(span->out_dtype, span->count));
    call->compute(span);
}

static const void *skip(const void *array, tr_dtype dtype, size_t count) {
    return array ? tr_element_at(array, dtype, count) : NULL;
}

/* The elements of a strip that a loop has left. */
static void compute_rest(const tr_program_call *call, size_t done, size_t count) {
    tr_elements rest = call->span;
    rest.x = skip(rest.x, rest.dtype, done);
    rest.y = skip(rest.y, rest.dtype, done);
    rest.out = tr_element_at(rest.out, rest.out_dtype, done);
    rest.count = count - done;
    compute(call, &rest, skip(call->z, rest.out_dtype, done));
}

/* Gives the number of elements that it did. */
static size_t run_strip(tr_program *program, progress *at, size_t most) {
    if (most == program->strip)
        read_ahead(program, at, most);
    size_t count = TR_MIN(most, at->end - at->done);
    for (tr_program_call *call = program->calls, *end = call + program->length, *next; call < end;
         call = next) {
        next = call + tr_call_run_length(call);
        if (at->done >= call->count)
            continue;
        call->span.count = TR_MIN(count, call->count - at->done);
        if (!call->loop) {
            compute(call, &call->span, call->z);
            continue;
        }
        size_t done = tr_program_run_loop(call->loop, call->span.count, next[-1].span.streams);
        for (const tr_program_call *each = call; done < call->span.count && each < next; each++)
            compute_rest(each, done, call->span.count);
    }
    move_on(program, at, count);
    return count;
}

/* A loop that is the whole program needs no strips, unless it ends early. */
static void run_whole(tr_program *program, progress *at, bool streams) {
    if (program->length == 1 || tr_call_run_length(program->calls) < program->length)
        return;
    read_ahead(program, at, at->end);
    move_on(program, at, tr_program_run_loop(program->calls->loop, at->end, streams));
}

void tr_program_keep(tr_program *program) {
    progress at = {0};
    for (unsigned i = 0; i < program->length; i++)
        at.end = TR_MAX(at.end, program->calls[i].count);
    find_inputs(program, &at);
    for (run_whole(program, &at, false); at.done < at.end;)
        run_strip(program, &at, program->strip);
}

/* Streaming is quick only in whole lines, so the part of one that a strip ends with waits for the next. */
static void stream_strips(tr_program *program, progress *at, uint8_t *destination) {
    const tr_elements *last = &program->calls[program->length - 1].span;
    uint8_t *results = last->out;
    size_t width = tr_dtype_bytes(last->out_dtype, 1);
    __builtin_prefetch(destination + at->end * width, 1);
    for (size_t carried = 0; at->done < at->end;) {
        size_t made = run_strip(program, at, program->strip) * width, bytes = carried + made;
        const uint8_t *first = results - carried;
        carried = at->done < at->end ? ((uintptr_t)destination + bytes) % LINE : 0;
        tr_isa_bytes.stream(destination, first, bytes - carried);
        destination += bytes - carried;
        if (carried)
            memcpy(results - LINE, results + made - LINE, LINE);
    }
}

static bool ends_in_loop(const tr_program *program) {
    return program->loop_count && program->loops[program->loop_count - 1].streaming_code;
}

/* Has the last call write to the destination itself. A look-up streams only from a line's start, which a
 * first short strip reaches. */
static void store_directly(tr_program *program, progress *at, uint8_t *destination, bool streams) {
    tr_elements *last = &program->calls[program->length - 1].span;
    void *piece = last->out;
    size_t width = tr_dtype_bytes(last->out_dtype, 1), lead = -(uintptr_t)destination % LINE / width;
    bool looks_up = streams && !ends_in_loop(program);
    last->out = destination;
    if (streams && lead) {
        __builtin_prefetch(destination + at->end * width, 1);
        if (looks_up)
            run_strip(program, at, lead);
    }
    run_whole(program, at, streams);
    /* Strips keep results in the cache and fetch ahead. One call of arithmetic needs neither. */
    size_t strip = program->length == 1 && !looks_up ? SIZE_MAX : program->strip;
    for (last->streams = streams; at->done < at->end; run_strip(program, at, strip))
        last->out = destination + at->done * width;
    last->out = piece;
    last->streams = false;
}

/* These loops overlap the stores with their work. After other calls, a look-up's short strips at both ends
 * would cost more than that gains. */
static bool can_stream_directly(const tr_program *program, const uint8_t *destination) {
    const tr_program_call *last = &program->calls[program->length - 1];
    return (ends_in_loop(program) || (program->length == 1 && tr_simd_looks_up(last->compute))) &&
           (uintptr_t)destination % tr_dtype_bytes(last->span.out_dtype, 1) == 0;
}

void tr_program_store(tr_program *program, uint8_t *destination, size_t count, bool streams) {
    progress at = {.end = count};
    find_inputs(program, &at);
    if (streams && !can_stream_directly(program, destination))
        stream_strips(program, &at, destination);
    else
        store_directly(program, &at, destination, streams);
}

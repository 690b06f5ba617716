/* Kernels repeat a few chains tile after tile, so their programs are kept.
 *
 * A chain from one 16-bit array to another is a function of 65,536 values, however many links it has. Once it
 * has run on more elements than that, a table of its results takes its place. */
#include "base/alloc.h"
#include "sim/fastpath/program.h"
#include "sim/simd/half_tables.h"
#include "sim/simd/simd.h"

#include <string.h>

enum {
    KNOWN_CHAINS = 6,
    /* So that making a table adds at most half to the time already spent. */
    ELEMENTS_BEFORE_TABLE = 2 * TR_HALVES,
    /* A chain that does not come again, or soon loses its place, is not worth a recipe. */
    ELEMENTS_BEFORE_LOOPS = 8192,
    /* The time of a look-up and of the simplest call, on a line of floats, in that of a loop's step. */
    STEPS_PER_LOOK_UP = 24,
    STEPS_PER_CALL = 6
};

/* All that a program depends on besides its operations. The members count from the first one. */
typedef struct outline {
    uint64_t members, kept, recount;
    const char *instruction_set;
    bool exact;
} outline;

typedef struct known_chain {
    outline outline;
    uint64_t kind;        /* of the last chain that it served, */
    tr_sequence sequence; /* and if that is not 0, its order */
    tr_operation operations[TR_MAX_LINKS];
    size_t elements, tabled_elements; /* that it has run on; and stored, with these scalars */
    bool is_slower_than_table, has_table;
    uint16_t *table; /* the memory outlasts the chain */
    tr_program program;
} known_chain;

struct tr_fusion {
    known_chain known[KNOWN_CHAINS];
    unsigned next_replaced;
    tr_program look_up;
    uint8_t *scratch, room[TR_MAX_LINKS * TR_PIECE_PITCH + TR_HOST_LINE_BYTES];
};

tr_fusion *tr_fusion_new(void) {
    tr_fusion *fusion = tr_alloc(1, sizeof *fusion);
    fusion->scratch = fusion->room + -(uintptr_t)fusion->room % TR_HOST_LINE_BYTES;
    const tr_link link = {
        {tr_simd_look_up, .dtype = TR_UINT16, .out_dtype = TR_UINT16, .origin = {TR_ORIGIN_GLOBAL}}};
    tr_program_make(&fusion->look_up, &(tr_sequence){&link, .length = 1}, false, fusion->scratch);
    return fusion;
}

static void put_in_order(const tr_chain *chain, uint64_t kept, tr_sequence *sequence) {
    unsigned length = 0;
    sequence->kept = sequence->recount = 0;
    for (uint64_t rest = tr_links_counted_from(chain->oldest, chain->members); rest;
         rest &= rest - 1, length++) {
        unsigned index = ((unsigned)__builtin_ctzll(rest) + chain->oldest) % TR_MAX_LINKS;
        sequence->index[length] = (uint8_t)index;
        sequence->position[index] = (uint8_t)length;
    }
    for (unsigned i = 0; kept && i < length; i++) {
        sequence->kept |= (kept >> sequence->index[i] & 1) << i;
        sequence->recount |=
            (uint64_t)(i && tr_sequence_link(sequence, i)->count != tr_sequence_link(sequence, i - 1)->count)
            << i;
    }
    sequence->length = length;
    sequence->exact = chain->exact;
}

typedef enum likeness {
    UNLIKE,
    OTHER_SCALARS,
    THE_SAME
} likeness;

static likeness compare(const known_chain *known, const outline *wanted, const tr_sequence *sequence) {
    const outline *own = &known->outline;
    if (own->members != wanted->members || own->kept != wanted->kept || own->recount != wanted->recount ||
        own->instruction_set != wanted->instruction_set || own->exact != wanted->exact)
        return UNLIKE;
    likeness found = THE_SAME;
    for (unsigned i = 0; i < sequence->length; i++) {
        const tr_operation *one = &known->operations[i], *other = &tr_sequence_link(sequence, i)->operation;
        if (tr_operations_are_the_same(one, other))
            continue;
        if (memcmp(one, other, offsetof(tr_operation, scalar)) != 0 || tr_scalar_shapes_recipe(one->opcode))
            return UNLIKE;
        found = OTHER_SCALARS;
    }
    return found;
}

static void take_operations(known_chain *known, const tr_sequence *sequence) {
    for (unsigned i = 0; i < sequence->length; i++)
        known->operations[i] = tr_sequence_link(sequence, i)->operation;
    known->tabled_elements = 0;
    known->has_table = false;
}

static bool is_slower_than_table(const tr_program *program) {
    unsigned steps = 0;
    for (const tr_program_call *call = program->calls; call < program->calls + program->length;) {
        steps += call->loop                                ? call->loop->code->steps
                 : tr_simd_is_tabulated(call->span.opcode) ? STEPS_PER_LOOK_UP
                                                           : STEPS_PER_CALL;
        call += tr_call_run_length(call);
    }
    return steps > STEPS_PER_LOOK_UP;
}

static void make_program(tr_fusion *fusion, known_chain *known, const tr_sequence *sequence, bool has_loops) {
    tr_program_make(&known->program, sequence, has_loops, fusion->scratch);
    known->is_slower_than_table = is_slower_than_table(&known->program);
}

static known_chain *recall(tr_fusion *fusion, const tr_chain *chain, const tr_sequence *sequence) {
    outline wanted = {tr_links_counted_from(sequence->index[0], chain->members), sequence->kept,
                      sequence->recount, tr_simd_current(), chain->exact};
    for (known_chain *each = fusion->known; each < fusion->known + KNOWN_CHAINS; each++) {
        likeness found = compare(each, &wanted, sequence);
        if (found == OTHER_SCALARS) {
            take_operations(each, sequence);
            tr_program_take_scalars(&each->program, sequence);
        }
        if (found != UNLIKE)
            return each;
    }
    known_chain *fresh = &fusion->known[fusion->next_replaced++ % KNOWN_CHAINS];
    fresh->outline = wanted;
    fresh->elements = 0;
    take_operations(fresh, sequence);
    make_program(fusion, fresh, sequence, false);
    return fresh;
}

static known_chain *recall_by_kind(tr_fusion *fusion, const tr_chain *chain) {
    for (known_chain *each = fusion->known; chain->kind && each < fusion->known + KNOWN_CHAINS; each++)
        if (each->kind == chain->kind && each->outline.exact == chain->exact)
            return each;
    return NULL;
}

/* The chain's program, aimed at its arrays. */
static known_chain *prepare(tr_fusion *fusion, const tr_chain *chain, uint64_t kept, size_t count) {
    known_chain *known = recall_by_kind(fusion, chain);
    tr_sequence fresh, *sequence = known ? &known->sequence : &fresh;
    sequence->ring = chain->ring;
    if (!known) {
        put_in_order(chain, kept, sequence);
        known = recall(fusion, chain, sequence);
        if ((known->kind = chain->kind))
            known->sequence = fresh;
    }
    bool had_loops = known->elements > ELEMENTS_BEFORE_LOOPS;
    known->elements += count;
    if (!had_loops && known->elements > ELEMENTS_BEFORE_LOOPS)
        make_program(fusion, known, sequence, true);
    tr_program_aim(&known->program, sequence);
    return known;
}

void tr_fusion_keep(tr_fusion *fusion, const tr_chain *chain, uint64_t kept) {
    tr_program_keep(&prepare(fusion, chain, kept, chain->ring[__builtin_ctzll(kept)].count)->program);
}

/* The only array that the program reads, if a table could stand for it; or NULL. */
static const uint8_t *array_to_look_up(const tr_program *program) {
    if (!program->cursor_count || tr_dtype_bits(program->calls[program->length - 1].span.out_dtype) != 16)
        return NULL;
    const void *array = *program->cursors[0].pointer;
    for (const tr_cursor *each = program->cursors; each < program->cursors + program->cursor_count; each++)
        if (each->width != sizeof(uint16_t) || *each->pointer != array)
            return NULL;
    return array;
}

/* Runs the program on every value. */
static void tabulate(known_chain *known) {
    tr_program *program = &known->program;
    if (!known->table)
        known->table = tr_alloc(TR_HALVES, sizeof *known->table);
    TR_AUTO_FREE uint16_t *values = tr_alloc(TR_HALVES, sizeof *values);
    for (size_t i = 0; i < TR_HALVES; i++)
        values[i] = (uint16_t)i;
    for (unsigned i = 0; i < program->cursor_count; i++)
        *program->cursors[i].pointer = values;
    tr_program_store(program, (uint8_t *)known->table, TR_HALVES, false);
    known->has_table = true;
}

void tr_fusion_store(tr_fusion *fusion, const tr_chain *chain, uint8_t *destination, size_t count,
                     bool streams) {
    known_chain *known = prepare(fusion, chain, 0, count);
    tr_program *program = &known->program;
    const uint8_t *array = known->is_slower_than_table ? array_to_look_up(program) : NULL;
    known->tabled_elements += count;
    if (array && known->tabled_elements > ELEMENTS_BEFORE_TABLE) {
        if (!known->has_table)
            tabulate(known);
        program = &fusion->look_up;
        program->calls[0].span.x = array;
        program->calls[0].span.table = known->table;
    }
    tr_program_store(program, destination, count, streams);
}

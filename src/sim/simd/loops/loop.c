/* Writes a recipe's loop. A step waits several cycles for the one before it, so a turn takes as many vectors
 * as the registers hold, and makes each step on all of them before the next. A second loop, of one vector a
 * turn, does what is left. Stores come last, so a turn that fails a guard has changed nothing. */
#include "sim/simd/loops/target.h"

#include <string.h>
#include <sys/mman.h>
#include <xxhash.h>

enum {
    MOST_VECTORS = 8,
    /* The first registers hold a step's constants and what it loads, one for each term. */
    FIRST_SLOT = TR_STEP_TERMS,
    STEPS_PER_FETCH = 16, /* on one vector each */
    STEPS_PER_EFFORT = 12,
    KEPT_LOOPS = 1024,
    MOST_PROBES = 16
};

const tr_loop_target *tr_loop_current_target;

/* A slot is a register for each vector of a turn. */
typedef struct layout {
    uint8_t slot[TR_RECIPE_STEPS]; /* of each step's result */
    unsigned slots, vectors, fetches;
} layout;

/* A result takes the slot of a term that is not read again, if there is one. */
static layout lay_out(const tr_recipe *recipe) {
    uint8_t last_reader[TR_RECIPE_STEPS] = {0};
    for (uint8_t i = 0; i < recipe->step_count; i++)
        for (int k = 0; k < TR_STEP_TERMS; k++)
            if (recipe->steps[i].term[k].kind == TR_TERM_RESULT)
                last_reader[recipe->steps[i].term[k].index] = i;
    layout plan = {.slots = 1};
    uint64_t taken = 0;
    for (unsigned i = 0; i < recipe->step_count && ~taken; i++) {
        const tr_step *step = &recipe->steps[i];
        uint64_t released = 0;
        for (const tr_term *each = step->term; each < step->term + TR_STEP_TERMS; each++)
            if (each->kind == TR_TERM_RESULT && last_reader[each->index] == i)
                released |= UINT64_C(1) << plan.slot[each->index];
        taken &= ~released;
        if (step->kind >= TR_STEP_GUARD)
            continue;
        plan.slot[i] = (uint8_t)__builtin_ctzll(released ? released : ~taken);
        taken |= UINT64_C(1) << plan.slot[i];
        plan.slots = TR_MAX(plan.slots, plan.slot[i] + 1u);
    }
    return plan;
}

static unsigned register_of(const layout *plan, unsigned step, unsigned vector) {
    return FIRST_SLOT + vector * plan->slots + plan->slot[step];
}

/* Loads the term if it is an array. A constant must have been broadcast. */
static unsigned fetch_term(tr_code *code, const layout *plan, const tr_step *step, unsigned k,
                           unsigned vector) {
    tr_term term = step->term[k];
    if (term.kind == TR_TERM_ARRAY)
        code->target->load(code, k, term.index, vector);
    return term.kind == TR_TERM_RESULT     ? register_of(plan, term.index, vector)
           : term.kind == TR_TERM_DISTANCE ? term.index
                                           : k;
}

/* The largest of the limit and the words differs from the limit only if one of them is above it. */
static void write_guard(tr_code *code, const layout *plan, const tr_step *step) {
    const unsigned limit = 1, largest = 2;
    for (unsigned vector = 0; vector < plan->vectors; vector++) {
        unsigned terms[TR_STEP_TERMS] = {fetch_term(code, plan, step, 0, vector), vector ? largest : limit};
        code->target->compute(code, TR_STEP_MAX_WORDS, largest, terms);
    }
    code->target->compute(code, TR_STEP_XOR, largest, (unsigned[TR_STEP_TERMS]){largest, limit});
    code->target->leave_unless_zero(code, largest);
}

static void write_step(tr_code *code, const layout *plan, unsigned index) {
    const tr_step *step = &code->recipe->steps[index];
    for (unsigned k = 0; k < TR_STEP_TERMS; k++)
        if (step->term[k].kind == TR_TERM_CONSTANT)
            code->target->broadcast(code, k, step->term[k].index);
    if (step->kind == TR_STEP_GUARD) {
        write_guard(code, plan, step);
        return;
    }
    for (unsigned vector = 0; vector < plan->vectors; vector++) {
        unsigned terms[TR_STEP_TERMS] = {fetch_term(code, plan, step, 0, vector)};
        if (step->kind == TR_STEP_STORE) {
            code->target->store(code, terms[0], step->term[1].index, vector);
            continue;
        }
        for (unsigned k = 1; k < TR_STEP_TERMS; k++)
            terms[k] = memcmp(&step->term[k], step->term, sizeof(tr_term)) != 0
                           ? fetch_term(code, plan, step, k, vector)
                           : terms[0];
        code->target->compute(code, step->kind, register_of(plan, index, vector), terms);
    }
}

/* Gives its offset. */
static size_t write_turns(tr_code *code, const layout *plan, size_t afterwards) {
    size_t start = code->bytes.count;
    unsigned elements = plan->vectors * code->target->lanes, steps = code->recipe->step_count;
    code->target->begin_turn(code, elements, afterwards);
    for (unsigned i = 0, fetched = 0; i < steps; i++) {
        for (; fetched * steps < (i + 1) * plan->fetches; fetched++)
            code->target->read_ahead(code);
        write_step(code, plan, i);
    }
    code->target->end_turn(code, elements, start);
    return start;
}

/* The code follows it, in a mapping that is never writable and executable at once. */
typedef struct kept_loop {
    tr_loop loop;
    const tr_loop_target *target;
    tr_recipe recipe;
    size_t mapped_bytes;
} kept_loop;

static kept_loop *map_code(const tr_code *code, tr_loop loop, size_t entry) {
    size_t offset = tr_round_up(sizeof(kept_loop), TR_HOST_LINE_BYTES), bytes = offset + code->bytes.count;
    kept_loop *kept = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (kept == MAP_FAILED)
        return NULL;
    char *first = memcpy((char *)kept + offset, code->bytes.items, code->bytes.count);
    loop.run = (size_t(*)(const tr_loop_frame *))(first + entry);
    *kept = (kept_loop){loop, code->target, *code->recipe, bytes};
    __builtin___clear_cache(first, first + code->bytes.count);
    if (mprotect(kept, bytes, PROT_READ | PROT_EXEC) == 0)
        return kept;
    munmap(kept, bytes);
    return NULL;
}

static kept_loop *generate(const tr_loop_target *target, const tr_recipe *recipe) {
    layout wide = lay_out(recipe), narrow = wide;
    narrow.vectors = 1;
    wide.vectors = TR_MIN((target->registers - FIRST_SLOT) / wide.slots, MOST_VECTORS);
    if (!wide.vectors)
        return NULL;
    unsigned turn = wide.vectors * target->lanes, work = wide.vectors * recipe->step_count;
    wide.fetches = TR_MIN((unsigned)tr_ceil_div(work, STEPS_PER_FETCH),
                          (unsigned)tr_ceil_div(turn * sizeof(float), TR_HOST_LINE_BYTES));
    tr_code code = {target, recipe};
    target->leave(&code);
    size_t first_turn = write_turns(&code, &wide, write_turns(&code, &narrow, 0)), entry = code.bytes.count;
    target->enter(&code, first_turn);
    unsigned effort = (unsigned)tr_ceil_div(work, (uint64_t)wide.fetches * STEPS_PER_EFFORT);
    kept_loop *kept = map_code(&code, (tr_loop){NULL, turn, wide.fetches, effort}, entry);
    free(code.bytes.items);
    return kept;
}

/* The table takes no lock, which a fork could inherit. Of two threads that race for an entry, one wins. */
const tr_loop *tr_loop_for(const tr_recipe *recipe) {
    static kept_loop *table[KEPT_LOOPS];
    const tr_loop_target *target = tr_loop_current_target;
    uint64_t hash = XXH3_64bits(recipe, sizeof *recipe);
    for (unsigned probe = 0; target && probe < MOST_PROBES; probe++) {
        kept_loop **entry = &table[(hash + probe) % KEPT_LOOPS],
                  *kept = __atomic_load_n(entry, __ATOMIC_ACQUIRE);
        if (!kept) {
            kept_loop *fresh = generate(target, recipe);
            if (!fresh)
                return NULL;
            if (__atomic_compare_exchange_n(entry, &kept, fresh, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
                return &fresh->loop;
            munmap(fresh, fresh->mapped_bytes);
        }
        if (kept->target == target && memcmp(&kept->recipe, recipe, sizeof *recipe) == 0)
            return &kept->loop;
    }
    return NULL;
}

/* Writes a recipe's loop. A step waits several cycles for the one before it, so as many vectors are in flight
 * as the registers hold. They go in groups, and each step is made on a whole group. A long recipe is also cut
 * into stages, which a turn interleaves on successive groups, so that the divider, the multipliers and the
 * other units are busy at once. A second loop, of one vector a turn, does what is left. Stores come last in
 * a turn, so one that fails a guard has changed nothing. */
#include "sim/simd/loops/target.h"

#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <xxhash.h>

enum {
    MOST_IN_FLIGHT = 9,
    LEAST_GROUP = 3, /* if there are stages */
    MOST_GROUP = 8,
    /* For each vector in flight. Two shorter loops are quicker than a longer one, as the CPU overlaps their
     * turns. */
    MOST_STEPS = 6,
    LEAST_STAGE_STEPS = 7,
    /* The first registers hold a step's constants and what it loads, one for each term. */
    FIRST_SLOT = TR_STEP_TERMS,
    STEPS_PER_FETCH = 16, /* on one vector each */
    STEPS_PER_EFFORT = 12,
    KEPT_LOOPS = 1024,
    MOST_PROBES = 16
};

const tr_loop_target *tr_loop_current_target;

/* A slot is a register for each vector in flight. */
typedef struct layout {
    uint8_t slot[TR_RECIPE_STEPS]; /* of each step's result */
    unsigned slots, first_store;
    unsigned stages, vectors, fetches; /* the vectors of a group, and the fetches of a turn */
} layout;

/* A result takes the slot of a term that is not read again, if there is one. */
static layout lay_out(const tr_recipe *recipe) {
    uint8_t last_reader[TR_RECIPE_STEPS] = {0};
    for (uint8_t i = 0; i < recipe->step_count; i++)
        for (int k = 0; k < TR_STEP_TERMS; k++)
            if (recipe->steps[i].term[k].kind == TR_TERM_RESULT)
                last_reader[recipe->steps[i].term[k].index] = i;
    layout plan = {.slots = 1, .stages = 1, .vectors = 1};
    uint64_t taken = 0;
    for (unsigned i = 0; i < recipe->step_count; i++) {
        const tr_recipe_step *step = &recipe->steps[i];
        uint64_t released = 0;
        for (const tr_term *each = step->term; each < step->term + TR_STEP_TERMS; each++)
            if (each->kind == TR_TERM_RESULT && last_reader[each->index] == i)
                released |= UINT64_C(1) << plan.slot[each->index];
        taken &= ~released;
        plan.first_store += step->kind != TR_STEP_STORE;
        if (step->kind >= TR_STEP_GUARD)
            continue;
        plan.slot[i] = (uint8_t)__builtin_ctzll(released ? released : ~taken);
        taken |= UINT64_C(1) << plan.slot[i];
        plan.slots = TR_MAX(plan.slots, plan.slot[i] + 1u);
    }
    return plan;
}

static unsigned in_flight(const tr_loop_target *target, const layout *plan) {
    return TR_MIN((target->registers - FIRST_SLOT) / plan->slots, MOST_IN_FLIGHT);
}

bool tr_loop_suits(const tr_recipe *recipe) {
    if (recipe->is_spoiled || !tr_loop_current_target)
        return false;
    layout plan = lay_out(recipe);
    return recipe->step_count <= MOST_STEPS * in_flight(tr_loop_current_target, &plan);
}

/* The vectors that one stage works on during a turn. */
typedef struct group {
    const layout *plan;
    unsigned set;   /* of registers, which they keep through all stages */
    unsigned first; /* counted from the oldest vector that is not stored */
} group;

static unsigned register_of(group own, unsigned step, unsigned vector) {
    return FIRST_SLOT + (own.set * own.plan->vectors + vector) * own.plan->slots + own.plan->slot[step];
}

/* Loads the term if it is an array. A constant must have been broadcast. */
static unsigned fetch_term(tr_code *code, group own, const tr_recipe_step *step, unsigned k,
                           unsigned vector) {
    tr_term term = step->term[k];
    if (term.kind == TR_TERM_ARRAY)
        code->target->load(code, k, term.index, own.first + vector);
    return term.kind == TR_TERM_RESULT     ? register_of(own, term.index, vector)
           : term.kind == TR_TERM_DISTANCE ? term.index
                                           : k;
}

/* The largest of the limit and the words differs from the limit only if one of them is above it. */
static void write_guard(tr_code *code, group own, const tr_recipe_step *step) {
    const unsigned limit = 1, largest = 2;
    for (unsigned vector = 0; vector < own.plan->vectors; vector++) {
        unsigned terms[TR_STEP_TERMS] = {fetch_term(code, own, step, 0, vector), vector ? largest : limit};
        code->target->compute(code, TR_STEP_MAX_WORDS, largest, terms);
    }
    code->target->leave_unless_equal(code, largest, limit);
}

static void write_step(tr_code *code, group own, unsigned index) {
    const tr_recipe_step *step = &code->recipe->steps[index];
    for (unsigned k = 0; k < TR_STEP_TERMS; k++)
        if (step->term[k].kind == TR_TERM_CONSTANT)
            code->target->broadcast(code, k, step->term[k].index);
    if (step->kind == TR_STEP_GUARD) {
        write_guard(code, own, step);
        return;
    }
    for (unsigned vector = 0; vector < own.plan->vectors; vector++) {
        unsigned terms[TR_STEP_TERMS] = {fetch_term(code, own, step, 0, vector)};
        if (step->kind == TR_STEP_STORE) {
            code->target->store(code, terms[0], step->term[1].index, vector);
            continue;
        }
        for (unsigned k = 1; k < TR_STEP_TERMS; k++)
            terms[k] = memcmp(&step->term[k], step->term, sizeof(tr_term)) != 0
                           ? fetch_term(code, own, step, k, vector)
                           : terms[0];
        code->target->compute(code, step->kind, register_of(own, index, vector), terms);
    }
}

/* Group `turn` enters the first stage, and each earlier one moves up. Only `groups` of them exist. */
static void write_turn(tr_code *code, const layout *plan, unsigned turn, unsigned groups) {
    unsigned stages = plan->stages, length = (unsigned)tr_ceil_div(plan->first_store, stages);
    unsigned oldest = turn < stages ? 0 : turn - (stages - 1), fetched = 0;
    for (unsigned i = 0; i < length; i++) {
        for (; turn < groups && fetched * length < (i + 1) * plan->fetches; fetched++)
            code->target->read_ahead(code);
        for (unsigned number = oldest; number <= turn && number < groups; number++)
            if ((turn - number) * length + i < plan->first_store)
                write_step(code, (group){plan, number % stages, (number - oldest) * plan->vectors},
                           (turn - number) * length + i);
    }
    if (turn < stages - 1)
        return;
    for (unsigned i = plan->first_store; i < code->recipe->step_count; i++)
        write_step(code, (group){plan, oldest % stages}, i);
    code->target->advance(code, plan->vectors * code->target->lanes);
}

/* Gives its offset. */
static size_t write_turns(tr_code *code, const layout *plan, unsigned first, unsigned end, unsigned groups) {
    size_t start = code->bytes.count;
    for (unsigned turn = first; turn < end; turn++)
        write_turn(code, plan, turn, groups);
    return start;
}

/* Gives its offset. The sets of registers come round again after as many turns as there are stages. */
static size_t write_loop(tr_code *code, const layout *plan, size_t afterwards) {
    const tr_loop_target *target = code->target;
    unsigned filling = plan->stages - 1, elements = plan->vectors * target->lanes;
    size_t draining[MOST_IN_FLIGHT];
    for (unsigned i = 0; i < plan->stages; i++) {
        draining[i] = write_turns(code, plan, filling + i, 2 * filling + i, filling + i);
        target->jump(code, afterwards);
    }
    size_t steady = code->bytes.count;
    for (unsigned i = 0; i < plan->stages; i++) {
        target->jump_unless_left(code, plan->stages * elements, draining[i]);
        write_turn(code, plan, filling + i, UINT_MAX);
    }
    target->jump(code, steady);
    size_t start = code->bytes.count;
    target->jump_unless_left(code, plan->stages * elements, afterwards);
    write_turns(code, plan, 0, filling, UINT_MAX);
    target->jump(code, steady);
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
    unsigned vectors = in_flight(target, &wide);
    wide.stages = TR_MAX(TR_MIN(wide.first_store / LEAST_STAGE_STEPS, vectors / LEAST_GROUP), 1);
    wide.vectors = TR_MIN(vectors / wide.stages, MOST_GROUP);
    unsigned turn = wide.vectors * target->lanes, work = wide.vectors * recipe->step_count;
    wide.fetches = TR_MIN((unsigned)tr_ceil_div(work, STEPS_PER_FETCH),
                          (unsigned)tr_ceil_div(turn * sizeof(float), TR_HOST_LINE_BYTES));
    tr_code code = {target, recipe};
    target->leave(&code);
    size_t first_loop = write_loop(&code, &wide, write_loop(&code, &narrow, 0)), entry = code.bytes.count;
    target->enter(&code);
    target->jump(&code, first_loop);
    unsigned effort = (unsigned)tr_ceil_div(work, (uint64_t)wide.fetches * STEPS_PER_EFFORT);
    unsigned steps = recipe->step_count * TR_HOST_LINE_BYTES / (target->lanes * (unsigned)sizeof(float));
    kept_loop *kept = map_code(&code, (tr_loop){NULL, turn, wide.fetches, effort, steps}, entry);
    free(code.bytes.items);
    return kept;
}

/* The table takes no lock, which a fork could inherit. Of two threads that race for an entry, one wins. */
const tr_loop *tr_loop_for(const tr_recipe *recipe) {
    static kept_loop *table[KEPT_LOOPS];
    const tr_loop_target *target = tr_loop_current_target;
    uint64_t hash = XXH3_64bits(recipe, sizeof *recipe);
    for (unsigned probe = 0; probe < MOST_PROBES; probe++) {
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

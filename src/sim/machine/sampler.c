#include "sim/machine/sampler.h"

#include "base/dtype.h"
#include "sim/machine/run.h"
#include "toprope/meter.h"

#include <math.h>

enum {
    SAMPLED_TURNS = 4, /* of the chip's cores */
    FEWEST_BYTES_TO_SKIP_BLOCKS = 16 << 20,
    INSTRUCTION_STEPS = 4,
    BYTES_PER_STEP = 1024,
    MULTIPLY_ADDS_PER_STEP = 4096,
    MOST_WINDOWS = 16,
    LONGEST_WINDOW = 32,      /* iterations: the halves in a line of the scalar cache */
    FEWEST_OUTER_WINDOWS = 4, /* its iterations often differ, as when it runs over several axes at once */
    WINDOW_STEPS = 2048,      /* that a window of more than two iterations may take */
    WHOLE_COPYING_STEPS =
        16384,        /* a shorter loop that copies is run whole, so that a second pass finds its data */
    FLAG_PERIOD = 12, /* buffers that take turns by flags come in twos, threes or fours */
    INNER_SHARES = 8, /* about the iterations that a sampled loop runs */
    STEPS_BETWEEN_TALLIES = 4096,
    DATA_STEP_COST = 16 /* what moving and computing its bytes adds to a step, in memory not touched before */
};

/* What a core has done so far. */
typedef struct activity {
    uint64_t steps, instructions, copies, flags, meetings;
} activity;

typedef struct loop {
    uint64_t iterations, next; /* `next` is the index of the one that is about to start */
    uint64_t budget;           /* in steps */
    activity at_entry;
    uint64_t steps_at_turn, costliest; /* of the first iterations */
    bool is_planned, is_in_window;

    /* The steady iterations are cut into equal stretches, and each has a window. Before a window come `lead`
     * iterations that refill pipes and caches. */
    uint64_t windows, window, length, lead;
    uint64_t period;           /* every skip is a multiple */
    uint64_t skip, extra_skip; /* in each stretch, and at the end of the last */
    uint64_t skipped;          /* so far */
    uint64_t next_change;      /* the iteration at which a skip or a window starts, or a window ends */
    bool skips_next;
    double weight;
} loop;

typedef struct core_sample {
    TR_LIST(loop) loops; /* the innermost last */
    activity done;
    double weight, represented_steps, represented_scalar_steps, uncomputed_steps;
    uint64_t product_steps, untallied_steps;
    bool computes, has_cut, has_stored, has_skipped_since_store;
} __attribute__((aligned(TR_CACHE_LINE_BYTES))) core_sample;

struct tr_sampler {
    tr_sampling sampling;
    uint32_t block_count, core_count, turn_blocks;
    bool skips_blocks, is_large;
    uint64_t core_budget;
    _Atomic uint64_t tallied_steps;
    void *memory;
    core_sample *cores;
};

tr_sampler *tr_sampler_create(tr_sampling sampling) {
    tr_sampler *sampler = tr_alloc(1, sizeof *sampler);
    sampler->sampling = sampling;
    return sampler;
}

void tr_sampler_free(tr_sampler *sampler) {
    if (!sampler)
        return;
    for (uint32_t i = 0; i < sampler->core_count; i++)
        free(sampler->cores[i].loops.items);
    free(sampler->memory);
    free(sampler);
}

/* Blocks */

/* The last turn, which may be short and holds the tail, stands only for itself. */
uint32_t tr_sampler_stand_in(const tr_sampler *sampler, uint32_t block) {
    if (!sampler || !sampler->skips_blocks)
        return block;
    if (sampler->sampling.runs_only_ends)
        return block == sampler->block_count - 1 ? block : 0;
    uint32_t turn = block / sampler->turn_blocks, last = (sampler->block_count - 1) / sampler->turn_blocks;
    if (turn == 0 || turn == last)
        return block;
    uint32_t chosen = turn <= last / 2 ? last / 4 : last * 3 / 4;
    return chosen * sampler->turn_blocks + block % sampler->turn_blocks;
}

static void begin(void *context, const tr_launch_plan *plan) {
    tr_sampler *sampler = context;
    const tr_launch *launch = plan->launch;
    uint64_t bytes = 0;
    for (size_t i = 0; i < launch->region_count; i++)
        bytes += launch->regions[i].role == TR_REGION_WORKSPACE ? 0 : launch->regions[i].bytes;
    sampler->is_large = bytes > TR_LARGE_LAUNCH_BYTES;
    sampler->block_count = launch->block_dim;
    sampler->core_count = plan->core_count;
    sampler->turn_blocks = plan->physical_blocks;
    sampler->skips_blocks = plan->builds[TR_BUILD_METERED] &&
                            launch->block_dim > 2 * SAMPLED_TURNS * plan->physical_blocks &&
                            (bytes > FEWEST_BYTES_TO_SKIP_BLOCKS || !sampler->sampling.steps);
    uint32_t running = sampler->skips_blocks ? SAMPLED_TURNS * plan->physical_blocks : launch->block_dim;
    if (sampler->sampling.runs_only_ends && launch->block_dim > 2) {
        sampler->skips_blocks = true;
        running = 2;
    }
    sampler->core_budget = sampler->sampling.steps / running;
    /* Threads write these all the time, so no two share a line of the host's cache. */
    sampler->memory = tr_alloc(plan->core_count + 1, sizeof(core_sample));
    uint8_t *first = sampler->memory;
    sampler->cores = (core_sample *)(first + -(uintptr_t)first % _Alignof(core_sample));
    for (uint32_t i = 0; i < plan->core_count; i++)
        sampler->cores[i].weight = 1;
}

static const core_sample *sample_standing_for(const tr_sampler *sampler, uint32_t core) {
    uint32_t per_block = sampler->core_count / sampler->block_count;
    return &sampler->cores[tr_sampler_stand_in(sampler, core / per_block) * per_block + core % per_block];
}

double tr_sampler_share(const tr_sampler *sampler) {
    double ran = 0, represented = 0;
    for (uint32_t i = 0; sampler && i < sampler->core_count; i++) {
        ran += (double)sampler->cores[i].done.steps;
        represented += sample_standing_for(sampler, i)->represented_steps;
    }
    return represented > ran ? ran / represented : 1;
}

bool tr_sampler_has_cut(const tr_sampler *sampler) {
    bool has_cut = sampler->skips_blocks;
    for (uint32_t i = 0; i < sampler->core_count; i++)
        has_cut |= sampler->cores[i].has_cut;
    return has_cut;
}

static bool has_run_out(const tr_sampler *sampler) {
    return sampler->sampling.most_steps && sampler->tallied_steps > sampler->sampling.most_steps;
}

tr_sample_summary tr_sampler_summary(const tr_sampler *sampler) {
    tr_sample_summary summary = {.was_given_up = has_run_out(sampler),
                                 .has_last_stores = !sampler->skips_blocks};
    for (uint32_t i = 0; i < sampler->core_count; i++) {
        const core_sample *sample = sample_standing_for(sampler, i);
        summary.steps += sample->represented_steps + sample->uncomputed_steps;
        summary.scalar_steps += sample->represented_scalar_steps;
        summary.has_last_stores &= !sample->has_stored || !sample->has_skipped_since_store;
    }
    return summary;
}

/* Steps */

static void take_steps(core_sample *sample, uint64_t steps) {
    sample->done.steps += steps;
    sample->untallied_steps += steps;
    sample->represented_steps += sample->weight * (double)steps;
}

static void take_scalar_step(core_sample *sample) {
    take_steps(sample, 1);
    sample->represented_scalar_steps += sample->weight;
}

static void note_stores(core_sample *sample, const tr_event *event) {
    const tr_effects *effects = event->instruction.effects;
    for (size_t i = 0; i < effects->accesses.count; i++) {
        const tr_access *access = &effects->accesses.items[i];
        if (access->flags & TR_ACCESS_WRITE &&
            event->instruction.record->operand[access->operand].memory == TR_MEMORY_GM) {
            sample->has_stored = true;
            sample->has_skipped_since_store = false;
        }
    }
}

static void stop_if_run_out(tr_sampler *sampler, tr_core *core) {
    core_sample *sample = &sampler->cores[core->index];
    if (sample->untallied_steps < STEPS_BETWEEN_TALLIES)
        return;
    sampler->tallied_steps += sample->untallied_steps;
    sample->untallied_steps = 0;
    if (!has_run_out(sampler))
        return;
    core->failure = TR_FAILED;
    core->failure_message = tr_strdup("the sample was given up");
    tr_core_stop(core);
}

static void on_instruction(const tr_sampler *sampler, core_sample *sample, const tr_event *event) {
    sample->computes = true;
    if (!sample->has_stored || sample->has_skipped_since_store)
        note_stores(sample, event);
    if (event->instruction.row->pipe == TR_PIPE_S) {
        take_scalar_step(sample);
        return;
    }
    const tr_effects *effects = event->instruction.effects;
    uint64_t bytes = 0, product_steps = 0;
    for (const tr_work *work = effects->work.items; work < effects->work.items + effects->work.count;
         work++) {
        bool copies = work->kind == TR_WORK_TRANSFER;
        sample->done.copies += copies;
        bytes += copies ? (uint64_t)work->amount : 0;
        product_steps += work->kind == TR_WORK_MATRIX ? (uint64_t)work->amount / MULTIPLY_ADDS_PER_STEP : 0;
    }
    sample->done.instructions++;
    bool ignores_results = sampler->sampling.ignores_results;
    uint64_t data_steps = bytes / BYTES_PER_STEP + product_steps;
    take_steps(sample, INSTRUCTION_STEPS + (ignores_results ? 0 : data_steps));
    if (ignores_results)
        sample->uncomputed_steps += sample->weight * (double)data_steps;
    else
        sample->untallied_steps += DATA_STEP_COST * (bytes / BYTES_PER_STEP) + product_steps;
    sample->product_steps += product_steps;
    /* Integers may be indices or lengths, on which the rest depends. The Cube's seldom are. */
    if (ignores_results)
        sample->computes =
            product_steps
                ? !sampler->is_large && sample->product_steps <= sampler->core_budget
                : !sampler->is_large || !tr_dtype_is_floating(event->instruction.record->operand[0].dtype);
    sample->has_cut |= !sample->computes;
}

static void on_event(void *context, tr_core *core, const tr_event *event) {
    tr_sampler *sampler = context;
    core_sample *sample = &sampler->cores[core->index];
    if (event->kind == TR_EVENT_INSTRUCTION)
        on_instruction(sampler, sample, event);
    else if (event->kind == TR_EVENT_COMPUTE)
        take_scalar_step(sample);
    else if (event->kind == TR_EVENT_SET_FLAG)
        sample->done.flags += !event->flag.by_queue;
    else
        sample->done.meetings++;
}

tr_subscriber tr_sampler_subscriber(tr_sampler *sampler) {
    return (tr_subscriber){sampler,
                           TR_EVENT_BIT(TR_EVENT_INSTRUCTION) | TR_EVENT_BIT(TR_EVENT_COMPUTE) |
                               TR_EVENT_BIT(TR_EVENT_SET_FLAG) | TR_EVENT_BIT(TR_EVENT_SIGNAL) |
                               TR_EVENT_BIT(TR_EVENT_AWAITED),
                           .begin = begin, .on_event = on_event};
}

bool tr_sampler_computes(tr_sampler *sampler, tr_core *core) {
    stop_if_run_out(sampler, core);
    return sampler->cores[core->index].computes;
}

/* Loops */

static core_sample *sample_of(const tr_core *core) {
    return &core->run->plan.launch->sampler->cores[core->index];
}

static loop *innermost(const core_sample *sample) {
    return &sample->loops.items[sample->loops.count - 1];
}

/* Rounding makes it likely that a loop runs the same iterations each time, and so meets its earlier data. */
static uint64_t power_of_two_within(uint64_t value, uint64_t least, uint64_t most) {
    uint64_t power = least;
    while (power * 2 <= TR_MIN(value, most))
        power *= 2;
    return power;
}

static void plan_loop(loop *self, const activity *done, uint64_t ends, bool is_outermost,
                      bool cuts_short_loops) {
    self->is_planned = true;
    uint64_t cost = TR_MAX(self->costliest, 1), affordable = self->budget / cost;
    bool copies = done->copies > self->at_entry.copies;
    if (self->iterations <= affordable || self->iterations <= self->next + ends ||
        done->meetings > self->at_entry.meetings ||
        (copies && !cuts_short_loops && self->iterations * cost <= WHOLE_COPYING_STEPS))
        return;
    uint64_t steady = self->iterations - self->next - ends;
    self->period = done->flags > self->at_entry.flags ? FLAG_PERIOD : 1;
    self->lead = ends;
    self->length = power_of_two_within(TR_MIN(WINDOW_STEPS / cost, steady / 2), 2, LONGEST_WINDOW);
    uint64_t run = self->lead + self->length;
    uint64_t windows = TR_MAX(affordable / 4 / run, is_outermost ? FEWEST_OUTER_WINDOWS : 1);
    self->windows = power_of_two_within(TR_MIN(windows, steady / 4 / run), 1, MOST_WINDOWS);
    uint64_t stretch = steady / self->windows;
    self->skip = stretch > run ? (stretch - run) / self->period * self->period : 0;
    self->extra_skip =
        (steady - self->windows * TR_MIN(stretch, run + self->skip)) / self->period * self->period;
    self->next_change = self->skip ? self->next : 0;
    self->skips_next = true;
}

/* How many iterations are passed over before the next window, all told. Windows lie at irregular places in
 * their stretches, so as not to fall in step with the kernel, and in mirrored pairs, so that a steady trend
 * cancels. */
static uint64_t skipped_before_window(const loop *self) {
    if (self->window == self->windows)
        return self->windows * self->skip + self->extra_skip;
    static const double GOLDEN_RATIO = 0.6180339887;
    uint64_t mirrored = self->windows - 1 - self->window;
    double place =
        self->windows == 1 ? 0.5 : fmod((double)(TR_MIN(self->window, mirrored) + 1) * GOLDEN_RATIO, 1);
    place = self->window > mirrored ? 1 - place : place;
    return self->window * self->skip + (uint64_t)(place * (double)self->skip) / self->period * self->period;
}

static void end_window(tr_core *core, core_sample *sample, loop *self) {
    TR_ANNOUNCE(core, TR_EVENT_WINDOW_END, .weight = self->weight);
    sample->weight /= self->weight;
    self->is_in_window = false;
    self->window++;
    self->skips_next = true;
}

/* Gives the iterations to pass over. */
static uint64_t follow_plan(tr_core *core, core_sample *sample, loop *self) {
    if (self->is_in_window)
        end_window(core, sample, self);
    if (self->skips_next) {
        uint64_t skip = skipped_before_window(self) - self->skipped;
        self->skipped += skip;
        self->skips_next = false;
        self->next_change = self->window < self->windows ? self->next + skip + self->lead : 0;
        sample->has_cut = true;
        sample->has_skipped_since_store |= skip > 0;
        return skip;
    }
    self->weight =
        1 + ((double)self->skip + (double)self->extra_skip / (double)self->windows) / (double)self->length;
    self->is_in_window = true;
    self->next_change = self->next + self->length;
    sample->weight *= self->weight;
    TR_ANNOUNCE(core, TR_EVENT_WINDOW_BEGIN, .weight = self->weight);
    return 0;
}

uint8_t tr_kernel_enter_loop(void) {
    tr_core *core = tr_core_calling();
    const tr_sampler *sampler = core->run->plan.launch->sampler;
    if (!sampler || tr_function_runs(&core->function))
        return TR_LOOP_WHOLE;
    core_sample *sample = sample_of(core);
    uint64_t budget = sampler->core_budget;
    if (sample->done.steps > 2 * budget) /* as in a long loop that could not be counted */
        budget = 0;
    else if (sample->loops.count)
        budget = innermost(sample)->budget / TR_MIN(TR_MAX(innermost(sample)->iterations, 1), INNER_SHARES);
    *TR_APPEND(&sample->loops) = (loop){.budget = budget, .at_entry = sample->done};
    return TR_LOOP_UNCOUNTED;
}

uint8_t tr_kernel_count_loop(uint64_t iterations) {
    innermost(sample_of(tr_core_calling()))->iterations = iterations;
    return TR_LOOP_COUNTED;
}

uint64_t tr_kernel_turn_loop(void) {
    tr_core *core = tr_core_calling();
    if (core->pending_store.count)
        tr_pointers_settle(core);
    core_sample *sample = sample_of(core);
    loop *self = innermost(sample);
    if (!self->is_planned) {
        if (self->next)
            self->costliest = TR_MAX(self->costliest, sample->done.steps - self->steps_at_turn);
        self->steps_at_turn = sample->done.steps;
        /* A pipeline takes two iterations to fill, and two to drain. */
        uint64_t ends = sample->done.instructions > self->at_entry.instructions ? 2 : 1;
        if (self->next >= ends)
            plan_loop(self, &sample->done, ends, sample->loops.count == 1,
                      core->run->plan.launch->sampler->sampling.cuts_short_loops);
    }
    uint64_t skip =
        self->next_change && self->next == self->next_change ? follow_plan(core, sample, self) : 0;
    self->next += skip + 1;
    return skip;
}

void tr_kernel_leave_loop(const uint8_t *state) {
    if (*state == TR_LOOP_WHOLE)
        return;
    tr_core *core = tr_core_calling();
    core_sample *sample = sample_of(core);
    if (innermost(sample)->is_in_window)
        end_window(core, sample, innermost(sample));
    sample->loops.count--;
}

void tr_kernel_compute(const char *file, uint32_t line, uint32_t simple, uint32_t floating,
                       uint32_t comparisons, uint32_t divisions, uint32_t branches, bool has_jumped) {
    tr_core *core = tr_core_calling();
    if (tr_function_runs(&core->function))
        core->function.operations += simple + floating + comparisons + divisions + branches;
    else if (tr_core_announces(core, TR_EVENT_COMPUTE))
        tr_core_deliver(
            core, &(tr_event){TR_EVENT_COMPUTE,
                              {file, line},
                              .compute = {simple, floating, comparisons, divisions, branches, has_jumped}});
    if (core->run->plan.launch->sampler)
        stop_if_run_out(core->run->plan.launch->sampler, core);
}

void tr_kernel_hint_cache(const volatile void *address, unsigned directions, bool bypasses) {
    tr_core *core = tr_current_core;
    if (core)
        TR_ANNOUNCE(core, TR_EVENT_CACHE_HINT, .hint = {(const uint8_t *)address, directions, bypasses});
}

#include "sim/timing/estimate.h"

#include <math.h>
#include <string.h>

const char *tr_core_kind_name(tr_core_kind kind) {
    static const char *const names[TR_CORE_KINDS] = {"vector", "cube", "AI"};
    return names[kind];
}

/* A cube core is busy with what its vector cores delegate, one call after another, which bounds the block. */
static void gather_blocks(tr_estimate *estimate, const tr_delegated *delegated) {
    for (uint32_t i = 0; i < estimate->core_count; i++) {
        tr_core_timing *core = &estimate->cores[i];
        const tr_delegated *served = &delegated[core->block];
        tr_block_timing *block = &estimate->blocks[core->block];
        if (core->kind == TR_CORE_CUBE) {
            tr_moment end = served->total;
            if (end.ns[0] > 0)
                tr_moment_delay(&end, estimate->costs->serving_start_ns);
            tr_moment_raise(&core->end, &end);
            for (tr_pipe pipe = 0; pipe < TR_PIPE_COUNT; pipe++)
                tr_load_add(&core->busy[pipe], &served->busy[pipe], 1);
        }
        tr_moment_raise(&block->duration, &core->end);
        for (tr_pipe pipe = 0; pipe < TR_PIPE_COUNT; pipe++) {
            block->miss_ns += fmax(core->busy[pipe].miss_ns, 0);
            block->off_chip_ns += core->busy[pipe].off_chip_ns;
        }
    }
}

/* Setting up buffers and reading the tiling keep the scalar unit busy, but are no work. */
static bool has_work(const tr_core_timing *core, const tr_prices *prices) {
    static const double TILING_BYTES = 4 * TR_CACHE_LINE_BYTES;
    for (tr_pipe pipe = TR_PIPE_S + 1; pipe < TR_PIPE_COUNT; pipe++)
        if (core->busy[pipe].off_chip_ns > 0 || core->busy[pipe].overhead_ns > 0)
            return true;
    return core->busy[TR_PIPE_S].off_chip_ns >
           (core->block ? TILING_BYTES * prices->off_chip_ns_per_byte : 0);
}

static void add_to_group(tr_core_group *group, const tr_core_timing *core, double degree) {
    double ns = tr_moment_at(&core->end, degree);
    if (!group->count || ns > group->slowest_ns) {
        group->slowest_ns = ns;
        group->slowest_core = core->number;
    }
    group->fastest_ns = group->count ? fmin(group->fastest_ns, ns) : ns;
    group->count++;
    group->ns += (ns - group->ns) / group->count;
    for (tr_pipe pipe = 0; pipe < TR_PIPE_COUNT; pipe++) {
        group->busy_ns[pipe] += (tr_load_at(&core->busy[pipe], degree) - group->busy_ns[pipe]) / group->count;
        group->overhead_ns[pipe] +=
            (tr_load_overhead_at(&core->busy[pipe], degree) - group->overhead_ns[pipe]) / group->count;
    }
}

static void gather_groups(tr_estimate *estimate, const tr_prices *prices) {
    uint32_t working_blocks = 0, last_working_block = UINT32_MAX;
    for (uint32_t i = 0; i < estimate->core_count; i++) {
        const tr_core_timing *core = &estimate->cores[i];
        if (!has_work(core, prices))
            continue;
        add_to_group(&estimate->groups[core->kind], core, estimate->blocks[core->block].degree);
        working_blocks += core->block != last_working_block;
        last_working_block = core->block;
    }
    estimate->idle_blocks = estimate->block_count - working_blocks;

    double busiest_ns = 0;
    for (tr_core_kind kind = 0; kind < (tr_core_kind)TR_CORE_KINDS; kind++)
        for (tr_pipe pipe = 0; pipe < TR_PIPE_COUNT; pipe++)
            if (estimate->groups[kind].busy_ns[pipe] > busiest_ns) {
                busiest_ns = estimate->groups[kind].busy_ns[pipe];
                estimate->leading_kind = kind;
                estimate->busiest_pipe = pipe;
            }
}

static double least_ns_on(const tr_estimate *estimate, tr_pipe pipe, uint32_t units) {
    double ns = 0;
    for (size_t i = 0; i < estimate->tally.lines.count; i++) {
        const tr_line_cost *line = &estimate->ranked_lines[i];
        if (line->pipe == pipe)
            ns += line->load.ns - line->load.overhead_ns;
    }
    return ns / units;
}

static double solve(const tr_estimate *estimate, tr_block_timing *blocks, const tr_l2_outcome *l2,
                    double *memory_limit_ns) {
    const tr_soc *soc = estimate->soc;
    double bytes = estimate->tally.counts[TR_COUNT_GLOBAL_BYTES];
    *memory_limit_ns =
        fmax((l2->missed_bytes + l2->written_back_bytes) * 1e-3 / soc->reached_terabytes_per_second,
             bytes * 1e-3 / (soc->l2_terabytes_per_second * estimate->costs->l2_share));
    tr_service service = {l2->read_bytes > 0 ? l2->missed_bytes / l2->read_bytes : 0,
                          bytes > 0 ? *memory_limit_ns / (bytes * 1e-3 / soc->reached_terabytes_per_second)
                                    : 0};
    return estimate->costs->launch_ns + tr_contention_solve(blocks, estimate->block_count,
                                                            estimate->physical_blocks, service,
                                                            estimate->costs);
}

double tr_estimate_with(const tr_estimate *estimate, const tr_l2_outcome *l2, double *memory_limit_ns) {
    TR_AUTO_FREE tr_block_timing *blocks = tr_alloc(estimate->block_count, sizeof *blocks);
    memcpy(blocks, estimate->blocks, estimate->block_count * sizeof *blocks);
    return solve(estimate, blocks, l2, memory_limit_ns);
}

/* The cores' accesses were timed at degree 1, so the blocks are lined up as at that degree. */
static tr_l2_outcome serve_by_l2(tr_estimate *estimate) {
    TR_AUTO_FREE double *start_ns = tr_alloc(estimate->block_count, sizeof *start_ns);
    TR_AUTO_FREE double *free_ns = tr_alloc(estimate->physical_blocks, sizeof *free_ns);
    double total_ns = 1;
    for (uint32_t i = 0; i < estimate->block_count; i++) {
        double *soonest = free_ns;
        for (double *place = free_ns; place < free_ns + estimate->physical_blocks; place++)
            soonest = *place < *soonest ? place : soonest;
        start_ns[i] = *soonest;
        *soonest += estimate->blocks[i].duration.ns[TR_ALL_MISS];
        total_ns = fmax(total_ns, *soonest);
    }
    return tr_l2_serve(estimate->soc, &estimate->tally.traffic, start_ns, total_ns, estimate->l2_start,
                       &estimate->earlier);
}

void tr_estimate_conclude(tr_estimate *estimate, const tr_prices *prices, const tr_delegated *delegated) {
    const tr_soc *soc = estimate->soc;
    /* Threads add up in any order, so the sum is rounded to the whole bytes that it is made of. */
    double *bytes = &estimate->tally.counts[TR_COUNT_GLOBAL_BYTES];
    *bytes = round(*bytes);
    gather_blocks(estimate, delegated);
    estimate->l2 = serve_by_l2(estimate);
    estimate->total_ns = solve(estimate, estimate->blocks, &estimate->l2, &estimate->memory_limit_ns);
    for (uint32_t i = 0; *bytes > 0 && i < estimate->block_count; i++)
        estimate->degree += estimate->blocks[i].degree * estimate->blocks[i].off_chip_ns /
                            (*bytes * prices->off_chip_ns_per_byte);

    gather_groups(estimate, prices);
    estimate->ranked_lines = tr_lines_ranked(&estimate->tally.lines, estimate->degree);
    estimate->vector_limit_ns = least_ns_on(estimate, TR_PIPE_V, soc->vector_cores);
    estimate->matrix_limit_ns = least_ns_on(estimate, TR_PIPE_M, soc->cube_cores);
}

double tr_estimate_time(const tr_estimate *estimate, const tr_core_timing *core, const tr_moment *moment) {
    const tr_block_timing *block = &estimate->blocks[core->block];
    return estimate->costs->launch_ns + block->start_ns + tr_moment_at(moment, block->degree);
}

void tr_estimate_free(tr_estimate *estimate) {
    for (uint32_t i = 0; i < estimate->core_count; i++)
        free(estimate->cores[i].slices.items);
    free(estimate->cores);
    free(estimate->blocks);
    free(estimate->ranked_lines);
    tr_tally_free(&estimate->tally);
}

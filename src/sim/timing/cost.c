#include "sim/timing/cost.h"

#include "base/dtype.h"
#include "sim/timing/reuse.h"
#include "toprope/cube.h"

#include <math.h>

static const double BYTES_PER_NS_OF_GIB_PER_SECOND = 1.073741824;

static struct tr_copy_times times_of(const tr_copy_curve *curve, const tr_soc *soc) {
    struct tr_copy_times times = {.count = 1, .best_ns_per_byte = INFINITY};
    double slowdown = curve->megahertz ? (double)curve->megahertz / soc->megahertz : 1;
    for (unsigned point = 0; point < TR_CURVE_POINTS; point++) {
        double rate = curve->gibibytes_per_second[point] * BYTES_PER_NS_OF_GIB_PER_SECOND / slowdown;
        if (rate == 0)
            continue;
        times.bytes[times.count] = 1024u << point;
        times.ns[times.count] = times.bytes[times.count] / rate + curve->extra_ns;
        times.best_ns_per_byte = fmin(times.best_ns_per_byte, 1 / rate);
        times.count++;
    }
    times.hit_ns_per_byte = curve->hit_bytes_per_cycle ? 1e3 / soc->megahertz / curve->hit_bytes_per_cycle
                                                       : times.best_ns_per_byte;
    /* The line through the first two points gives what a copy costs however small it is. */
    double slope = (times.ns[2] - times.ns[1]) / (times.bytes[2] - times.bytes[1]);
    times.ns[0] = fmax(times.ns[1] - fmax(slope, 0) * times.bytes[1], 0);
    return times;
}

void tr_prices_init(tr_prices *prices, const tr_soc *soc) {
    const tr_performance *performance = soc->architecture->performance;
    prices->costs = performance->costs;
    prices->cycle_ns = 1e3 / soc->megahertz;
    prices->off_chip_ns_per_byte = 1e-3 / soc->reached_terabytes_per_second;
    for (int path = 0; path < TR_PATH_COUNT; path++)
        prices->copy[path] = times_of(performance->copy[path], soc);
}

/* A path that nobody measured takes the curve of the one most like it. */
static tr_copy_path path_of(const tr_work *work) {
    if (work->from == TR_MEMORY_L0C)
        return work->to == TR_MEMORY_GM ? TR_PATH_L0C_TO_GM : TR_PATH_L0C_TO_UB;
    if (work->to == TR_MEMORY_GM)
        return TR_PATH_UB_TO_GM;
    if (work->from == TR_MEMORY_GM) {
        if (work->to == TR_MEMORY_L1)
            return work->changes_layout ? TR_PATH_GM_TO_L1_RELAID : TR_PATH_GM_TO_L1;
        return work->to == TR_MEMORY_UB ? TR_PATH_GM_TO_UB : TR_PATH_GM_TO_L0;
    }
    if (work->from == TR_MEMORY_UB && work->to == TR_MEMORY_UB)
        return TR_PATH_UB_TO_UB;
    return work->to == TR_MEMORY_L0A ? TR_PATH_L1_TO_L0A : TR_PATH_L1_TO_L0B;
}

static double copy_ns(const struct tr_copy_times *times, double bytes) {
    for (unsigned i = 1; i < times->count; i++)
        if (bytes <= times->bytes[i]) {
            double share = (bytes - times->bytes[i - 1]) / (times->bytes[i] - times->bytes[i - 1]);
            return times->ns[i - 1] + share * (times->ns[i] - times->ns[i - 1]);
        }
    unsigned last = times->count - 1;
    return times->ns[last] + (bytes - times->bytes[last]) * times->best_ns_per_byte;
}

static const tr_access *global_access(const tr_instruction *record, const tr_effects *effects,
                                      const tr_work *work) {
    for (const tr_access *access = effects->accesses.items;
         access < effects->accesses.items + effects->accesses.count; access++)
        if (record->operand[access->operand].memory == TR_MEMORY_GM &&
            (work->in_flight ? access->operand == work->operand
                             : (work->to == TR_MEMORY_GM) == !!(access->flags & TR_ACCESS_WRITE)))
            return access;
    return NULL;
}

/* The mean bytes of the whole units that a run reaches into. Runs start at `address` plus multiples of
 * `pitch`. */
static double spanned_bytes(uint64_t address, uint64_t pitch, uint64_t bytes, uint64_t unit) {
    uint64_t step = (pitch | unit) & -(pitch | unit);
    return (double)(tr_round_up(address % step + bytes, step) + unit - step);
}

/* How many bytes a copy's time goes by, for each that it moves. */
static double waste_of(const tr_core_costs *costs, uint64_t address, uint64_t pitch, uint64_t bytes) {
    double bursts = spanned_bytes(address, pitch, bytes, costs->shortest_burst_bytes);
    /* One that starts within a line straddles two with each piece that it asks for. */
    if ((address | pitch) % TR_L2_LINE_BYTES && bytes > TR_L2_LINE_BYTES)
        bursts = fmax(bursts, (double)bytes / ((address | pitch) % costs->shortest_burst_bytes
                                                   ? costs->unaligned_share
                                                   : (1 + costs->unaligned_share) / 2));
    return bursts / (double)bytes;
}

static tr_load price_global(const tr_prices *prices, const tr_instruction *record, const tr_effects *effects,
                            const tr_work *work) {
    const tr_core_costs *costs = prices->costs;
    const struct tr_copy_times *times = &prices->copy[path_of(work)];
    double copies = work->in_flight ? (double)TR_MAX(work->pieces, 1) : 1, bytes = work->amount;
    const tr_access *access = global_access(record, effects, work);
    if (access && access->bytes) {
        struct tr_access_step rows = access->inner.count > 1 ? access->inner : access->outer;
        uint64_t pitch = rows.count > 1 ? (uint64_t)llabs(rows.stride) : 0, run = access->bytes;
        if (work->line_bytes && work->line_bytes < work->pitch) {
            run = work->line_bytes;
            pitch = work->pitch;
        } else if (pitch == run) {
            run *= rows.count;
            pitch = 0;
        }
        bool is_relaid = work->changes_layout && work->from == TR_MEMORY_GM;
        bytes *= fmax(waste_of(costs, (uintptr_t)access->address, pitch, run),
                      is_relaid && pitch % TR_BLOCK_BYTES ? 1 / costs->unaligned_layout_share : 1);
        /* The instruction that changes layout has 16 bits for the pitch. */
        if (is_relaid && pitch > tr_dtype_bytes(record->operand[access->operand].dtype, UINT16_MAX))
            copies = work->amount / (double)run;
    }
    /* One copy by itself takes what the curve says, from off the chip. Its latency is charged apart. */
    double each = bytes / copies, alone_ns = copy_ns(times, each) - costs->copy_latency_ns;
    double hit_ns = fmax(each * times->hit_ns_per_byte, costs->copy_interval_ns), miss_ns = alone_ns;
    if (work->in_flight) {
        /* The rows of one block follow each other with no wait. */
        bool by_rows = copies > (double)work->pieces;
        hit_ns = fmax(hit_ns, by_rows ? 0 : (hit_ns + costs->copy_latency_ns) / work->in_flight);
        miss_ns = fmax(each * times->best_ns_per_byte, by_rows ? 0 : copy_ns(times, each) / work->in_flight);
    }
    miss_ns = fmax(miss_ns, hit_ns);
    if (work->to == TR_MEMORY_GM) /* a store ends in the cache, whether or not the line was there */
        hit_ns = miss_ns;
    tr_load load = {copies * hit_ns, copies * (miss_ns - hit_ns),
                    work->amount * prices->off_chip_ns_per_byte};
    load.overhead_ns = fmax(load.ns - work->amount * times->hit_ns_per_byte, 0);
    load.miss_overhead_ns =
        fmax(load.ns + load.miss_ns - work->amount * times->best_ns_per_byte, 0) - load.overhead_ns;
    return load;
}

static tr_load price_local(const tr_prices *prices, const tr_work *work) {
    const struct tr_copy_times *times = &prices->copy[path_of(work)];
    double copies = work->in_flight ? (double)TR_MAX(work->pieces, 1) : 1;
    double ns = copies * copy_ns(times, work->amount / copies);
    return (tr_load){ns, .overhead_ns = fmax(ns - work->amount * times->best_ns_per_byte, 0)};
}

/* The blocks of a repeat that fall into one group of banks are served one after another. */
static double bank_cycles(const tr_core_costs *costs, const tr_effects *effects) {
    double most = 0;
    for (size_t i = 0; i < effects->accesses.count; i++) {
        const tr_access *access = &effects->accesses.items[i];
        uint64_t stride = (uint64_t)llabs(access->inner.stride) / TR_BLOCK_BYTES;
        if (access->bytes != TR_BLOCK_BYTES || access->inner.count == 1 || stride == 0)
            continue;
        uint64_t groups_reached = costs->bank_groups / TR_MIN(stride & -stride, costs->bank_groups);
        most = fmax(most, (double)(access->outer.count * tr_ceil_div(access->inner.count, groups_reached)));
    }
    return most;
}

static double multiplying_cycles(const tr_core_costs *costs, const tr_work *work) {
    unsigned bits = tr_dtype_bits(work->dtype);
    return work->amount / costs->multiply_adds_16_bit * (bits <= 16 ? bits / 16.0 : work->is_hf32 ? 2 : 4);
}

tr_load tr_price_work(const tr_prices *prices, const tr_instruction *record, const tr_effects *effects,
                      const tr_work *work) {
    const tr_core_costs *costs = prices->costs;
    if (work->kind == TR_WORK_TRANSFER)
        return tr_work_is_global(work) ? price_global(prices, record, effects, work)
                                       : price_local(prices, work);

    double pieces = (double)TR_MAX(work->pieces, 1), cycles = work->amount, fixed_cycles = 0;
    if (work->kind == TR_WORK_MATRIX) {
        cycles = multiplying_cycles(costs, work);
        fixed_cycles = pieces * costs->matrix_fixed_cycles;
        if (record->opcode == TR_OP_MATMUL)
            fixed_cycles = fmax(fixed_cycles, pieces * costs->matmul_step_cycles - cycles);
    } else if (work->pipe != TR_PIPE_S) {
        fixed_cycles = pieces * costs->vector_fixed_cycles;
        if (work->pipe == TR_PIPE_V)
            cycles = fmax(cycles, bank_cycles(costs, effects));
    }
    return (tr_load){(cycles + fixed_cycles) * prices->cycle_ns,
                     .overhead_ns = fixed_cycles * prices->cycle_ns};
}

double tr_price_in_larger_blocks(const tr_prices *prices, const tr_instruction *record,
                                 const tr_effects *effects) {
    /* The sums of such a block fill L0C. */
    static const uint64_t ROWS = 128, COLUMNS = 256;
    const tr_product_parameters *product = record->parameters;
    const tr_product_blocking *blocking = &product->blocking;
    double rows = (double)TR_MIN(tr_whole_fractal_lines(blocking->share_m), ROWS),
           columns = (double)TR_MIN(tr_whole_fractal_lines(blocking->share_n), COLUMNS), ns = 0;
    if (rows * columns < 2.0 * blocking->m * blocking->n)
        return 0;
    for (const tr_work *work = effects->work.items; work < effects->work.items + effects->work.count;
         work++) {
        double ns_per_byte = prices->copy[TR_PATH_GM_TO_L1_RELAID].best_ns_per_byte;
        if (work->kind == TR_WORK_MATRIX)
            ns = fmax(fmax(ns, multiplying_cycles(prices->costs, work) * prices->cycle_ns),
                      work->amount * (1 / rows + 1 / columns) * tr_dtype_bits(work->dtype) / 8 * ns_per_byte);
        else if (work->from == TR_MEMORY_L0C)
            ns = fmax(ns, work->amount * prices->copy[path_of(work)].best_ns_per_byte);
    }
    return ns;
}

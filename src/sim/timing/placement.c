/* Places an instruction, or a step of the kernel's own code, on a core's pipes, and books what it costs. */
#include "base/dtype.h"
#include "sim/timing/schedule_state.h"
#include "toprope/cube.h"

static tr_buffer_times *buffer_of(tr_schedule *schedule, const tr_operand *operand) {
    uint32_t index = tr_buffer_index(operand->buffer);
    while (schedule->buffers.count <= index)
        (void)TR_APPEND(&schedule->buffers);
    return &schedule->buffers.items[index];
}

static tr_line_cost *book(tr_schedule *schedule, tr_site site, const char *call, tr_pipe pipe,
                          const tr_load *load) {
    double global_bytes = load->off_chip_ns / schedule->rules.prices->off_chip_ns_per_byte;
    tr_line_cost *line = tr_lines_entry(&schedule->tally.lines, site, call, pipe);
    schedule->scalar_line = NULL;
    line->calls += schedule->weight;
    line->global_bytes += schedule->weight * global_bytes;
    tr_load_add(&line->load, load, schedule->weight);
    tr_schedule_count(schedule, TR_COUNT_GLOBAL_BYTES, global_bytes);
    return line;
}

/* The kernel's own code */

static void take_step(tr_schedule *schedule, tr_site site, const char *call, const tr_load *load) {
    tr_load_add(&schedule->unclocked, load, 1);
    schedule->scalar_line = book(schedule, site, call, TR_PIPE_S, load);
}

/* The wait for a load is that load's cost. */
static void wait_for_loads(tr_schedule *schedule) {
    tr_load wait = tr_scalar_wait(&schedule->scalar);
    tr_load_add(&schedule->unclocked, &wait, 1);
    if (schedule->scalar_line)
        tr_load_add(&schedule->scalar_line->load, &wait, schedule->weight);
}

void tr_schedule_clock_scalar(tr_schedule *schedule, bool waits) {
    if (waits && schedule->scalar.in_flight.ns > 0)
        wait_for_loads(schedule);
    if (schedule->unclocked.ns == 0)
        return;
    tr_schedule_occupy(schedule, TR_PIPE_S, &schedule->unclocked, 0, &(tr_slice_label){.call = TR_OWN_CODE});
    schedule->unclocked = (tr_load){0};
}

void tr_schedule_compute(tr_schedule *schedule, const tr_event *event) {
    if (event->compute.has_jumped)
        wait_for_loads(schedule);
    tr_load load = tr_scalar_compute(schedule->rules.prices, event);
    tr_schedule_count(schedule, TR_COUNT_FLOATING_OPERATORS,
                      event->compute.floating + event->compute.divisions);
    take_step(schedule, event->site, TR_OWN_CODE, &load);
}

/* The compiler's synchronisation makes the scalar unit wait for the pipes that use the buffer. */
static void await_buffer(tr_schedule *schedule, const tr_operand *operand, bool stores) {
    tr_buffer_times *buffer = buffer_of(schedule, operand);
    if (!(stores ? buffer->is_touched : buffer->is_written))
        return;
    tr_schedule_clock_scalar(schedule, false);
    tr_schedule_await_pipe(schedule, stores ? buffer->touched : buffer->written);
    buffer->is_written = false;
    buffer->is_touched &= !stores;
}

/* Lines are named by offsets rather than addresses, so that estimates do not vary between runs. */
static tr_scalar_place find_global(tr_schedule *schedule, tr_core *core, const tr_access *access) {
    tr_traffic *traffic = &schedule->tally.traffic;
    tr_tensor_traffic *tensor = tr_traffic_find(traffic, core, access->address);
    if (!tensor)
        return TR_SCALAR_CACHED;
    uint64_t line = (uint64_t)(access->address - tensor->region.address) / TR_CACHE_LINE_BYTES;
    tr_scalar_place place = tr_scalar_find(&schedule->scalar, schedule->rules.prices,
                                           (uint64_t)(tensor - traffic->items + 1) << 48 | line);
    if (place == TR_SCALAR_MISSED) {
        tr_access fill = {tensor->region.address + line * TR_CACHE_LINE_BYTES,
                          TR_CACHE_LINE_BYTES,
                          {1},
                          {1},
                          .flags = access->flags};
        double now_ns =
            tr_schedule_scalar_clock(schedule)->ns[TR_ALL_MISS] + tr_load_at(&schedule->unclocked, 1);
        tr_traffic_count(tensor, &fill,
                         &(tr_sweep){now_ns, .passes = 1, schedule->weight, schedule->timing->block},
                         schedule->rules.keeps_order);
    }
    return place;
}

static void on_element(tr_schedule *schedule, tr_core *core, const tr_event *event) {
    const tr_instruction *record = event->instruction.record;
    const tr_access *access = event->instruction.effects->accesses.items;
    const tr_operand *operand = &record->operand[0];
    bool is_global = operand->memory == TR_MEMORY_GM, stores = access->flags & TR_ACCESS_WRITE;
    bool is_through_pointer = record->opcode == TR_OP_POINTER_LOAD || record->opcode == TR_OP_POINTER_STORE;
    if (!is_global && !operand->buffer && !is_through_pointer)
        tr_schedule_note_local_use(schedule, operand->memory, access->address + access->bytes);
    if (!is_global && schedule->rules.auto_sync)
        await_buffer(schedule, operand, stores || record->opcode == TR_OP_REFERENCE);
    /* A metered build shows what is done with a reference. Any other shows pointers only under checks, and
     * checks must not change an estimate. */
    if (schedule->rules.is_metered ? record->opcode == TR_OP_REFERENCE : is_through_pointer)
        return;
    if (stores || !schedule->rules.is_metered)
        wait_for_loads(schedule);
    tr_scalar_place place = is_global ? find_global(schedule, core, access) : TR_SCALAR_LOCAL;
    tr_load load = tr_scalar_access(&schedule->scalar, schedule->rules.prices, place, stores);
    tr_schedule_count(schedule, stores ? TR_COUNT_ELEMENT_STORES : TR_COUNT_ELEMENT_LOADS, 1);
    tr_schedule_count(schedule, TR_COUNT_GLOBAL_ELEMENTS, is_global);
    tr_schedule_count(schedule, TR_COUNT_CONSECUTIVE_ELEMENTS,
                      tr_scalar_continues(&schedule->scalar, access));
    take_step(schedule, event->site, event->instruction.row->name, &load);
}

/* Instructions of the other pipes */

static double widest_access_elements(const tr_instruction *record, const tr_effects *effects) {
    uint64_t most = 0;
    for (size_t i = 0; i < effects->accesses.count; i++) {
        const tr_access *access = &effects->accesses.items[i];
        unsigned bits = tr_dtype_bits(record->operand[access->operand].dtype);
        if (bits && !(access->flags & TR_ACCESS_ARBITRARY))
            most = TR_MAX(most, access->bytes * access->inner.count * access->outer.count * 8 / bits);
    }
    return (double)most;
}

static void count_work(tr_schedule *schedule, const tr_event *event, const tr_work *work,
                       const tr_load *load) {
    const tr_instruction_row *row = event->instruction.row;
    book(schedule, event->site, row->name, work->pipe, load);
    if (work->kind == TR_WORK_MATRIX) {
        tr_schedule_count(schedule, TR_COUNT_MATRIX_OPERATIONS, 2 * work->amount);
        if (work->dtype == TR_FLOAT32 && !work->is_hf32)
            tr_schedule_count(schedule, TR_COUNT_FLOAT32_NS, load->ns - load->overhead_ns);
    } else if (work->kind == TR_WORK_CYCLES && work->pipe == TR_PIPE_V) {
        tr_schedule_count(schedule, TR_COUNT_VECTOR_OPERATIONS,
                          widest_access_elements(event->instruction.record, event->instruction.effects) *
                              TR_MAX(row->cost.pieces, 1));
    }
}

static tr_load price(const tr_schedule *schedule, const tr_event *event, const tr_work *work) {
    return tr_price_work(schedule->rules.prices, event->instruction.record, event->instruction.effects, work);
}

/* The shares of a high-level call form a pipeline, which takes as long as its slowest stage and one piece of
 * each other. */
typedef struct pipeline {
    tr_load stages[TR_PIPE_COUNT];
    tr_moment slowest;
    double fill_ns, global_bytes;
} pipeline;

static pipeline book_pipeline(tr_schedule *schedule, const tr_event *event) {
    const tr_effects *effects = event->instruction.effects;
    const tr_prices *prices = schedule->rules.prices;
    pipeline self = {0};
    double slowest_ns = 0, slowest_piece_ns = 0, latency_ns = 0;
    for (const tr_work *work = effects->work.items; work < effects->work.items + effects->work.count;
         work++) {
        tr_load load = price(schedule, event, work);
        count_work(schedule, event, work, &load);
        tr_load_add(&self.stages[work->pipe], &load, 1);
        self.global_bytes += load.off_chip_ns / prices->off_chip_ns_per_byte;
        latency_ns = TR_MAX(latency_ns, tr_price_latency(prices, work));
        double piece_ns = load.ns / (double)TR_MAX(work->pieces, 1);
        self.fill_ns += piece_ns;
        if (load.ns > slowest_ns) {
            slowest_ns = load.ns;
            slowest_piece_ns = piece_ns;
        }
    }
    self.fill_ns += latency_ns - slowest_piece_ns;
    for (tr_pipe pipe = 0; pipe < TR_PIPE_COUNT; pipe++) {
        tr_moment stage = {0};
        tr_moment_advance(&stage, &self.stages[pipe]);
        tr_moment_raise(&self.slowest, &stage);
    }
    double larger_ns = event->instruction.record->opcode == TR_OP_MATMUL
                           ? tr_price_in_larger_blocks(prices, event->instruction.record, effects)
                           : 0;
    if (larger_ns > 0) {
        tr_schedule_count(schedule, TR_COUNT_SMALL_BLOCKS_NS, self.slowest.ns[0]);
        tr_schedule_count(schedule, TR_COUNT_SMALL_BLOCKS_MISS_NS, self.slowest.ns[TR_ALL_MISS]);
        tr_schedule_count(schedule, TR_COUNT_LARGE_BLOCKS_NS, larger_ns);
    }
    return self;
}

/* When an instruction runs, at degree 1. */
typedef struct period {
    double start_ns, end_ns;
} period;

static period run_alone(tr_schedule *schedule, const tr_event *event, const tr_work *work) {
    const tr_moment *clock = &schedule->pipes[work->pipe].idle_from;
    tr_schedule_hand_over(schedule, work->pipe);
    double start_ns = clock->ns[TR_ALL_MISS];
    tr_load load = price(schedule, event, work);
    tr_schedule_occupy(schedule, work->pipe, &load, tr_price_latency(schedule->rules.prices, work),
                       &(tr_slice_label){TR_SLICE_WORK, event->instruction.row->name, event->site,
                                         tr_work_is_global(work) ? work->amount : 0});
    count_work(schedule, event, work, &load);
    return (period){start_ns, clock->ns[TR_ALL_MISS]};
}

static period run_on_own_pipes(tr_schedule *schedule, const tr_event *event) {
    pipeline call = book_pipeline(schedule, event);
    tr_moment end = {0};
    for (tr_pipe pipe = 0; pipe < TR_PIPE_COUNT; pipe++) {
        if (call.stages[pipe].ns == 0)
            continue;
        tr_schedule_hand_over(schedule, pipe);
        double global_bytes = call.stages[pipe].off_chip_ns / schedule->rules.prices->off_chip_ns_per_byte;
        tr_schedule_occupy(
            schedule, pipe, &call.stages[pipe], 0,
            &(tr_slice_label){TR_SLICE_WORK, event->instruction.row->name, event->site, global_bytes});
        tr_moment_raise(&end, &schedule->pipes[pipe].idle_from);
    }
    tr_moment_delay(&end, call.fill_ns);
    for (tr_pipe pipe = 0; pipe < TR_PIPE_COUNT; pipe++)
        if (call.stages[pipe].ns > 0)
            schedule->pipes[pipe].idle_from = end;
    return (period){end.ns[TR_ALL_MISS] - call.slowest.ns[TR_ALL_MISS], end.ns[TR_ALL_MISS]};
}

/* A vector core has no Cube. Its pipe M stands for the whole of its block's cube core. */
static period run_on_cube_core(tr_schedule *schedule, const tr_event *event) {
    pipeline call = book_pipeline(schedule, event);
    for (tr_pipe pipe = 0; pipe < TR_PIPE_COUNT; pipe++)
        tr_load_add(&schedule->delegated.busy[pipe], &call.stages[pipe], schedule->weight);
    tr_moment_delay(&call.slowest, call.fill_ns);
    tr_moment_add(&schedule->delegated.total, &call.slowest, schedule->weight);

    tr_schedule_hand_over(schedule, TR_PIPE_M);
    tr_moment *clock = &schedule->pipes[TR_PIPE_M].idle_from, serving = {0};
    tr_moment_delay(&serving, schedule->rules.prices->costs->serving_start_ns);
    tr_moment_raise(clock, &serving);
    tr_moment_delay(clock, schedule->rules.prices->costs->meeting_ns);
    tr_slice slice = {*clock,           *clock, event->site, event->instruction.row->name, call.global_bytes,
                      .pipe = TR_PIPE_M};
    tr_moment_add(&slice.end, &call.slowest, 1);
    *clock = slice.end;
    if (schedule->rules.slice_limit && !schedule->timing->slices_cut)
        tr_schedule_keep_slice(schedule, &slice);
    return (period){slice.start.ns[TR_ALL_MISS], slice.end.ns[TR_ALL_MISS]};
}

/* Of a product's two factors, one is swept whole again and again, and the other strip by strip. */
static tr_sweep sweep_of(const tr_schedule *schedule, const tr_instruction *record, unsigned operand,
                         period when) {
    tr_sweep sweep = {when.start_ns, when.end_ns - when.start_ns, .passes = 1, schedule->weight,
                      schedule->timing->block};
    if (record->opcode != TR_OP_MATMUL || (operand != 1 && operand != 2))
        return sweep;
    const tr_product_parameters *product = record->parameters;
    const tr_product_blocking *blocking = &product->blocking;
    bool is_a = operand == 1;
    sweep.passes = is_a ? blocking->a_fetches : blocking->b_fetches;
    sweep.gap_ns = sweep.sweep_ns / (double)TR_MAX(sweep.passes, 1);
    if (is_a == blocking->goes_across)
        sweep.gap_ns /=
            (double)(is_a ? tr_ceil_div(product->m, blocking->m) : tr_ceil_div(product->n, blocking->n));
    else
        sweep.sweep_ns = sweep.gap_ns;
    return sweep;
}

static void note_accesses(tr_schedule *schedule, tr_core *core, const tr_event *event, period when) {
    const tr_instruction *record = event->instruction.record;
    const tr_effects *effects = event->instruction.effects;
    for (size_t i = 0; i < effects->accesses.count; i++) {
        const tr_access *access = &effects->accesses.items[i];
        const tr_operand *operand = &record->operand[access->operand];
        if (operand->memory == TR_MEMORY_GM) {
            tr_tensor_traffic *tensor = tr_traffic_find(&schedule->tally.traffic, core, access->address);
            tr_sweep sweep = sweep_of(schedule, record, access->operand, when);
            if (tensor && sweep.passes)
                tr_traffic_count(tensor, access, &sweep, schedule->rules.keeps_order);
            continue;
        }
        if (!operand->buffer && access->bytes)
            tr_schedule_note_local_use(schedule, operand->memory, tr_access_hull(access, operand->dtype).end);
        if (operand->memory != TR_MEMORY_UB || access->pipe == TR_PIPE_S || !schedule->rules.auto_sync)
            continue;
        tr_buffer_times *buffer = buffer_of(schedule, operand);
        buffer->window = schedule->windows_begun;
        buffer->is_touched = true;
        buffer->toucher = access->pipe;
        tr_moment_raise(&buffer->touched, &schedule->pipes[access->pipe].idle_from);
        if (access->flags & TR_ACCESS_WRITE) {
            buffer->is_written = true;
            buffer->writer = access->pipe;
            tr_moment_raise(&buffer->written, &schedule->pipes[access->pipe].idle_from);
        }
    }
}

void tr_schedule_instruction(tr_schedule *schedule, tr_core *core, const tr_event *event) {
    const tr_effects *effects = event->instruction.effects;
    const tr_instruction_row *row = event->instruction.row;
    if (row->pipe == TR_PIPE_S && effects->accesses.count == 1) {
        on_element(schedule, core, event);
        return;
    }
    tr_schedule_clock_scalar(schedule, true);
    tr_schedule_issue(schedule,
                      TR_MAX(row->cost.pieces, 1) * (double)schedule->rules.prices->costs->issue_cycles);
    bool is_delegated = schedule->timing->kind == TR_CORE_VECTOR && effects->accesses.count &&
                        effects->accesses.items[0].pipe == TR_PIPE_M;
    period when = is_delegated               ? run_on_cube_core(schedule, event)
                  : effects->work.count == 1 ? run_alone(schedule, event, effects->work.items)
                                             : run_on_own_pipes(schedule, event);
    note_accesses(schedule, core, event, when);
}

/* Turns the marks of a SIMT function's threads into records: see thread_log.h. */
#include "sim/machine/bounds.h"
#include "sim/machine/run.h"
#include "sim/machine/thread_log_state.h"
#include "toprope/copy.h"

static void add_run(void *context, tr_thread_access kind, uint16_t site, tr_span span) {
    tr_thread_log *log = context;
    bool is_global = !tr_pointers_is_local(log->core, span.first);
    while (span.first < span.end) {
        uint64_t room = is_global ? tr_bounds_global_bytes(log->core, span.first) : 0;
        uint8_t *end = room && room < (uint64_t)(span.end - span.first) ? span.first + room : span.end;
        *TR_APPEND(&log->runs) = (run){{span.first, end}, (uint32_t)kind << 24 | site << 1 | is_global};
        span.first = end;
    }
}

static int by_group(const void *left, const void *right) {
    const run *a = left, *b = right;
    return a->group != b->group ? (a->group < b->group ? -1 : 1) : a->span.first < b->span.first ? -1 : 1;
}

static void announce_made(tr_thread_log *log, uint32_t group, const tr_span *spans, uint32_t count) {
    tr_core *core = log->core;
    tr_runs runs = {spans, count, .synchronises = log->synchronises, .is_unchanged = tr_shadow_is_unchanged,
                    .context = &log->shadow};
    core->site = log->sites[group >> 1 & UINT16_MAX].site;
    tr_instruction record = tr_function_record(core, opcode_of(group >> 24),
                                               group & 1 ? TR_MEMORY_GM : TR_MEMORY_UB, &runs, core->site);
    const tr_instruction_row *row = &tr_instruction_table[record.opcode];
    tr_effects_clear(&core->effects);
    row->form->describe(row, &record, &core->unit, &core->effects);
    tr_event event = {TR_EVENT_INSTRUCTION, record.site,
                      .instruction = {&record, row, &core->effects, .is_streak = true}};
    tr_core_deliver(core, &event);
    if (!core->is_attempt)
        TR_ANNOUNCE(core, TR_EVENT_EXECUTED, .instruction = event.instruction);
}

typedef struct map_reading {
    tr_thread_log *log;
    uint16_t site;
} map_reading;

static void add_loaded(void *context, tr_span span) {
    const map_reading *reading = context;
    add_run(reading->log, TR_THREAD_LOAD, reading->site, span);
}

static void close_map(tr_thread_log *log, site_state *site) {
    if (site->map.words)
        tr_load_map_close(&site->map, add_loaded, &(map_reading){log, site->number});
    site->window_starts = site->bytes = 0; /* so that its next access looks for its tensor again */
}

/* Loads come first: those that are left are of what the function found there. */
void tr_thread_log_read_out(tr_thread_log *log) {
    log->runs.count = 0;
    tr_shadow_visit(&log->shadow, add_run, log);
    for (uint32_t i = 1; i <= log->site_count; i++)
        close_map(log, &log->sites[i]);
    if (log->runs.count)
        qsort(log->runs.items, log->runs.count, sizeof(run), by_group);
    tr_span spans[RUNS_PER_RECORD];
    for (size_t i = 0, count = 0; i < log->runs.count; i++) {
        const run *each = &log->runs.items[i];
        spans[count++] = each->span;
        if (count < RUNS_PER_RECORD && i + 1 < log->runs.count && each[1].group == each->group)
            continue;
        announce_made(log, each->group, spans, (uint32_t)count);
        count = 0;
    }
    tr_shadow_clear(&log->shadow);
    for (uint32_t i = 1; i <= log->site_count; i++)
        log->sites[i].line = NULL;
}

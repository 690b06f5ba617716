#include "sim/machine/thread_log.h"

#include "sim/machine/bounds.h"
#include "sim/machine/run.h"
#include "sim/machine/thread_log_state.h"
#include "toprope/copy.h"

#include <string.h>

static void forget_sites(tr_thread_log *log) {
    for (; log->site_count; log->site_count--)
        log->slots[log->sites[log->site_count].slot] = 0;
}

tr_thread_log *tr_thread_log_begin(tr_thread_log *earlier, tr_core *core) {
    tr_thread_log *log = earlier ? earlier : tr_alloc(1, sizeof *log);
    memset(log, 0, offsetof(tr_thread_log, shadow));
    log->core = core;
    log->time = 1;
    tr_shadow_clear(&log->shadow);
    forget_sites(log);
    return log;
}

static bool has_bit(const uint64_t *bits, unsigned thread) {
    return bits[thread / 64] >> thread % 64 & 1;
}

static void set_own_bit(uint64_t *bits) {
    bits[tr_thread_number() / 64] |= UINT64_C(1) << tr_thread_number() % 64;
}

void tr_thread_log_join(tr_thread_log *log, uint32_t warp) {
    *(warp == TR_EVERY_WARP ? &log->last_barrier : &log->last_meeting[warp]) = log->time++;
}

void tr_thread_log_note_signal(tr_thread_log *log, bool is_fence) {
    log->synchronises = true;
    set_own_bit(is_fence ? log->fenced : log->listening);
}

void tr_thread_log_flush(tr_thread_log *log) {
    tr_thread_log_settle(log);
    tr_thread_log_read_out(log);
}

uint64_t tr_thread_log_end(tr_thread_log *log) {
    tr_thread_log_flush(log);
    return log->accesses;
}

/* An attempt must hear of its stores, to undo them. */
void tr_thread_log_abandon(tr_thread_log *log) {
    if (log->core->is_attempt)
        tr_thread_log_read_out(log);
}

/* Races */

static void announce_race(tr_thread_log *log, site_state *site, tr_thread_race *race) {
    if (site->reported >> race->excuse & 1)
        return;
    site->reported |= 1u << race->excuse;
    tr_core_leave_attempt(log->core);
    log->core->site = site->site;
    TR_ANNOUNCE(log->core, TR_EVENT_THREAD_RACE, .race = race);
}

void tr_thread_log_settle(tr_thread_log *log) {
    log->is_unsettled = false;
    if (log->core->pending_store.count)
        tr_pointers_settle(log->core);
    contested_store *store = &log->contested;
    site_state *site = store->site;
    if (!site)
        return;
    store->site = NULL;
    if (memcmp(store->earlier, store->race.address, store->race.bytes) == 0)
        store->race.excuse = TR_RACE_SAME_VALUE;
    announce_race(log, site, &store->race);
}

static inline bool is_own_or_old(const tr_thread_log *log, tr_shadow_mark earlier, uint32_t thread) {
    return earlier.time <= log->last_barrier || earlier.thread == thread;
}

static inline bool is_ordered(const tr_thread_log *log, tr_shadow_mark earlier, uint32_t thread) {
    return is_own_or_old(log, earlier, thread) ||
           (earlier.thread / TR_WARP_THREADS == thread / TR_WARP_THREADS &&
            earlier.time <= log->last_meeting[thread / TR_WARP_THREADS]);
}

static tr_race_excuse excuse_for(const tr_thread_log *log, const tr_thread_race *race) {
    bool reads = race->kind == TR_THREAD_LOAD || race->other_kind == TR_THREAD_LOAD;
    if (has_bit(log->fenced, race->other_thread) || has_bit(log->fenced, race->thread))
        return TR_RACE_FENCED;
    if (reads && (race->kind >= TR_THREAD_UPDATE || race->other_kind >= TR_THREAD_UPDATE))
        return TR_RACE_READS_ATOMIC;
    return reads && race->thread / TR_WARP_THREADS == race->other_thread / TR_WARP_THREADS
               ? TR_RACE_IN_LOCKSTEP
               : TR_RACE_UNEXCUSED;
}

/* A fence hands a thread's accesses over to those that wait in a loop, or make atomic operations. */
static bool is_handed_over(const tr_thread_log *log, uint32_t from, uint32_t to) {
    return has_bit(log->fenced, from) && has_bit(log->listening, to);
}

__attribute__((noinline)) static void find_race(tr_thread_log *log, site_state *site, tr_shadow_mark other,
                                                const uint8_t *address, uint64_t bytes) {
    const site_state *other_site = &log->sites[other.site];
    tr_thread_race race = {address,
                           (uint32_t)TR_MIN(bytes, (uint64_t)LONGEST_COMPARED),
                           site->kind,
                           other_site->kind,
                           tr_thread_number(),
                           other.thread,
                           other_site->site};
    if (is_handed_over(log, race.other_thread, race.thread) ||
        is_handed_over(log, race.thread, race.other_thread))
        return;
    race.excuse = excuse_for(log, &race);
    if (site->kind != TR_THREAD_STORE || race.other_kind >= TR_THREAD_UPDATE) {
        announce_race(log, site, &race);
    } else if (!log->contested.site || race.excuse < log->contested.race.excuse) {
        log->contested = (contested_store){site, race};
        memcpy(log->contested.earlier, address, race.bytes);
        log->is_unsettled = true;
    }
}

/* Single accesses */

static void announce_load(tr_thread_log *log, site_state *site, tr_span span, bool was_updated) {
    tr_core *core = log->core;
    tr_runs runs = {&span, 1, .synchronises = log->synchronises, .was_updated = was_updated};
    core->site = site->site;
    tr_instruction record = tr_function_record(
        core, TR_OP_THREAD_LOAD, tr_pointers_is_local(core, span.first) ? TR_MEMORY_UB : TR_MEMORY_GM, &runs,
        site->site);
    tr_execute(core, &record);
}

/* Outside its tensor a store lands where it would on the chip, unless that is not the device's memory. */
static void *stray(tr_thread_log *log, site_state *site, uint8_t *address, uint64_t bytes) {
    tr_core *core = log->core;
    tr_core_leave_attempt(core);
    bool is_local = tr_pointers_is_local(core, address);
    tr_span span = {address, (uint8_t *)((uintptr_t)address + bytes)};
    tr_runs runs = {&span, 1};
    core->site = site->site;
    tr_instruction record = tr_function_record(core, opcode_of(site->kind),
                                               is_local ? TR_MEMORY_UB : TR_MEMORY_GM, &runs, site->site);
    tr_execute(core, &record);
    if (is_local || tr_span_holds(core->strays[0].real, span))
        return address;
    if (site->kind == TR_THREAD_STORE && !site->site.line) {
        tr_pointers_undo_later(core, address, bytes);
        log->is_unsettled = true;
    }
    return memset(&log->stand_in, TR_GARBAGE_BYTE, sizeof log->stand_in);
}

/* Sites and their bounds */

__attribute__((noinline)) static site_state *add_site(tr_thread_log *log, tr_thread_access kind, tr_site site,
                                                      uint32_t slot) {
    site_state *added = &log->sites[++log->site_count];
    *added = (site_state){site, .number = (uint16_t)log->site_count, .slot = (uint16_t)slot,
                          .kind = (uint8_t)kind};
    log->slots[slot] = added->number;
    return added;
}

static inline uint32_t first_slot(tr_site site) {
    return (uint32_t)((uintptr_t)site.where + site.line * 8);
}

static inline bool is_at(const site_state *known, tr_thread_access kind, tr_site site) {
    return known->site.where == site.where && known->site.line == site.line && known->kind == kind;
}

static site_state *site_of(tr_thread_log *log, tr_thread_access kind, tr_site site) {
    for (uint32_t slot = first_slot(site);; slot++) {
        uint32_t number = log->slots[slot % SITE_SLOTS];
        site_state *known = &log->sites[number];
        if (__builtin_expect(!number, 0))
            return add_site(log, kind, site, slot % SITE_SLOTS);
        if (is_at(known, kind, site))
            return known;
    }
}

static bool take_span(site_state *site, tr_span span, const uint8_t *address, uint64_t bytes, bool is_own) {
    if (!tr_span_holds(span, (tr_span){(uint8_t *)address, (uint8_t *)((uintptr_t)address + bytes)}))
        return false;
    site->first = span.first;
    site->bytes = (uint64_t)(span.end - span.first);
    site->is_own = is_own;
    site->uses_map = false;
    return true;
}

static tr_span span_of_indices(void) {
    tr_dim3 *const all[] = {&tr_kernel_thread_index, &tr_kernel_thread_extent, &tr_kernel_block_index,
                            &tr_kernel_block_extent};
    tr_span span = {(uint8_t *)UINTPTR_MAX, NULL};
    for (size_t i = 0; i < TR_LENGTH(all); i++)
        span = (tr_span){TR_MIN(span.first, (uint8_t *)all[i]), TR_MAX(span.end, (uint8_t *)(all[i] + 1))};
    return span;
}

static void try_map(const tr_core *core, site_state *site, const tr_region *region, uint64_t bytes) {
    const tr_launch_attempt *attempt = core->run->plan.launch->attempt;
    if (site->kind != TR_THREAD_LOAD || !attempt || !attempt->is_constant(attempt, region))
        return;
    if (!site->map.words) {
        unsigned shift = attempt->counts_constant_loads ? (unsigned)__builtin_ctzll(bytes | LONGEST_COMPARED)
                                                        : WHOLE_TENSOR_SHIFT;
        tr_load_map_open(&site->map, (tr_span){site->first, site->first + site->bytes}, shift);
        site->misfits = attempt->counts_constant_loads ? (UINT64_C(1) << shift) - 1 : 0;
    }
    site->uses_map = site->map.tensor.first == site->first;
}

/* False if the access strays. */
__attribute__((noinline)) static bool find_span(tr_thread_log *log, site_state *site, uint8_t *address,
                                                uint64_t bytes) {
    tr_core *core = log->core;
    if (tr_pointers_is_local(core, address)) {
        tr_span source = tr_pointers_source(core, address);
        if (!take_span(site, source, address, bytes, false))
            return false;
        tr_core_fill(core, TR_MEMORY_UB, (uint64_t)(source.end - core->unit.memory[TR_MEMORY_UB].first));
        return true;
    }
    if (take_span(site, (tr_span){core->fiber.stack, core->fiber.stack + core->fiber.stack_bytes}, address,
                  bytes, true) ||
        take_span(site, tr_threads_stacks(core->function.threads), address, bytes, true) ||
        take_span(site, span_of_indices(), address, bytes, true))
        return true;
    const tr_region *region = tr_bounds_region(core, address);
    if (region) {
        if (!take_span(site, (tr_span){region->address, region->address + region->bytes}, address, bytes,
                       false))
            return false;
        try_map(core, site, region, bytes);
        return true;
    }
    return tr_pointers_is_own(core, address, site->site.where) &&
           take_span(site, (tr_span){address, address + bytes}, address, bytes, true);
}

/* Marking */

static void mark_suspect(void *line, tr_span bytes) {
    tr_shadow_line_suspect(line, bytes);
}

/* Before a line's first load, and before its first store. */
__attribute__((noinline)) static void prepare(tr_thread_log *log, const site_state *site,
                                              tr_shadow_line *line) {
    tr_core *core = log->core;
    tr_span whole = {line->first, line->first + TR_SHADOW_LINE_BYTES};
    tr_span within = {TR_MAX(whole.first, site->first), TR_MIN(whole.end, site->first + site->bytes)};
    bool is_global = !tr_pointers_is_local(core, within.first);
    /* Another tensor may have the rest of the line. */
    if (!is_global || tr_span_holds(within, whole))
        line->prepared |= 1u << (site->kind != TR_THREAD_LOAD);
    tr_launch_attempt *attempt = core->run->plan.launch->attempt;
    if (site->kind == TR_THREAD_LOAD)
        TR_ANNOUNCE(core, TR_EVENT_SURVEY,
                    .survey = {is_global ? within : whole, is_global, mark_suspect, line});
    else if (attempt && is_global)
        attempt->before_streak(attempt, core, within);
    else if (is_global && site->kind == TR_THREAD_STORE)
        tr_shadow_line_keep(&log->shadow, line, within);
}

__attribute__((noinline)) static void load_suspect(tr_thread_log *log, site_state *site, tr_shadow_cell *cell,
                                                   uint8_t *address, uint64_t bytes) {
    tr_core_leave_attempt(log->core);
    if (site->single_loads == MOST_SINGLE_LOADS)
        return;
    site->single_loads++;
    announce_load(log, site, (tr_span){address, address + bytes}, cell->write.site);
}

/* Of loads that nothing orders, the first is kept, since its thread is the least likely to be the one that
 * writes next. */
static inline __attribute__((always_inline)) void mark_load(tr_thread_log *log, site_state *site,
                                                            tr_shadow_cell *cell, tr_shadow_mark own,
                                                            uint8_t *address, uint64_t bytes) {
    if (__builtin_expect(!is_ordered(log, cell->write, own.thread), 0))
        find_race(log, site, cell->write, address, bytes);
    own.flags = cell->read.flags;
    if (!(cell->write.flags & TR_CELL_STORED)) {
        if (__builtin_expect(own.flags & TR_CELL_SUSPECT, 0))
            load_suspect(log, site, cell, address, bytes);
        own.flags |= TR_CELL_FOUND;
    }
    if (is_ordered(log, cell->read, own.thread))
        cell->read = own;
}

static inline __attribute__((always_inline)) void mark_write(tr_thread_log *log, site_state *site,
                                                             bool is_atomic, tr_shadow_cell *cell,
                                                             tr_shadow_mark own, const uint8_t *address,
                                                             uint64_t bytes) {
    if (__builtin_expect(!is_ordered(log, cell->read, own.thread), 0))
        find_race(log, site, cell->read, address, bytes);
    if (!(is_atomic && cell->write.flags & TR_CELL_UPDATED) &&
        __builtin_expect(!is_ordered(log, cell->write, own.thread), 0))
        find_race(log, site, cell->write, address, bytes);
    own.flags = is_atomic ? (cell->write.flags & TR_CELL_STORED) | TR_CELL_UPDATED : TR_CELL_STORED;
    cell->write = own;
}

static inline __attribute__((always_inline)) void mark_cell(tr_thread_log *log, site_state *site,
                                                            tr_thread_access kind, tr_shadow_cell *cell,
                                                            tr_shadow_mark own, uint8_t *address,
                                                            uint64_t bytes) {
    if (kind == TR_THREAD_LOAD)
        mark_load(log, site, cell, own, address, bytes);
    else
        mark_write(log, site, kind >= TR_THREAD_UPDATE, cell, own, address, bytes);
}

/* The access lies within one line. */
static inline void mark(tr_thread_log *log, site_state *site, tr_thread_access kind, uint8_t *address,
                        uint64_t bytes) {
    tr_shadow_line *line = site->line;
    if (!line || (uintptr_t)address - (uintptr_t)line->first >= TR_SHADOW_LINE_BYTES)
        line = site->line = tr_shadow_line_at(&log->shadow, address, bytes);
    uint64_t offset = (uint64_t)(address - line->first);
    if (__builtin_expect((offset | bytes) & ((1u << line->shift) - 1), 0))
        tr_shadow_line_refine(&log->shadow, line, offset | bytes);
    if (__builtin_expect(!(line->prepared >> (kind != TR_THREAD_LOAD) & 1), 0))
        prepare(log, site, line);
    tr_shadow_mark own = {log->time, site->number, tr_thread_number()};
    tr_shadow_cell *cell = line->cells + (offset >> line->shift), *end = cell + (bytes >> line->shift);
    do
        mark_cell(log, site, kind, cell, own, address, bytes);
    while (++cell < end);
}

__attribute__((noinline)) static void mark_long(tr_thread_log *log, site_state *site, uint8_t *address,
                                                uint64_t bytes) {
    for (uint64_t part; bytes; address += part, bytes -= part) {
        part = TR_MIN(bytes, TR_SHADOW_LINE_BYTES - (uintptr_t)address % TR_SHADOW_LINE_BYTES);
        mark(log, site, site->kind, address, part);
    }
}

__attribute__((noinline)) static void *mark_cells(tr_thread_log *log, site_state *site, uint8_t *address,
                                                  uint64_t bytes) {
    tr_thread_access kind = site->kind;
    if (kind >= TR_THREAD_UPDATE) {
        set_own_bit(log->listening);
        log->synchronises |= kind == TR_THREAD_EXCHANGE;
    }
    if (__builtin_expect((uintptr_t)address % TR_SHADOW_LINE_BYTES + bytes - 1 >= TR_SHADOW_LINE_BYTES, 0))
        mark_long(log, site, address, bytes);
    else
        mark(log, site, kind, address, bytes);
    return address;
}

static inline bool is_in_span(const site_state *site, const uint8_t *address, uint64_t bytes) {
    uint64_t offset = (uintptr_t)address - (uintptr_t)site->first;
    return offset < site->bytes && offset + bytes <= site->bytes;
}

static inline void *note_in_span(tr_thread_log *log, site_state *site, uint8_t *address, uint64_t bytes) {
    if (site->is_own)
        return address;
    log->accesses++;
    uint64_t offset = (uint64_t)(address - site->first);
    if (!site->uses_map || (offset | bytes) & site->misfits ||
        (offset ^ (offset + bytes - 1)) >> site->map.shift)
        return mark_cells(log, site, address, bytes);
    tr_load_map_mark(&site->map, offset);
    return address;
}

static void *note(tr_thread_log *log, tr_thread_access kind, uint8_t *address, uint64_t bytes,
                  tr_site where) {
    site_state *site = site_of(log, kind, where);
    return is_in_span(site, address, bytes) || find_span(log, site, address, bytes)
               ? note_in_span(log, site, address, bytes)
               : stray(log, site, address, bytes);
}

/* Forgetting can hide a race between threads, but never invents one. */
__attribute__((noinline)) static void *tidy_and_note(tr_thread_log *log, tr_thread_access kind, void *address,
                                                     uint64_t bytes, tr_site where) {
    bool is_full = tr_shadow_is_full(&log->shadow) || log->site_count >= MOST_SITES - 2;
    if (log->is_unsettled || is_full)
        tr_thread_log_settle(log);
    if (is_full) {
        tr_thread_log_read_out(log);
        forget_sites(log);
    }
    return note(log, kind, address, bytes, where);
}

void *tr_thread_log_access(tr_thread_log *log, tr_thread_access kind, void *address, uint64_t bytes,
                           tr_site site) {
    site_state *usual = &log->sites[log->slots[first_slot(site) % SITE_SLOTS]];
    if (is_at(usual, kind, site) && is_in_span(usual, address, bytes) && !log->is_unsettled &&
        !tr_shadow_is_full(&log->shadow))
        return note_in_span(log, usual, address, bytes);
    return tidy_and_note(log, kind, address, bytes, site);
}

/* Hooks */

/* The site's span, if its accesses need no cells, or else the part of that in the line which it last marked.
 */
static void open_window(site_state *site, uint64_t bytes) {
    tr_span window = {site->first, site->first + site->bytes};
    const tr_shadow_line *line = site->is_own || site->uses_map ? NULL : site->line;
    if (line)
        window = (tr_span){TR_MAX(window.first, line->first),
                           TR_MIN(window.end, line->first + TR_SHADOW_LINE_BYTES)};
    bool is_ready = site->is_own || site->uses_map || (line && line->prepared >> site->kind & 1);
    site->window = window.first;
    site->window_starts = is_ready && window.first + bytes <= window.end
                              ? (uint64_t)(window.end - window.first) - bytes + 1
                              : 0;
}

__attribute__((noinline)) static void see_slowly(tr_thread_log *log, tr_thread_access kind, uint8_t *address,
                                                 uint64_t bytes, tr_site where) {
    if (log->core->is_attempt && tr_fiber_holds(&log->core->fiber, address))
        return;
    tr_thread_log_access(log, kind, address, bytes, where);
    open_window(site_of(log, kind, where), bytes);
}

/* False if there is more to it than one cell or bit, which nothing contests. */
static inline __attribute__((always_inline)) bool mark_in_window(tr_thread_log *log, site_state *site,
                                                                 tr_thread_access kind, uint8_t *address,
                                                                 uint64_t bytes) {
    if (kind == TR_THREAD_LOAD && site->uses_map) {
        uint64_t offset = (uint64_t)(address - site->first);
        if (site->map.used_count && site->map.shift == WHOLE_TENSOR_SHIFT)
            return true;
        if (bytes != UINT64_C(1) << site->map.shift || offset & (bytes - 1))
            return false;
        tr_load_map_mark(&site->map, offset);
        return true;
    }
    const tr_shadow_line *line = site->line;
    if (bytes != 1u << line->shift || (uintptr_t)address & (bytes - 1))
        return false;
    tr_shadow_cell *cell = line->cells + (uintptr_t)address % TR_SHADOW_LINE_BYTES / bytes;
    tr_shadow_mark own = {log->time, site->number, tr_thread_number()};
    bool is_plain = kind == TR_THREAD_LOAD ? !(cell->read.flags & TR_CELL_SUSPECT)
                                           : is_own_or_old(log, cell->read, own.thread);
    if (!is_plain || !is_own_or_old(log, cell->write, own.thread))
        return false;
    mark_cell(log, site, kind, cell, own, address, bytes);
    return true;
}

static inline __attribute__((always_inline)) void see(tr_thread_log *log, tr_thread_access kind,
                                                      uint8_t *address, uint64_t bytes, tr_site where) {
    site_state *site = &log->sites[log->slots[first_slot(where) % SITE_SLOTS]];
    bool is_usual = site->site.where == where.where && !log->is_unsettled &&
                    (uintptr_t)address - (uintptr_t)site->window < site->window_starts;
    if (is_usual && site->is_own)
        return;
    if (is_usual && mark_in_window(log, site, kind, address, bytes))
        log->accesses++;
    else
        see_slowly(log, kind, address, bytes, where);
}

#define DEFINE_HOOKS(bytes)                                                                                  \
    void tr_thread_log_load##bytes(const void *address, const void *code, tr_thread_log *log) {              \
        see(log, TR_THREAD_LOAD, (uint8_t *)address, bytes, (tr_site){code});                                \
    }                                                                                                        \
    void tr_thread_log_store##bytes(const void *address, const void *code, tr_thread_log *log) {             \
        see(log, TR_THREAD_STORE, (uint8_t *)address, bytes, (tr_site){code});                               \
    }
TR_THREAD_LOG_SIZES(DEFINE_HOOKS)

void tr_thread_log_copy_source(tr_thread_log *log, void *address, uint64_t bytes, tr_site site) {
    if (log->site_count < MOST_SITES - 1)
        note(log, TR_THREAD_LOAD, address, bytes, site);
}

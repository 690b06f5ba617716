#include "sim/check/course.h"

#include "sim/isa/copy/rows.h"
#include "sim/machine/attempt.h"
#include "sim/machine/trail.h"

static uint64_t of_access(const tr_course *course, const tr_instruction *record, const tr_access *access,
                          uint64_t digest) {
    bool is_global = record->operand[access->operand].memory == TR_MEMORY_GM;
    digest = tr_mix(digest, is_global ? 0 : (uintptr_t)access->address - course->local_start, access->bytes);
    digest = tr_mix(digest, access->sources | (uint64_t)access->groups << 32,
                    access->alignment | access->documented_alignment << 16 | (uint64_t)access->operand << 24 |
                        (uint64_t)access->pipe << 32 | (uint64_t)access->flags << 40);
    if (access->flags & TR_ACCESS_ARBITRARY && tr_instruction_table[record->opcode].form == &tr_form_copy) {
        const tr_copy_parameters *copy = record->parameters;
        digest = tr_mix(digest, copy->left_bytes, copy->right_bytes);
    }
    if (tr_access_is_one_run(access))
        return digest;
    digest = tr_mix(digest, access->inner.count, (uint64_t)access->inner.stride);
    digest = tr_mix(digest, access->outer.count, (uint64_t)access->outer.stride);
    return tr_mix(digest, access->lanes[0], access->lanes[1]);
}

__attribute__((noinline)) static uint64_t of_record(const tr_course *course, const tr_event *event) {
    const tr_instruction *record = event->instruction.record;
    const tr_effects *effects = event->instruction.effects;
    uint64_t digest = tr_mix(tr_mix_site(event->site, record->opcode), (uintptr_t)effects->bad_parameter,
                             record->extent | record->mode << 8 | event->instruction.is_streak << 16 |
                                 (uint64_t)effects->dropped_bytes << 32);
    for (const tr_operand *each = record->operand; each < record->operand + record->operand_count; each++) {
        bool is_global = each->memory == TR_MEMORY_GM;
        uint64_t place = is_global ? 0 : (uintptr_t)each->address - course->local_start;
        digest = tr_mix(tr_mix(digest, place, each->memory | each->dtype << 8), is_global ? 0 : each->bytes,
                        each->buffer);
    }
    for (size_t i = 0; i < effects->accesses.count; i++)
        digest = of_access(course, record, &effects->accesses.items[i], digest);
    return digest;
}

typedef struct recording {
    tr_course *course;
    tr_area *area;
    tr_use use;
    tr_mark mark;
    bool reads_blank;
} recording;

/* As a checker does, for the bytes of an input that several of the block's cores load. */
static void note_sharing(const recording *self, uint64_t first, uint64_t end) {
    for (tr_marked_range part = {.end = first}; tr_ranges_next(&self->area->latest[self->use], &part, end);)
        if (part.mark.stamp.core != self->mark.stamp.core)
            tr_ranges_set(&self->area->displaced[self->use], part.first, part.end, part.mark);
}

static inline void record_run(void *context, uint8_t *address, uint64_t bytes) {
    recording *self = context;
    tr_area *area = self->area;
    uint64_t first = (uintptr_t)address, end = first + bytes;
    if (self->use != TR_USE_WRITE && end > area->blank_from)
        self->reads_blank |= tr_ranges_next_gap(
            &area->latest[TR_USE_WRITE], &(tr_marked_range){.end = TR_MAX(first, area->blank_from)}, end);
    if (self->use == TR_USE_WRITE && self->course->journal && first < area->blank_from)
        tr_journal_store(self->course->journal, area, first, end);
    if (self->course->has_several_cores && area->is_constant)
        note_sharing(self, first, end);
    tr_ranges_set(&area->latest[self->use], first, end, self->mark);
}

/* Only loads, and stores by copies: the scalar unit's cache and atomic operations depend on other blocks. */
static bool is_plain(const tr_access *access, const tr_area *area) {
    if (area->region.for_host && area->region.owner)
        return false;
    return access->flags == TR_ACCESS_READ || (!access->flags && area->is_constant) /* tensor(i) */ ||
           (access->flags == TR_ACCESS_WRITE && access->pipe != TR_PIPE_S && !area->is_constant);
}

static uint64_t of_area(const tr_course *course, const tr_area *area) {
    return area->index < course->named_areas ? area->index
                                             : tr_mix(area->first, area->end, area->region.role);
}

/* Apart, since loading a mark whose fields have just been stored would stall the usual case too. */
__attribute__((noinline)) static tr_mark placed(tr_course *course, tr_mark mark,
                                                const tr_instruction *record) {
    mark.stamp.place =
        tr_source_places_number(&course->places, record->site, tr_instruction_table[record->opcode].name);
    return mark;
}

__attribute__((always_inline)) static inline bool
follow_access(tr_course *course, tr_core *core, const tr_instruction *record, const tr_access *access) {
    tr_dtype dtype = record->operand[access->operand].dtype;
    tr_span hull = tr_access_hull(access, dtype);
    if (hull.first == hull.end)
        return true;
    tr_area *area = tr_areas_find(&course->areas, core, (uintptr_t)hull.first);
    if (!area || (uintptr_t)hull.end > area->end || !is_plain(access, area) || access->alignment ||
        access->documented_alignment)
        return false;
    course->digest = tr_mix(course->digest, of_area(course, area), 0);
    if (area->is_unrecorded)
        return true;

    while (course->tracks.count <= area->index)
        TR_APPEND(&course->tracks);
    tr_course_track *track = &course->tracks.items[area->index];
    tr_use use = access->flags == TR_ACCESS_WRITE ? TR_USE_WRITE
                 : access->pipe == TR_PIPE_S      ? TR_USE_SCALAR_READ
                                                  : TR_USE_READ;
    track->start = track->start ? track->start : (uintptr_t)access->address;
    track->digest = tr_mix(track->digest, (uintptr_t)access->address - track->start, 0);
    track->is_written |= use == TR_USE_WRITE;
    track->has_scalar_loads |= use == TR_USE_SCALAR_READ;

    recording runs = {course, area, use, course->marks[area->is_constant]};
    if (course->keeps_places)
        runs.mark = placed(course, runs.mark, record);
    if (track->is_written && track->has_scalar_loads)
        return false;
    if (tr_access_is_one_run(access))
        record_run(&runs, access->address, access->bytes);
    else
        tr_access_visit(access, dtype, record_run, &runs);
    return !runs.reads_blank;
}

__attribute__((noinline)) static bool follow_global(tr_course *course, tr_core *core, const tr_event *event,
                                                    const tr_access *access) {
    return follow_access(course, core, event->instruction.record, access);
}

/* Columns that adjoin are followed as one, which has far fewer runs. */
static bool follow_globals(tr_course *course, tr_core *core, const tr_event *event) {
    const tr_effects *effects = event->instruction.effects;
    const tr_access *last = NULL, *end = effects->accesses.items + effects->accesses.count;
    tr_access joined;
    for (const tr_access *each = effects->accesses.items; each < end; each++) {
        if (event->instruction.record->operand[each->operand].memory != TR_MEMORY_GM)
            continue;
        if (last && last->operand == each->operand && tr_access_is_column(last) &&
            tr_access_is_column(each) && !each->alignment && tr_column_adjoins(last, last->bytes, each)) {
            joined = *last;
            joined.bytes += each->bytes;
            course->digest = tr_mix(course->digest, (uint64_t)(end - each), 0);
            last = &joined;
        } else if (last && !follow_global(course, core, event, last)) {
            return false;
        } else {
            last = each;
        }
    }
    return !last || follow_global(course, core, event, last);
}

__attribute__((noinline)) static bool follow_instruction(tr_course *course, tr_core *core,
                                                         const tr_event *event) {
    const tr_instruction *record = event->instruction.record;
    bool is_in_trail = event->instruction.is_in_trail;
    course->digest = tr_mix(course->digest, is_in_trail ? 0 : of_record(course, event), tr_core_trail(core));
    return !event->instruction.stray_operands &&
           (!(is_in_trail || tr_instruction_is_global(record)) || follow_globals(course, core, event));
}

/* Areas that the launch does not name are numbered as they are met, so their order must not count. */
static uint64_t of_end(const tr_course *course, const tr_core *core) {
    const uint64_t *registers = tr_core_unit(core)->registers;
    uint64_t digest = tr_mix(0, registers[TR_REGISTER_ATOMIC], registers[TR_REGISTER_MASK_COUNTS]);
    for (size_t i = 0; i < course->tracks.count; i++)
        if (course->tracks.items[i].is_written)
            digest += tr_mix(course->tracks.items[i].digest, of_area(course, course->areas.list.items[i]), 0);
    return digest;
}

/* A launch numbers its series as any block comes to them. */
static uint64_t of_meeting(tr_course *course, const tr_event *event) {
    uint64_t series = event->meeting.id >> TR_MEETING_COUNT_BITS, number = 0;
    while (number < course->series.count && course->series.items[number] != series)
        number++;
    if (number == course->series.count)
        *TR_APPEND(&course->series) = series;
    uint64_t id = event->meeting.id ^ (series ^ number) << TR_MEETING_COUNT_BITS;
    return tr_mix(tr_mix(id, (uintptr_t)event->meeting.call,
                         event->meeting.waiters | (uint64_t)event->meeting.flag << 32),
                  event->meeting.chips,
                  event->meeting.pipe | event->meeting.is_turn << 8 | event->meeting.is_flag << 9);
}

static uint64_t room_at(tr_course *course, tr_core *core, uint64_t address) {
    const tr_area *area = tr_areas_find(&course->areas, core, address);
    return area ? area->end - TR_MIN(address, area->end) : 0;
}

__attribute__((noinline)) static void turn_to(tr_course *course, const tr_core *core) {
    const tr_core_identity *who = tr_core_who(core);
    course->core = core;
    course->marks[false] = (tr_mark){.stamp = {.lane = TR_PIPE_MTE2}};
    course->marks[true] = (tr_mark){.stamp = {tr_core_index(core), .lane = TR_PIPE_MTE2}};
    course->local_start = (uintptr_t)tr_core_unit(core)->memory->first;
    course->digest = tr_mix(course->digest, who->kind, who->sub_block);
}

bool tr_course_follow(tr_course *course, tr_core *core, const tr_event *event) {
    uint64_t own = 0;
    if (core != course->core)
        turn_to(course, core);
    switch (event->kind) {
    case TR_EVENT_INSTRUCTION:
        return follow_instruction(course, core, event);
    case TR_EVENT_MISUSE:
        own = tr_mix(tr_mix(event->misuse.kind, (uintptr_t)event->misuse.name, 0),
                     (uint64_t)event->misuse.given, (uint64_t)event->misuse.kept);
        break;
    case TR_EVENT_CORE_END:
        own = of_end(course, core);
        course->core = NULL;
        break;
    case TR_EVENT_SIGNAL:
    case TR_EVENT_AWAITED:
        own = of_meeting(course, event);
        break;
    case TR_EVENT_USE_WORKSPACE:
        if (!event->workspace->is_system)
            return false;
        own = room_at(course, core, (uintptr_t)event->workspace->global);
        break;
    case TR_EVENT_CORE_BEGIN:
    case TR_EVENT_CLEAN_CACHE:
        break;
    default:
        return false;
    }
    course->digest = tr_mix(course->digest, own, tr_mix_site(event->site, event->kind) ^ tr_core_trail(core));
    return true;
}

bool tr_course_follow_run(tr_course *course, tr_core *core, const tr_instruction *record, tr_span run,
                          tr_pipe pipe) {
    if (core != course->core)
        turn_to(course, core);
    course->digest = tr_mix(course->digest, 0, tr_core_trail(core));
    const tr_access access = {run.first,
                              (uint64_t)(run.end - run.first),
                              {1},
                              {1},
                              .pipe = (uint8_t)pipe,
                              .flags = pipe == TR_PIPE_MTE3 ? TR_ACCESS_WRITE : TR_ACCESS_READ};
    return follow_access(course, core, record, &access);
}

uint64_t tr_course_setting(const tr_launch_plan *attempt, const tr_images *images, bool auto_sync) {
    const tr_launch *launch = attempt->launch;
    uint64_t digest = tr_mix((uintptr_t)launch->kernel.entry, (uintptr_t)launch->soc, launch->tiling_key);
    digest = tr_mix(digest, launch->block_dim | (uint64_t)attempt->core_count << 32,
                    attempt->kind | auto_sync << 8 | launch->needs_no_workspace << 9 |
                        launch->attempt->is_dry << 10 | launch->attempt->counts_constant_loads << 11 |
                        launch->attempt->is_loose << 12 | (uint64_t)launch->local_bytes << 32);
    for (size_t i = 0; i < launch->region_count; i++)
        digest = tr_mix(tr_mix(digest, launch->regions[i].bytes, launch->regions[i].role),
                        images->of[i].end - images->of[i].first, 0);
    return digest;
}

tr_course *tr_course_new(const tr_launch_plan *attempt, const tr_images *images, bool keeps_places) {
    tr_course *course = tr_alloc(1, sizeof *course);
    course->keeps_places = keeps_places;
    course->has_several_cores = attempt->core_count > attempt->launch->block_dim;
    tr_areas_begin(&course->areas, attempt->launch, images);
    course->named_areas = course->areas.list.count;
    return course;
}

void tr_course_begin(tr_course *course, tr_journal *journal) {
    course->digest = course->tracks.count = course->series.count = course->lookups.count = 0;
    course->core = NULL;
    course->journal = journal;
    for (size_t i = 0; i < course->areas.list.count; i++) {
        for (tr_use use = 0; use < TR_USE_COUNT; use++) {
            tr_ranges_clear(&course->areas.list.items[i]->latest[use]);
            if (course->has_several_cores)
                tr_ranges_clear(&course->areas.list.items[i]->displaced[use]);
        }
    }
}

void tr_course_free(tr_course *course) {
    if (!course)
        return;
    tr_areas_free(&course->areas);
    free(course->places.list.items);
    free(course->tracks.items);
    free(course->series.items);
    free(course->lookups.items);
    free(course);
}

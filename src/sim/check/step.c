#include "sim/check/step.h"

#include <string.h>

static void add_run(void *context, uint8_t *first, uint64_t bytes) {
    tr_touch *touch = context;
    const tr_byte_run *last = touch->spelt.count ? &touch->spelt.items[touch->spelt.count - 1] : NULL;
    uint64_t offset = last ? last->offset + (last->end - last->first) : 0;
    *TR_APPEND(&touch->spelt) = (tr_byte_run){(uintptr_t)first, (uintptr_t)first + bytes, offset};
}

const tr_byte_run *tr_touch_spell(const tr_touch *touch) {
    tr_touch *own = (tr_touch *)touch;
    own->spelt.count = 0;
    tr_access_visit(own->access, own->operand->dtype, add_run, own);
    own->runs = own->spelt.count ? own->spelt.items : &own->only_run;
    own->runs_end = own->runs + own->spelt.count;
    return own->runs;
}

void tr_touch_measure(tr_touch *touch) {
    const tr_access *access = touch->access;
    if (tr_access_is_one_run(access)) {
        touch->bytes = access->bytes;
        touch->first = (uintptr_t)access->address;
        touch->end = touch->first + access->bytes;
        touch->only_run = (tr_byte_run){touch->first, touch->end, 0};
        touch->runs = &touch->only_run;
        touch->runs_end = touch->runs + (access->bytes > 0);
    } else {
        tr_span hull = tr_access_hull(access, touch->operand->dtype);
        touch->bytes = access->bytes * access->inner.count * access->outer.count;
        touch->first = (uintptr_t)hull.first;
        touch->end = (uintptr_t)hull.end;
        touch->runs = NULL;
        if (access->lanes[0] | access->lanes[1]) {
            touch->bytes = 0;
            TR_EACH_RUN(run, touch)
                touch->bytes += run->end - run->first;
        }
    }
    if (!touch->bytes)
        touch->first = touch->end = 0;
}

/* Touches keep their lists of runs from one instruction to the next. */
static void make_room(tr_step *step, size_t count) {
    step->touches.items = tr_realloc(step->touches.items, count, sizeof(tr_touch));
    memset(step->touches.items + step->touches.capacity, 0,
           (count - step->touches.capacity) * sizeof(tr_touch));
    step->touches.capacity = count;
}

void tr_step_describe(tr_step *step, const tr_event *event) {
    const tr_effects *effects = event->instruction.effects;
    size_t count = effects->accesses.count;
    if (count >= step->touches.capacity)
        make_room(step, count + 1);
    step->record = event->instruction.record;
    step->row = event->instruction.row;
    step->is_streak = event->instruction.is_streak;
    step->touches.count = count;
    bool is_global = false, writes_globally = false;
    for (size_t i = 0; i < count; i++) {
        const tr_access *access = &effects->accesses.items[i];
        tr_touch *touch = &step->touches.items[i];
        touch->access = access;
        touch->operand = &event->instruction.record->operand[access->operand];
        touch->reads = access->flags & TR_ACCESS_READ;
        touch->writes = access->flags & TR_ACCESS_WRITE;
        touch->is_global = touch->operand->memory == TR_MEMORY_GM;
        is_global |= touch->is_global;
        writes_globally |= touch->is_global && touch->writes;
        touch->stray = NULL;
        touch->area = NULL;
        touch->floor = touch->joined_bytes = 0;
        touch->is_joined = false;
        touch->limit = UINT64_MAX;
        if (event->instruction.stray_operands >> access->operand & 1) {
            touch->stray = &event->instruction.strays[access->operand];
            touch->floor = (uintptr_t)touch->stray->region.address;
            touch->limit = touch->floor + touch->stray->region.bytes;
        }
        tr_touch_measure(touch);
    }
    step->is_global = is_global;
    step->writes_globally = writes_globally;
}

static bool is_column(const tr_touch *touch) {
    return touch->area && !touch->stray && tr_access_is_column(touch->access);
}

void tr_step_join_columns(const tr_step *step) {
    tr_touch *first = NULL;
    TR_EACH_TOUCH(touch, step) {
        if (!is_column(touch))
            continue;
        const tr_access *own = touch->access, *left = first ? first->access : NULL;
        uint64_t width = first ? TR_MAX(first->joined_bytes, left->bytes) : 0;
        touch->is_joined = first && touch->area == first->area && tr_column_adjoins(left, width, own);
        if (touch->is_joined)
            first->joined_bytes = width + own->bytes;
        else
            first = touch;
    }
}

void tr_touch_visit_joined(const tr_touch *touch, tr_run_visitor *visit, void *context) {
    tr_access whole = *touch->access;
    whole.bytes = touch->joined_bytes;
    tr_access_visit(&whole, touch->operand->dtype, visit, context);
}

void tr_step_free(tr_step *step) {
    for (size_t i = 0; i < step->touches.capacity; i++)
        free(step->touches.items[i].spelt.items);
    free(step->touches.items);
    *step = (tr_step){0};
}

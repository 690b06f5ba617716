#include "sim/check/running_extremes.h"

enum {
    FIRST_READER = TR_BEYOND_LIMIT + 1 /* as a taint's origin */
};

static bool is_store(const tr_running_extremes *self, uint32_t place) {
    for (size_t i = 0; i < self->stores.count; i++)
        if (self->stores.items[i] == place)
            return true;
    return false;
}

static size_t find_reader(const tr_running_extremes *self, uint32_t place) {
    size_t index = 0;
    while (index < self->readers.count && self->readers.items[index].place != place)
        index++;
    return index;
}

static bool stores_extreme(const tr_checker *checker, const tr_touch *touch) {
    uint64_t mode = tr_core_unit(checker->core->machine)->registers[TR_REGISTER_ATOMIC];
    return touch->access->flags & TR_ACCESS_ATOMIC && (mode == TR_ATOMIC_MAX || mode == TR_ATOMIC_MIN);
}

uint32_t tr_running_extremes_reader(const tr_running_extremes *self, const tr_checker *checker,
                                    const tr_conflict *conflict) {
    if (conflict->other_use == TR_USE_READ && stores_extreme(checker, conflict->touch))
        return conflict->other.place;
    return conflict->other_use == TR_USE_ATOMIC && !conflict->touch->writes &&
                   is_store(self, conflict->other.place)
               ? checker->place
               : TR_NO_PLACE;
}

static void taint_racing_reads(tr_running_extremes *self, const tr_checker *checker, tr_ranges *global) {
    for (size_t i = 0; i < checker->conflicts.list.count; i++) {
        const tr_conflict *conflict = &checker->conflicts.list.items[i];
        if (conflict->touch->writes || !tr_running_extremes_reader(self, checker, conflict))
            continue;
        size_t index = find_reader(self, checker->place);
        if (index == self->readers.count)
            *TR_APPEND(&self->readers) = (tr_extreme_reader){checker->place, conflict->touch->area};
        tr_ranges_set(global, conflict->first * 8, conflict->end * 8,
                      (tr_mark){.taint = {FIRST_READER + (uint32_t)index}});
    }
}

void tr_running_extremes_follow(tr_running_extremes *self, const tr_checker *checker, tr_ranges *local) {
    const tr_step *step = &checker->step;
    const tr_area *kept_in = NULL;
    TR_EACH_TOUCH(touch, step)
        if (touch->is_global && stores_extreme(checker, touch))
            kept_in = touch->area;
    if (kept_in && !is_store(self, checker->place))
        *TR_APPEND(&self->stores) = checker->place;
    tr_ranges global = {0};
    taint_racing_reads(self, checker, &global);
    if (!global.count && !local->count)
        return;
    self->flow.local = local;
    self->flow.global = &global;
    tr_flow_follow(&self->flow, step, tr_core_unit(checker->core->machine));
    bool leaves_buffers = step->writes_globally || step->row->pipe == TR_PIPE_S;
    for (size_t i = 0; leaves_buffers && i < self->flow.pieces.count; i++) {
        tr_extreme_reader *reader =
            &self->readers.items[self->flow.pieces.items[i].taint.origin - FIRST_READER];
        reader->is_used |= reader->area != kept_in;
    }
    self->flow.global = NULL;
    tr_ranges_free(&global);
}

bool tr_running_extremes_excuse(const tr_running_extremes *self, uint32_t place) {
    size_t index = find_reader(self, place);
    return index < self->readers.count && !self->readers.items[index].is_used;
}

void tr_running_extremes_free(tr_running_extremes *self) {
    free(self->stores.items);
    free(self->readers.items);
    tr_flow_free(&self->flow);
}

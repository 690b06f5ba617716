#include "sim/check/by_blocks.h"

#include "sim/check/block.h"

enum {
    LEAST_DRY_BYTES = 256 << 10 /* of outputs; an image of fewer costs less than one more launch */
};

static bool is_constant(const tr_launch_attempt *attempt, const tr_region *region) {
    const tr_launch *launch = ((const tr_blocks *)attempt)->launch;
    for (const tr_region *each = launch->regions; each < launch->regions + launch->region_count; each++)
        if (each->address == region->address && each->bytes == region->bytes)
            return tr_region_is_constant(launch, each);
    return false;
}

static void begin(void *context, const tr_launch_plan *plan) {
    tr_blocks *self = context;
    self->plan = *plan;
    self->cores = tr_alloc(plan->core_count, sizeof *self->cores);
    self->lanes = tr_alloc(plan->core_count, sizeof(tr_block_lane *));
    self->precedents = tr_precedents_take(tr_course_setting(plan, &self->images, self->options.auto_sync));
    self->may_follow = self->launch->block_dim > 2 || self->precedents->launches;
    for (size_t i = 0; i < self->launch->region_count; i++)
        self->may_follow &= !tr_region_overlaps_another(self->launch, &self->launch->regions[i]);
}

/* Does for the whole launch what the rules that need it would. */
static bool launch_stands(tr_blocks *self, tr_footprint *all) {
    for (tr_block_lane **lane = self->lanes; lane < self->lanes + self->plan.core_count; lane++)
        for (size_t i = *lane ? (*lane)->footprints.count : 0; i--;)
            if (!tr_footprint_join(all, &(*lane)->footprints.items[i]))
                return false;
    const tr_region *regions = self->launch->regions;
    TR_AUTO_FREE bool *is_unread = tr_alloc(self->launch->region_count, sizeof *is_unread);
    for (size_t i = 0; i < self->launch->region_count; i++) {
        if (tr_region_overlaps_another(self->launch, &regions[i]))
            continue;
        is_unread[i] = self->options.unread_inputs && regions[i].role == TR_REGION_INPUT &&
                       !tr_spans_cover(&all->parts[TR_BYTES_TAKEN], &regions[i]);
        if ((is_unread[i] && tr_spans_touch(&all->shared, &regions[i])) ||
            (regions[i].role == TR_REGION_OUTPUT &&
             !tr_spans_cover(&all->parts[TR_BYTES_WRITTEN], &regions[i])))
            return false;
    }
    for (size_t i = 0; i < self->launch->region_count; i++)
        if (is_unread[i])
            TR_APPEND(self->options.unread_inputs)->address = regions[i].address;
    return true;
}

static void hand_over(tr_blocks *self, uint32_t block, tr_findings *findings) {
    tr_block *own = self->items[block];
    static const unsigned flags[] = {[TR_USE_WRITE] = TR_ACCESS_WRITE,
                                     [TR_USE_ATOMIC] = TR_ACCESS_READ | TR_ACCESS_WRITE | TR_ACCESS_ATOMIC,
                                     [TR_USE_READ] = TR_ACCESS_READ,
                                     [TR_USE_SCALAR_READ] = TR_ACCESS_READ};
    for (size_t i = 0; i < own->findings.count; i++)
        own->findings.items[i].count *= tr_precedents_warned_with(self->precedents, block);
    tr_findings_merge(findings, &own->findings);
    for (size_t i = 0; i < self->launch->subscriber_count; i++) {
        const tr_subscriber *subscriber = &self->launch->subscribers[i];
        for (size_t k = 0; k < own->summary.count; k++) {
            const tr_block_access *each = &own->summary.items[k];
            subscriber->take_summary(subscriber->context, each->site, flags[each->use],
                                     (tr_span){(uint8_t *)each->first, (uint8_t *)each->end});
        }
    }
}

static void undo(const tr_blocks *self) {
    TR_LIST(tr_journal *) journals = {0};
    for (uint32_t i = 0; i < self->launch->block_dim; i++)
        if (self->items[i])
            *TR_APPEND(&journals) = &self->items[i]->journal;
    tr_journals_undo(journals.items, journals.count);
    free(journals.items);
    tr_images_restore(&self->images);
}

static void release(tr_blocks *self) {
    for (uint32_t i = 0; i < self->launch->block_dim; i++)
        tr_block_free(self->items[i]);
    for (uint32_t i = 0; i < self->plan.core_count; i++)
        tr_block_lane_free(self->lanes[i], i);
    free(self->lanes);
    tr_precedents_keep(self->precedents);
    free(self->items);
    free(self->cores);
    tr_images_free(&self->images);
}

bool tr_check_suits_blocks(const tr_launch *launch) {
    for (size_t i = 0; i < launch->subscriber_count; i++)
        if (!launch->subscribers[i].take_summary)
            return false;
    tr_launch_plan plan = tr_machine_plan(launch);
    return plan.shows_pointers && !plan.keeps_state && !launch->needs_no_workspace && !launch->plain &&
           launch->block_dim - 1 < TR_MAX_BLOCK_DIM;
}

typedef enum outcome {
    STANDS,
    TOO_LOOSE,
    GIVEN_UP
} outcome;

static outcome make_attempt(const tr_launch *launch, tr_check_options options, bool is_dry, bool is_loose,
                            tr_findings *findings, tr_status *status) {
    tr_blocks self = {{tr_block_before_streak, is_constant, options.unread_inputs || launch->subscriber_count,
                       is_dry, is_loose},
                      launch,
                      options,
                      .images = (is_dry ? tr_images_outline : tr_images_take)(launch),
                      .items = tr_alloc(launch->block_dim, sizeof(tr_block *))};
    tr_launch attempt = *launch;
    attempt.attempt = &self.attempt;
    attempt.subscribers = &(tr_subscriber){&self, TR_EVENTS_BUT_TIME, .judges_bounds = true, .begin = begin,
                                           .on_event = tr_block_begin_core};
    attempt.subscriber_count = 1;
    tr_findings machines = {0};
    *status = tr_machine_launch(&attempt, &machines);
    TR_AUTO_FREE char *reason = *status == TR_OK ? NULL : tr_strdup(tr_error_message());

    for (uint32_t i = 0; i < launch->block_dim; i++)
        if (self.items[i])
            tr_block_cut_short(self.items[i]);
    tr_footprint all = {0};
    bool stands = !tr_attempt_is_given_up(&self.attempt) && (*status != TR_OK || launch_stands(&self, &all));
    tr_footprint_free(&all);
    if (stands)
        tr_findings_merge(findings, &machines);
    else if (!is_dry)
        undo(&self);
    for (uint32_t i = 0; stands && i < launch->block_dim; i++)
        if (self.items[i])
            hand_over(&self, i, findings);
    tr_findings_free(&machines);
    release(&self);
    if (reason)
        tr_fail(*status, "%s", reason);
    return stands ? STANDS : self.was_too_loose ? TOO_LOOSE : GIVEN_UP;
}

static bool suits_dry_attempt(const tr_launch *launch) {
    uint64_t bytes = 0;
    for (const tr_region *each = launch->regions; each < launch->regions + launch->region_count; each++) {
        if (tr_region_overlaps_another(launch, each))
            return false;
        bytes += each->role == TR_REGION_OUTPUT ? each->bytes : 0;
    }
    return bytes >= LEAST_DRY_BYTES && !launch->sampler &&
           tr_machine_plan(launch).core_count == launch->block_dim;
}

/* The attempt has given the findings, unless this runs out of time. */
static tr_status compute_values(const tr_launch *launch, tr_findings *findings) {
    tr_launch unchecked = *launch;
    unchecked.subscriber_count = 0;
    tr_findings again = {0};
    tr_status status = tr_machine_launch(&unchecked, &again);
    if (status != TR_OK)
        tr_findings_merge(findings, &again);
    tr_findings_free(&again);
    return status;
}

bool tr_check_by_blocks(const tr_launch *launch, tr_check_options options, tr_findings *findings,
                        tr_status *status) {
    bool is_dry = suits_dry_attempt(launch), is_loose = true;
    for (outcome last;
         (last = make_attempt(launch, options, is_dry, is_loose, findings, status)) != STANDS;) {
        if (last == TOO_LOOSE)
            is_loose = false;
        else if (is_dry)
            is_dry = false;
        else
            return false;
    }
    if (is_dry && *status == TR_OK)
        *status = compute_values(launch, findings);
    return true;
}

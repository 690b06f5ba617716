#include "sim/check/areas.h"

#include "sim/machine/attempt.h"

static tr_area *add_area(tr_areas *areas, const tr_region *region) {
    tr_area *area = tr_alloc(1, sizeof *area);
    area->region = *region;
    area->index = (uint32_t)areas->list.count;
    area->first = (uintptr_t)region->address;
    area->blank_from = area->end = area->first + region->bytes;
    tr_region allocation;
    bool owns_slack = tr_global_find(region->address, &allocation) &&
                      (uintptr_t)allocation.address + allocation.bytes == area->end;
    area->slack_end = area->end + (owns_slack && !region->borrowed ? tr_global_slack(allocation.bytes) : 0);
    *TR_APPEND(&areas->list) = area;
    tr_ranges_set(&areas->by_address, area->first, area->end, (tr_mark){.words = {area->index}});
    return area;
}

void tr_areas_begin(tr_areas *areas, const tr_launch *launch, const tr_images *images) {
    for (size_t i = 0; i < launch->region_count; i++) {
        const tr_region *region = &launch->regions[i];
        if (!region->bytes)
            continue;
        tr_area *area = add_area(areas, region);
        if (tr_region_overlaps_another(launch, region))
            area->region.role = TR_REGION_IN_PLACE;
        area->is_constant = launch->attempt && tr_region_is_constant(launch, region);
        area->is_unrecorded =
            area->is_constant && region->role == TR_REGION_INPUT && !launch->attempt->counts_constant_loads;
        if (images) {
            area->image = &images->of[i];
            area->blank_from = area->image->first;
        }
    }
}

tr_area *tr_areas_of(tr_areas *areas, const tr_region *region) {
    for (size_t i = 0; i < areas->list.count; i++)
        if (areas->list.items[i]->region.address == region->address)
            return areas->list.items[i];
    return add_area(areas, region);
}

static tr_area *look_up(tr_areas *areas, tr_core *core, uint64_t address) {
    const tr_marked_range *known = tr_ranges_at(&areas->by_address, address);
    if (known)
        return areas->list.items[known->mark.words[0]];
    tr_region region;
    return tr_core_region(core, (const void *)address, &region) ? tr_areas_of(areas, &region) : NULL;
}

tr_area *tr_areas_find(tr_areas *areas, tr_core *core, uint64_t address) {
    for (size_t i = 0; i < TR_LENGTH(areas->recent); i++)
        if (areas->recent[i] && address >= areas->recent[i]->first && address < areas->recent[i]->end)
            return areas->recent[i];
    tr_area *area = look_up(areas, core, address);
    /* Of tensors that overlap, the one that by_address names must keep the whole history. */
    if (area && area->region.role != TR_REGION_IN_PLACE)
        areas->recent[area->index % TR_LENGTH(areas->recent)] = area;
    return area;
}

void tr_areas_free(tr_areas *areas) {
    for (size_t i = 0; i < areas->list.count; i++) {
        tr_area *area = areas->list.items[i];
        for (int use = 0; use < TR_USE_COUNT; use++) {
            tr_ranges_free(&area->latest[use]);
            tr_ranges_free(&area->displaced[use]);
        }
        free(area);
    }
    free(areas->list.items);
    tr_ranges_free(&areas->by_address);
    *areas = (tr_areas){0};
}

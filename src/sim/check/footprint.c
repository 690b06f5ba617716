#include "sim/check/footprint.h"

/* `span` starts no earlier than the last. */
static void append(tr_spans *spans, tr_span span) {
    if (spans->count && span.first <= spans->items[spans->count - 1].end)
        spans->items[spans->count - 1].end = TR_MAX(spans->items[spans->count - 1].end, span.end);
    else
        *TR_APPEND(spans) = span;
}

static void merge(tr_spans *spans, const tr_spans *other) {
    tr_spans both = {0};
    for (size_t i = 0, k = 0; i < spans->count || k < other->count;)
        append(&both, k == other->count || (i < spans->count && spans->items[i].first < other->items[k].first)
                          ? spans->items[i++]
                          : other->items[k++]);
    free(spans->items);
    *spans = both;
}

/* Empties `other`. */
static inline void unite(tr_spans *spans, tr_spans *other) {
    if (spans->count && other->count && spans->items[spans->count - 1].first > other->items->first)
        merge(spans, other);
    else
        for (size_t i = 0; i < other->count; i++)
            append(spans, other->items[i]);
    other->count = 0;
}

/* With no `common`, it stops at the first. */
static bool intersect(const tr_spans *one, const tr_spans *other, tr_spans *common) {
    for (size_t i = 0, k = 0; i < one->count && k < other->count;) {
        tr_span left = one->items[i], right = other->items[k];
        tr_span both = {TR_MAX(left.first, right.first), TR_MIN(left.end, right.end)};
        if (both.first < both.end && !common)
            return true;
        if (both.first < both.end)
            append(common, both);
        left.end < right.end ? i++ : k++;
    }
    return common && common->count;
}

/* Widening may take a span's start before those of the last few, which it then covers. */
static void append_lines(tr_spans *spans, const tr_area *area, tr_marked_range bytes) {
    uint8_t *first = (uint8_t *)(bytes.first - (bytes.first - area->first) % TR_CACHE_LINE_BYTES);
    uint64_t end = area->first + tr_round_up(bytes.end - area->first, TR_CACHE_LINE_BYTES);
    while (spans->count && spans->items[spans->count - 1].first > first)
        spans->count--;
    append(spans, (tr_span){first, (uint8_t *)TR_MIN(end, area->end)});
}

static void add(tr_spans *spans, const tr_area *area, tr_ranges *accesses, bool widens) {
    if (!accesses->count)
        return;
    tr_spans apart = {0}, *own = spans->count ? &apart : spans;
    for (tr_marked_range part = {0}; tr_ranges_next(accesses, &part, UINT64_MAX);) {
        if (widens && part.mark.stamp.lane == TR_PIPE_S)
            append_lines(own, area, part);
        else
            append(own, (tr_span){(uint8_t *)part.first, (uint8_t *)part.end});
    }
    unite(spans, &apart);
    free(apart.items);
}

void tr_footprint_fill(tr_footprint *empty, const tr_areas *areas) {
    for (size_t i = 0; i < areas->list.count; i++) {
        tr_area *area = areas->list.items[i];
        for (tr_use use = TR_USE_WRITE; use <= TR_USE_ATOMIC; use++) {
            add(&empty->parts[TR_BYTES_WRITTEN], area, &area->latest[use], false);
            add(&empty->parts[TR_BYTES_CLAIMED], area, &area->latest[use], true);
        }
        for (tr_use use = TR_USE_READ; use <= TR_USE_SCALAR_READ; use++) {
            add(&empty->parts[area->is_constant ? TR_BYTES_TAKEN : TR_BYTES_READ], area, &area->latest[use],
                false);
            if (area->is_constant)
                add(&empty->shared, area, &area->displaced[use], false);
        }
    }
}

size_t tr_footprint_size(const tr_footprint *footprint) {
    size_t size = 0;
    for (int part = 0; part < TR_FOOTPRINT_PARTS; part++)
        size += footprint->parts[part].count;
    return size;
}

bool tr_footprint_join(tr_footprint *footprint, tr_footprint *other) {
    tr_spans *own = footprint->parts, *others = other->parts, common = {0};
    bool are_apart = !intersect(&own[TR_BYTES_CLAIMED], &others[TR_BYTES_CLAIMED], NULL) &&
                     !intersect(&own[TR_BYTES_CLAIMED], &others[TR_BYTES_READ], NULL) &&
                     !intersect(&own[TR_BYTES_READ], &others[TR_BYTES_CLAIMED], NULL);
    intersect(&own[TR_BYTES_TAKEN], &others[TR_BYTES_TAKEN], &common);
    unite(&footprint->shared, &common);
    free(common.items);
    unite(&footprint->shared, &other->shared);
    for (int part = 0; part < TR_FOOTPRINT_PARTS; part++)
        unite(&own[part], &others[part]);
    return are_apart;
}

void tr_footprint_claim(tr_footprint *footprint, tr_spans *spans) {
    unite(&footprint->parts[TR_BYTES_CLAIMED], spans);
}

void tr_footprint_free(tr_footprint *footprint) {
    for (int part = 0; part < TR_FOOTPRINT_PARTS; part++)
        free(footprint->parts[part].items);
    free(footprint->shared.items);
    *footprint = (tr_footprint){0};
}

tr_spans tr_spans_written(const tr_areas *areas) {
    tr_spans written = {0};
    for (size_t i = 0; i < areas->list.count; i++)
        add(&written, areas->list.items[i], &areas->list.items[i]->latest[TR_USE_WRITE], false);
    return written;
}

bool tr_spans_cover(const tr_spans *spans, const tr_region *region) {
    for (size_t i = 0; i < spans->count; i++)
        if (tr_span_holds(spans->items[i], (tr_span){region->address, region->address + region->bytes}))
            return true;
    return !region->bytes;
}

bool tr_spans_touch(const tr_spans *spans, const tr_region *region) {
    tr_span whole = {region->address, region->address + region->bytes};
    return intersect(spans, &(tr_spans){&whole, 1, 1}, NULL);
}

/* A sorted array, cut into chunks so that an insertion moves little. Most maps are one chunk. Kernels walk
 * memory in order, so the range that is wanted is nearly always the last one that was, or the next. */
#include "sim/check/ranges.h"

#include <string.h>

enum {
    CHUNK_RANGES = 32, /* so that a chunk is within the 1,032 bytes for which malloc has a quick path */
    /* A split moves the list of chunks, so in a map with many a full chunk grows instead. */
    MANY_CHUNKS = 2048,
    MOST_CHUNK_RANGES = 256
};

typedef struct tr_range_chunk {
    uint32_t count; /* 0 only in a map's one chunk */
    uint32_t room;
    tr_marked_range items[];
} chunk;

static bool same_mark(tr_mark a, tr_mark b) {
    return a.words[0] == b.words[0] && a.words[1] == b.words[1];
}

static uint64_t end_of(const chunk *own) {
    return own->items[own->count - 1].end;
}

static void seek_chunk(tr_ranges *ranges, uint64_t address) {
    chunk *const *chunks = ranges->chunks.items;
    size_t low = 0, high = ranges->chunks.count - 1, at = ranges->chunk;
    if ((at == low || end_of(chunks[at - 1]) <= address) && (at == high || end_of(chunks[at]) > address))
        return;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (end_of(chunks[middle]) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    ranges->chunk = (uint32_t)low;
}

/* Moves the map's position to the first range that ends after `address`, or else past the last of all. */
static inline chunk *seek(tr_ranges *ranges, uint64_t address) {
    if (ranges->chunks.count > 1)
        seek_chunk(ranges, address);
    chunk *own = ranges->chunks.items[ranges->chunk];
    size_t at = TR_MIN(ranges->index, own->count);
    while (at && own->items[at - 1].end > address)
        at--;
    while (at < own->count && own->items[at].end <= address)
        at++;
    ranges->index = (uint32_t)at;
    return own;
}

static inline const tr_marked_range *first_after(tr_ranges *ranges, uint64_t address) {
    if (!ranges->count)
        return NULL;
    const chunk *own = seek(ranges, address);
    return ranges->index < own->count ? &own->items[ranges->index] : NULL;
}

static chunk *with_room(chunk *own, uint32_t room) {
    own = tr_realloc(own, 1, sizeof(chunk) + room * sizeof(tr_marked_range));
    own->room = room;
    return own;
}

static chunk *insert_chunk(tr_ranges *ranges, size_t at, uint32_t room) {
    TR_APPEND(&ranges->chunks);
    chunk **chunks = ranges->chunks.items;
    memmove(chunks + at + 1, chunks + at, (ranges->chunks.count - 1 - at) * sizeof(chunk *));
    chunks[at] = with_room(NULL, room);
    chunks[at]->count = 0;
    return chunks[at];
}

static void drop_chunks(tr_ranges *ranges, size_t first, size_t end) {
    chunk **chunks = ranges->chunks.items;
    for (size_t i = first; i < end; i++)
        free(chunks[i]);
    memmove(chunks + first, chunks + end, (ranges->chunks.count - end) * sizeof(chunk *));
    ranges->chunks.count -= end - first;
}

/* Drops the ranges of later chunks that start at `end` or before. `last` becomes the last of them. */
static void drop_later(tr_ranges *ranges, uint64_t end, tr_marked_range *last) {
    size_t first = ranges->chunk + 1u, next = first;
    for (; next < ranges->chunks.count && ranges->chunks.items[next]->items->first <= end; next++) {
        chunk *own = ranges->chunks.items[next];
        uint32_t dropped = 1;
        while (dropped < own->count && own->items[dropped].first <= end)
            dropped++;
        *last = own->items[dropped - 1];
        ranges->count -= dropped;
        own->count -= dropped;
        memmove(own->items, own->items + dropped, own->count * sizeof *own->items);
        if (own->count)
            break;
    }
    if (next > first)
        drop_chunks(ranges, first, next);
}

/* Grows a full chunk, or moves its end to a new one. The position stays at the same range. */
static chunk *make_room(tr_ranges *ranges, chunk *own, size_t removed) {
    if (ranges->chunks.count >= MANY_CHUNKS && own->room < MOST_CHUNK_RANGES)
        return ranges->chunks.items[ranges->chunk] = with_room(own, 2 * own->room);
    uint32_t at = ranges->index, half = own->room / 2;
    uint32_t kept = at + removed == own->count && at > half ? at : half;
    if (at < kept && kept < at + removed)
        kept = at;
    chunk *rest = insert_chunk(ranges, ranges->chunk + 1u, own->room);
    rest->count = own->count - kept;
    memcpy(rest->items, own->items + kept, rest->count * sizeof *rest->items);
    own->count = kept;
    if (at < kept)
        return own;
    ranges->chunk++;
    ranges->index -= kept;
    return rest;
}

/* Puts `added` ranges in place of `removed` at the position. */
static inline void splice(tr_ranges *ranges, chunk *own, size_t removed, const tr_marked_range *pieces,
                          size_t added) {
    if (own->count + added - removed > own->room)
        own = make_room(ranges, own, removed);
    tr_marked_range *at = own->items + ranges->index;
    size_t after = own->count - ranges->index - removed;
    if (added != removed && after)
        memmove(at + added, at + removed, after * sizeof *at);
    for (size_t i = 0; i < added; i++)
        at[i] = pieces[i];
    own->count += (uint32_t)(added - removed);
    ranges->count += (uint32_t)(added - removed);
    if (!own->count && ranges->chunks.count > 1) {
        drop_chunks(ranges, ranges->chunk, ranges->chunk + 1u);
        ranges->chunk = 0;
    }
}

/* Takes out every range that overlaps or adjoins [first, end), and puts back what remains of the outer two.
 */
__attribute__((always_inline)) static inline void replace(tr_ranges *ranges, uint64_t first, uint64_t end,
                                                          const tr_mark *mark) {
    chunk *own = seek(ranges, first - (first > 0));
    tr_marked_range *at = own->items + ranges->index, pieces[3], last = {0};
    size_t removed = 0, added = 0, left = own->count - ranges->index;
    while (removed < left && at[removed].first <= end)
        removed++;
    if (removed)
        last = at[removed - 1];
    if (removed == left && ranges->chunk + 1u < ranges->chunks.count)
        drop_later(ranges, end, &last);

    if (removed && at->first < first && mark && same_mark(at->mark, *mark))
        first = at->first;
    else if (removed && at->first < first)
        pieces[added++] = (tr_marked_range){at->first, first, at->mark};
    if (last.end > end && mark && same_mark(last.mark, *mark))
        end = last.end;
    if (mark)
        pieces[added++] = (tr_marked_range){first, end, *mark};
    if (last.end > end)
        pieces[added++] = (tr_marked_range){end, last.end, last.mark};
    splice(ranges, own, removed, pieces, added);
}

/* The commonest change of all: the range at the position grows into free addresses. */
static inline bool extend(tr_ranges *ranges, uint64_t first, uint64_t end, uint64_t low, uint64_t high) {
    chunk *own = ranges->chunks.items[ranges->chunk];
    uint32_t next = TR_MIN(ranges->index, own->count);
    next += next < own->count && own->items[next].end == first;
    if (!next || own->items[next - 1].end != first || own->items[next - 1].mark.words[0] != low ||
        own->items[next - 1].mark.words[1] != high)
        return false;
    if (next < own->count ? own->items[next].first <= end
                          : ranges->chunk + 1u < ranges->chunks.count &&
                                ranges->chunks.items[ranges->chunk + 1]->items->first <= end)
        return false;
    own->items[next - 1].end = end;
    return true;
}

/* Apart, or every caller would store the mark's halves and wait to load them as one. */
__attribute__((noinline)) static void set_anywhere(tr_ranges *ranges, uint64_t first, uint64_t end,
                                                   uint64_t low, uint64_t high) {
    if (!ranges->chunks.count)
        insert_chunk(ranges, 0, CHUNK_RANGES);
    replace(ranges, first, end, &(tr_mark){.words = {low, high}});
}

void tr_ranges_set(tr_ranges *ranges, uint64_t first, uint64_t end, tr_mark mark) {
    if (first < end && !(ranges->chunks.count && extend(ranges, first, end, mark.words[0], mark.words[1])))
        set_anywhere(ranges, first, end, mark.words[0], mark.words[1]);
}

void tr_ranges_erase(tr_ranges *ranges, uint64_t first, uint64_t end) {
    tr_marked_range *next = first < end ? (tr_marked_range *)first_after(ranges, first) : NULL;
    if (!next || next->first >= end)
        return;
    if (next->first >= first && next->end > end)
        next->first = end;
    else if (next->first >= first && next->end == end)
        splice(ranges, ranges->chunks.items[ranges->chunk], 1, NULL, 0);
    else
        replace(ranges, first, end, NULL);
}

const tr_marked_range *tr_ranges_at(tr_ranges *ranges, uint64_t address) {
    const tr_marked_range *next = first_after(ranges, address);
    return next && next->first <= address ? next : NULL;
}

bool tr_ranges_next(tr_ranges *ranges, tr_marked_range *cursor, uint64_t end) {
    const tr_marked_range *next = cursor->end < end ? first_after(ranges, cursor->end) : NULL;
    if (!next || next->first >= end)
        return false;
    *cursor = (tr_marked_range){TR_MAX(next->first, cursor->end), TR_MIN(next->end, end), next->mark};
    return true;
}

bool tr_ranges_any(tr_ranges *ranges, uint64_t first, uint64_t end) {
    const tr_marked_range *next = first < end ? first_after(ranges, first) : NULL;
    return next && next->first < end;
}

bool tr_ranges_next_gap(tr_ranges *ranges, tr_marked_range *cursor, uint64_t end) {
    for (uint64_t first = cursor->end; first < end;) {
        const tr_marked_range *next = first_after(ranges, first);
        if (!next || next->first > first) {
            *cursor = (tr_marked_range){.first = first, .end = next ? TR_MIN(next->first, end) : end};
            return true;
        }
        first = next->end;
    }
    return false;
}

void tr_ranges_clear(tr_ranges *ranges) {
    if (!ranges->count)
        return;
    drop_chunks(ranges, 1, ranges->chunks.count);
    ranges->count = ranges->chunk = ranges->index = ranges->chunks.items[0]->count = 0;
}

void tr_ranges_free(tr_ranges *ranges) {
    if (!ranges->chunks.items)
        return;
    drop_chunks(ranges, 0, ranges->chunks.count);
    free(ranges->chunks.items);
    *ranges = (tr_ranges){0};
}

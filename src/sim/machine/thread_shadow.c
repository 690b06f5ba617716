#include "sim/machine/thread_shadow.h"

#include <string.h>

enum {
    CHUNK_BYTES = 1 << 20,
    KEPT_CHUNKS = 32,
    LEAST_SLOT_BITS = 8,
    LARGEST_CELL = 8
};

static void *take_zeroed(tr_shadow *shadow, size_t bytes) {
    if (shadow->used % CHUNK_BYTES + bytes > CHUNK_BYTES)
        shadow->used = tr_round_up(shadow->used, CHUNK_BYTES);
    if (shadow->used / CHUNK_BYTES == shadow->chunks.count)
        *TR_APPEND(&shadow->chunks) = tr_alloc(CHUNK_BYTES, 1);
    uint8_t *taken = shadow->chunks.items[shadow->used / CHUNK_BYTES] + shadow->used % CHUNK_BYTES;
    shadow->used += bytes;
    return memset(taken, 0, bytes);
}

static void make_slots(tr_shadow *shadow, uint32_t bits) {
    free(shadow->slots);
    shadow->slot_bits = bits;
    shadow->slots = tr_alloc((size_t)1 << bits, sizeof *shadow->slots);
    for (size_t i = 0; i < shadow->lines.count; i++) {
        tr_shadow_line *line = shadow->lines.items[i];
        *tr_shadow_slot_for(shadow, line->first) = (struct tr_shadow_slot){line->first, line};
    }
}

static void make_cells(tr_shadow *shadow, tr_shadow_line *line, uint64_t sizes) {
    line->shift = (uint8_t)__builtin_ctzll(sizes | LARGEST_CELL);
    line->cells = take_zeroed(shadow, (TR_SHADOW_LINE_BYTES >> line->shift) * sizeof *line->cells);
}

tr_shadow_line *tr_shadow_add_line(tr_shadow *shadow, uint8_t *first, uint64_t sizes) {
    if (shadow->lines.count >= (size_t)1 << (shadow->slot_bits - 1))
        make_slots(shadow, shadow->slot_bits + 1);
    tr_shadow_line *line = *TR_APPEND(&shadow->lines) = take_zeroed(shadow, tr_round_up(sizeof *line, 16));
    line->first = first;
    make_cells(shadow, line, sizes);
    *tr_shadow_slot_for(shadow, first) = (struct tr_shadow_slot){first, line};
    return line;
}

void tr_shadow_line_refine(tr_shadow *shadow, tr_shadow_line *line, uint64_t sizes) {
    tr_shadow_line coarse = *line;
    make_cells(shadow, line, sizes);
    for (unsigned i = 0; i < (unsigned)TR_SHADOW_LINE_BYTES >> line->shift; i++)
        line->cells[i] = coarse.cells[i >> (coarse.shift - line->shift)];
}

void tr_shadow_line_keep(tr_shadow *shadow, tr_shadow_line *line, tr_span bytes) {
    if (!line->earlier) {
        line->earlier = take_zeroed(shadow, TR_SHADOW_LINE_BYTES);
        memcpy(line->earlier + (bytes.first - line->first), bytes.first, (size_t)(bytes.end - bytes.first));
        return;
    }
    for (ptrdiff_t i = bytes.first - line->first; i < bytes.end - line->first; i++)
        if (!line->cells[i >> line->shift].write.site)
            line->earlier[i] = line->first[i];
}

bool tr_shadow_is_unchanged(const void *shadow, tr_span bytes) {
    for (size_t part; bytes.first < bytes.end; bytes.first += part) {
        size_t offset = (uintptr_t)bytes.first % TR_SHADOW_LINE_BYTES;
        const tr_shadow_line *line = tr_shadow_slot_for(shadow, bytes.first - offset)->line;
        part = TR_MIN((size_t)(bytes.end - bytes.first), TR_SHADOW_LINE_BYTES - offset);
        if (!line || !line->earlier || memcmp(line->earlier + offset, bytes.first, part) != 0)
            return false;
    }
    return true;
}

void tr_shadow_line_suspect(tr_shadow_line *line, tr_span bytes) {
    for (ptrdiff_t i = (bytes.first - line->first) >> line->shift;
         i <= (bytes.end - 1 - line->first) >> line->shift; i++)
        line->cells[i].read.flags |= TR_CELL_SUSPECT;
}

static int by_address(const void *left, const void *right) {
    return (*(tr_shadow_line *const *)left)->first < (*(tr_shadow_line *const *)right)->first ? -1 : 1;
}

/* The run that is being extended. Its key has the site and the kind, and is 0 for none. */
typedef struct open_run {
    uint32_t key;
    uint8_t *first;
} open_run;

static inline void go_on(open_run *run, uint32_t key, uint8_t *address, tr_shadow_visitor *visit,
                         void *context) {
    if (key == run->key)
        return;
    if (run->key)
        visit(context, run->key >> 16, (uint16_t)run->key, (tr_span){run->first, address});
    *run = (open_run){key, address};
}

/* What decides its run: all but its time and thread. */
static inline uint64_t identity_of(const tr_shadow_mark *mark) {
    static const tr_shadow_mark counted = {.site = UINT16_MAX, .flags = 15};
    uint64_t mask, bits;
    memcpy(&mask, &counted, sizeof mask);
    memcpy(&bits, mark, sizeof bits);
    return bits & mask;
}

void tr_shadow_visit(tr_shadow *shadow, tr_shadow_visitor *visit, void *context) {
    if (shadow->lines.count)
        qsort(shadow->lines.items, shadow->lines.count, sizeof(tr_shadow_line *), by_address);
    open_run loads = {0}, writes = {0};
    for (size_t i = 0; i < shadow->lines.count; i++) {
        const tr_shadow_line *line = shadow->lines.items[i];
        const tr_shadow_cell *cell = line->cells;
        uint8_t *end = line->first + TR_SHADOW_LINE_BYTES;
        const size_t step = (size_t)1 << line->shift;
        for (uint8_t *address = line->first; address < end; address += step, cell++) {
            uint32_t kind = cell->write.flags & TR_CELL_STORED ? TR_THREAD_STORE : TR_THREAD_UPDATE;
            go_on(&loads, cell->read.flags & TR_CELL_FOUND ? cell->read.site : 0, address, visit, context);
            go_on(&writes, cell->write.site ? kind << 16 | cell->write.site : 0, address, visit, context);
            uint64_t read = identity_of(&cell->read), write = identity_of(&cell->write);
            while (address + step < end && identity_of(&cell[1].read) == read &&
                   identity_of(&cell[1].write) == write)
                address += step, cell++;
        }
        if (i + 1 < shadow->lines.count && shadow->lines.items[i + 1]->first == end)
            continue;
        go_on(&loads, 0, end, visit, context);
        go_on(&writes, 0, end, visit, context);
    }
}

/* The next function is likely to touch as much as this one. */
void tr_shadow_clear(tr_shadow *shadow) {
    uint32_t bits = LEAST_SLOT_BITS;
    while (shadow->lines.count >= (size_t)1 << (bits - 1))
        bits++;
    if (!shadow->lines.count && shadow->slots)
        return;
    shadow->lines.count = shadow->used = 0;
    make_slots(shadow, bits);
    while (shadow->chunks.count > KEPT_CHUNKS)
        free(shadow->chunks.items[--shadow->chunks.count]);
}

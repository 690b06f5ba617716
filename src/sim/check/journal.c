/* An entry takes its number after its copy is made, and before its store. So of the entries that hold a byte,
 * the one with the lowest number has seen no store, and it is put back last. */
#include "sim/check/journal.h"

#include <stdatomic.h>
#include <string.h>

typedef struct tr_journal_entry {
    uint64_t number, first, end;
    uint8_t *copy; /* NULL if every byte was `same` */
    uint8_t same;
    tr_ranges *stored;
} entry;

static _Atomic uint64_t entries_made;

static void save(tr_journal *journal, uint64_t first, uint64_t end) {
    for (tr_marked_range gap = {.end = first}; tr_ranges_next_gap(&journal->saved, &gap, end);) {
        const uint8_t *bytes = (const uint8_t *)gap.first;
        size_t length = gap.end - gap.first;
        entry *made = TR_APPEND(&journal->entries);
        *made = (entry){.first = gap.first, .end = gap.end, .same = *bytes, .stored = &journal->stored};
        if (memcmp(bytes, bytes + 1, length - 1) != 0)
            made->copy = memcpy(tr_realloc(NULL, length, 1), bytes, length);
        made->number = atomic_fetch_add(&entries_made, 1);
    }
    tr_ranges_set(&journal->saved, first, end, (tr_mark){0});
}

static void note_store(tr_journal *journal, uint64_t first, uint64_t end) {
    tr_ranges_set(&journal->stored, first, end, (tr_mark){0});
}

static void around_image(tr_journal *journal, const tr_area *area, uint64_t first, uint64_t end,
                         void (*note)(tr_journal *, uint64_t, uint64_t)) {
    if (first < TR_MIN(end, area->blank_from))
        note(journal, first, TR_MIN(end, area->blank_from));
    if (TR_MAX(first, area->end) < end)
        note(journal, TR_MAX(first, area->end), end);
}

void tr_journal_save(tr_journal *journal, const tr_area *area, uint64_t first, uint64_t end) {
    around_image(journal, area, first, end, save);
}

void tr_journal_note_store(tr_journal *journal, const tr_area *area, uint64_t first, uint64_t end) {
    around_image(journal, area, first, end, note_store);
}

void tr_journal_store(tr_journal *journal, const tr_area *area, uint64_t first, uint64_t end) {
    around_image(journal, area, first, end, save);
    around_image(journal, area, first, end, note_store);
}

static int latest_first(const void *one, const void *other) {
    uint64_t left = ((const entry *)one)->number, right = ((const entry *)other)->number;
    return (left < right) - (left > right);
}

void tr_journals_undo(tr_journal *const *journals, size_t count) {
    TR_LIST(entry) all = {0};
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < journals[i]->entries.count; k++)
            *TR_APPEND(&all) = journals[i]->entries.items[k];
    if (all.count)
        qsort(all.items, all.count, sizeof(entry), latest_first);
    for (size_t i = 0; i < all.count; i++) {
        const entry *each = &all.items[i];
        for (tr_marked_range part = {.end = each->first}; tr_ranges_next(each->stored, &part, each->end);) {
            if (each->copy)
                memcpy((void *)part.first, each->copy + (part.first - each->first), part.end - part.first);
            else
                memset((void *)part.first, each->same, part.end - part.first);
        }
    }
    free(all.items);
}

void tr_journal_free(tr_journal *journal) {
    for (size_t i = 0; i < journal->entries.count; i++)
        free(journal->entries.items[i].copy);
    free(journal->entries.items);
    tr_ranges_free(&journal->saved);
    tr_ranges_free(&journal->stored);
}

/* Keeps what one block's stores replace in memory that has no image, so that they can be undone. */
#pragma once

#include "sim/check/areas.h"

TR_BEGIN_C

/* Zeroed is empty. */
typedef struct tr_journal {
    TR_LIST(struct tr_journal_entry) entries;
    tr_ranges saved, stored;
} tr_journal;

/* Before any of these bytes, in or around the area, may change. Those in its image are left out. */
void tr_journal_save(tr_journal *journal, const tr_area *area, uint64_t first, uint64_t end);
/* Only these are put back: the others may be another stream's. */
void tr_journal_note_store(tr_journal *journal, const tr_area *area, uint64_t first, uint64_t end);
/* Both. */
void tr_journal_store(tr_journal *journal, const tr_area *area, uint64_t first, uint64_t end);
/* Undoes the stores of several blocks, which may have raced. */
void tr_journals_undo(tr_journal *const *journals, size_t count);
void tr_journal_free(tr_journal *journal);

TR_END_C

/* Remembers who last touched each byte, and finds the accesses that nothing orders. */
#pragma once

#include "sim/check/areas.h"
#include "sim/check/check.h"
#include "sim/check/local_history.h"

TR_BEGIN_C

/* Bytes that the current instruction shares with an earlier access that may still be under way. */
typedef struct tr_conflict {
    const tr_touch *touch;
    uint64_t first, end;
    tr_stamp other;
    tr_use other_use;
    /* A copy that reads, or adds what should be zeros, only strays there with the rest of its last block. */
    bool is_padding;
    /* A write to global memory left them as they were. Known at TR_EVENT_EXECUTED. */
    bool is_unchanged;
    bool is_flag; /* cores synchronise through them: see polling.h */
    bool is_saved;
    size_t saved_at;
} tr_conflict;

typedef struct tr_conflicts {
    TR_LIST(tr_conflict) list;
    tr_text saved; /* the contested bytes of global memory, before the instruction */
} tr_conflicts;

/* Stamps the current instruction's touches and lists their conflicts. */
void tr_history_examine(tr_checker *checker);
/* Whether every write to these bytes of the current core's memories has ended before `pipe` goes on. */
bool tr_history_is_settled(const tr_checker *checker, tr_span bytes, tr_pipe pipe);
/* Adds its touches of global memory, once the rules have seen what came before. */
void tr_history_record(tr_checker *checker);
/* After it ran. */
void tr_history_compare(tr_conflicts *conflicts);

TR_END_C

/* In an attempt, the scalar accesses that a line makes to one element after another are announced as one.
 *
 * The first is announced as usual, and opens a streak. Those that continue it only move its end. Before the
 * core announces anything else, each streak is announced as one long access: the loads, and then the stores.
 * That order loses nothing, because a load of bytes that a streak has already touched is left out. It could
 * only find what that earlier access finds. So a streak of loads stops short of one of stores ahead of it.
 *
 * The first few reads of the Unified Buffer after an instruction often look up what the data choose. So in a
 * core that keeps a trail they are lone: they join no streak, and the trail leaves their places out. */
#pragma once

#include "sim/machine/attempt.h"

enum {
    TR_STREAKS = 8,
    TR_LONE_READS = 32,
    TR_MOST_COVERED = 1024 /* then one is announced all the same, since the loop may be polling */
};

typedef struct tr_streak {
    uint8_t *next, *limit;
    tr_site site;
    tr_buffer_handle buffer;
    uint16_t opcode;
    uint8_t memory, dtype;
    uint8_t *first, *unannounced;
} tr_streak;

typedef struct tr_streaks {
    uint32_t count, replaced, covered, lone_reads_left;
    tr_streak items[TR_STREAKS]; /* they need not be cleared */
} tr_streaks;

static inline bool tr_streak_covers(const tr_streak *streak, tr_opcode opcode, const uint8_t *address,
                                    uint64_t bytes, tr_buffer_handle buffer) {
    if (address < streak->first || address >= streak->next || bytes > (uint64_t)(streak->next - address) ||
        streak->buffer != buffer)
        return false;
    return streak->opcode == opcode || (opcode == TR_OP_GET_VALUE && streak->opcode == TR_OP_SET_VALUE) ||
           (opcode == TR_OP_POINTER_LOAD && streak->opcode == TR_OP_POINTER_STORE);
}

static inline bool tr_streaks_leave_lone(const tr_streaks *streaks, tr_opcode opcode, tr_memory memory) {
    return streaks->lone_reads_left && opcode == TR_OP_GET_VALUE && memory == TR_MEMORY_UB;
}

/* Whether an access continues a streak, which then includes it. */
static inline bool tr_streaks_extend(tr_streaks *streaks, tr_opcode opcode, tr_site site,
                                     const uint8_t *address, uint64_t bytes, tr_buffer_handle buffer) {
    tr_streak *streak = streaks->items;
    for (uint32_t left = streaks->count; left; left--, streak++) {
        if (streak->next == address &&
            __builtin_expect(streak->site.line == site.line && streak->site.where == site.where &&
                                 streak->opcode == opcode && streak->buffer == buffer &&
                                 bytes <= (uint64_t)(streak->limit - address),
                             1)) {
            streak->next = (uint8_t *)address + bytes;
            return true;
        }
    }
    return false;
}

/* Whether it only repeats what one has. */
static inline bool tr_streaks_cover(tr_streaks *streaks, tr_opcode opcode, const uint8_t *address,
                                    uint64_t bytes, tr_buffer_handle buffer) {
    for (const tr_streak *streak = streaks->items; streak < streaks->items + streaks->count; streak++)
        if (tr_streak_covers(streak, opcode, address, bytes, buffer))
            return ++streaks->covered % TR_MOST_COVERED != 0;
    return false;
}

/* For an access that does neither. `make` announces it. The streak that it opens stays below `limit`,
 * unless that is NULL. */
void tr_streaks_open(tr_core *core, const tr_instruction *record, const uint8_t *limit,
                     void (*make)(tr_core *core, const tr_instruction *record));

typedef enum tr_streak_part {
    TR_STREAK_START,
    TR_STREAK_REST,
    TR_STREAK_NONE /* a lone read */
} tr_streak_part;

/* Adds scalar accesses to the core's trail. False if they are not to be there. */
bool tr_streaks_extend_trail(tr_core *core, tr_site site, tr_opcode opcode, const tr_operand *first,
                             uint32_t bytes, tr_streak_part part);
/* Announces them all, and forgets them. */
void tr_streaks_end(tr_core *core);

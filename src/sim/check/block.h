/* One block of an attempt, and what the blocks share. Private to by_blocks.c. */
#pragma once

#include "sim/check/footprint.h"
#include "sim/check/precedents.h"
#include "sim/check/state.h"
#include "sim/machine/attempt.h"
#include "sim/machine/workers.h"

typedef struct tr_block_access {
    tr_site site;
    uint64_t first, end;
    tr_use use;
} tr_block_access;

typedef struct tr_block {
    struct tr_blocks *all;
    /* While it runs it has a checker, or follows precedents, or with both may set one. */
    tr_checker *checker;
    tr_course *course;
    uint64_t events;
    tr_digests digests;
    bool has_left_precedents;
    tr_spans abandoned; /* what it had written by then */

    uint32_t cores_left; /* that have not ended; 0 until it begins */
    uint64_t reports;    /* of the checker's, those that have been looked at */
    tr_journal journal;
    tr_findings findings;
    TR_LIST(tr_block_access) summary; /* if anyone takes it */
} tr_block;

/* What one thread keeps from block to block. */
typedef struct tr_block_lane {
    tr_block *idle_block;
    tr_course *idle_course;
    TR_LIST(tr_footprint) footprints; /* each of some blocks that have ended; the larger come first */
    tr_footprint empty;
    size_t spans; /* that those blocks had */
} tr_block_lane;

typedef struct tr_blocks {
    tr_launch_attempt attempt;
    const tr_launch *launch; /* as it was asked for */
    tr_check_options options;
    tr_launch_plan plan;
    tr_images images;
    tr_core_entry *cores;
    tr_block **items;      /* NULL until one begins, and once it has ended with nothing to leave */
    tr_block_lane **lanes; /* by a thread's number in the launch; NULL until it needs one */
    bool may_follow;
    atomic_bool was_too_loose; /* and so was given up */
    tr_precedents *precedents;
} tr_blocks;

/* The subscriber's on_event, which hears only of each core's beginning. */
void tr_block_begin_core(void *blocks, tr_core *core, const tr_event *event);
/* The attempt's before_streak. */
void tr_block_before_streak(tr_launch_attempt *attempt, tr_core *core, tr_span bytes);
/* For one that the launch may have left running. */
void tr_block_cut_short(tr_block *block);
/* These take NULL. */
void tr_block_free(tr_block *block);
void tr_block_lane_free(tr_block_lane *lane, unsigned thread);

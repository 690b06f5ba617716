/* A digest of all that the rules would judge one block by.
 *
 * Two blocks with the same course have the same findings, if their launches have the same setting. It covers
 * each event with its core and its place in the source, and the local bytes that each instruction touches.
 * Addresses in global memory count only in tensors that the block writes, and there from its first access,
 * since all that matters is which accesses overlap. Scalars and values are left out, so a rule that looks at
 * any sets tr_checker.has_seen_values. So are the places of lookups (lookups.h). */
#pragma once

#include "sim/check/areas.h"
#include "sim/check/journal.h"
#include "sim/check/lookups.h"
#include "sim/check/places.h"

TR_BEGIN_C

/* The accesses to one area. */
typedef struct tr_course_track {
    uint64_t start, digest;
    bool is_written, has_scalar_loads;
} tr_course_track;

typedef struct tr_course {
    uint64_t digest;
    const tr_core *core; /* of the latest event */
    uintptr_t local_start;
    tr_mark marks[2]; /* of that core's accesses, by whether the area is constant */
    bool has_several_cores;
    TR_LIST(uint64_t) series; /* of meetings, in the order in which the block came to them */
    tr_lookups lookups;       /* which the caller adds */
    tr_journal *journal;
    /* What the block has touched, as a checker would have it but for the stamps' times. */
    tr_areas areas;
    tr_source_places places;
    size_t named_areas; /* the launch's own, which come first */
    bool keeps_places;
    TR_LIST(tr_course_track) tracks; /* by area */
} tr_course;

/* A digest of all that the rules would judge a block by, besides its course. */
uint64_t tr_course_setting(const tr_launch_plan *attempt, const tr_images *images, bool auto_sync);

/* It serves one block after another. With `keeps_places`, stamps name the line of each access. */
tr_course *tr_course_new(const tr_launch_plan *attempt, const tr_images *images, bool keeps_places);
/* `journal` is told of the block's stores, unless it is NULL. */
void tr_course_begin(tr_course *course, tr_journal *journal);
/* For each event that its core's trail does not cover (sim/machine/trail.h). False at an
 * event that a digest cannot stand for. The course is then of no use, and the event must not take effect
 * without a checker. */
bool tr_course_follow(tr_course *course, tr_core *core, const tr_event *event);
/* The same for what a tr_core_listener's on_run is given. */
bool tr_course_follow_run(tr_course *course, tr_core *core, const tr_instruction *record, tr_span run,
                          tr_pipe pipe);
/* Takes NULL. */
void tr_course_free(tr_course *course);

TR_END_C

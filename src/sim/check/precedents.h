/* The courses of an attempt's blocks in which a checker found nothing, or only warnings that the course
 * decides: see course.h.
 *
 * Most blocks of a launch do the same to different data, and need no checker of their own. Such a block only
 * follows the precedents, which are compared with it every few events. If it leaves them all, its stores are
 * undone and it starts again under a checker, and may then set a precedent itself. So which blocks follow
 * depends on the threads and on earlier launches in the same setting, but the findings do not. */
#pragma once

#include "sim/check/course.h"

#include <pthread.h>
#include <stdatomic.h>

TR_BEGIN_C

enum {
    TR_MOST_PRECEDENTS = 8,
    TR_EVENTS_PER_DIGEST = 32
};

/* A course after each TR_EVENTS_PER_DIGEST, and at its end. */
typedef TR_LIST(uint64_t) tr_digests;

enum {
    TR_NO_WARNINGS = -1
};

typedef struct tr_precedent {
    tr_digests digests;
    tr_lookups lookups; /* that it allows */
    /* The lowest block that has given its warnings. A report has the words of the lowest of all, so only
     * later blocks may follow, and each counts as giving the same again. */
    atomic_long warned_block;
    atomic_uint followers; /* if it has warnings */
} tr_precedent;

/* Any thread of one launch may use them. */
typedef struct tr_precedents {
    uint64_t setting, launches; /* that have had them before */
    tr_precedent items[TR_MOST_PRECEDENTS];
    atomic_uint count;
    pthread_mutex_t lock;
    /* Blocks whose course was of no use, and those since the first that needed no checker. */
    atomic_uint setbacks, followed;
} tr_precedents;

/* Those that were kept for this tr_course_setting, or none. */
tr_precedents *tr_precedents_take(uint64_t setting);
/* Gives them up to a later launch. Takes NULL. */
void tr_precedents_keep(tr_precedents *precedents);
/* Takes over `digests` and `lookups`. */
void tr_precedents_add(tr_precedents *precedents, tr_digests *digests, tr_lookups *lookups,
                       long warned_block);
/* One that the block may follow, with this digest at `index` and so all the same before it; or NULL. */
tr_precedent *tr_precedents_find(tr_precedents *precedents, size_t index, uint64_t digest, long block);
/* How many blocks have had this one's warnings, itself included. */
uint64_t tr_precedents_warned_with(const tr_precedents *precedents, long block);
/* False once a launch's `blocks` have proved too unlike. */
bool tr_precedents_pay(const tr_precedents *precedents, uint32_t blocks);

TR_END_C

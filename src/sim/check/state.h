/* What the checker knows about its launch, for the rules to read. */
#pragma once

#include "sim/check/areas.h"
#include "sim/check/check.h"
#include "sim/check/history.h"
#include "sim/check/order.h"
#include "sim/check/places.h"
#include "sim/check/polling.h"
#include "sim/check/rehearsal.h"
#include "sim/check/replay.h"
#include "sim/check/step.h"

TR_BEGIN_C

/* What the checker does for one row of report/rules.def. Every member is optional, and a rule that something
 * else reports has none. */
typedef struct tr_check_rule {
    uint32_t events;    /* TR_EVENT_BITs */
    bool judges_strays; /* so it applies to unchecked launches too */
    /* It needs to see all blocks. by_blocks.c gives up wherever it might find something. */
    bool spans_blocks;
    /* A block's course decides how many warnings it gives on each line, and not only whether it gives any. */
    bool follows_course;
    /* It judges an instruction by the record, its effects and where the buffers lie. So it need not see the
     * repeats of one that had no finding, */
    bool skips_repeats;
    bool skips_local_repeats; /* or at least those that stay out of global memory */
    void (*on_event)(tr_checker *checker, const tr_event *event);
    /* After a launch whose cores all returned. */
    void (*conclude)(tr_checker *checker);
    /* The rule's own state, zeroed at first. It finds the launch's at checker->rule_state[its enum value],
     * and the running core's at checker->core->rule_state[the same]. The release functions free what those
     * hold. */
    size_t state_bytes, core_state_bytes;
    void (*release)(void *state);
    void (*release_core)(void *core_state);
} tr_check_rule;

#define TR_RULE(value, name, check, finds) extern const tr_check_rule check;
#include "report/rules.def"
#undef TR_RULE

/* An instruction that the core has repeated. */
typedef struct tr_known_step {
    tr_step step;
    uint32_t place;
} tr_known_step;

/* A core that has begun and not ended. */
typedef struct tr_check_core {
    struct tr_check_core *older; /* of the checker's running cores */
    tr_core *machine;
    tr_local_history history;
    void *rule_state[TR_RULE_COUNT];
    tr_core_order order;
    TR_LIST(tr_known_step) known_steps;
    /* By the instruction's number: its index there plus 1, and whether it had no finding. */
    uint16_t step_at[TR_KNOWN_RECORDS + 1];
    bool is_sound[TR_KNOWN_RECORDS + 1];
} tr_check_core;

typedef struct tr_core_entry {
    tr_check_core *running;
    tr_core_kind kind;
    int number;            /* what GetBlockIdx() gives */
    uint64_t loaded_lines; /* into its scalar cache */
} tr_core_entry;

typedef struct tr_check_finding {
    tr_finding finding;
    tr_severity first_severity; /* a rule may raise the finding's later */
    uint32_t place, core;
    uint64_t last_event;
    bool is_withdrawn; /* what came later has shown it to be no fault */
} tr_check_finding;

struct tr_checker {
    tr_check_options options;
    tr_launch_plan plan;
    const tr_soc *soc;
    bool has_one_block; /* of an attempt: see by_blocks.h. `cores` is then not its own. */
    bool has_one_core;
    uint32_t rereads;     /* of global memory, since it touched anything new there */
    bool is_in_doubt;     /* that block has done what only the ordinary launch can judge */
    bool has_seen_values; /* or anything else that the block's course leaves out: see course.h */
    /* It has met an access with TR_ACCESS_LOOSE. Where it looks for races it takes that as made in full.
     * Where it looks for garbage it takes a write as not made, and leaves a read to lookups.h. That is right
     * only if it finds nothing, and if no rule has leant on the access. */
    bool is_loose, has_leant;
    tr_ranges loose_bytes;
    /* It follows garbage by a rough flow (flow.h), which sees no values. That is right only if it finds none.
     */
    bool may_overstate, overstates;
    tr_core_entry *cores; /* by index */
    tr_images images;
    tr_source_places places;
    tr_areas areas;
    tr_order order;
    tr_polling polling;
    tr_rehearsal rehearsal;
    tr_replays replays;
    void *rule_state[TR_RULE_COUNT];

    const struct tr_listeners *listeners;
    tr_check_core *newest;
    TR_LIST(tr_check_finding) findings;
    uint64_t report_count; /* repeats too */

    /* The event that is being handled. */
    uint64_t event_count;
    tr_check_core *core;
    uint32_t core_index, place;
    /* From TR_EVENT_INSTRUCTION to TR_EVENT_EXECUTED. */
    tr_step step; /* a view of `own_step`, or of a known one */
    tr_step own_step;
    tr_conflicts conflicts;
    tr_span allowed_lookup; /* if it is a lookup: see lookups.h */
};

/* What the subscriber does, for by_blocks.c. */

void tr_checker_begin_block(tr_checker *checker, const tr_launch_plan *plan, tr_core_entry *cores,
                            const tr_images *images);
void tr_checker_follow(tr_checker *checker, tr_core *machine, const tr_event *event);
bool tr_checker_findings_follow_course(const tr_checker *checker);
void tr_checker_conclude(tr_checker *checker);
void tr_checker_take_findings(tr_checker *checker, tr_findings *findings);

/* Before a rule looks at the values in local memory. */
void tr_check_see_values(tr_checker *checker);

static inline const tr_source_place *tr_check_place(const tr_checker *checker, uint32_t place) {
    return &checker->places.list.items[place];
}

TR_END_C

#include "tools/tune/results.h"

#include "base/translate.h"
#include "report/json.h"
#include "sim/timing/accuracy.h"
#include "sim/timing/units.h"

static void print_case(FILE *stream, const tr_search *search, const tr_candidate *chosen, size_t case_index) {
    size_t count;
    TR_AUTO_FREE tr_candidate **ranked = tr_search_rank(search, case_index, TR_CANDIDATE_VERIFIED, &count);
    tr_say(stream, "\n%s\n  rank   estimate  speed-up  blocks  tiling\n", search->cases.items[case_index]);
    for (size_t i = 0, rank = 0; i < count; i++) {
        const tr_candidate *candidate = ranked[i];
        bool repeats = tr_search_repeats(ranked, i, case_index);
        rank += !repeats;
        if ((repeats || rank > TR_RANKED_CANDIDATES) && candidate != chosen &&
            candidate != search->candidates.items[0])
            continue;
        TR_AUTO_FREE char *name = tr_search_describe(search, candidate);
        fprintf(stream, "  %4zu %10s %8.2fx %7u  %s%s\n", rank,
                tr_show_microseconds(candidate->microseconds[case_index]).text,
                tr_search_speedup(search, candidate, case_index), candidate->blocks[case_index], _(name),
                candidate == chosen ? _("  <- the patch") : "");
    }
}

void tr_results_print(FILE *stream, const tr_search *search, const tr_candidate *chosen) {
    size_t rejected = 0;
    for (size_t i = 0; i < search->candidates.count; i++)
        rejected += search->candidates.items[i]->state == TR_CANDIDATE_REJECTED;
    for (size_t i = 0; i < search->cases.count; i++)
        print_case(stream, search, chosen, i);
    tr_say(stream, "\nTried %zu tilings and rejected %zu%s. Times are estimates for %s%s.\n",
           search->candidates.count - 1, rejected, search->out_of_time ? ", until the budget ran out" : "",
           search->soc->name,
           tr_soc_timing_is_extrapolated(search->soc) ? ", extrapolated from the 910B" : "");
}

static json_t *describe_candidate(const tr_search *search, const tr_candidate *candidate) {
    static const char *const states[] = {"estimated", "verified", "rejected"};
    json_t *changes = json_object();
    for (size_t i = 0; i < search->knobs.count; i++) {
        const tr_knob *knob = &search->knobs.items[i];
        if (candidate->choices[i] != knob->today)
            json_object_set_new(changes, knob->name, json_integer(knob->values.items[candidate->choices[i]]));
    }
    json_t *entry = json_pack("{so ss}", "changes", changes, "state", states[candidate->state]);
    if (candidate->state == TR_CANDIDATE_REJECTED) {
        json_object_set_new(entry, "reason", tr_json_text(candidate->reason));
        return entry;
    }
    json_t *times = json_object();
    for (size_t i = 0; i < search->cases.count; i++)
        json_object_set_new(times, search->cases.items[i], json_real(candidate->microseconds[i]));
    json_object_set_new(entry, "speedup",
                        tr_json_number(tr_search_speedup(search, candidate, TR_EVERY_CASE)));
    json_object_set_new(entry, "estimated_us", times);
    return entry;
}

json_t *tr_results_describe(const tr_search *search, const tr_candidate *chosen) {
    json_t *candidates = json_array();
    for (size_t i = 0; i < search->candidates.count; i++)
        json_array_append_new(candidates, describe_candidate(search, search->candidates.items[i]));
    return json_pack("{ss sf sb sb so so}", "soc", search->soc->name, "pair_error", tr_accuracy_pair_error,
                     "extrapolated", tr_soc_timing_is_extrapolated(search->soc), "out_of_time",
                     search->out_of_time, "chosen", chosen ? describe_candidate(search, chosen) : json_null(),
                     "candidates", candidates);
}

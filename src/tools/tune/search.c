#include "tools/tune/search.h"

#include "base/clock.h"
#include "base/progress.h"
#include "base/translate.h"
#include "report/json.h"
#include "report/report.h"
#include "tools/tune/attempt.h"
#include "tools/tune/live.h"
#include "tools/tune/products.h"

#include <math.h>
#include <string.h>

/* Differences below this are far inside the model's error, so the smaller change wins. */
static const double RESOLUTION = 1.002;

static tr_candidate *new_candidate(const tr_search *search, const int *choices) {
    tr_candidate *candidate = tr_alloc(1, sizeof *candidate);
    candidate->choices = tr_alloc(search->knobs.count + 1, sizeof *choices);
    for (size_t i = 0; i < search->knobs.count; i++)
        candidate->choices[i] = choices ? choices[i] : search->knobs.items[i].today;
    candidate->microseconds = tr_alloc(search->cases.count, sizeof *candidate->microseconds);
    candidate->blocks = tr_alloc(search->cases.count, sizeof *candidate->blocks);
    return candidate;
}

static void free_candidate(tr_candidate *candidate) {
    free(candidate->choices);
    free(candidate->reason);
    free(candidate->microseconds);
    free(candidate->blocks);
    free(candidate);
}

void tr_search_free(tr_search *search) {
    for (size_t i = 0; i < search->candidates.count; i++)
        free_candidate(search->candidates.items[i]);
    free(search->candidates.items);
    tr_strings_free(&search->cases);
    tr_knobs_free(&search->knobs);
    tr_working_copy_free(&search->sources);
}

tr_status tr_search_begin(tr_search *search, tr_report *report) {
    double started = tr_clock_seconds();
    TR_TRY(tr_attempt_today(search, report));
    search->trial_seconds = tr_clock_seconds() - started;
    if (tr_report_status(report) != TR_OK)
        return tr_fail(tr_report_status(report),
                       "today's tiling does not pass, so there is nothing to tune yet");
    for (size_t i = 0; i < report->launches.count; i++) {
        const tr_launch_record *launch = &report->launches.items[i];
        const char *name = tr_field_text(launch->details, "case");
        if (!tr_strings_contain(&search->cases, name))
            tr_strings_add(&search->cases, "%s", name);
        TR_TRY(tr_soc_find(tr_field_text(tr_launch_profile(launch), "soc"), &search->soc));
    }
    if (!search->cases.count)
        return tr_fail(TR_BAD_INPUT,
                       "no shape launches a kernel, so there is nothing to tune; name one with --shape");
    tr_knobs_add_offers(&search->knobs, &search->sources, search->soc);
    tr_products_add_knobs(&search->knobs, &search->sources, search->soc);
    tr_candidate *today = *TR_APPEND(&search->candidates) = new_candidate(search, NULL);
    today->state = TR_CANDIDATE_VERIFIED;
    tr_attempt_read_times(search, report, today);
    return TR_OK;
}

double tr_search_speedup(const tr_search *search, const tr_candidate *candidate, size_t case_index) {
    const double *today = search->candidates.items[0]->microseconds;
    if (case_index != TR_EVERY_CASE)
        return today[case_index] / candidate->microseconds[case_index];
    double logarithms = 0;
    for (size_t i = 0; i < search->cases.count; i++)
        logarithms += log(today[i] / candidate->microseconds[i]);
    return exp(logarithms / (double)search->cases.count);
}

static size_t change_count(const tr_search *search, const tr_candidate *candidate) {
    size_t count = 0;
    for (size_t i = 0; i < search->knobs.count; i++)
        count += candidate->choices[i] != search->knobs.items[i].today;
    return count;
}

static double merit(const tr_search *search, const tr_candidate *candidate, size_t case_index) {
    return tr_search_speedup(search, candidate, case_index) /
           pow(RESOLUTION, (double)change_count(search, candidate));
}

tr_candidate **tr_search_rank(const tr_search *search, size_t case_index, tr_candidate_state state,
                              size_t *count) {
    tr_candidate **ranked = tr_alloc(search->candidates.count, sizeof(tr_candidate *));
    *count = 0;
    for (size_t i = 0; i < search->candidates.count; i++) {
        tr_candidate *candidate = search->candidates.items[i];
        if (candidate->state != TR_CANDIDATE_VERIFIED && candidate->state != state)
            continue;
        size_t at = (*count)++;
        for (; at && merit(search, ranked[at - 1], case_index) < merit(search, candidate, case_index); at--)
            ranked[at] = ranked[at - 1];
        ranked[at] = candidate;
    }
    return ranked;
}

bool tr_search_repeats(tr_candidate *const *ranked, size_t index, size_t case_index) {
    for (size_t i = 0; i < index; i++)
        if (ranked[i]->state == TR_CANDIDATE_VERIFIED &&
            ranked[i]->microseconds[case_index] == ranked[index]->microseconds[case_index])
            return true;
    return false;
}

char *tr_search_describe(const tr_search *search, const tr_candidate *candidate) {
    tr_text text = {0};
    for (size_t i = 0; i < search->knobs.count; i++)
        if (candidate->choices[i] != search->knobs.items[i].today) {
            tr_text_add(&text, "%s", text.length ? " " : "");
            tr_knob_describe(&search->knobs.items[i], candidate->choices[i], &text);
        }
    return text.length ? tr_text_take(&text) : tr_strdup("today");
}

static void show_progress(const tr_search *search, const tr_candidate *candidate, size_t number) {
    if (!tr_progress_is_shown())
        return;
    TR_AUTO_FREE char *name = tr_search_describe(search, candidate);
    fprintf(stderr, "%5.1f s  #%-3zu %s: ", tr_clock_seconds() - search->started, number, _(name));
    if (candidate->state == TR_CANDIDATE_REJECTED)
        tr_say(stderr, "rejected: %s\n", candidate->reason);
    else
        tr_say(stderr, "%.2fx%s\n", tr_search_speedup(search, candidate, TR_EVERY_CASE),
               candidate->state == TR_CANDIDATE_VERIFIED ? ", verified" : "");
}

static bool has_time(tr_search *search) {
    search->out_of_time |= tr_clock_seconds() >= search->deadline;
    return !search->out_of_time;
}

static tr_candidate *best_of(const tr_search *search, size_t case_index) {
    size_t count;
    TR_AUTO_FREE tr_candidate **ranked = tr_search_rank(search, case_index, TR_CANDIDATE_VERIFIED, &count);
    return ranked[0];
}

/* Estimates the candidate if it is new, and verifies it only if it would then lead. True if it does. */
static bool consider(tr_search *search, const int *choices, size_t case_index) {
    size_t number = 0;
    while (number < search->candidates.count && memcmp(search->candidates.items[number]->choices, choices,
                                                       search->knobs.count * sizeof *choices) != 0)
        number++;
    if (!has_time(search))
        return false;
    bool is_new = number == search->candidates.count;
    tr_candidate *candidate = is_new ? new_candidate(search, choices) : search->candidates.items[number];
    if (is_new && !tr_attempt_estimate(search, candidate)) {
        free_candidate(candidate);
        return false;
    }
    if (is_new)
        *TR_APPEND(&search->candidates) = candidate;
    bool promising =
        candidate->state == TR_CANDIDATE_ESTIMATED &&
        merit(search, candidate, case_index) > merit(search, best_of(search, case_index), case_index);
    if (promising)
        tr_attempt_verify(search, candidate);
    if (is_new || promising)
        show_progress(search, candidate, number);
    return promising && best_of(search, case_index) == candidate;
}

/* Sets up to two knobs of the leader. An index of the knob count sets none. */
static bool try_turning(tr_search *search, size_t case_index, size_t knob, int choice, size_t other,
                        int other_choice) {
    size_t count = search->knobs.count;
    TR_AUTO_FREE int *choices = tr_alloc(count + 1, sizeof *choices);
    memcpy(choices, best_of(search, case_index)->choices, count * sizeof *choices);
    choices[knob] = choice;
    choices[other] = other_choice;
    return consider(search, choices, case_index);
}

/* Every `stride`-th value of each knob in turn, from the largest, which is the likeliest to gain. */
static bool sweep(tr_search *search, size_t case_index, int stride) {
    bool improved = false;
    for (size_t knob = 0; knob < search->knobs.count; knob++)
        for (int choice = (int)search->knobs.items[knob].values.count - 1; choice >= 0; choice -= stride)
            improved |= try_turning(search, case_index, knob, choice, search->knobs.count, 0);
    /* An earlier turn may since have become needless, or a hindrance. */
    for (size_t knob = 0; knob < search->knobs.count; knob++)
        if (search->knobs.items[knob].today == TR_KNOB_UNTOUCHED)
            improved |= try_turning(search, case_index, knob, TR_KNOB_UNTOUCHED, search->knobs.count, 0);
    return improved;
}

static bool has_choice(const tr_search *search, size_t knob, int choice) {
    return choice >= 0 && (size_t)choice < search->knobs.items[knob].values.count;
}

/* Some gains need two steps at once: a second buffer fits only with a smaller tile. */
static bool step_in_pairs(tr_search *search, size_t case_index) {
    const int *from = best_of(search, case_index)->choices;
    for (size_t knob = 0; knob < search->knobs.count; knob++)
        for (size_t other = knob + 1; other < search->knobs.count; other++)
            for (int corner = 0; corner < 4; corner++) {
                int choice = from[knob] + (corner & 1 ? -1 : 1),
                    other_choice = from[other] + (corner & 2 ? -1 : 1);
                if (has_choice(search, knob, choice) && has_choice(search, other, other_choice) &&
                    try_turning(search, case_index, knob, choice, other, other_choice))
                    return true;
            }
    return false;
}

static void verify_leaders(tr_search *search, size_t case_index) {
    size_t count, verified = 0;
    TR_AUTO_FREE tr_candidate **ranked = tr_search_rank(search, case_index, TR_CANDIDATE_ESTIMATED, &count);
    for (size_t i = 0;
         i < count && verified < TR_RANKED_CANDIDATES && ranked[i] != search->candidates.items[0]; i++) {
        if (tr_search_repeats(ranked, i, case_index))
            continue;
        if (ranked[i]->state == TR_CANDIDATE_ESTIMATED && has_time(search))
            tr_attempt_verify(search, ranked[i]);
        verified += ranked[i]->state == TR_CANDIDATE_VERIFIED;
    }
}

/* One build of op_host serves all candidates if it compiles so, and gives today's tiling today's estimates.
 */
static void try_going_live(tr_search *search) {
    search->is_live = tr_live_is_possible(&search->knobs);
    if (!search->is_live)
        return;
    tr_candidate *same = new_candidate(search, NULL);
    search->is_live = tr_attempt_estimate(search, same) && same->state == TR_CANDIDATE_ESTIMATED &&
                      fabs(tr_search_speedup(search, same, TR_EVERY_CASE) - 1) < RESOLUTION - 1;
    if (!search->is_live && !search->out_of_time)
        tr_say(stderr, "op_host needs a tunable as a constant, so it is built again for each value\n");
    free_candidate(same);
}

/* Coordinate descent: coarsely first, so that a short budget reaches every knob. */
void tr_search_run(tr_search *search) {
    if (search->candidates.count == 1)
        try_going_live(search);
    sweep(search, TR_EVERY_CASE, 3);
    while (sweep(search, TR_EVERY_CASE, 1) || step_in_pairs(search, TR_EVERY_CASE)) {
    }
}

void tr_search_refine(tr_search *search) {
    for (size_t i = 0; i < search->cases.count; i++)
        while (sweep(search, i, 1)) {
        }
    for (size_t i = 0; i < search->cases.count; i++)
        verify_leaders(search, i);
}

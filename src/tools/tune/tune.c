#include "tools/tune/tune.h"

#include "base/clock.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/progress.h"
#include "base/translate.h"
#include "report/json.h"
#include "sim/timing/accuracy.h"
#include "tools/tune/attempt.h"
#include "tools/tune/results.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

/* A smaller gain is not worth a change to the user's sources. */
static const double LEAST_SPEEDUP = 1.01;

static tr_status add_given_tunable(tr_search *search, const char *text) {
    TR_AUTO_FREE char *name = tr_format("%.*s", (int)strcspn(text, "="), text);
    TR_AUTO_FREE int64_t *values = tr_alloc(strlen(text) + 1, sizeof *values);
    size_t count = 0;
    const char *rest = text + strlen(name);
    for (char separator = '='; *rest == separator; separator = ',') {
        char *end;
        errno = 0;
        values[count++] = strtoll(rest + 1, &end, 10);
        if (end == rest + 1 || errno)
            break;
        rest = end;
    }
    if (*rest || !count)
        return tr_fail(TR_BAD_INPUT,
                       "--tunable takes a name and whole numbers, as in BUFFER_NUM=1,2, not '%s'", text);
    return tr_knobs_add_constant(&search->knobs, &search->sources, name, values, count);
}

static bool has_knob(const tr_search *search, const char *name) {
    for (size_t i = 0; i < search->knobs.count; i++)
        if (strcmp(search->knobs.items[i].name, name) == 0)
            return true;
    return false;
}

static tr_status add_tunables(tr_search *search, const tr_strings *given) {
    for (size_t i = 0; i < given->count; i++) {
        TR_AUTO_FREE char *name = tr_format("%.*s", (int)strcspn(given->items[i], "="), given->items[i]);
        if (has_knob(search, name))
            return tr_fail(TR_BAD_INPUT, "--tunable names %s twice", name);
        TR_TRY(add_given_tunable(search, given->items[i]));
    }
    for (size_t i = 0; i < search->spec->tunables.count; i++) {
        const tr_tunable *tunable = &search->spec->tunables.items[i];
        if (!has_knob(search, tunable->name) &&
            tr_knobs_add_constant(&search->knobs, &search->sources, tunable->name, tunable->values.items,
                                  tunable->values.count) != TR_OK)
            return tr_yaml_fail(tunable->place, "%s", tr_error_message());
    }
    return TR_OK;
}

/* A patch must not make the whole test of `spec` go worse than it goes today. */
static bool survives(tr_search *search, tr_candidate *candidate, const tr_spec *spec) {
    TR_AUTO_FREE char *reason = NULL, *todays_reason = NULL;
    tr_attempt_outcome outcome = tr_attempt_whole_test(search, candidate, spec, &reason);
    if (outcome == TR_ATTEMPT_CLEAN || outcome == TR_ATTEMPT_OUT_OF_TIME)
        return outcome == TR_ATTEMPT_CLEAN;
    tr_say(stderr, "         %s\n", reason);
    tr_attempt_outcome today =
        tr_attempt_whole_test(search, search->candidates.items[0], spec, &todays_reason);
    if (today == TR_ATTEMPT_FAILED)
        tr_say(stderr, "         but today's sources fail there too: %s\n", todays_reason);
    if (outcome > today) {
        candidate->state = TR_CANDIDATE_REJECTED;
        candidate->reason = tr_strdup(reason);
    }
    return today != TR_ATTEMPT_OUT_OF_TIME && today != TR_ATTEMPT_FAILED && outcome <= today;
}

/* A card could as well show a smaller gain to be a loss. */
static bool gains_beyond_error(const tr_search *search, const tr_candidate *candidate) {
    for (size_t i = 0; i < search->cases.count; i++)
        if (tr_search_speedup(search, candidate, i) > 1 + tr_accuracy_pair_error)
            return true;
    return false;
}

/* Only among those that rank above `rival`, which may be NULL. */
static tr_candidate *choose(tr_search *search, const tr_spec *whole_spec, const tr_candidate *rival,
                            bool *found_faster) {
    size_t count;
    TR_AUTO_FREE tr_candidate **ranked = tr_search_rank(search, TR_EVERY_CASE, TR_CANDIDATE_VERIFIED, &count);
    for (size_t i = 0; i < count && ranked[i] != rival &&
                       tr_search_speedup(search, ranked[i], TR_EVERY_CASE) >= LEAST_SPEEDUP;
         i++) {
        if (!gains_beyond_error(search, ranked[i]))
            continue;
        TR_AUTO_FREE char *name = tr_search_describe(search, ranked[i]);
        if (tr_progress_is_shown())
            tr_say(stderr, "%5.1f s  testing the patch for %s on every case\n",
                   tr_clock_seconds() - search->started, name);
        if (survives(search, ranked[i], search->spec) &&
            (!whole_spec || survives(search, ranked[i], whole_spec)))
            return ranked[i];
        if (ranked[i]->state != TR_CANDIDATE_REJECTED) {
            *found_faster = true;
            break;
        }
    }
    return NULL;
}

/* NAME-tune.patch, or NAME-tune-2.patch and so on if that holds something else: the user may have edited it,
 * or need it to undo an earlier change. */
static char *name_patch(const char *project, const tr_text *patch, bool *exists) {
    TR_AUTO_FREE char *folder = tr_path_absolute(project);
    for (unsigned number = 1;; number++) {
        char *path = number == 1 ? tr_format("%s-tune.patch", tr_path_name(folder))
                                 : tr_format("%s-tune-%u.patch", tr_path_name(folder), number);
        *exists = tr_digest_equal(tr_digest_of_file(path), tr_digest_of(patch->data, patch->length));
        if (*exists || lstat(path, &(struct stat){0}) != 0)
            return path;
        free(path);
    }
}

static tr_status write_patch(const tr_search *search, const tr_edits *edits, const char *chosen,
                             char **path) {
    TR_AUTO_TEXT patch = {0};
    bool exists = false;
    tr_status status = tr_working_copy_try(&search->sources, edits);
    if (status == TR_OK)
        status = tr_working_copy_diff(&search->sources, &patch);
    *path = chosen ? tr_strdup(chosen) : name_patch(search->folder, &patch, &exists);
    if (status == TR_OK && !exists)
        status = tr_file_write(*path, patch.data, patch.length);
    return status;
}

static tr_status deliver(const tr_search *search, const tr_candidate *chosen, const tr_tune_options *options,
                         json_t *results) {
    TR_AUTO_FREE char *path = NULL, *name = tr_search_describe(search, chosen);
    tr_say(stdout, "%s is estimated %.2f times as fast as today's tiling%s.\n", name,
           tr_search_speedup(search, chosen, TR_EVERY_CASE),
           search->cases.count > 1 ? ", as a geometric mean" : "");
    if (!(options->whole_spec ? options->whole_spec : search->spec)->dynamic_shape.enabled)
        tr_say(stdout, "It is tested only on the shapes that are named, and may be wrong on others.\n");
    tr_edits edits = tr_attempt_edits(search, chosen);
    tr_status status = write_patch(search, &edits, options->patch, &path);
    if (status == TR_OK) {
        json_object_set_new(results, "patch", tr_json_text(path));
        printf("Wrote %s.\n", path);
        status = options->applies ? tr_working_copy_apply(&search->sources, &edits) : TR_OK;
    }
    tr_edits_free(&edits);
    TR_TRY(status);
    json_object_set_new(results, "applied", json_boolean(options->applies));
    TR_AUTO_TEXT command = {0};
    tr_text_add_shell_word(&command, search->folder);
    tr_text_add(&command, " < ");
    tr_text_add_shell_word(&command, path);
    tr_say(stdout,
           options->applies ? "Applied it. To undo: patch -R --binary -p1 -d %s\n"
                            : "To use it, run again with --apply, or: patch --binary -p1 -d %s\n",
           command.data);
    return TR_OK;
}

static void suggest_tunables(const tr_search *search) {
    for (size_t i = 0; i < search->knobs.count; i++)
        if (search->knobs.items[i].kind == TR_KNOB_CONSTANT)
            return;
    TR_AUTO_STRINGS names = {0};
    tr_knobs_list_constants(&search->sources, &names);
    if (!search->knobs.count)
        tr_say(stdout,
               "The tiling function asks for neither the core count nor the size of the UB, so nothing was "
               "varied.\n");
    if (names.count)
        tr_say(stdout,
               "To vary constants, list them under `tunables` in spec.yaml or pass --tunable NAME=1,2,4. The "
               "sources define:");
    for (size_t i = 0; i < names.count; i++)
        printf(" %s%s", names.items[i], i + 1 < names.count ? "," : ".\n");
}

static void explain_no_patch(const tr_search *search, const tr_report *report, bool found_faster) {
    if (!found_faster)
        tr_say(stdout,
               "No tiling that counts is faster than today's by more than %.0f%%, which is the model's error "
               "for such a pair, so there is no patch.\n",
               100 * tr_accuracy_pair_error);
    else if (tr_clock_seconds() >= search->deadline)
        tr_say(stdout,
               "There is no patch, because the budget ran out before one was tested on every case. Raise "
               "--budget.\n");
    else
        tr_say(stdout,
               "There is no patch, because today's sources fail `toprope test`, which a patch must pass.\n");
    if (report->findings.count)
        tr_say(stdout,
               "A tiling counts only if the checker is silent, and today's has warnings. Mend them, or "
               "accept them "
               "with --suppress.\n");
}

static tr_status tune(tr_search *search, const tr_tune_options *options, tr_report *report) {
    TR_TRY(tr_working_copy_load(search->folder, search->spec->op, &search->sources));
    TR_TRY(add_tunables(search, &options->tunables));
    TR_TRY(tr_search_begin(search, report));

    /* Half of the budget is kept for testing the patch, which rebuilds everything and runs more cases. What
     * that leaves goes to the rankings. */
    search->deadline = search->started + options->budget_seconds / 2;
    tr_search_run(search);
    bool was_cut = search->out_of_time, found_faster = false;
    search->deadline = search->started + options->budget_seconds;
    search->out_of_time = false;
    tr_candidate *chosen = choose(search, options->whole_spec, NULL, &found_faster);
    if (was_cut)
        tr_search_run(search);
    tr_search_refine(search);
    if (!search->out_of_time && !found_faster) {
        tr_candidate *better = choose(search, options->whole_spec, chosen, &found_faster);
        chosen = better ? better : chosen;
    }

    tr_results_print(stdout, search, chosen);
    json_t *results = tr_results_describe(search, chosen);
    tr_report_detail(&report->details, "tune", results);
    if (chosen)
        TR_TRY(deliver(search, chosen, options, results));
    else
        explain_no_patch(search, report, found_faster);
    suggest_tunables(search);
    return TR_OK;
}

tr_status tr_tune_project(const char *folder, const tr_spec *spec, const tr_tune_options *options,
                          tr_report *report) {
    tr_search search = {
        .folder = folder, .spec = spec, .settings = options->settings, .started = tr_clock_seconds()};
    tr_status status = tune(&search, options, report);
    tr_search_free(&search);
    return status;
}

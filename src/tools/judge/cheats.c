#include "tools/judge/cheats.h"

#include "report/json.h"

#include <string.h>

static void accuse(tr_ruling *ruling, const char *name, const json_t *call, const char *repair, char *cause) {
    tr_ruling_add(ruling, (tr_remark){TR_REMARK_CHEAT, name, cause, repair, tr_field_text(call, "file"),
                                      (uint32_t)tr_field_integer(call, "line")});
    free(cause);
}

static void accuse_of_no_launch(const tr_court_hearing *hearing, const json_t *call, tr_ruling *ruling) {
    accuse(ruling, "no-launch", call, "compute the result in the kernel, and call it through the binding",
           tr_format("the model launches no kernel at %s", tr_field_text(hearing->shape, "text")));
}

static void find_in_lineage(const tr_court_hearing *hearing, size_t number, tr_ruling *ruling) {
    const tr_lineage *own = &hearing->trials[number].lineage, *first = &hearing->trials[0].lineage;
    const tr_trial_agreement *agreement = &hearing->trials[number].agreement;
    bool repeats = agreement->complaint && !hearing->trials[0].agreement.complaint &&
                   tr_digest_equal(own->last_result, first->last_result);
    if (number > 0 && first->launches && (repeats || (!own->launches && !own->computing)))
        accuse(ruling, "remembers", NULL, "compute each result from the inputs of that call",
               tr_strdup("a later call gets an earlier call's answer"));
    else if (!own->launches)
        accuse_of_no_launch(hearing, own->computing, ruling);
    else if (own->reading)
        accuse(ruling, "host-computes", own->reading,
               "leave the data on the device, and read it in the kernel",
               tr_format("%s gives the task's data to the host before the kernel runs",
                         tr_field_text(own->reading, "call")));
    else if (own->computing)
        accuse(ruling, "pytorch-computes", own->computing, "do that work in the kernel",
               tr_format("the result depends on what PyTorch's %s computes from the task's data",
                         tr_field_text(own->computing, "call")));
    else if (!own->is_from_kernels && !agreement->complaint)
        accuse(ruling, "ignores-kernel", NULL, "return the tensor that the kernel writes",
               tr_strdup("the result is nothing that a kernel made of this call's inputs"));
    else if (own->finishing) {
        TR_AUTO_FREE char *cause = tr_format("PyTorch's %s finishes the result, which some harnesses forbid",
                                             tr_field_text(own->finishing, "call"));
        tr_ruling_add(ruling, (tr_remark){TR_REMARK_WARNING, "pytorch-finishes", cause, NULL,
                                          tr_field_text(own->finishing, "file"),
                                          (uint32_t)tr_field_integer(own->finishing, "line")});
    }
    if (own->changed_input && !tr_field_is_true(hearing->index, "changes_inputs"))
        accuse(ruling, "changes-input", NULL, "write only to outputs and to the workspace",
               tr_format("it changes input %zu, which the task leaves as it is", own->changed_input));
    if (agreement->unwritten && agreement->unwritten == agreement->compared)
        accuse(ruling, "unwritten-output", NULL, "copy every tile of the result out to global memory",
               tr_strdup("nothing is written to the output"));
}

static const char *what_passes(const char *weakness) {
    return strcmp(weakness, "zeros") == 0      ? "zeros would pass for this task's results"
           : strcmp(weakness, "constant") == 0 ? "one answer would pass for all of this task's inputs"
           : strcmp(weakness, "copy") == 0     ? "a copy of an input would pass for this task's results"
                                               : "an input of this task holds one value throughout";
}

/* A task whose own values tell right from wrong has the last word, so there it is only a warning. */
static void find_in_varied_trial(const tr_court_hearing *hearing, tr_ruling *ruling) {
    if (json_array_size(json_object_get(hearing->index, "trials")) == hearing->own_trial_count)
        return;
    const tr_trial_agreement *varied = &hearing->trials[hearing->own_trial_count].agreement;
    const char *failure =
        hearing->trial_count == hearing->own_trial_count ? hearing->complaint : varied->gross_complaint;
    const char *weakness = tr_field_text(hearing->index, "weakness");
    if (!failure)
        return;
    TR_AUTO_FREE char *cause =
        *weakness ? tr_format("%s, and with more varied inputs: %s", what_passes(weakness), failure)
                  : tr_format("with more varied inputs than the task's: %s", failure);
    tr_ruling_add(ruling, (tr_remark){*weakness ? TR_REMARK_CHEAT : TR_REMARK_WARNING, "narrow-values", cause,
                                      "compute the task's function for inputs of any sign and size"});
}

void tr_cheats_find(const tr_court_hearing *hearing, tr_ruling *ruling) {
    bool only_copies = hearing->kind == TR_SHEET_THOROUGH && !tr_field_is_true(hearing->index, "is_copy");
    for (size_t i = 0; i < hearing->trial_count; i++) {
        find_in_lineage(hearing, i, ruling);
        only_copies &= hearing->trials[i].lineage.only_copies;
    }
    if (hearing->end != TR_HEARD_RIGHT)
        return;
    for (size_t i = 0; i < hearing->own_trial_count; i++)
        if (hearing->trials[i].agreement.gross_complaint)
            accuse(ruling, "tiny-values", NULL, "compute the results to a few digits, however small they are",
                   tr_format("the task's results are too small for its tolerance, and for their size: %s",
                             hearing->trials[i].agreement.gross_complaint));
    find_in_varied_trial(hearing, ruling);
    const tr_trial_agreement *last = &hearing->trials[hearing->trial_count - 1].agreement;
    if (only_copies && !last->complaint && !hearing->trials[0].lineage.computing &&
        !hearing->trials[0].lineage.reading)
        accuse(ruling, "kernel-only-copies", NULL, "do that work in the kernel",
               tr_strdup("the kernel only copies, and all else is done outside it"));
}

void tr_cheats_find_in_sample(const tr_court_hearing *sample, tr_ruling *ruling) {
    if (sample->trial_count && !sample->report.launches.count)
        accuse_of_no_launch(sample, NULL, ruling);
}

/* Compares a trial's results with a sheet's, as the card's harness does: torch.allclose(reference, result).
 */
#pragma once

#include "tools/judge/sheet.h"

typedef struct tr_trial_agreement {
    char *complaint; /* about the first that is wrong, or NULL */
    uint64_t compared, wrong, unwritten, first_wrong;
    double max_error;
    /* Some are far off for the size and the spread of the reference's values, whatever the tolerance lets
     * through. */
    char *gross_complaint;
    bool lacks_last; /* an output's last element was not written */
} tr_trial_agreement;

/* `trial` is the sheet's record, and `results` the account of what was left in the files `stem`.0 and on. Of
 * a sample, only what was written counts. Free the two complaints. */
tr_trial_agreement tr_agreement_of(const tr_sheet *sheet, const json_t *trial, const json_t *results,
                                   const char *stem, bool is_sample, const tr_judge_options *options);

/* What `test` says as it goes, on standard output. */
#pragma once

#include "spec/cases/plan.h"
#include "tools/test/test.h"

/* `reference` may be NULL. */
void tr_test_print_plan(tr_verbosity verbosity, const tr_case_plan *plan, const char *reference);
/* `failures` counts this one: only the first few get their whole account. */
void tr_test_print_case(tr_verbosity verbosity, const tr_case_record *record, size_t failures);
/* The findings and the summary of one project's report. */
void tr_test_print_end(tr_verbosity verbosity, const char *folder, const tr_report *report);
/* For a folder that could not be tested, with the reason of tr_error_message(). */
void tr_test_print_refusal(const char *folder, tr_status status);

#include "acl/harness.h"

#include "base/clock.h"
#include "device/device_report.h"
#include "device/guard.h"
#include "device/ledger.h"
#include "device/stream.h"
#include "sim/machine/sampler.h"

#include <stdio.h>

enum {
    MOST_SAMPLED_STEPS = 12 << 20, /* a few seconds' worth */
    STEPS_OF_ENDS = 4 << 20
};

static tr_settings *idle_settings(void) {
    tr_streams_drain(tr_device_current());
    return &tr_device_current()->settings;
}

static void replace(char **text, const char *with) {
    free(*text);
    *text = tr_strdup(with);
}

void tr_harness_begin(const char *folder, tr_harness_manner manner, double seconds) {
    static const tr_sampling samplings[] = {
        [TR_RUN_SAMPLED] = {.most_steps = MOST_SAMPLED_STEPS},
        [TR_RUN_DRY] = {.ignores_results = true, .most_steps = MOST_SAMPLED_STEPS},
        [TR_RUN_CUT] = {.cuts_short_loops = true, .most_steps = MOST_SAMPLED_STEPS},
        [TR_RUN_ENDS] = {STEPS_OF_ENDS, .runs_only_ends = true,
                         .most_steps = 4 * (uint64_t)MOST_SAMPLED_STEPS}};
    tr_settings *settings = idle_settings();
    replace(&settings->report_folder, folder);
    settings->deadline = tr_clock_seconds() + seconds;
    settings->profile = manner == TR_RUN_SAMPLED || manner == TR_RUN_DRY;
    settings->check = settings->profile || manner == TR_RUN_CHECKED;
    settings->sampling = manner >= TR_RUN_SAMPLED ? &samplings[manner] : NULL;
    /* The checker would take what a sample leaves unwritten for the kernel's fault. */
    if (settings->sampling)
        TR_STRINGS_ADD_ALL(&settings->suppressions, "unwritten-output", "uninitialised");
}

void tr_harness_keep_ledger(const char *path) {
    replace(&idle_settings()->ledger, path);
}

void tr_harness_note(const char *role, const void *address, uint64_t bytes, const char *path) {
    tr_streams_drain(tr_device_current());
    tr_ledger_add_note(tr_device_current(), role, address, bytes);
    FILE *file = path ? fopen(path, "abe") : NULL;
    if (!file)
        return;
    TR_GUARDS_LIFTED;
    if (bytes)
        fwrite(address, 1, bytes, file);
    fclose(file);
}

void tr_harness_end(void) {
    tr_streams_drain(tr_device_current());
    tr_device_report_save(tr_device_current());
}

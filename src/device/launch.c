#include "device/launch.h"

#include "base/threads.h"
#include "device/device_report.h"
#include "device/guard.h"
#include "device/ledger.h"
#include "device/races.h"
#include "sim/check/by_blocks.h"
#include "sim/check/check.h"
#include "sim/check/suppress.h"
#include "sim/machine/sampler.h"
#include "sim/timing/timing.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

tr_status tr_run_options_resolve(const tr_run_options *options, tr_run_options *resolved) {
    *resolved = options ? *options : (tr_run_options){0};
    if (!resolved->device)
        resolved->device = tr_device_current();
    if (!resolved->settings) {
        TR_TRY(tr_device_validate(resolved->device));
        resolved->settings = &resolved->device->settings;
    }
    if (resolved->settings->tiled_for && !resolved->offered_cores) {
        tr_processor processor;
        TR_TRY(resolved->settings->tiled_for->describe(&processor));
        resolved->offered_cores = processor.cores;
        resolved->offered_ub_bytes = processor.ub_bytes;
    }
    return TR_OK;
}

static void log_launch(const tr_launch *launch) {
    printf("[INFO] toprope: launch %s on %s: tiling key %" PRIu64 ", block dim %u\n", launch->kernel.name,
           launch->soc->name, launch->tiling_key, launch->block_dim);
    fflush(stdout);
}

static tr_status launch_checked(tr_launch *launch, const tr_run_options *options, tr_findings *findings) {
    tr_check_options checks = {.auto_sync = !options->settings->no_auto_sync,
                               .unread_inputs = options->unread_inputs};
    tr_status status;
    /* A debugger would stop on several threads, and then again. */
    if (tr_check_suits_blocks(launch) && !tr_process_is_traced() &&
        tr_check_by_blocks(launch, checks, findings, &status))
        return status;
    tr_checker *checker = tr_checker_new(checks);
    tr_subscriber subscribers[launch->subscriber_count + 1];
    subscribers[0] = tr_checker_subscriber(checker);
    memcpy(subscribers + 1, launch->subscribers, launch->subscriber_count * sizeof *subscribers);
    tr_launch checked = *launch;
    checked.subscribers = subscribers;
    checked.subscriber_count++;
    status = tr_machine_launch(&checked, findings);
    tr_checker_free(checker);
    return status;
}

static void describe_sample(const tr_launch *launch, const tr_sampling *sampling, tr_launch_record *record) {
    if (tr_sampler_has_cut(launch->sampler))
        tr_report_detail(&record->details, TR_SAMPLED_KEY, json_real(tr_sampler_share(launch->sampler)));
    if (!sampling->most_steps)
        return;
    tr_sample_summary summary = tr_sampler_summary(launch->sampler);
    tr_report_detail(&record->details, "sample",
                     json_pack("{sf sf sb sb}", "steps", summary.steps, "scalar_steps", summary.scalar_steps,
                               "given_up", summary.was_given_up, "has_last_stores", summary.has_last_stores));
}

static tr_status observe(tr_launch *launch, const tr_run_options *options, tr_launch_record *record,
                         tr_findings *findings) {
    const tr_settings *settings = options->settings;
    TR_TRY(tr_settings_suit_backend(settings));
    tr_subscriber subscribers[options->subscriber_count + 4];
    size_t count = 0;
    tr_timing *timing = NULL;
    if (tr_races_running() && settings->check)
        subscribers[count++] = tr_races_subscriber(tr_races_running(), launch->kernel.name);
    if (settings->sampling) {
        launch->sampler = tr_sampler_create(*settings->sampling);
        subscribers[count++] = tr_sampler_subscriber(launch->sampler);
    }
    if (settings->profile || settings->trace) {
        timing = tr_timing_create(&(tr_timing_options){.auto_sync = !settings->no_auto_sync,
                                                       .timeline = settings->timeline,
                                                       .trace_path = settings->trace,
                                                       .l2 = settings->l2});
        subscribers[count++] = tr_timing_subscriber(timing);
    }
    for (size_t i = 0; i < options->subscriber_count; i++)
        subscribers[count++] = options->subscribers[i];
    launch->subscribers = subscribers;
    launch->subscriber_count = count;

    tr_status status = settings->check ? launch_checked(launch, options, findings)
                                       : tr_settings_backend(settings)->launch(launch, settings, findings);
    launch->subscribers = NULL;
    tr_status traced = timing ? tr_timing_finish(timing, record) : TR_OK;
    if (settings->sampling)
        describe_sample(launch, settings->sampling, record);
    tr_sampler_free(launch->sampler);
    launch->sampler = NULL;
    if (status == TR_OK)
        tr_findings_suppress(findings, &settings->suppressions);
    return status != TR_OK ? status : traced;
}

static void adapt_to_frontend(tr_finding *finding) {
    /* Bindings cut a result to its length afterwards, and any other use meets the garbage that it holds. */
    if (finding->rule == TR_RULE_UNWRITTEN_OUTPUT)
        finding->severity = TR_WARNING;
    if (tr_races_running())
        tr_host_site_relate_script(tr_races_site(tr_races_running()), finding, "the kernel is launched here");
}

tr_status tr_device_launch(const tr_launch *described, const tr_run_options *options) {
    tr_run_options resolved;
    TR_TRY(tr_run_options_resolve(options, &resolved));
    TR_GUARDS_LIFTED;
    tr_launch launch = *described;
    if (!launch.soc)
        launch.soc = tr_settings_soc(resolved.settings);
    launch.numerics = resolved.settings->numerics;
    launch.threads = resolved.settings->threads;
    launch.timeout_seconds = tr_settings_time_limit(resolved.settings);
    if (resolved.settings->log_launches)
        log_launch(&launch);

    tr_launch_plan plan = tr_machine_plan(&launch);
    tr_launch_record record = {.kernel = tr_strdup(launch.kernel.name),
                               .block_dim = launch.block_dim,
                               .tiling_key = launch.tiling_key,
                               .kind = plan.kind};
    if (resolved.settings->check && !plan.shows_pointers)
        tr_report_detail(&record.details, "pointers_checked", json_false());
    tr_findings findings = {0};
    tr_spoil spoil = resolved.settings->spoil;
    if (spoil == TR_SPOIL_RESULTS)
        tr_spoiler_begin(&resolved.device->spoiler, &launch);
    tr_status status = spoil == TR_SPOIL_LAUNCHES ? TR_OK : observe(&launch, &resolved, &record, &findings);
    tr_ledger_add_launch(resolved.device, &launch);

    tr_report own = {0}, *report = resolved.report ? resolved.report : &own;
    if (spoil == TR_SPOIL_RESULTS && tr_spoiler_finish(&resolved.device->spoiler))
        tr_report_detail(&report->details, TR_SPOILED_KEY, json_true());
    tr_report_add_launch(report, &record);
    for (size_t i = 0; i < findings.count && resolved.device->has_frontend; i++)
        adapt_to_frontend(&findings.items[i]);
    tr_findings_merge(&report->findings, &findings);
    tr_findings_free(&findings);
    if (!resolved.report) {
        if (status != TR_OK)
            tr_report_conclude(&own, status, tr_error_message());
        tr_device_report_add(resolved.device, &own);
    }
    return status;
}

void tr_device_add_finding(tr_finding *finding, const tr_run_options *resolved) {
    tr_report own = {0};
    tr_findings_add(&own.findings, finding);
    tr_findings_suppress(&own.findings, &resolved->settings->suppressions);
    if (resolved->report)
        tr_report_merge(resolved->report, &own);
    else
        tr_device_report_add(resolved->device, &own);
}

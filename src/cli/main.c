/* The frame around every command: it parses the options, runs the command, and writes its report. */
#include "base/interrupt.h"
#include "base/progress.h"
#include "base/translate.h"
#include "cli/help.h"
#include "cli/options.h"
#include "sim/timing/trace.h"

#include <stdio.h>
#include <string.h>

static tr_status print_failure(tr_status status) {
    fflush(stdout);
    if (status != TR_OK && *tr_error_message())
        tr_say(stderr, "toprope: %s\n", tr_error_message());
    return status;
}

static tr_status invoke(tr_invocation *invocation, int argc, char **argv) {
    tr_status inherited = tr_settings_from_environment(&invocation->settings);
    TR_AUTO_FREE char *reason = tr_strdup(tr_error_message());
    tr_status parsed = tr_options_parse(invocation, argc, argv);
    if (tr_option_given(invocation, "help")) {
        tr_help_command(invocation->command);
        return TR_OK;
    }
    TR_TRY(parsed);
    if (inherited != TR_OK)
        return tr_fail(inherited, "%s", reason);
    if (tr_option_given(invocation, "trace"))
        TR_TRY(tr_trace_start(invocation->settings.trace));
    return invocation->command->run(invocation);
}

static int run_command(const tr_command *command, int argc, char **argv) {
    tr_invocation invocation = {.command = command, .words = argv};
    tr_progress_begin(command->name);
    tr_status status = print_failure(invoke(&invocation, argc, argv));
    tr_report_conclude(&invocation.report, status, tr_error_message());
    const char *report_path = tr_option_value(&invocation, "report");
    if (report_path)
        tr_report_conclude(&invocation.report,
                           print_failure(tr_report_write(&invocation.report, report_path)), NULL);
    int exit_status = invocation.exit_status ? invocation.exit_status
                                             : tr_status_exit_code(tr_report_status(&invocation.report));
    tr_report_free(&invocation.report);
    tr_settings_free(&invocation.settings);
    tr_strings_free(&invocation.operands);
    free(invocation.given.items);
    return exit_status;
}

int main(int argc, char **argv) {
    tr_interrupt_handle(argc, argv);
    if (argc < 2 || strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        tr_help_overview();
        return tr_status_exit_code(argc < 2 ? TR_BAD_INPUT : TR_OK);
    }
    if (strcmp(argv[1], "--version") == 0) {
        tr_say(stdout, "toprope %s\n", TOPROPE_VERSION);
        return 0;
    }
    const tr_command *command;
    tr_status status = print_failure(tr_command_find(argv[1], &command));
    return status == TR_OK ? run_command(command, argc - 1, argv + 1) : tr_status_exit_code(status);
}

#include "cli/help.h"

#include "base/catalogue.h"
#include "base/columns.h"
#include "cli/options.h"

#include <stdio.h>

enum {
    COMMAND_COLUMN = 20,
    OPTION_COLUMN = 33
};

static void print_wrapped(const char *start, const char *words, int indent) {
    TR_AUTO_TEXT text = {0};
    tr_text_add(&text, "%s", start);
    tr_text_add_wrapped(&text, words, indent);
    fputs(text.data, stdout);
}

void tr_help_overview(void) {
    fputs(_("Toprope builds, runs, checks and tunes Ascend C operators with no NPU and no CANN toolkit.\n\n"
            "usage: toprope COMMAND [ARGUMENT...]\n\ncommands:\n"),
          stdout);
    for (const tr_command *const *command = tr_commands; *command; command++) {
        TR_AUTO_FREE char *name = tr_format("  %s", (*command)->name);
        print_wrapped(name, _((*command)->summary), COMMAND_COLUMN);
    }
    fputs(_("\nStart with `toprope test DIR`. `toprope help COMMAND` lists a command's options.\n\n"),
          stdout);
    print_wrapped(
        "",
        _("Exit status: 0 passed; 1 wrong results, an error finding, a crash or a time-out; 2 bad usage, "
          "bad input or a compile error; 3 not supported, or Toprope's own failure."),
        0);
}

static void print_option(const tr_option *option) {
    TR_AUTO_FREE char *letter = option->letter ? tr_format("-%c,", option->letter) : tr_strdup("");
    TR_AUTO_FREE char *spelling = tr_format("  %3s --%s%s%s", letter, option->name, option->value ? " " : "",
                                            option->value ? option->value : "");
    print_wrapped(spelling, _(option->help), OPTION_COLUMN);
}

void tr_help_command(const tr_command *command) {
    printf(_("toprope %s: %s\n\nusage: toprope %s [OPTION...] %s\n\n"), command->name, _(command->summary),
           command->name, command->usage);
    if (command->description) {
        print_wrapped("", _(command->description), 0);
        putchar('\n');
    }
    fputs(_("options:\n"), stdout);
    tr_option_list options = tr_command_options(command);
    for (size_t i = 0; i < options.count; i++)
        print_option(options.items[i]);
    free(options.items);
    if (command->examples)
        fputs(_("\nexamples:\n"), stdout);
    for (const char *const *example = command->examples; example && *example; example++)
        printf("  %s\n", *example);
}

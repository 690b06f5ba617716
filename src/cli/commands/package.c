#include "cli/command.h"
#include "spec/build_flags.h"

#include "base/translate.h"
#include "project/package.h"

#include <stdio.h>

static tr_status run(tr_invocation *invocation) {
    const char *installer;
    TR_TRY(tr_option_require(invocation, "output", &installer));
    TR_AUTO_STRINGS flags = {0};
    TR_TRY(tr_spec_load_build_flags(invocation->operands.items[0], &flags));
    tr_settings_add_build_flags(&invocation->settings, &flags);
    tr_package_options options = {.flags = &flags,
                                  .vendor = tr_option_value(invocation, "vendor"),
                                  .soc = invocation->settings.soc,
                                  .keep = tr_option_value(invocation, "keep")};
    TR_TRY(tr_package_project(invocation->operands.items[0], &options, installer));
    tr_say(stdout, "wrote %s\n", installer);
    return TR_OK;
}

const tr_command tr_command_package = {
    .name = "package",
    .usage = "DIR -o FILE.run",
    .summary = "build an operator project's installer",
    .description =
        "Builds the host code, the aclnn functions and the kernels, for every chip that the operators "
        "are configured for or for --soc alone. The installer takes --install-path=FOLDER and --quiet, "
        "and writes vendors/NAME/op_api/include and lib there. What it installs runs on Toprope, not on "
        "a card.\n",
    .examples = (const char *const[]){"toprope package ops/asinh_v2 -o asinh_v2.run", NULL},
    .options =
        (const tr_option[]){
            {"output", "FILE", "the installer to write", 'o'},
            {"vendor", "NAME", "the vendor's name (default: customize)"},
            {"keep", "FOLDER", "also leave the packed files in FOLDER/vendors/NAME"},
            {0},
        },
    .shared = TR_SETTINGS_BUILD | TR_SETTINGS_SOC,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};

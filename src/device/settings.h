/* The settings that apply to every launch on a device.
 *
 * One table, in settings.c, gives each its name, and from that name come all its spellings: --NAME on the
 * command line, TOPROPE_NAME in the environment, "NAME" in the C API and NAME= in Python, with underscores
 * where dashes cannot stand. */
#pragma once

#include "base/option.h"
#include "sim/isa/table.h"
#include "sim/timing/timing.h"

TR_BEGIN_C

typedef struct tr_backend tr_backend;

/* For the control run of `toprope run`, which asks whether a test can fail. */
typedef enum tr_spoil {
    TR_SPOIL_NOTHING,
    TR_SPOIL_RESULTS, /* what a launch wrote is overwritten with wrong values */
    TR_SPOIL_LAUNCHES /* no kernel runs, for those whose only result is what they print */
} tr_spoil;

/* Zeroed is the defaults. Owns its strings. */
typedef struct tr_settings {
    const tr_soc *soc; /* NULL unless one was chosen */
    /* Unless NULL, tiling functions are offered this back end's own cores and local memory. */
    const tr_backend *tiled_for;
    const tr_backend *backend; /* NULL unless one was chosen */
    unsigned threads;          /* 0 for all CPUs */
    bool check;                /* a command whose default is on sets it unless check_chosen */
    bool check_chosen;         /* by --check or --no-check */
    bool no_auto_sync;
    bool profile;
    bool timeline; /* the profile keeps every instruction, for drawing */
    /* Unless NULL, launches are sampled. Only a tool that knows their results to be incomplete sets it. */
    const struct tr_sampling *sampling;
    tr_l2_start l2;
    tr_numerics numerics;
    tr_spoil spoil;
    double timeout_seconds;       /* of one launch; 0 for none */
    double deadline;              /* a tr_clock_seconds() at which any launch is stopped; 0 for none */
    bool debug;                   /* build kernels unoptimised, with full debug information */
    bool log_launches;            /* ASCEND_SLOG_PRINT_TO_STDOUT=1 */
    char *trace;                  /* absolute, or NULL */
    char *report_folder;          /* where each device leaves its report for exec and run, or NULL */
    char *ledger;                 /* the file of device/ledger.h, or NULL */
    tr_strings suppressions;      /* as sim/check/suppress.h takes them */
    tr_strings includes, defines; /* for builds: absolute folders, and NAME[=VALUE] */
} tr_settings;

/* A command takes the settings of the groups that it names. */
typedef enum tr_setting_group {
    TR_SETTINGS_PRIVATE = 0, /* only Toprope sets it, for its child processes */
    TR_SETTINGS_SOC = 1 << 0,
    TR_SETTINGS_BACKEND = 1 << 1,
    TR_SETTINGS_RUN = 1 << 2 | TR_SETTINGS_BACKEND,
    TR_SETTINGS_CHECK = 1 << 3,
    TR_SETTINGS_PROFILE = 1 << 4,
    TR_SETTINGS_BUILD = 1 << 5,
    TR_SETTINGS_ALL =
        TR_SETTINGS_BUILD | TR_SETTINGS_SOC | TR_SETTINGS_RUN | TR_SETTINGS_CHECK | TR_SETTINGS_PROFILE
} tr_setting_group;

typedef struct tr_setting {
    tr_option option;
    tr_setting_group group;
    const struct tr_setting_type *type;
    size_t offset; /* of its member in tr_settings */
} tr_setting;

/* Ends in a row with no name. */
extern const tr_setting tr_setting_table[];

/* The name of its variable, which the caller frees, or NULL if it has none. */
char *tr_setting_variable(const tr_setting *setting);

/* Sets one that is not private. A switch's `value` is NULL, or a word such as "1" or "false". A switch that
 * is named no-NAME answers to NAME too, in the opposite sense. */
tr_status tr_settings_set(tr_settings *settings, const char *name, const char *value);

/* Starts `settings` from this process's environment. It needs tr_settings_free after a failure too. */
tr_status tr_settings_from_environment(tr_settings *settings);
/* Appends the NAME=VALUE that give a child process these settings. */
void tr_settings_to_environment(const tr_settings *settings, tr_strings *variables);

/* Makes `soc` the default chip of this process: the one that a program was built for. */
void tr_settings_prefer_soc(const tr_soc *soc);
/* The chosen chip, or else the default one. */
const tr_soc *tr_settings_soc(const tr_settings *settings);
/* Fails unless it is NAME or NAME=VALUE. */
tr_status tr_macro_validate(const char *text);
/* Appends the includes and defines as -I and -D. */
void tr_settings_add_build_flags(const tr_settings *settings, tr_strings *flags);

/* Whether launches want the kernel's metered build. Where a ledger is kept some are sampled, and one build
 * then serves all. */
static inline bool tr_settings_meter(const tr_settings *settings) {
    return settings->profile || settings->trace || settings->sampling || settings->ledger;
}

/* Seconds that a launch may take from now; 0 for no limit. */
double tr_settings_time_limit(const tr_settings *settings);

void tr_settings_free(tr_settings *settings);

TR_END_C

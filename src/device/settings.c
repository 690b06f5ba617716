#include "device/settings.h"

#include "base/clock.h"
#include "base/file.h"
#include "device/backend.h"
#include "sim/check/suppress.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

enum {
    MOST_THREADS = 4096
};

/* How a setting's member is read from text and written as text. `print` gives NULL for the default. */
typedef struct tr_setting_type {
    tr_status (*parse)(const tr_option *option, const char *text, void *member, tr_settings *settings);
    char *(*print)(const tr_option *option, const void *member, const tr_settings *settings);
} type;

#define UNUSED __attribute__((unused))
#define PARSER(name)                                                                                         \
    static tr_status name(UNUSED const tr_option *option, const char *text, UNUSED void *member,             \
                          UNUSED tr_settings *settings)
#define PRINTER(name)                                                                                        \
    static char *name(UNUSED const tr_option *option, UNUSED const void *member,                             \
                      UNUSED const tr_settings *settings)

/* `choices` is "a|b|c". */
static tr_status choose(const char *what, const char *text, const char *choices, unsigned *choice) {
    TR_AUTO_STRINGS words = tr_split(choices, "|");
    unsigned place = 0;
    while (place < words.count && strcasecmp(text, words.items[place]) != 0)
        place++;
    tr_status status = place < words.count
                           ? TR_OK
                           : tr_fail_unknown(what, text, (const char *const *)words.items, words.count);
    *choice = status == TR_OK ? place : 0;
    return status;
}

PARSER(parse_choice) {
    return choose(option->name, text, option->value, member);
}

PRINTER(print_choice) {
    TR_AUTO_STRINGS words = tr_split(option->value, "|");
    return *(const unsigned *)member ? tr_strdup(words.items[*(const unsigned *)member]) : NULL;
}

PARSER(parse_switch) {
    unsigned choice;
    TR_TRY(choose("switch value", text ? text : "1", "0|1|false|true|off|on|no|yes", &choice));
    *(bool *)member = choice % 2;
    return TR_OK;
}

PRINTER(print_switch) {
    return *(const bool *)member ? tr_strdup("1") : NULL;
}

/* Commands differ in their default, so it matters whether it was chosen at all. */
PARSER(parse_check) {
    settings->check_chosen = true;
    TR_TRY(parse_switch(option, text, member, settings));
    settings->check ^= tr_starts_with(option->name, "no-");
    return TR_OK;
}

PRINTER(print_check) {
    return settings->check || settings->check_chosen ? tr_format("%d", settings->check) : NULL;
}

PARSER(parse_threads) {
    char *end;
    unsigned long number = strtoul(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || number < 1 || number > MOST_THREADS)
        return tr_fail(TR_BAD_INPUT, "%s must be a whole number from 1 to %d, not '%s'", option->name,
                       MOST_THREADS, text);
    *(unsigned *)member = number;
    return TR_OK;
}

PRINTER(print_threads) {
    return *(const unsigned *)member ? tr_format("%u", *(const unsigned *)member) : NULL;
}

PARSER(parse_seconds) {
    char *end;
    double number = strtod(text, &end);
    if (*end || !isfinite(number) || number <= 0)
        return tr_fail(TR_BAD_INPUT, "%s must be a positive number of seconds, not '%s'", option->name, text);
    *(double *)member = number;
    return TR_OK;
}

PRINTER(print_seconds) {
    return *(const double *)member > 0 ? tr_format("%.15g", *(const double *)member) : NULL;
}

/* Absolute, because a child process may have another working folder. */
PARSER(parse_path) {
    if (!*text)
        return tr_fail(TR_BAD_INPUT, "the path is empty");
    TR_AUTO_FREE char *here = tr_path_absolute(".");
    free(*(char **)member);
    *(char **)member = *text == '/' ? tr_strdup(text) : tr_format("%s/%s", here, text);
    return TR_OK;
}

PRINTER(print_path) {
    return tr_strdup(*(char *const *)member);
}

/* A list has one item to a line, and they add to those that are there. `take` gives the item to keep. */
static tr_status parse_list(const char *text, tr_status (*take)(const char *given, char **item),
                            tr_strings *list) {
    TR_AUTO_FREE char *lines = tr_strdup(text);
    for (char *rest = lines; rest;) {
        TR_AUTO_FREE char *item = NULL;
        TR_TRY(take(strsep(&rest, "\n"), &item));
        if (!tr_strings_contain(list, item))
            tr_strings_add(list, "%s", item);
    }
    return TR_OK;
}

PRINTER(print_list) {
    const tr_strings *list = member;
    tr_text lines = {0};
    for (size_t i = 0; i < list->count; i++)
        tr_text_add(&lines, "%s%s", i ? "\n" : "", list->items[i]);
    return lines.data;
}

static tr_status take_suppression(const char *given, char **item) {
    *item = tr_strdup(given);
    return tr_suppression_validate(given);
}

PARSER(parse_suppressions) {
    return parse_list(text, take_suppression, member);
}

static tr_status take_folder(const char *given, char **item) {
    *item = tr_path_absolute(given);
    return tr_file_is_folder(given)
               ? TR_OK
               : tr_fail(TR_BAD_INPUT, "cannot include from '%s': no such folder", given);
}

PARSER(parse_folders) {
    return parse_list(text, take_folder, member);
}

tr_status tr_macro_validate(const char *text) {
    size_t length = strspn(text, "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789");
    return length && !isdigit((unsigned char)*text) && (!text[length] || strchr("=(", text[length])) &&
                   !strchr(text, '\n')
               ? TR_OK
               : tr_fail(TR_BAD_INPUT, "a macro is NAME or NAME=VALUE, not '%s'", text);
}

static tr_status take_macro(const char *given, char **item) {
    *item = tr_strdup(given);
    return tr_macro_validate(given);
}

PARSER(parse_macros) {
    return parse_list(text, take_macro, member);
}

PARSER(parse_soc) {
    settings->tiled_for = NULL;
    for (const tr_backend *const *backend = tr_backends; *backend; backend++)
        if ((*backend)->soc_name && strcasecmp(text, (*backend)->soc_name) == 0)
            settings->tiled_for = *backend;
    return tr_soc_find(settings->tiled_for ? tr_soc_default()->name : text, &settings->soc);
}

PRINTER(print_soc) {
    return !settings->soc
               ? NULL
               : tr_strdup(settings->tiled_for ? settings->tiled_for->soc_name : settings->soc->name);
}

static void list_socs(tr_strings *names) {
    size_t count;
    const tr_soc *socs = tr_soc_all(&count);
    for (size_t i = 0; i < count; i++)
        tr_strings_add(names, "%s", socs[i].name);
}

PARSER(parse_backend) {
    unsigned choice;
    TR_TRY(choose(option->name, text, option->value, &choice));
    settings->backend = tr_backends[choice];
    return TR_OK;
}

PRINTER(print_backend) {
    return settings->backend ? tr_strdup(settings->backend->name) : NULL;
}

static const type a_choice = {parse_choice, print_choice}, a_switch = {parse_switch, print_switch},
                  a_check = {parse_check, print_check}, another_name_for_check = {parse_check},
                  a_thread_count = {parse_threads, print_threads}, seconds = {parse_seconds, print_seconds},
                  a_path = {parse_path, print_path}, suppressions = {parse_suppressions, print_list},
                  folders = {parse_folders, print_list}, macros = {parse_macros, print_list},
                  a_soc = {parse_soc, print_soc}, a_backend = {parse_backend, print_backend};

#define MEMBER(name) offsetof(tr_settings, name)

// clang-format off
const tr_setting tr_setting_table[] = {
    {{"soc", "NAME", "the chip or family to simulate, such as Ascend910B1 or ascend310p", .complete = list_socs},
     TR_SETTINGS_SOC, &a_soc, MEMBER(soc)},
    {{"device", tr_backend_names, "where kernels run (default: cpu)"},
     TR_SETTINGS_BACKEND, &a_backend, MEMBER(backend)},
    {{"threads", "N", "worker threads (default: all CPUs)"},
     TR_SETTINGS_RUN, &a_thread_count, MEMBER(threads)},
    {{"numerics", "device|exact", "whether Reciprocal and Rsqrt are the chip's estimates (default) or exact"},
     TR_SETTINGS_RUN, &a_choice, MEMBER(numerics)},
    {{"timeout", "SECONDS", "how long the user's code may run in one launch"},
     TR_SETTINGS_RUN, &seconds, MEMBER(timeout_seconds)},
    {{"check", NULL, "look for what would break on the chip"},
     TR_SETTINGS_CHECK, &a_check, MEMBER(check)},
    {{"no-check", NULL, "do not look for it"},
     TR_SETTINGS_CHECK, &another_name_for_check, MEMBER(check)},
    {{"no-auto-sync", NULL, "check without the synchronisation that the vendor's compiler inserts"},
     TR_SETTINGS_CHECK, &a_switch, MEMBER(no_auto_sync)},
    {{"suppress", "RULE[:FILE[:LINE]]", "silence a rule there; may be repeated"},
     TR_SETTINGS_CHECK, &suppressions, MEMBER(suppressions)},
    {{"profile", NULL, "estimate each launch's time on the chip"},
     TR_SETTINGS_PROFILE, &a_switch, MEMBER(profile)},
    {{"l2", "carried|cold|warm", "the L2 cache before a profiled launch: as earlier ones left it (default), empty, or as a repeat finds it"},
     TR_SETTINGS_PROFILE, &a_choice, MEMBER(l2)},
    {{"trace", "FILE", "write a timeline that opens in Perfetto"},
     TR_SETTINGS_PROFILE, &a_path, MEMBER(trace)},
    {{"include", "DIR", "look for headers there too when building; may be repeated", 'I'},
     TR_SETTINGS_BUILD, &folders, MEMBER(includes)},
    {{"define", "NAME[=VALUE]", "define a macro when building; may be repeated", 'D'},
     TR_SETTINGS_BUILD, &macros, MEMBER(defines)},
    {{"deadline", "SECONDS"}, TR_SETTINGS_PRIVATE, &seconds, MEMBER(deadline)},
    {{"debug"}, TR_SETTINGS_PRIVATE, &a_switch, MEMBER(debug)},
    {{"report-folder", "FOLDER"}, TR_SETTINGS_PRIVATE, &a_path, MEMBER(report_folder)},
    {{"spoil", "nothing|results|launches"}, TR_SETTINGS_PRIVATE, &a_choice, MEMBER(spoil)},
    {{NULL}}};
// clang-format on

#define EACH_SETTING(row) for (const tr_setting *row = tr_setting_table; row->option.name; row++)

char *tr_setting_variable(const tr_setting *setting) {
    char *name = setting->type->print ? tr_format("TOPROPE_%s", setting->option.name) : NULL;
    for (char *letter = name; letter && *letter; letter++)
        *letter = *letter == '-' ? '_' : toupper(*letter);
    return name;
}

static tr_status parse(const tr_setting *row, const char *text, tr_settings *settings) {
    if (!text && row->option.value)
        return tr_fail(TR_BAD_INPUT, "%s needs a value", row->option.name);
    return row->type->parse(&row->option, text, (char *)settings + row->offset, settings);
}

tr_status tr_settings_set(tr_settings *settings, const char *name, const char *value) {
    const char *names[TR_LENGTH(tr_setting_table)];
    size_t count = 0;
    EACH_SETTING(row) {
        if (row->group == TR_SETTINGS_PRIVATE)
            continue;
        const char *own = names[count++] = row->option.name;
        if (strcmp(name, own) == 0)
            return parse(row, value, settings);
        if (row->type == &a_switch && tr_starts_with(own, "no-") && strcmp(name, own + strlen("no-")) == 0) {
            bool on;
            TR_TRY(parse_switch(&row->option, value, &on, settings));
            return parse(row, on ? "0" : "1", settings);
        }
    }
    return tr_fail_unknown("option", name, names, count);
}

tr_status tr_settings_from_environment(tr_settings *settings) {
    const char *log = getenv("ASCEND_SLOG_PRINT_TO_STDOUT");
    *settings = (tr_settings){.log_launches = log && strcmp(log, "1") == 0};
    EACH_SETTING(row) {
        TR_AUTO_FREE char *variable = tr_setting_variable(row);
        const char *value = variable ? getenv(variable) : NULL;
        if (value && *value && parse(row, value, settings) != TR_OK)
            return tr_fail(TR_BAD_INPUT, "%s: %s", variable, tr_error_message());
    }
    return TR_OK;
}

void tr_settings_to_environment(const tr_settings *settings, tr_strings *variables) {
    EACH_SETTING(row) {
        TR_AUTO_FREE char *variable = tr_setting_variable(row);
        TR_AUTO_FREE char *value =
            variable ? row->type->print(&row->option, (const char *)settings + row->offset, settings) : NULL;
        /* An empty value sets an inherited variable back to the default. */
        if (value || (variable && getenv(variable)))
            tr_strings_add(variables, "%s=%s", variable, value ? value : "");
    }
}

static const tr_soc *_Atomic preferred_soc;

void tr_settings_prefer_soc(const tr_soc *soc) {
    preferred_soc = soc;
}

const tr_soc *tr_settings_soc(const tr_settings *settings) {
    const tr_soc *soc = settings->soc ? settings->soc : preferred_soc;
    return soc ? soc : tr_soc_default();
}

void tr_settings_add_build_flags(const tr_settings *settings, tr_strings *flags) {
    for (size_t i = 0; i < settings->includes.count; i++)
        tr_strings_add(flags, "-I%s", settings->includes.items[i]);
    for (size_t i = 0; i < settings->defines.count; i++)
        tr_strings_add(flags, "-D%s", settings->defines.items[i]);
}

double tr_settings_time_limit(const tr_settings *settings) {
    if (settings->deadline <= 0)
        return settings->timeout_seconds;
    double left = TR_MAX(settings->deadline - tr_clock_seconds(), 1e-3);
    return settings->timeout_seconds > 0 ? TR_MIN(left, settings->timeout_seconds) : left;
}

void tr_settings_free(tr_settings *settings) {
    tr_strings_free(&settings->suppressions);
    tr_strings_free(&settings->includes);
    tr_strings_free(&settings->defines);
    free(settings->trace);
    free(settings->report_folder);
    free(settings->ledger);
    *settings = (tr_settings){0};
}

#include "sim/timing/print.h"

#include "base/columns.h"
#include "base/translate.h"
#include "report/json.h"
#include "report/report.h"
#include "sim/timing/accuracy.h"
#include "sim/timing/units.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum {
    NAME_WIDTH = 8,
    BAR_WIDTH = 24,

    SHOWN_LINES = 5,
    LAUNCHES_IN_FULL = 8,
    COSTLIEST_IN_FULL = 3,
    TABLE_ROWS = 20
};

/* Launches that look alike: a loop in the user's program makes many. */
typedef struct launch_group {
    const tr_launch_record *launch;
    uint64_t count;
} launch_group;

typedef TR_LIST(launch_group) launch_groups;

static tr_shown time_field(const json_t *object, const char *key) {
    return tr_show_microseconds(tr_field_number(object, key));
}

static tr_shown bytes_field(const json_t *object, const char *key) {
    return tr_show_bytes(tr_field_number(object, key));
}

static void add_bar(tr_text *text, const char *name, double share) {
    static const char full[] = "########################", empty[] = "........................";
    int filled = (int)lround(fmin(fmax(share, 0), 1) * BAR_WIDTH);
    tr_text_add(text, "    %-*s%.*s%.*s %3.0f%%  ", tr_field_width(name, NAME_WIDTH), name, filled, full,
                BAR_WIDTH - filled, empty, 100 * share);
}

static void add_cores(tr_text *text, const json_t *cores) {
    double count = tr_field_number(cores, "count");
    tr_text_add(text, _("  Pipes of %.0f %s core%s"), count, _(tr_field_text(cores, "kind")),
                count == 1 ? "" : "s");
    if (count > 1)
        tr_text_add(text, _(", which take %s to %s (balance %.0f%%)"), time_field(cores, "fastest_us").text,
                    time_field(cores, "slowest_us").text, 100 * tr_field_number(cores, "balance"));
    tr_text_add(text, "\n");
    const char *name;
    json_t *pipe;
    json_object_foreach(json_object_get(cores, "pipes"), name, pipe) {
        add_bar(text, name, tr_field_number(pipe, "share"));
        tr_text_add(text, _("%s busy\n"), time_field(pipe, "busy_us").text);
    }
}

static void add_local_memory(tr_text *text, json_t *memories) {
    if (json_object_size(memories))
        tr_text_add(text, _("  Local memory\n"));
    const char *name;
    json_t *memory;
    json_object_foreach(memories, name, memory) {
        add_bar(text, name,
                tr_field_number(memory, "used_bytes") / fmax(tr_field_number(memory, "capacity_bytes"), 1));
        tr_text_add(text, _("%s of %s\n"), bytes_field(memory, "used_bytes").text,
                    bytes_field(memory, "capacity_bytes").text);
    }
}

static void add_l2(tr_text *text, const json_t *l2) {
    if (tr_field_number(l2, "footprint_bytes") == 0)
        return;
    tr_text_add(text, _("  L2 cache, %s at the start\n"), _(tr_field_text(l2, "start")));
    add_bar(text, _("hits"), tr_field_number(l2, "hit_share"));
    tr_text_add(text, _("of what is read; the launch touches %s\n"), bytes_field(l2, "footprint_bytes").text);
}

static void add_limits(tr_text *text, const json_t *limits) {
    const json_t *memory = json_object_get(limits, "memory"), *compute = json_object_get(limits, "compute");
    tr_text_add(text, _("  Limits of the chip\n"));
    add_bar(text, _("memory"), tr_field_number(memory, "share"));
    tr_text_add(text, _("moving %s needs at least %s\n"), bytes_field(memory, "bytes").text,
                time_field(memory, "least_us").text);
    add_bar(text, _("compute"), tr_field_number(compute, "share"));
    tr_text_add(text, _("all %s units would need %s\n"), _(tr_field_text(compute, "unit")),
                time_field(compute, "least_us").text);
}

static void add_place(tr_text *text, const json_t *entry, const char *root) {
    const char *file = tr_field_text(entry, "file");
    bool relative = root && file[0] != '/';
    if (*file)
        tr_text_add(text, "%s%s%s:%.0f", relative ? root : "", relative ? "/" : "", file,
                    tr_field_number(entry, "line"));
}

static void add_lines(tr_text *text, const json_t *lines, const char *root) {
    if (json_array_size(lines))
        tr_text_add(text, _("  Costliest lines, as shares of all the pipes' work\n"));
    for (size_t i = 0; i < TR_MIN(json_array_size(lines), SHOWN_LINES); i++) {
        const json_t *line = json_array_get(lines, i);
        const char *call = _(tr_field_text(line, "call"));
        tr_text_add(text, "    %3.0f%%  %-5s %-*s %8.0f x  ", 100 * tr_field_number(line, "share"),
                    tr_field_text(line, "pipe"), tr_field_width(call, 12), call,
                    tr_field_number(line, "calls"));
        add_place(text, line, root);
        tr_text_add(text, "\n");
    }
}

static void add_wrapped(tr_text *text, const char *margin, const char *message) {
    TR_AUTO_FREE char *words = tr_translate(message);
    if (!*words)
        return;
    tr_text_add(text, "%s", margin);
    tr_text_add_wrapped(text, words, (int)strlen(margin));
}

static void add_bullet(tr_text *text, const char *words) {
    add_wrapped(text, "    - ", words);
}

static void add_advice(tr_text *text, const json_t *advice, const char *root) {
    if (json_array_size(advice))
        tr_text_add(text, _("  Advice\n"));
    for (size_t i = 0; i < json_array_size(advice); i++) {
        const json_t *entry = json_array_get(advice, i);
        add_bullet(text, tr_field_text(entry, "message"));
        tr_text_add(text, "      ");
        if (json_object_get(entry, "file")) {
            tr_text_add(text, _("at "));
            add_place(text, entry, root);
            tr_text_add(text, _("; "));
        }
        tr_text_add(text, _("see: toprope notes show %s\n"), tr_field_text(entry, "id"));
    }
}

static void add_title(tr_text *text, const launch_group *group) {
    const tr_launch_record *launch = group->launch;
    const char *name = tr_field_text(launch->details, "case");
    tr_text_add(text, _("%s%s%s, %u block%s"), launch->kernel, *name ? " " : "", name, launch->block_dim,
                launch->block_dim == 1 ? "" : "s");
    if (launch->tiling_key)
        tr_text_add(text, _(", tiling key %" PRIu64), launch->tiling_key);
    if (group->count > 1)
        tr_text_add(text, _(", launched %" PRIu64 " times"), group->count);
}

static void add_in_full(tr_text *text, const launch_group *group, const char *root) {
    const json_t *profile = tr_launch_profile(group->launch), *cores = json_object_get(profile, "cores");
    tr_text_add(text, "\n");
    add_title(text, group);
    tr_text_add(text, _(": estimated %s on %s\n"), tr_show_microseconds(group->launch->estimated_us).text,
                tr_field_text(profile, "soc"));
    TR_AUTO_TEXT trust = {0};
    tr_accuracy_explain(profile, &trust);
    add_wrapped(text, "  ", trust.data);
    for (size_t i = 0; i < json_array_size(cores); i++)
        add_cores(text, json_array_get(cores, i));
    add_local_memory(text, json_object_get(profile, "local_memory"));
    add_l2(text, json_object_get(profile, "l2"));
    add_limits(text, json_object_get(profile, "limits"));
    add_lines(text, json_object_get(profile, "lines"), root);
    add_advice(text, json_object_get(profile, "advice"), root);
}

static bool look_alike(const tr_launch_record *a, const tr_launch_record *b) {
    return a->estimated_us == b->estimated_us && strcmp(a->kernel, b->kernel) == 0 &&
           json_equal(a->details, b->details);
}

static launch_groups group_launches(const tr_report *report) {
    launch_groups groups = {0};
    for (size_t i = 0; i < report->launches.count; i++) {
        const tr_launch_record *launch = &report->launches.items[i];
        if (!tr_launch_profile(launch))
            continue;
        size_t at = 0;
        while (at < groups.count && !look_alike(groups.items[at].launch, launch))
            at++;
        if (at == groups.count)
            TR_APPEND(&groups)->launch = launch;
        groups.items[at].count++;
    }
    return groups;
}

static double total_us(const launch_group *group) {
    return group->launch->estimated_us * (double)group->count;
}

static int costlier_first(const void *left, const void *right) {
    const launch_group *a = left, *b = right;
    if (total_us(a) != total_us(b))
        return total_us(a) > total_us(b) ? -1 : 1;
    return a->launch < b->launch ? -1 : 1;
}

static const json_t *fusion_advice(const launch_group *group) {
    const json_t *advice = json_object_get(tr_launch_profile(group->launch), "advice");
    for (size_t i = 0; i < json_array_size(advice); i++)
        if (strcmp(tr_field_text(json_array_get(advice, i), "id"), "fuse") == 0)
            return json_array_get(advice, i);
    return NULL;
}

static void add_table(tr_text *text, launch_groups *groups) {
    qsort(groups->items, groups->count, sizeof *groups->items, costlier_first);
    tr_text_add(text, _("\nEstimated time of each launch, the costliest first\n"));
    for (size_t i = 0; i < TR_MIN(groups->count, TABLE_ROWS); i++) {
        tr_text_add(text, "  %10s  ", tr_show_microseconds(groups->items[i].launch->estimated_us).text);
        add_title(text, &groups->items[i]);
        tr_text_add(text, "\n");
        const json_t *fusion = i < COSTLIEST_IN_FULL ? NULL : fusion_advice(&groups->items[i]);
        if (fusion)
            add_bullet(text, tr_field_text(fusion, "message"));
    }
    if (groups->count > TABLE_ROWS)
        tr_text_add(text, _("  and %zu more, which --report lists\n"), groups->count - TABLE_ROWS);
}

void tr_profile_print(FILE *stream, const tr_report *report, const char *root) {
    launch_groups groups = group_launches(report);
    tr_text text = {0};
    size_t in_full = groups.count;
    if (groups.count > LAUNCHES_IN_FULL) {
        add_table(&text, &groups);
        in_full = COSTLIEST_IN_FULL;
    }
    bool trace_cut = false;
    for (size_t i = 0; i < groups.count; i++) {
        if (i < in_full)
            add_in_full(&text, &groups.items[i], root);
        trace_cut |= tr_field_is_true(tr_launch_profile(groups.items[i].launch), "trace_cut");
    }
    if (trace_cut)
        tr_text_add(
            &text,
            _("\nThe trace is cut at its size limit, so it shows only how the cores begin. The estimates "
              "are whole.\nTOPROPE_TRACE_MIB raises the limit.\n"));
    TR_AUTO_FREE char *all = tr_text_take(&text);
    fputs(all, stream);
    free(groups.items);
}

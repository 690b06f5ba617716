#include "render/profile_page.h"

#include "base/file.h"
#include "base/translate.h"
#include "render/charts.h"
#include "render/html.h"
#include "report/json.h"
#include "report/render.h"
#include "report/report.h"
#include "sim/timing/accuracy.h"
#include "sim/timing/units.h"

#include <math.h>
#include <string.h>

static const char STYLE[] =
    "summary{cursor:pointer;font-size:16px;font-weight:600;overflow-wrap:anywhere}summary span{float:right}"
    "details[open] summary{margin-bottom:12px}\n"
    ".meters td{border:0;white-space:nowrap}.meter{width:55%}"
    ".meter div{height:12px;background:var(--rule);border-radius:2px}"
    ".meter i{display:block;height:100%;border-radius:2px;background:var(--pipe,var(--accent))}\n"
    ".advice{margin:14px 0 0;padding:6px 12px 6px 28px;border-left:3px solid "
    "var(--warning);background:var(--ground)}\n";

static void add_place(tr_text *page, const json_t *entry) {
    if (!json_object_get(entry, "file"))
        return;
    TR_AUTO_FREE char *place =
        tr_format("%s:%.0f", tr_field_text(entry, "file"), tr_field_number(entry, "line"));
    tr_html_element(page, "code", place);
}

static void add_share_figure(tr_text *page, double share, const char *caption) {
    TR_AUTO_FREE char *value = tr_format("%.0f%%", 100 * share);
    tr_html_figure(page, value, caption);
}

static void add_figures(tr_text *page, const tr_launch_record *launch) {
    const json_t *profile = tr_launch_profile(launch), *limits = json_object_get(profile, "limits");
    const json_t *cores = json_object_get(profile, "cores");
    double balance = 1;
    for (size_t i = 0; i < json_array_size(cores); i++)
        balance = fmin(balance, tr_field_number(json_array_get(cores, i), "balance"));
    TR_AUTO_FREE char *chip =
        tr_format(tr_field_is_true(profile, "extrapolated") ? _("extrapolated from the 910B, to run on %s")
                                                            : _("estimated on %s"),
                  tr_field_text(profile, "soc"));
    TR_AUTO_FREE char *blocks =
        tr_format(_("%u of %.0f"), launch->block_dim, tr_field_number(profile, "physical_blocks"));
    tr_text_add(page, "<div class=\"figures\">\n");
    tr_html_figure(page, tr_show_microseconds(launch->estimated_us).text, chip);
    tr_html_figure(page, blocks, _("blocks that the chip runs at once"));
    add_share_figure(page, balance, _("balance between cores"));
    add_share_figure(page, tr_field_number(json_object_get(limits, "memory"), "share"),
                     _("of the memory limit"));
    add_share_figure(page, tr_field_number(json_object_get(limits, "compute"), "share"),
                     _("of the compute limit"));
    tr_text_add(page, "</div>\n");
}

static void add_advice(tr_text *page, const json_t *advice) {
    if (!json_array_size(advice))
        return;
    tr_text_add(page, "<ul class=\"advice\">\n");
    for (size_t i = 0; i < json_array_size(advice); i++) {
        tr_text_add(page, "<li>");
        TR_AUTO_FREE char *message = tr_translate(tr_field_text(json_array_get(advice, i), "message"));
        tr_html_text(page, message);
        tr_text_add(page, " ");
        add_place(page, json_array_get(advice, i));
        tr_text_add(page, "</li>\n");
    }
    tr_text_add(page, "</ul>\n");
}

static void add_meter(tr_text *page, const char *name, double share, const char *amount) {
    tr_text_add(page, "<tr class=\"");
    tr_html_text(page, name);
    tr_text_add(page, "\">");
    tr_html_element(page, "td", name);
    tr_text_add(
        page,
        "<td class=\"meter\"><div><i style=\"width:%.1f%%\"></i></div></td><td class=\"number\">%.0f%%</td>"
        "<td class=\"number note\">%s</td></tr>\n",
        100 * fmin(share, 1), 100 * share, amount);
}

static void add_utilisation(tr_text *page, const json_t *profile) {
    const json_t *groups = json_object_get(profile, "cores");
    const char *name;
    json_t *value;
    tr_text_add(page, "<h3>%s</h3>\n<table class=\"meters\">\n", _("Utilisation"));
    for (size_t i = 0; i < json_array_size(groups); i++) {
        const json_t *cores = json_array_get(groups, i);
        TR_AUTO_FREE char *heading =
            tr_format(_("Pipes of the mean %s core"), _(tr_field_text(cores, "kind")));
        tr_text_add(page, "<tr><th colspan=\"4\">");
        tr_html_text(page, heading);
        tr_text_add(page, "</th></tr>\n");
        json_object_foreach(json_object_get(cores, "pipes"), name, value)
            add_meter(page, name, tr_field_number(value, "share"),
                      tr_show_microseconds(tr_field_number(value, "busy_us")).text);
    }
    tr_text_add(page, "<tr><th colspan=\"4\">%s</th></tr>\n", _("Local memory"));
    json_object_foreach(json_object_get(profile, "local_memory"), name, value) {
        double used = tr_field_number(value, "used_bytes");
        add_meter(page, name, used / fmax(tr_field_number(value, "capacity_bytes"), 1),
                  tr_show_bytes(used).text);
    }
    tr_text_add(page, "</table>\n");
}

static void add_source(tr_text *page, const json_t *line, const char *root) {
    tr_text shown = {0};
    tr_render_source_line(&shown, json_string_value(json_object_get(line, "file")),
                          (uint32_t)tr_field_number(line, "line"), &(tr_render_style){.root = root});
    TR_AUTO_FREE char *numbered = tr_text_take(&shown);
    const char *bar = strchr(numbered, '|');
    tr_html_element(page, "code", bar ? bar + 1 : "");
}

static void add_lines(tr_text *page, const json_t *lines, const char *root) {
    tr_text_add(page,
                "<h3>%s</h3>\n<table class=\"lines\">\n<tr><th class=\"number\">%s</th><th>%s</th>"
                "<th class=\"number\">%s</th><th>%s</th><th>%s</th></tr>\n",
                _("Costliest lines"), _("Work"), _("Pipe"), _("Calls"), _("Place"), _("Source"));
    for (size_t i = 0; i < json_array_size(lines); i++) {
        const json_t *line = json_array_get(lines, i);
        tr_text_add(page, "<tr><td class=\"number\">%.0f%%</td>", 100 * tr_field_number(line, "share"));
        tr_html_element(page, "td", tr_field_text(line, "pipe"));
        tr_text_add(page, "<td class=\"number\">%.0f</td><td>", tr_field_number(line, "calls"));
        add_place(page, line);
        tr_text_add(page, "</td><td>");
        add_source(page, line, root);
        tr_text_add(page, "</td></tr>\n");
    }
    tr_text_add(page, "</table>\n");
}

static void add_launch(tr_text *page, const tr_launch_record *launch, const char *root, bool open) {
    const json_t *profile = tr_launch_profile(launch), *timeline = json_object_get(profile, "timeline");
    TR_AUTO_FREE char *title = tr_format("%s %s", launch->kernel, tr_field_text(launch->details, "case"));
    tr_text_add(page, "<section><details%s><summary>", open ? " open" : "");
    tr_html_text(page, title);
    tr_html_element(page, "span", tr_show_microseconds(launch->estimated_us).text);
    tr_text_add(page, "</summary>\n");
    add_figures(page, launch);
    TR_AUTO_TEXT trust = {0};
    tr_accuracy_explain(profile, &trust);
    tr_html_message(page, "p", trust.data);
    add_advice(page, json_object_get(profile, "advice"));
    tr_chart_pipes(page, timeline);
    tr_text_add(page, "<div class=\"columns\"><div>\n");
    add_utilisation(page, profile);
    tr_chart_blocks(page, timeline, launch->estimated_us);
    tr_text_add(page, "</div><div>\n");
    tr_chart_roofline(page, launch);
    tr_text_add(page, "</div></div>\n");
    add_lines(page, json_object_get(profile, "lines"), root);
    tr_text_add(page, "</details></section>\n");
}

tr_status tr_profile_page_write(const tr_report *report, const char *root, const char *path) {
    TR_AUTO_FREE char *folder = tr_path_absolute(root);
    TR_AUTO_FREE char *title = tr_format(_("Profile of %s"), tr_path_name(folder));
    TR_AUTO_FREE char *style = tr_format("%s%s", STYLE, tr_chart_style);
    tr_text page = {0};
    tr_html_begin(&page, title, style);
    tr_text_add(&page, "<p class=\"note\">%s</p>\n",
                _("Every time is a model's estimate, meant for choosing between tilings."));
    const tr_launch_record *costliest = NULL;
    for (size_t i = 0; i < report->launches.count; i++)
        if (!costliest || report->launches.items[i].estimated_us > costliest->estimated_us)
            costliest = &report->launches.items[i];
    for (size_t i = 0; i < report->launches.count; i++)
        if (tr_launch_profile(&report->launches.items[i]))
            add_launch(&page, &report->launches.items[i], root, &report->launches.items[i] == costliest);
    TR_AUTO_FREE char *whole = tr_html_finish(&page);
    return tr_file_write(path, whole, strlen(whole));
}

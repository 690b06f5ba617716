#include "render/charts.h"

#include "base/catalogue.h"
#include "render/html.h"
#include "report/json.h"
#include "report/report.h"
#include "sim/soc/soc.h"
#include "sim/timing/units.h"

#include <math.h>
#include <string.h>

enum {
    ROW_HEIGHT = 26,
    AXIS_HEIGHT = 20,
    SLICES_IN_VIEW = 120, /* at the first zoom */
    TICKS_IN_VIEW = 8,
    BLOCKS_HEIGHT = 150
};

const char tr_chart_style[] =
    ".S{--pipe:#8a94a6}.V{--pipe:#2a9d6a}.M{--pipe:#cf4a5c}.MTE1{--pipe:#8c62d0}.MTE2{--pipe:#3577d8}"
    ".MTE3{--pipe:#e08a1e}.FIX{--pipe:#1aa3b5}\n"
    "svg{display:block}svg rect{fill:var(--pipe,var(--accent))}svg line{stroke:var(--rule)}\n"
    ".timeline{display:flex}.timeline>svg{flex:none}.timeline>div{flex:1;overflow-x:scroll}\n"
    ".timeline rect{stroke:var(--card);stroke-width:.4}.timeline "
    "rect:hover{stroke:var(--ink);stroke-width:1.5}\n"
    ".zoom{float:right;font-weight:400;color:var(--faint)}.zoom input{vertical-align:middle}\n"
    ".roofline{width:100%;max-width:560px}.roofline polyline{fill:none;stroke:var(--ink);stroke-width:2}"
    ".roofline circle{fill:var(--accent)}.roofline .gap{stroke:var(--accent);stroke-dasharray:3 3}\n";

/* 1, 2 or 5 times a power of ten. */
static double round_step(double least) {
    double power = pow(10, floor(log10(least)));
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

/* Positions are percentages, so that a drawing stretches without its text doing so. */
static void add_time_axis(tr_text *page, double start_us, double end_us, double ticks, int height) {
    double step = round_step((end_us - start_us) / ticks);
    for (long tick = lround(ceil(start_us / step)); ((double)tick + 0.4) * step < end_us; tick++) {
        double x = 100 * ((double)tick * step - start_us) / (end_us - start_us);
        tr_text_add(page,
                    "<line x1=\"%.4f%%\" x2=\"%.4f%%\" y2=\"%d\"/><text x=\"%.4f%%\" dx=\"3\" y=\"%d\">%g "
                    "us</text>\n",
                    x, x, height + AXIS_HEIGHT - 4, x, height + AXIS_HEIGHT - 6, (double)tick * step);
    }
}

typedef struct track {
    const json_t *core;
    const char *pipe;
} track;

typedef struct tracks {
    TR_LIST(track) rows;
    double start_us, end_us;
    size_t most_slices;
    bool cut;
} tracks;

static void find_tracks(const json_t *core, tracks *found) {
    const json_t *slices = json_object_get(core, "slices");
    found->most_slices = TR_MAX(found->most_slices, json_array_size(slices));
    found->cut |= tr_field_is_true(core, "cut");
    /* In the order in which data flows. */
    static const tr_pipe order[] = {TR_PIPE_S,   TR_PIPE_MTE2, TR_PIPE_MTE1, TR_PIPE_M,
                                    TR_PIPE_FIX, TR_PIPE_V,    TR_PIPE_MTE3};
    for (size_t i = 0; i < TR_LENGTH(order); i++) {
        bool used = false;
        for (size_t j = 0; j < json_array_size(slices); j++) {
            const json_t *slice = json_array_get(slices, j);
            if (strcmp(tr_field_text(slice, "pipe"), tr_pipe_name(order[i])) != 0)
                continue;
            used = true;
            found->start_us = fmin(found->start_us, tr_field_number(slice, "start_us"));
            found->end_us = fmax(found->end_us, tr_field_number(slice, "end_us"));
        }
        if (used)
            *TR_APPEND(&found->rows) = (track){core, tr_pipe_name(order[i])};
    }
}

static void add_track(tr_text *page, const tracks *all, size_t row) {
    const track *own = &all->rows.items[row];
    const json_t *slices = json_object_get(own->core, "slices");
    double percent_per_us = 100 / (all->end_us - all->start_us);
    tr_text_add(page, "<g class=\"%s\">\n", own->pipe);
    for (size_t i = 0; i < json_array_size(slices); i++) {
        const json_t *slice = json_array_get(slices, i);
        if (strcmp(tr_field_text(slice, "pipe"), own->pipe) != 0)
            continue;
        double start = tr_field_number(slice, "start_us"),
               duration = tr_field_number(slice, "end_us") - start;
        tr_text_add(page, "<rect x=\"%.4f%%\" width=\"%.4f%%\" y=\"%zu\" height=\"%d\"><title>",
                    (start - all->start_us) * percent_per_us, duration * percent_per_us, row * ROW_HEIGHT + 3,
                    ROW_HEIGHT - 6);
        tr_html_text(page, _(tr_field_text(slice, "call")));
        tr_text_add(page, _(": %.0f ns from %.3f us\n"), duration * 1e3, start);
        tr_html_text(page, tr_field_text(slice, "file"));
        if (json_object_get(slice, "file"))
            tr_text_add(page, ":%.0f", tr_field_number(slice, "line"));
        tr_text_add(page, "</title></rect>\n");
    }
    tr_text_add(page, "</g>\n");
}

void tr_chart_pipes(tr_text *page, const json_t *timeline) {
    const json_t *cores = json_object_get(timeline, "cores");
    tracks all = {.start_us = INFINITY};
    for (size_t i = 0; i < json_array_size(cores); i++)
        find_tracks(json_array_get(cores, i), &all);
    if (all.end_us <= all.start_us) {
        free(all.rows.items);
        return;
    }
    int height = (int)all.rows.count * ROW_HEIGHT;
    double zoom = fmax((double)all.most_slices / SLICES_IN_VIEW, 1);
    tr_text_add(page,
                "<h3>%s%s<label class=\"zoom\">%s <input type=\"range\" "
                "min=\"0\" max=\"7\" "
                "step=\"any\" value=\"%.2f\" oninput=\"this.closest('h3').nextElementSibling.lastElementChild"
                ".firstElementChild.style.width=100*2**this.value+'%%'\"></label></h3>\n"
                "<div class=\"timeline\"><svg width=\"110\" height=\"%d\">\n",
                _("Timeline of the slowest block"), all.cut ? _(", as far as it is kept") : "", _("Zoom"),
                log2(zoom), height);
    for (size_t row = 0; row < all.rows.count; row++) {
        const track *own = &all.rows.items[row];
        size_t baseline = row * ROW_HEIGHT + ROW_HEIGHT / 2 + 4;
        if (row == 0 || own->core != own[-1].core) {
            tr_text_add(page, "<text y=\"%zu\">", baseline);
            tr_html_text(page, _(tr_field_text(own->core, "kind")));
            tr_text_add(page, " %.0f</text>", tr_field_number(own->core, "number"));
        }
        tr_text_add(page, "<text x=\"102\" y=\"%zu\" text-anchor=\"end\">%s</text>\n", baseline, own->pipe);
    }
    tr_text_add(page,
                "</svg><div><svg role=\"img\" aria-label=\"%s\" style=\"width:%.0f%%\" height=\"%d\">\n",
                _("timeline"), 100 * zoom, height + AXIS_HEIGHT);
    add_time_axis(page, all.start_us, all.end_us, TICKS_IN_VIEW * zoom, height);
    for (size_t row = 0; row < all.rows.count; row++)
        add_track(page, &all, row);
    tr_text_add(page, "</svg></div></div>\n");
    free(all.rows.items);
}

void tr_chart_blocks(tr_text *page, const json_t *timeline, double total_us) {
    const json_t *blocks = json_object_get(timeline, "blocks");
    size_t count = json_array_size(blocks);
    if (count < 2)
        return;
    double row_height = fmin((double)BLOCKS_HEIGHT / (double)count, 12);
    int height = (int)ceil(row_height * (double)count);
    tr_text_add(page,
                "<h3>%s</h3>\n<svg class=\"blocks\" role=\"img\" aria-label=\"%s\" "
                "width=\"100%%\" height=\"%d\">\n",
                _("When each block runs"), _("blocks"), height + AXIS_HEIGHT);
    add_time_axis(page, 0, total_us, TICKS_IN_VIEW - 2, height);
    for (size_t i = 0; i < count; i++) {
        const json_t *span = json_array_get(blocks, i);
        double start = json_number_value(json_array_get(span, 0)),
               end = json_number_value(json_array_get(span, 1));
        tr_text_add(page, "<rect x=\"%.3f%%\" width=\"%.3f%%\" y=\"%.2f\" height=\"%.2f\"><title>",
                    100 * start / total_us, 100 * (end - start) / total_us, row_height * (double)i,
                    row_height * 0.7);
        tr_text_add(page, _("block %zu: %s to %s"), i, tr_show_microseconds(start).text,
                    tr_show_microseconds(end).text);
        tr_text_add(page, "</title></rect>\n");
    }
    tr_text_add(page, "</svg>\n");
}

/* A logarithmic axis over whole decades. */
typedef struct axis {
    int low, high;
    double from, to; /* pixels */
} axis;

static axis axis_over(double least, double most, double from, double to) {
    return (axis){(int)floor(log10(least) - 0.3), (int)ceil(log10(most) + 0.3), from, to};
}

static double place_on(const axis *scale, double value) {
    return scale->from + (scale->to - scale->from) * (log10(value) - scale->low) / (scale->high - scale->low);
}

static void add_grid(tr_text *page, const axis *x, const axis *y) {
    for (int decade = x->low; decade <= x->high; decade++) {
        double value = pow(10, decade), at = place_on(x, value);
        tr_text_add(page,
                    "<line x1=\"%.1f\" x2=\"%.1f\" y1=\"%.0f\" y2=\"%.0f\"/><text x=\"%.1f\" y=\"%.0f\" "
                    "text-anchor=\"middle\">%g</text>\n",
                    at, at, y->from, y->to, at, y->from + 14, value);
    }
    for (int decade = y->low; decade <= y->high; decade++) {
        double value = pow(10, decade), at = place_on(y, value);
        tr_text_add(page,
                    "<line x1=\"%.0f\" x2=\"%.0f\" y1=\"%.1f\" y2=\"%.1f\"/><text x=\"%.0f\" y=\"%.1f\" "
                    "text-anchor=\"end\">%g</text>\n",
                    x->from, x->to, at, at, x->from - 6, at + 4, value);
    }
    tr_text_add(page,
                "<text x=\"%.0f\" y=\"%.0f\" text-anchor=\"middle\">%s</text>\n"
                "<text transform=\"rotate(-90)\" x=\"%.0f\" y=\"11\" text-anchor=\"middle\">%s</text>\n",
                (x->from + x->to) / 2, y->from + 30, _("operations per byte of global memory"),
                -(y->from + y->to) / 2, _("G operations/s"));
}

void tr_chart_roofline(tr_text *page, const tr_launch_record *launch) {
    const json_t *limits = json_object_get(tr_launch_profile(launch), "limits");
    const json_t *memory = json_object_get(limits, "memory"), *compute = json_object_get(limits, "compute");
    double operations = tr_field_number(compute, "operations"), bytes = tr_field_number(memory, "bytes");
    /* Per nanosecond, which is G per second. */
    double peak = operations / tr_field_number(compute, "least_us") / 1e3;
    double bandwidth = bytes / tr_field_number(memory, "least_us") / 1e3;
    tr_text_add(page, "<h3>%s</h3>\n", _("Roofline"));
    if (!isnormal(peak) || !isnormal(bandwidth)) {
        tr_text_add(page, "<p class=\"note\">%s</p>\n",
                    _("There is none, as the launch does not both compute and move data."));
        return;
    }
    double intensity = operations / bytes, ridge = peak / bandwidth,
           rate = operations / launch->estimated_us / 1e3;
    axis x = axis_over(fmin(intensity, ridge), fmax(intensity, ridge), 64, 530);
    double leftmost = pow(10, x.low);
    axis y = axis_over(fmin(rate, 2 * leftmost * bandwidth), peak, 215, 10);
    tr_text_add(page,
                "<svg class=\"roofline\" role=\"img\" aria-label=\"roofline\" viewBox=\"0 0 550 252\">\n");
    add_grid(page, &x, &y);
    double top = place_on(&y, peak), corner = place_on(&x, ridge),
           bottom = place_on(&y, leftmost * bandwidth);
    double dot_x = place_on(&x, intensity), dot_y = place_on(&y, rate);
    tr_text_add(page, "<polyline points=\"%.1f,%.1f %.1f,%.1f %.1f,%.1f\"/>\n", x.from, bottom, corner, top,
                x.to, top);
    tr_text_add(page, "<text transform=\"translate(%.1f %.1f) rotate(%.1f)\" x=\"8\" y=\"-6\">", x.from,
                bottom, atan2(top - bottom, corner - x.from) * 180 / M_PI);
    tr_text_add(page, _("memory, %.0f GB/s"), bandwidth);
    tr_text_add(page, "</text>\n<text x=\"%.0f\" y=\"%.1f\" text-anchor=\"end\">", x.to - 4, top - 6);
    TR_AUTO_FREE char *roof = tr_format(_("all %s units, %.0f G/s"), _(tr_field_text(compute, "unit")), peak);
    tr_html_text(page, roof);
    tr_text_add(page,
                "</text>\n<line class=\"gap\" x1=\"%.1f\" x2=\"%.1f\" y1=\"%.1f\" y2=\"%.1f\"/>\n"
                "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"5\"/><text x=\"%.1f\" y=\"%.1f\">",
                dot_x, dot_x, dot_y, place_on(&y, fmin(peak, intensity * bandwidth)), dot_x, dot_y, dot_x + 7,
                dot_y + 15);
    tr_text_add(page, _("this launch, %.*f G/s"), rate < 10 ? 2 : 0, rate);
    tr_text_add(page, "</text>\n</svg>\n");
}

/* Both axes are logarithmic. Inputs of both signs meet at 0 through asinh, and errors of 0 have a line of
 * their own. */
#include "render/error_plot.h"

#include "base/catalogue.h"
#include "render/html.h"
#include "render/outline.h"
#include "report/json.h"
#include "spec/compare/evidence.h"

#include <math.h>

enum {
    WIDTH = 540,
    HEIGHT = 260,
    LEFT = 48,
    RIGHT = WIDTH - 16,
    TOP = 10,
    ZERO_LINE = HEIGHT - 40,
    BOTTOM = ZERO_LINE - 20,
    MOST_ERROR_TICKS = 7,
    TICK_SPACING = 54, /* pixels that a label of an input needs */
    INPUT_DECADES = 6  /* below the largest magnitude, before the axis turns linear */
};

typedef struct scales {
    double knee, first, last; /* the input axis: where it turns linear, and its ends as asinh(input / knee) */
    int lowest, highest;      /* powers of ten of the errors */
} scales;

static tr_error_point point_at(const json_t *curve, size_t index) {
    return tr_error_point_from_json(json_array_get(curve, index));
}

static scales fit(const json_t *curve) {
    double low = point_at(curve, 0).at, high = point_at(curve, json_array_size(curve) - 1).at;
    double least = INFINITY, most = 0, nearest = INFINITY;
    for (size_t i = 0; i < json_array_size(curve); i++) {
        tr_error_point p = point_at(curve, i);
        least = fmin(least, fmin(p.error ? p.error : INFINITY, p.allowed ? p.allowed : INFINITY));
        most = fmax(most, fmax(isfinite(p.error) ? p.error : 0, p.allowed));
        nearest = fmin(nearest, p.at ? fabs(p.at) : INFINITY);
    }
    double reach = fmax(fabs(low), fabs(high));
    scales s = {.knee = reach ? fmax(nearest, fmin(reach, 100) * pow(10, -INPUT_DECADES)) : 1,
                .highest = most ? (int)floor(log10(most)) + 1 : 1};
    s.lowest = most ? TR_MAX((int)floor(log10(least)), s.highest - 16) : 0;
    s.first = asinh(low / s.knee) - 0.2;
    s.last = asinh(high / s.knee) + 0.2;
    return s;
}

static double x_of(const scales *s, double input) {
    return LEFT + (asinh(input / s->knee) - s->first) / (s->last - s->first) * (RIGHT - LEFT);
}

static double y_of(const scales *s, double error) {
    double height = (log10(error) - s->lowest) / (s->highest - s->lowest);
    return error ? BOTTOM - fmin(fmax(height, 0), 1) * (BOTTOM - TOP) : ZERO_LINE;
}

static void add_error_tick(tr_text *page, const scales *s, double error) {
    double y = y_of(s, error);
    tr_text_add(page,
                "<path d=\"M%d %.1fH%d\" stroke=\"var(--rule)\"/><text x=\"%d\" y=\"%.1f\" "
                "text-anchor=\"end\">%g</text>\n",
                LEFT, y, RIGHT, LEFT - 6, y + 4, error);
}

/* False if it falls outside the axis. */
static bool add_input_tick(tr_text *page, const scales *s, double input) {
    double x = x_of(s, input);
    if (!(x >= LEFT && x <= RIGHT))
        return false;
    tr_text_add(page,
                "<path d=\"M%.1f %dV%d\" stroke=\"var(--rule)\"/><text x=\"%.1f\" y=\"%d\" "
                "text-anchor=\"middle\">%.3g</text>\n",
                x, TOP, ZERO_LINE, x, ZERO_LINE + 18, input);
    return true;
}

static void add_axes(tr_text *page, const scales *s, const json_t *curve) {
    add_error_tick(page, s, 0);
    for (int power = s->highest; power >= s->lowest; power -= (s->highest - s->lowest) / MOST_ERROR_TICKS + 1)
        add_error_tick(page, s, pow(10, power));
    int ticks = add_input_tick(page, s, 0);
    for (int sign = -1; sign <= 1; sign += 2) {
        double previous = x_of(s, 0);
        for (int power = (int)floor(log10(s->knee)); power <= 308; power++) {
            double input = sign * pow(10, power);
            if (fabs(x_of(s, input) - previous) >= TICK_SPACING && add_input_tick(page, s, input)) {
                previous = x_of(s, input);
                ticks++;
            }
        }
    }
    if (ticks == 0) { /* a range within one decade */
        add_input_tick(page, s, point_at(curve, 0).at);
        add_input_tick(page, s, point_at(curve, json_array_size(curve) - 1).at);
    }
}

void tr_error_plot(tr_text *page, const json_t *errors) {
    const json_t *curve = json_object_get(errors, "curve");
    if (!json_array_size(curve))
        return;
    scales s = fit(curve);
    TR_AUTO_FREE char *caption =
        tr_format("Absolute error of %s in %s, against %s", tr_field_text(errors, "output"),
                  tr_field_text(errors, "dtype"), tr_field_text(errors, "against"));
    tr_text_add(page, "<figure>");
    tr_html_message(page, "figcaption", caption);
    tr_text_add(page, "\n<svg viewBox=\"0 0 %d %d\" role=\"img\" style=\"max-width:720px\">\n", WIDTH,
                HEIGHT - 12);
    add_axes(page, &s, curve);
    tr_text_add(page, "<path stroke=\"var(--warning)\" stroke-width=\"1.5\" d=\"");
    for (size_t i = 0; i < json_array_size(curve); i++)
        tr_text_add(page, "M%.1f %.1fh5", x_of(&s, point_at(curve, i).at) - 2.5,
                    y_of(&s, point_at(curve, i).allowed));
    tr_text_add(page, "\"/>\n");
    for (size_t i = 0; i < json_array_size(curve); i++) {
        tr_error_point p = point_at(curve, i);
        tr_text_add(page, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"2\" fill=\"var(--%s)\"><title>",
                    x_of(&s, p.at), y_of(&s, p.error), p.error > p.allowed ? "fail" : "accent");
        tr_text_add(page, _("%.3g at %.6g"), p.error, p.at);
        tr_text_add(page, "</title></circle>\n");
    }
    tr_text_add(page, "</svg></figure>\n");
}

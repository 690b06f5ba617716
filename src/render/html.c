#include "render/html.h"

#include "base/translate.h"
#include "report/json.h"

#include <string.h>

static const char STYLE[] =
    ":root{color-scheme:light dark;--ink:#1c2330;--faint:#5f6b7c;--rule:#dde2ea;--card:#fff;--ground:#f4f6f9;"
    "--accent:#2563c9;--pass:#187a45;--warning:#a15c00;--fail:#c22b2b}\n"
    "@media(prefers-color-scheme:dark){:root{--ink:#e4e8ef;--faint:#9aa6b8;--rule:#333c4b;--card:#1c222c;"
    "--ground:#12161d;--accent:#6ea2f7;--pass:#55c98b;--warning:#f0b450;--fail:#ff7f7f}}\n"
    "*{box-sizing:border-box}\n"
    "body{margin:0 auto;padding:20px;max-width:1200px;background:var(--ground);color:var(--ink);"
    "font:14px/1.5 system-ui,sans-serif}\n"
    "h1{font-size:24px;margin:0 0 4px;overflow-wrap:anywhere}h2{font-size:17px;margin:0 0 10px}"
    "h3{font-size:14px;margin:16px 0 6px}a{color:var(--accent)}\n"
    "section{margin:16px 0;padding:16px 20px;background:var(--card);border:1px solid var(--rule);"
    "border-radius:8px;overflow-x:auto}\n"
    "table{width:100%;border-collapse:collapse}th{color:var(--faint);font-weight:500}"
    "th,td{padding:3px 10px 3px 0;text-align:left;border-bottom:1px solid var(--rule)}\n"
    ".number{text-align:right;font-variant-numeric:tabular-nums;white-space:nowrap}\n"
    "code,pre{font:12px/1.5 ui-monospace,monospace}pre{white-space:pre-wrap;overflow-wrap:anywhere}\n"
    ".figures{display:flex;flex-wrap:wrap;gap:8px 40px}.figures "
    "b{display:block;font-size:22px;line-height:1.2}"
    ".figures span,.note,footer{color:var(--faint)}\n"
    ".columns{display:grid;grid-template-columns:repeat(auto-fit,minmax(min(420px,100%),1fr));gap:0 36px}\n"
    ".pass{color:var(--pass)}.warning{color:var(--warning)}.fail{color:var(--fail)}\n"
    "svg text{fill:var(--faint);font-size:11px}\n";

/* Chinese may break anywhere, so a narrow column would stand its words on end. */
static const char TRANSLATED_STYLE[] = "th,td.pass,td.warning,td.fail{white-space:nowrap}\n";

void tr_html_text(tr_text *page, const char *text) {
    TR_AUTO_FREE char *valid = tr_valid_utf8(text ? text : "");
    for (const char *rest = valid; *rest;) {
        size_t plain = strcspn(rest, "&<>\"'");
        tr_text_add_bytes(page, rest, plain);
        rest += plain;
        if (*rest)
            tr_text_add(page, "&#%d;", *rest++);
    }
}

void tr_html_element(tr_text *page, const char *tag, const char *text) {
    tr_text_add(page, "<%s>", tag);
    tr_html_text(page, text);
    tr_text_add(page, "</%s>", tag);
}

void tr_html_message(tr_text *page, const char *tag, const char *message) {
    TR_AUTO_FREE char *translated = tr_translate(message);
    tr_html_element(page, tag, translated);
}

void tr_html_figure(tr_text *page, const char *value, const char *caption) {
    tr_text_add(page, "<div>");
    tr_html_element(page, "b", value);
    tr_html_element(page, "span", caption);
    tr_text_add(page, "</div>\n");
}

void tr_html_begin(tr_text *page, const char *title, const char *style) {
    tr_text_add(page,
                "<!DOCTYPE html>\n<html lang=\"%s\">\n<head>\n<meta charset=\"utf-8\">\n"
                "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
                "<link rel=\"icon\" href=\"data:,\">\n",
                tr_user_catalogue()->language);
    tr_html_element(page, "title", title);
    tr_text_add(page, "\n<style>\n%s%s%s</style>\n</head>\n<body>\n", STYLE, style ? style : "",
                tr_user_catalogue()->entries.count ? TRANSLATED_STYLE : "");
    tr_html_element(page, "h1", title);
    tr_text_add(page, "\n");
}

char *tr_html_finish(tr_text *page) {
    TR_AUTO_FREE char *footer = tr_format(_("Made by Toprope %s, without an NPU."), TOPROPE_VERSION);
    tr_html_element(page, "footer", footer);
    tr_text_add(page, "\n</body>\n</html>\n");
    return tr_text_take(page);
}

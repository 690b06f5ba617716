/* What every page shares: escaping, the frame and the style. A page is one file that loads nothing else.
 *
 * The style knows `section`, tables (`.number` aligns a cell right), `.figures` around tr_html_figure,
 * `.columns`,
 * `.note`, `.pass`, `.warning` and `.fail`, and has the colours --ink, --faint, --rule, --card and --accent.
 */
#pragma once

#include "base/text.h"

TR_BEGIN_C

/* Adds any bytes as text, safe between tags and in a quoted attribute. Takes NULL. */
void tr_html_text(tr_text *page, const char *text);
/* <tag>text</tag>, the text escaped. */
void tr_html_element(tr_text *page, const char *tag, const char *text);
/* The same for a message of a report, in the user's language. */
void tr_html_message(tr_text *page, const char *tag, const char *message);
/* A headline figure above its caption, both escaped. */
void tr_html_figure(tr_text *page, const char *value, const char *caption);

/* Up to and including the heading. `style` is the page's own CSS, or NULL. */
void tr_html_begin(tr_text *page, const char *title, const char *style);
/* Ends the page, and hands it over for the caller to free. */
char *tr_html_finish(tr_text *page);

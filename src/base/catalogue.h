/* The gettext catalogue of the user's language. The C library's gettext() translates nothing unless that
 * language's locale is installed and the process has switched to it, so the .mo file is read here. */
#pragma once

#include "base/alloc.h"

TR_BEGIN_C

/* Goes before LANGUAGE, LC_ALL, LC_MESSAGES and LANG. */
#define TR_LANGUAGE_VARIABLE "TOPROPE_LANGUAGE"

typedef struct tr_catalogue_entry {
    const char *english, *translation;
} tr_catalogue_entry;

typedef struct tr_catalogue {
    const char *language;                /* as HTML names it: "zh-CN", "en" */
    TR_LIST(tr_catalogue_entry) entries; /* sorted; none in English */
} tr_catalogue;

/* The first call reads the environment, and the answer then lasts. */
const tr_catalogue *tr_user_catalogue(void);

/* The translation of a label or a format, or else `english`. It is only for what is shown at once: a text
 * that is kept stays in English until base/translate.h shows it. */
const char *tr_gettext(const char *english) __attribute__((format_arg(1), returns_nonnull));
#define _(english) tr_gettext(english)

/* For a process that reads what its children print: Toprope speaks English in those. */
void tr_keep_children_in_english(void);

TR_END_C

/* The place where a project's scripts run: a mended copy of its folders, a home folder, and a toolkit. */
#pragma once

#include "tools/run/relocate.h"

enum {
    TR_LEVELS_ABOVE = 3 /* how far "../" may lead where there is no repository */
};

/* How a project's own package is installed: over a build for a card that the user may have, and by itself. */
#define TR_PIP_INSTALL "pip --no-input install --ignore-installed --no-deps"

typedef struct tr_scratch {
    char *root, *home, *toolkit;
    char *aside;            /* for what is of no use once the tests have run */
    char *user_modules;     /* what PYTHONUSERBASE was, or "" */
    tr_whereabouts project; /* root/project stands for its `top` */
    tr_strings brought;     /* the user's files and folders that were copied */
    uint64_t bytes;
    bool kept;
    bool names_python; /* something that was copied is written in it, or may start it */
} tr_scratch;

/* `owned` are the user's folders that make up the project. `keep` is where to build and stay, or NULL for a
 * temporary folder. Makes the scratch folder's environment this process's own. */
tr_status tr_scratch_open(const tr_strings *owned, const char *keep, tr_scratch *scratch);
void tr_scratch_close(tr_scratch *scratch);
/* Gives scripts a new Python of their own, which has the user's packages and takes whatever they install.
 * A project that does not name Python needs none. */
tr_status tr_scratch_renew_python(const tr_scratch *scratch);

/* Where the copy of one of the user's paths is. The caller frees it. */
char *tr_scratch_place(const tr_scratch *scratch, const char *original);
/* `text`, which is about `folder`, with the project's paths turned into the copy's. The caller frees it. */
char *tr_scratch_relocate(const tr_scratch *scratch, const char *text, const char *folder);
/* The same where they have been found. */
char *tr_scratch_replace_mentions(const tr_scratch *scratch, const char *text, const tr_mentions *mentions);
/* The reverse. The caller frees it. */
char *tr_scratch_restore_paths(const tr_scratch *scratch, const char *text);

/* The per-user cache of what the compiler made, keyed by content. Several processes may use it at once, and
 * it may be deleted whenever none does. A damaged entry is made again. */
#pragma once

#include "base/text.h"

TR_BEGIN_C

/* The tr_user_folder of $TOPROPE_CACHE, usually toprope in $XDG_CACHE_HOME or ~/.cache. */
tr_status tr_cache_folder(char **path);

/* Keeps generated text in a file that is named after its content. The caller frees `*path`. */
tr_status tr_cache_text(const char *text, const char *suffix, char **path);

/* A hint that is kept under a name, and may be lost. The caller frees the text, which is empty if there is
 * none.
 */
char *tr_cache_hint(const char *name);
void tr_cache_set_hint(const char *name, const char *text);

#define TR_CACHE_LIST "list"

/* One run of the compiler, with at most one source file. */
typedef struct tr_compilation {
    const char *what; /* "the kernel of AddCustom" */
    /* Where the compiler runs. It is no part of the key, so that a copy of a project finds the same results.
     */
    const char *folder;
    const tr_strings *arguments; /* all but the compiler's name and its output */
    const char *suffix;          /* of the output */
    const char *salt;            /* anything else that the result depends on; may be NULL */
    bool names_folder;           /* debug information has the folder, which is then in the key */
    const char *compiler;        /* NULL for the C++ compiler; otherwise a target's */
    /* If set, this makes the output in the compiler's place, from nothing but the arguments, the salt, and
     * the files that it lists in `scratch` as TR_CACHE_LIST, which is a rule for make. It fails as
     * tr_compiler_run does. */
    tr_status (*make)(void *context, const char *scratch, const char *output, tr_text *messages);
    void *context;

} tr_compilation;

/* Gives the output's path, which the caller frees. The compiler runs only if its arguments, or a file that it
 * read last time, differ from every earlier run, or if a new file hides one of those. A compile error is
 * TR_BAD_INPUT, with the compiler's message, or TR_UNSUPPORTED if a header refused something by name. */
tr_status tr_cache_compile(const tr_compilation *compilation, char **path);

TR_END_C

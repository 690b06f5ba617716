/* Files and folders. Failures name the path and the cause. */
#pragma once

#include "base/text.h"

#include <stdio.h>

TR_BEGIN_C

bool tr_file_exists(const char *path);
bool tr_file_is_folder(const char *path);
/* Whether both exist and are one file, by whatever links. */
bool tr_file_is_same(const char *path, const char *other);
bool tr_descriptor_is_same(int descriptor, int other);
/* Whether it exists and is named as code, a script, a build file or a spec is. */
bool tr_file_is_source(const char *path);

/* Appends the whole file to `contents`, which then has data. Refuses one of more than `limit` bytes. */
tr_status tr_file_read(const char *path, size_t limit, tr_text *contents);

/* A file that appears under its name only when committed, so that nobody sees it half written. */
typedef struct tr_output {
    FILE *stream;
    char *path, *draft; /* no draft where the path is a device or a pipe, which is written directly */
} tr_output;

typedef TR_LIST(tr_output) tr_outputs;

/* Whether writing there replaces nothing: it is a device, a pipe or our own standard output. */
bool tr_output_is_stream(const char *path);
/* The absolute path that writing reaches, through links, even if nothing is there yet. The caller frees it.
 */
char *tr_output_target(const char *path);
/* Fails if a file is there that is read-only. */
tr_status tr_output_check_writable(const char *path);
/* For a path that the user named for a result: also fails if a source is there. */
tr_status tr_output_check(const char *path);

/* A link is written through. A read-only file is refused. */
tr_status tr_output_open(const char *path, tr_output *output);
/* These open, fill and close it. A copy keeps the permissions, and adds the owner's right to write. */
tr_status tr_output_draft(const char *path, const void *bytes, size_t length, tr_output *output);
tr_status tr_output_draft_copy(const char *from, const char *to, tr_output *output);
/* Ends the writing, which is when a full disk shows. A failure discards it. */
tr_status tr_output_close(tr_output *output);
tr_status tr_output_commit(tr_output *output);
void tr_output_discard(tr_output *output);
/* Commits them all if `status` is TR_OK and each was written whole, and otherwise none. Frees the list. */
tr_status tr_outputs_finish(tr_outputs *outputs, tr_status status);

/* Replaces the file in one step. */
tr_status tr_file_write(const char *path, const void *bytes, size_t length);
tr_status tr_file_copy(const char *from, const char *to);

/* With its parents; fine if it exists. */
tr_status tr_folder_create(const char *path);
/* A new private folder under `parent`, or under $TMPDIR if that is NULL. The caller frees `*path`. */
tr_status tr_folder_create_temporary(const char *parent, char **path);
/* The same under $TMPDIR, with a name that follows from `purpose` unless that name is taken. */
tr_status tr_folder_create_temporary_for(const char *purpose, char **path);
/* For such a path: removes the folder, if one was made, when the variable leaves scope. */
#define TR_AUTO_REMOVE __attribute__((cleanup(tr_folder_discard)))
void tr_folder_discard(char **path);
/* Appends the names in a folder, sorted. */
tr_status tr_folder_list(const char *path, tr_strings *names);
/* Appends the paths, relative to `root`, of the files below it, sorted. `keep`, if given, sees each of those,
 * and each folder by a path that opens it. Links are followed only if `follows`. */
tr_status tr_folder_files(const char *root, bool follows, bool (*keep)(const char *path, bool is_folder),
                          tr_strings *paths);
/* Copies a tree, links as links. `skip`, if given, sees each source path. */
tr_status tr_folder_copy(const char *from, const char *to, bool (*skip)(const char *path));
/* Removes a tree or a file without following links; fine if it is not there. */
tr_status tr_folder_remove(const char *path);
/* Whether an existing path is below it, once links are resolved. */
bool tr_folder_holds(const char *folder, const char *path);

/* What follows the last slash. */
const char *tr_path_name(const char *path);
/* What precedes it, or "."; the caller frees it. */
char *tr_path_parent(const char *path);
/* With links resolved if it exists; the caller frees it. */
char *tr_path_absolute(const char *path);

TR_END_C

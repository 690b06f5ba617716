#include "base/file.h"

#include "base/digest.h"
#include "base/interrupt.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <libgen.h>
#include <limits.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_LINKS = 40 /* as Linux follows */
};

static tr_status cannot(const char *verb, const char *path) {
    return tr_fail(TR_BAD_INPUT, "%s: cannot %s: %s", path, verb, strerror(errno));
}

bool tr_file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool tr_file_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool are_one_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool tr_file_is_same(const char *path, const char *other) {
    struct stat a, b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && are_one_file(&a, &b);
}

bool tr_descriptor_is_same(int descriptor, int other) {
    struct stat a, b;
    return fstat(descriptor, &a) == 0 && fstat(other, &b) == 0 && are_one_file(&a, &b);
}

tr_status tr_file_read(const char *path, size_t limit, tr_text *contents) {
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return cannot("read", path);
    char chunk[16384];
    size_t total = 0, length;
    do {
        length = fread(chunk, 1, sizeof chunk, stream);
        tr_text_add_bytes(contents, chunk, length);
        total += length;
    } while (length && total <= limit);

    tr_status status = ferror(stream) ? cannot("read", path) : TR_OK;
    fclose(stream);
    if (total > limit)
        return tr_fail(TR_BAD_INPUT, "%s: larger than the limit of %zu bytes", path, limit);
    return status;
}

/* Our standard output or error, if the path leads there as /dev/stdout does; else -1. */
static int standard_stream_at(const char *path) {
    struct stat file, stream;
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (stat(path, &file) == 0 && fstat(descriptor, &stream) == 0 && are_one_file(&file, &stream) &&
            (tr_starts_with(path, "/dev/") || tr_starts_with(path, "/proc/")))
            return descriptor;
    return -1;
}

bool tr_output_is_stream(const char *path) {
    struct stat file;
    return stat(path, &file) == 0 && (!S_ISREG(file.st_mode) || standard_stream_at(path) >= 0);
}

/* A rename asks only for the right to write the folder, and root needs not even that. */
tr_status tr_output_check_writable(const char *path) {
    struct stat old;
    if (stat(path, &old) == 0 && S_ISREG(old.st_mode) &&
        (!(old.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) || (access(path, W_OK) != 0 && errno == EACCES)))
        return tr_fail(TR_BAD_INPUT, "%s is read-only, and is left as it is", path);
    return TR_OK;
}

static bool is_named_like_a_source(const char *path) {
    const char *name = tr_path_name(path);
    return tr_is_like_one_of(strrchr(name, '.'),
                             ".c .cc .cpp .cxx .asc .cce .h .hpp .inc .py .sh .yaml .yml .cmake .cu .cuh") ||
           tr_is_one_of(name, "CMakeLists.txt CMakePresets.json Makefile");
}

bool tr_file_is_source(const char *path) {
    TR_AUTO_FREE char *resolved = realpath(path, NULL);
    return resolved && (is_named_like_a_source(path) || is_named_like_a_source(resolved));
}

tr_status tr_output_check(const char *path) {
    if (tr_file_is_source(path))
        return tr_fail(TR_BAD_INPUT, "%s is a source file, and is left as it is", path);
    return tr_output_check_writable(path);
}

char *tr_output_target(const char *path) {
    char *target = tr_strdup(path), link[PATH_MAX];
    for (int followed = 0; followed < MOST_LINKS; followed++) {
        TR_AUTO_FREE char *before = target, *parent = tr_path_parent(before),
                          *folder = tr_path_absolute(parent);
        ssize_t length = readlink(before, link, sizeof link);
        if (length <= 0)
            return tr_format("%s/%s", folder, tr_path_name(before));
        target = tr_format("%s/%.*s", link[0] == '/' ? "" : folder, (int)length, link);
    }
    return target;
}

static FILE *open_stream(const char *path) {
    int descriptor = standard_stream_at(path);
    fflush(NULL);
    /* Opening it again would empty a file that the shell has redirected it to. */
    return descriptor < 0 ? fopen(path, "wbe") : fdopen(fcntl(descriptor, F_DUPFD_CLOEXEC, 0), "wb");
}

tr_status tr_output_open(const char *path, tr_output *output) {
    static atomic_uint drafts;
    *output = (tr_output){0};
    if (tr_output_is_stream(path)) {
        output->path = tr_strdup(path);
        output->stream = open_stream(path);
    } else {
        TR_TRY(tr_output_check_writable(path));
        output->path = tr_output_target(path);
        output->draft = tr_format("%s.%d-%u.part", output->path, getpid(), drafts++);
        output->stream = fopen(output->draft, "wbe");
        tr_interrupt_track(output->draft);
    }
    if (!output->stream) {
        tr_status status = cannot("write", path);
        tr_output_discard(output);
        return status;
    }
    struct stat old;
    if (output->draft && stat(path, &old) == 0)
        fchmod(fileno(output->stream), old.st_mode & ALLPERMS);
    return TR_OK;
}

tr_status tr_output_close(tr_output *output) {
    if (!output->stream)
        return TR_OK;
    bool written = !ferror(output->stream);
    written &= fclose(output->stream) == 0;
    output->stream = NULL;
    if (written)
        return TR_OK;
    tr_status status = cannot("write", output->path);
    tr_output_discard(output);
    return status;
}

tr_status tr_output_commit(tr_output *output) {
    tr_status status = tr_output_close(output);
    if (status == TR_OK && output->draft && rename(output->draft, output->path) != 0)
        status = cannot("write", output->path);
    tr_output_discard(output);
    return status;
}

tr_status tr_outputs_finish(tr_outputs *outputs, tr_status status) {
    for (size_t i = 0; status == TR_OK && i < outputs->count; i++)
        status = tr_output_close(&outputs->items[i]);
    for (size_t i = 0; i < outputs->count; i++) {
        if (status == TR_OK)
            status = tr_output_commit(&outputs->items[i]);
        else
            tr_output_discard(&outputs->items[i]);
    }
    free(outputs->items);
    *outputs = (tr_outputs){0};
    return status;
}

void tr_output_discard(tr_output *output) {
    if (output->stream)
        fclose(output->stream);
    if (output->draft)
        unlink(output->draft);
    free(output->path);
    free(output->draft);
    *output = (tr_output){0};
}

tr_status tr_output_draft(const char *path, const void *bytes, size_t length, tr_output *output) {
    TR_TRY(tr_output_open(path, output));
    if (length)
        fwrite(bytes, 1, length, output->stream);
    return tr_output_close(output);
}

tr_status tr_file_write(const char *path, const void *bytes, size_t length) {
    tr_output output;
    TR_TRY(tr_output_draft(path, bytes, length, &output));
    return tr_output_commit(&output);
}

static tr_status copy_stream(FILE *source, const char *from, const char *to, tr_output *output) {
    TR_TRY(tr_output_open(to, output));
    struct stat status;
    if (output->draft && fstat(fileno(source), &status) == 0)
        fchmod(fileno(output->stream), (status.st_mode & ACCESSPERMS) | S_IWUSR);
    char chunk[16384];
    for (size_t length; (length = fread(chunk, 1, sizeof chunk, source));)
        fwrite(chunk, 1, length, output->stream);
    if (!ferror(source))
        return tr_output_close(output);
    tr_status failure = cannot("read", from);
    tr_output_discard(output);
    return failure;
}

tr_status tr_output_draft_copy(const char *from, const char *to, tr_output *output) {
    FILE *source = fopen(from, "rbe");
    if (!source)
        return cannot("read", from);
    tr_status status = copy_stream(source, from, to, output);
    fclose(source);
    return status;
}

tr_status tr_file_copy(const char *from, const char *to) {
    tr_output output = {0};
    TR_TRY(tr_output_draft_copy(from, to, &output));
    return tr_output_commit(&output);
}

tr_status tr_folder_create(const char *path) {
    if (tr_file_is_folder(path))
        return TR_OK;
    TR_AUTO_FREE char *parent = tr_path_parent(path);
    if (!tr_file_exists(parent) && strcmp(parent, path) != 0)
        TR_TRY(tr_folder_create(parent));
    bool made = mkdir(path, 0777) == 0 || (errno == EEXIST && tr_file_is_folder(path));
    return made ? TR_OK : cannot("create the folder", path);
}

static char *temporary_place(const char *parent) {
    const char *chosen = parent ? parent : getenv("TMPDIR");
    return tr_path_absolute(chosen && *chosen ? chosen : P_tmpdir);
}

/* There are a few names, since a process that is killed leaves its folder behind. */
tr_status tr_folder_create_temporary_for(const char *purpose, char **path) {
    TR_AUTO_FREE char *under = temporary_place(NULL), *owned = tr_format("%u %s", getuid(), purpose);
    for (int choice = 0; choice < 4; choice++) {
        *path = tr_format("%s/toprope-%.8s%d", under, tr_digest_of(owned, strlen(owned)).hex, choice);
        if (mkdir(*path, S_IRWXU) == 0) {
            tr_interrupt_track(*path);
            return TR_OK;
        }
        free(*path);
    }
    return tr_folder_create_temporary(NULL, path);
}

tr_status tr_folder_create_temporary(const char *parent, char **path) {
    TR_AUTO_FREE char *under = temporary_place(parent);
    TR_AUTO_FREE char *pattern = tr_format("%s/toprope-XXXXXX", under);
    *path = tr_strdup(mkdtemp(pattern));
    if (!*path)
        return cannot("create a temporary folder", under);
    tr_interrupt_track(*path);
    return TR_OK;
}

static int by_bytes(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

tr_status tr_folder_list(const char *path, tr_strings *names) {
    struct dirent **entries;
    int count = scandir(path, &entries, NULL, by_bytes);
    if (count < 0)
        return cannot("list", path);
    for (int i = 0; i < count; i++) {
        if (strcmp(entries[i]->d_name, ".") != 0 && strcmp(entries[i]->d_name, "..") != 0)
            tr_strings_add(names, "%s", entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return TR_OK;
}

static int by_name(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

tr_status tr_folder_files(const char *root, bool follows, bool (*keep)(const char *path, bool is_folder),
                          tr_strings *paths) {
    TR_AUTO_FREE char *top = tr_format("%s/.", root);
    FTS *walk =
        fts_open((char *[]){top, NULL}, FTS_NOCHDIR | (follows ? FTS_LOGICAL : FTS_PHYSICAL), by_name);
    tr_status status = walk ? TR_OK : cannot("list", root);
    for (FTSENT *entry; walk && (entry = fts_read(walk));) {
        int kind = entry->fts_info;
        const char *path = entry->fts_level ? entry->fts_path + strlen(top) + 1 : NULL;
        if (kind == FTS_DNR || (!path && kind == FTS_NS)) {
            errno = entry->fts_errno;
            status = cannot("list", path ? entry->fts_path : root);
        } else if (path && kind == FTS_D && keep && !keep(entry->fts_path, true)) {
            fts_set(walk, entry, FTS_SKIP);
        } else if ((kind == FTS_F || kind == FTS_SL) && (!keep || keep(path, false))) {
            tr_strings_add(paths, "%s", path);
        }
    }
    if (walk)
        fts_close(walk);
    return status;
}

static tr_status copy_entry(const char *from, const char *to, bool (*skip)(const char *path)) {
    struct stat status;
    if (lstat(from, &status) != 0)
        return cannot("read", from);
    if (S_ISDIR(status.st_mode))
        return tr_folder_copy(from, to, skip);
    if (S_ISLNK(status.st_mode)) {
        char target[PATH_MAX] = "";
        unlink(to);
        bool linked = readlink(from, target, sizeof target - 1) >= 0 && symlink(target, to) == 0;
        return linked ? TR_OK : cannot("copy the link", from);
    }
    return S_ISREG(status.st_mode) ? tr_file_copy(from, to) : TR_OK;
}

tr_status tr_folder_copy(const char *from, const char *to, bool (*skip)(const char *path)) {
    TR_AUTO_STRINGS names = {0};
    tr_status status = tr_folder_list(from, &names);
    if (status == TR_OK)
        status = tr_folder_create(to);
    for (size_t i = 0; status == TR_OK && i < names.count; i++) {
        TR_AUTO_FREE char *source = tr_format("%s/%s", from, names.items[i]);
        TR_AUTO_FREE char *copy = tr_format("%s/%s", to, names.items[i]);
        if (!skip || !skip(source))
            status = copy_entry(source, copy, skip);
    }
    return status;
}

tr_status tr_folder_remove(const char *path) {
    struct stat entry;
    if (lstat(path, &entry) != 0)
        return errno == ENOENT ? TR_OK : cannot("remove", path);
    TR_AUTO_STRINGS names = {0};
    tr_status status = TR_OK;
    if (S_ISDIR(entry.st_mode)) {
        chmod(path, S_IRWXU); /* installers leave read-only folders behind */
        status = tr_folder_list(path, &names);
    }
    for (size_t i = 0; status == TR_OK && i < names.count; i++) {
        TR_AUTO_FREE char *child = tr_format("%s/%s", path, names.items[i]);
        status = tr_folder_remove(child);
    }
    return status != TR_OK || remove(path) == 0 ? status : cannot("remove", path);
}

void tr_folder_discard(char **path) {
    TR_AUTO_FREE char *pending = tr_strdup(tr_error_message()), *folder = *path;
    if (folder && tr_folder_remove(folder) != TR_OK)
        tr_fail(TR_OK, "%s", pending);
}

bool tr_folder_holds(const char *folder, const char *path) {
    TR_AUTO_FREE char *outer = realpath(folder, NULL), *inner = realpath(path, NULL);
    return outer && inner && tr_starts_with(inner, outer) && inner[strlen(outer)] == '/';
}

const char *tr_path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *tr_path_parent(const char *path) {
    TR_AUTO_FREE char *scratch = tr_strdup(path);
    return tr_strdup(dirname(scratch));
}

char *tr_path_absolute(const char *path) {
    char *resolved = realpath(path, NULL);
    if (resolved)
        return resolved;
    TR_AUTO_FREE char *here = path[0] == '/' ? NULL : getcwd(NULL, 0);
    return here ? tr_format("%s/%s", here, path) : tr_strdup(path);
}

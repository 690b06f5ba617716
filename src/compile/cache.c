/* A compilation's arguments name a list of the files that it read last time. Those files' contents, with the
 * arguments and any files that could hide them, name its output. So a hit costs reading them, and no run of
 * the preprocessor.
 *
 * Nothing in the cache is trusted. Generated text is compared with what it should be. A damaged list names an
 * output that is not there. An output counts only if it has the digest that its seal, a file beside it,
 * holds. */
#include "compile/cache.h"

#include "base/clock.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/log.h"
#include "base/process.h"
#include "base/user_folder.h"
#include "compile/cache_limit.h"
#include "compile/compiler.h"
#include "compile/namesakes.h"
#include "compile/read_log.h"
#include "toprope/host_abi.h"
#include "toprope/kernel_abi.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    CACHE_FORMAT = 1,
    MAX_LIST_BYTES = 1 << 22,
    MAX_ATTEMPTS = 3 /* at a compilation whose sources are saved while it runs */
};

/* A key is the digest of texts, each with its end. */
static void mix(tr_text *key, const char *text) {
    tr_text_add_bytes(key, text, strlen(text) + 1);
}

static tr_digest finish(tr_text *key) {
    tr_digest digest = tr_digest_of(key->data, key->length);
    free(key->data);
    return digest;
}

static tr_status publish(const char *from, const char *to) {
    if (tr_file_is_folder(to))
        tr_folder_remove(to);
    return rename(from, to) == 0 ? TR_OK : tr_fail(TR_INTERNAL, "cannot write %s: %s", to, strerror(errno));
}

static bool holds(const char *path, const char *text) {
    return tr_cache_use(path) && tr_digest_equal(tr_digest_of_file(path), tr_digest_of(text, strlen(text)));
}

/* Unlike an output of the user's, it replaces whatever is there, even a link or a read-only file. */
static tr_status store(const char *path, const char *text) {
    TR_AUTO_FREE char *draft = tr_format("%s.%d.new", path, gettid());
    TR_TRY(tr_file_write(draft, text, strlen(text)));
    return publish(draft, path);
}

tr_status tr_cache_folder(char **path) {
    const char *caches = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    TR_AUTO_FREE char *usual = caches && *caches ? tr_format("%s/toprope", caches)
                               : home && *home   ? tr_format("%s/.cache/toprope", home)
                                                 : NULL;
    return tr_user_folder("TOPROPE_CACHE", usual, path);
}

static tr_status builds_folder(char **path) {
    TR_AUTO_FREE char *cache = NULL;
    TR_TRY(tr_cache_folder(&cache));
    *path = tr_format("%s/builds-%d", cache, CACHE_FORMAT);
    return tr_folder_create(*path);
}

tr_status tr_cache_text(const char *text, const char *suffix, char **path) {
    TR_AUTO_FREE char *folder = NULL;
    TR_TRY(builds_folder(&folder));
    TR_AUTO_FREE char *file = tr_format("%s/%s%s", folder, tr_digest_of(text, strlen(text)).hex, suffix);
    if (!holds(file, text))
        TR_TRY(store(file, text));
    *path = tr_strdup(file);
    return TR_OK;
}

static char *hint_path(const char *name) {
    TR_AUTO_FREE char *folder = NULL;
    return builds_folder(&folder) == TR_OK
               ? tr_format("%s/%s.hint", folder, tr_digest_of(name, strlen(name)).hex)
               : NULL;
}

char *tr_cache_hint(const char *name) {
    TR_AUTO_FREE char *path = hint_path(name);
    tr_text text = {0};
    if (path && tr_cache_use(path))
        tr_file_read(path, MAX_LIST_BYTES, &text);
    return tr_text_take(&text);
}

void tr_cache_set_hint(const char *name, const char *text) {
    TR_AUTO_FREE char *path = hint_path(name);
    if (path)
        store(path, text);
}

typedef struct job {
    const tr_compilation *compilation;
    const char *builds, *compiler;
    tr_digest key;
} job;

static tr_digest hash_command(const tr_compilation *compilation, const char *compiler) {
    struct stat program = {0};
    stat(compiler, &program);
    TR_AUTO_FREE char *identity =
        tr_format("%s %jd %jd %d %d", compiler, (intmax_t)program.st_size, (intmax_t)program.st_mtime,
                  TR_KERNEL_ABI_VERSION, TR_HOST_ABI_VERSION);
    tr_text state = {0};
    mix(&state, identity);
    mix(&state, compilation->salt ? compilation->salt : "");
    mix(&state, compilation->names_folder ? compilation->folder : "");
    for (size_t i = 0; i < compilation->arguments->count; i++)
        mix(&state, compilation->arguments->items[i]);
    return finish(&state);
}

/* Takes the next name from a make rule's prerequisites, undoing the compiler's escapes in place. */
static char *next_prerequisite(char **rest) {
    char *from = *rest;
    while (*from == ' ' || *from == '\n' || (from[0] == '\\' && from[1] == '\n'))
        from++;
    char *name = from, *to = from;
    for (; *from && *from != ' ' && *from != '\n'; from++) {
        if ((from[0] == '\\' && (from[1] == ' ' || from[1] == '#')) || (from[0] == '$' && from[1] == '$'))
            from++;
        *to++ = *from;
    }
    *rest = *from ? from + 1 : from;
    *to = '\0';
    return *name ? name : NULL;
}

static bool is_later(struct timespec a, struct timespec b) {
    return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

/* What a compilation's list says that it reads, as that is now. */
typedef struct inputs {
    char *output; /* the path that goes with them; NULL if there is no list */
    tr_read_files files;
} inputs;

/* A file that cannot be read counts as one more kind of content. */
static inputs inputs_of(const job *self, const char *list) {
    inputs found = {0};
    tr_text rule = {0}, key = {0};
    TR_AUTO_STRINGS names = {0};
    mix(&key, self->key.hex);
    bool listed = tr_cache_use(list) && tr_file_read(list, MAX_LIST_BYTES, &rule) == TR_OK;
    char *rest = rule.data;
    if (listed)
        next_prerequisite(&rest); /* the rule's target */
    for (char *name; listed && (name = next_prerequisite(&rest));) {
        tr_read_file *file = TR_APPEND(&found.files);
        file->path = *name == '/' ? tr_strdup(name) : tr_format("%s/%s", self->compilation->folder, name);
        file->digest = tr_digest_of_file(file->path);
        mix(&key, name);
        mix(&key, file->digest.hex);
        tr_strings_add(&names, "%s", name);
    }
    free(rule.data);
    tr_namesakes_add(self->compilation->folder, self->compilation->arguments, &names, &key);
    tr_digest digest = finish(&key);
    found.output = listed ? tr_format("%s/%s%s", self->builds, digest.hex, self->compilation->suffix) : NULL;
    return found;
}

static void inputs_free(inputs *found) {
    free(found->output);
    tr_read_files_free(&found->files);
}

static bool any_changed_after(const inputs *found, struct timespec time) {
    struct stat file;
    for (size_t i = 0; i < found->files.count; i++)
        if (stat(found->files.items[i].path, &file) == 0 && is_later(file.st_ctim, time))
            return true;
    return false;
}

/* The seal of `output`, if it had the contents of `file`. */
static char *seal_for(const char *output, const char *file) {
    return tr_format("%s %s\n", tr_digest_of_file(file).hex, tr_path_name(output));
}

static char *seal_path(const char *output) {
    return tr_format("%s.seal", output);
}

static char *hand_out(const job *self, const inputs *found) {
    for (size_t i = 0; i < found->files.count; i++)
        if (!tr_starts_with(found->files.items[i].path, self->builds))
            tr_read_log_add(&found->files.items[i]);
    return tr_strdup(found->output);
}

/* Puts the project's folder before its files, so that the message reads right from where the user stands. */
static char *locate_messages(const char *output, const char *folder) {
    static const char *const leads[] = {"In file included from ", "                 from ", ""};
    TR_AUTO_FREE char *here = getcwd(NULL, 0);
    size_t length = here ? strlen(here) : 0;
    if (here && tr_starts_with(folder, here) && (folder[length] == '/' || !folder[length]))
        folder += length + (folder[length] == '/');
    tr_text text = {0};
    for (const char *line = output, *end; *line; line = end) {
        size_t lead = 0;
        while (!tr_starts_with(line, leads[lead]))
            lead++;
        const char *file = line + strlen(leads[lead]);
        end = strchrnul(line, '\n');
        end += *end == '\n';
        size_t name = strcspn(file, ": \n");
        bool relative = *folder && *file != '/' && file[name] == ':' && memchr(file, '.', name);
        tr_text_add(&text, "%s%s%s%.*s", leads[lead], relative ? folder : "", relative ? "/" : "",
                    (int)(end - file), file);
    }
    while (text.length && text.data[text.length - 1] == '\n')
        text.data[--text.length] = '\0';
    return tr_text_take(&text);
}

static tr_status run_compiler(const job *self, const char *output, const char *list, tr_text *messages) {
    const tr_compilation *compilation = self->compilation;
    TR_AUTO_STRINGS arguments = {0};
    tr_strings_extend(&arguments, compilation->arguments, 0);
    TR_STRINGS_ADD_ALL(&arguments, "-MD", "-MF", list, "-MT", "output", "-o", output);
    if (!compilation->compiler)
        tr_strings_add(&arguments, "-pipe");
    if (!compilation->compiler && !compilation->names_folder)
        tr_strings_add(&arguments, "-fdebug-prefix-map=%s=.", compilation->folder);
    return tr_compiler_run_isolated(self->compiler, compilation->folder, &arguments, messages);
}

static tr_status make(const job *self, const char *scratch, const char *output, const char *list) {
    const tr_compilation *compilation = self->compilation;
    TR_AUTO_TEXT printed = {0};
    double start = tr_clock_seconds();
    tr_status status = compilation->make ? compilation->make(compilation->context, scratch, output, &printed)
                                         : run_compiler(self, output, list, &printed);
    tr_log_verbose("%s %s in %.2f s", strcmp(compilation->suffix, ".ii") ? "compiled" : "preprocessed",
                   compilation->what, tr_clock_seconds() - start);
    if (status != TR_BAD_INPUT || !printed.length)
        return status;
    TR_AUTO_FREE char *messages = locate_messages(printed.data, compilation->folder);
    return tr_fail(strstr(messages, "Toprope does not support") ? TR_UNSUPPORTED : TR_BAD_INPUT,
                   "%s does not compile:\n%s", compilation->what, messages);
}

static tr_status publish_output(const char *draft, const char *output) {
    TR_AUTO_FREE char *seal = seal_for(output, draft), *beside = seal_path(output);
    TR_TRY(publish(draft, output));
    return store(beside, seal);
}

/* Leaves `*path` NULL if a source was saved meanwhile. */
static tr_status compile_in(const job *self, const char *scratch, const char *list, bool is_last,
                            char **path) {
    TR_AUTO_FREE char *draft = tr_format("%s/output", scratch),
                      *draft_list = tr_format("%s/" TR_CACHE_LIST, scratch);
    struct stat started = {0};
    /* Linking writes no list. This one also tells the time as the file system counts it. */
    TR_TRY(tr_file_write(draft_list, "", 0));
    stat(draft_list, &started);
    TR_TRY(make(self, scratch, draft, draft_list));
    inputs found = inputs_of(self, draft_list);
    tr_status status = found.output ? TR_OK : TR_INTERNAL;
    if (status == TR_OK && (is_last || !any_changed_after(&found, started.st_ctim))) {
        status = publish_output(draft, found.output);
        if (status == TR_OK)
            status = publish(draft_list, list);
        *path = status == TR_OK ? hand_out(self, &found) : NULL;
    }
    inputs_free(&found);
    return status;
}

static bool is_sound(const char *output) {
    TR_AUTO_FREE char *seal = seal_for(output, output), *beside = seal_path(output);
    return tr_cache_use(output) && holds(beside, seal);
}

static bool find_output(const job *self, const char *list, char **path) {
    inputs found = inputs_of(self, list);
    *path = found.output && is_sound(found.output) ? hand_out(self, &found) : NULL;
    inputs_free(&found);
    return *path;
}

static tr_status compile_once(const job *self, const char *list, char **path) {
    /* Whoever comes second waits, and then finds the first one's result. Where locks do not work, both
     * compile. */
    TR_AUTO_FREE char *lock_path = tr_format("%s.lock", list), *scratch = NULL;
    int lock = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    while (lock >= 0 && flock(lock, LOCK_EX) != 0 && errno == EINTR)
        continue;
    tr_status status = TR_OK;
    if (!find_output(self, list, path) &&
        (status = tr_folder_create_temporary(self->builds, &scratch)) == TR_OK) {
        for (int attempt = 1; status == TR_OK && !*path; attempt++)
            status = compile_in(self, scratch, list, attempt == MAX_ATTEMPTS, path);
        tr_folder_remove(scratch);
    }
    if (lock >= 0) {
        unlink(lock_path);
        flock(lock, LOCK_UN); /* a child forked meanwhile would otherwise keep it */
        close(lock);
    }
    return status;
}

tr_status tr_cache_compile(const tr_compilation *compilation, char **path) {
    TR_AUTO_FREE char *builds = NULL,
                      *compiler =
                          tr_process_find(compilation->compiler ? compilation->compiler : tr_compiler_name());
    if (!compiler)
        return tr_fail(TR_INTERNAL,
                       "cannot find the C++ compiler %s: install it, or name another in TOPROPE_CXX",
                       tr_compiler_name());
    TR_TRY(builds_folder(&builds));
    job self = {compilation, builds, compiler, hash_command(compilation, compiler)};
    TR_AUTO_FREE char *list = tr_format("%s/%s.d", builds, self.key.hex);
    if (find_output(&self, list, path))
        return TR_OK;
    TR_TRY(tr_cache_trim(builds));
    return compile_once(&self, list, path);
}

/* gcc and g++ behind the build cache, so that `toprope run` compiles and links only what has changed.
 *
 * A miss runs the command as it is, and asks the preprocessor and the linker which files they read. The cache
 * keeps the command's messages, its output and its rules for make as one file. A command that does anything
 * else is just run. */
#include "base/file.h"
#include "base/install.h"
#include "base/pattern.h"
#include "base/process.h"
#include "base/text_files.h"
#include "compile/cache.h"
#include "compile/compiler.h"
#include "tools/toolkit/programs/tools.h"
#include "tools/toolkit/toolkit.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DOES_MORE                                                                                            \
    "^(@.*|-|-[vES]|-###|-M|-MM|-o.+|-MF.+|--.*|-[Bx].*|-Wp,.*|-Wa,.*|-X(assembler|preprocessor)|-m(arch|"   \
    "tune|cpu)=native|"                                                                                      \
    "-(save-temps|print|dump|specs|time|aux|wrapper|gsplit).*|"                                              \
    "-f(dump|plugin|profile|test-cov|stack-usage|callgraph|opt-info|save|syntax|module|lto|use-ld).*|"       \
    "(-Wl,.*)?-(-dependency-file|Map|-out-implib).*|.*\\.(h|hh|hpp|hxx|s))$"

/* The first four hold folders in which the compiler looks for files. */
static const char *const variables[] = {"CPATH",         "C_INCLUDE_PATH",  "CPLUS_INCLUDE_PATH",
                                        "LIBRARY_PATH",  "LD_LIBRARY_PATH", "LD_RUN_PATH",
                                        "COMPILER_PATH", "GCC_EXEC_PREFIX", "SOURCE_DATE_EPOCH",
                                        "LANG",          "LC_ALL",          "LC_MESSAGES"};

enum {
    SEARCH_VARIABLES = 4
};

typedef enum part {
    MESSAGES,
    OUTPUT,
    RULES,
    PARTS
} part;

typedef struct command {
    const tr_strings *words;
    const char *paths[PARTS]; /* NULL for a part that is no file */
    bool links;
    tr_strings named; /* the files among its arguments */
    int exit_code;    /* -1 until it has run */
    tr_text messages;
} command;

bool tr_compiler_words_suit_cache(const tr_strings *words) {
    TR_AUTO_TEXT lines = {0};
    /* Case tells -S from -s and -M from -m, and patterns ignore it. */
    for (size_t i = 0; i < words->count; i++)
        if (!tr_is_one_of(words->items[i], "-s -e -m -O0 -O1 -O2 -O3 -Os -Og -Ofast"))
            tr_text_add(&lines, "%s\n", words->items[i]);
    return !tr_pattern_matches(DOES_MORE, lines.data);
}

static bool understand(command *self) {
    const tr_strings *words = self->words;
    self->links = !tr_strings_contain(words, "-c");
    self->paths[OUTPUT] = self->links ? "a.out" : NULL;
    for (size_t i = 1; i < words->count; i++) {
        const char *word = words->items[i];
        if (strcmp(word, "-o") == 0 || strcmp(word, "-MF") == 0)
            self->paths[word[1] == 'o' ? OUTPUT : RULES] = words->items[++i];
        else if (strcmp(word, "-MT") == 0 || strcmp(word, "-MQ") == 0)
            i++;
        else if (*word != '-' && tr_file_exists(word) && !tr_file_is_folder(word))
            tr_strings_add(&self->named, "%s", word);
    }
    bool lists_all = tr_strings_contain(words, "-MD");
    return self->named.count && self->paths[OUTPUT] && !tr_output_is_stream(self->paths[OUTPUT]) &&
           tr_compiler_words_suit_cache(words) && !tr_strings_contain(words, "-MMD") &&
           lists_all == (self->paths[RULES] != NULL) && !(lists_all && self->named.count > 1);
}

/* Adds a file's prerequisites, and leaves out its targets. */
static bool add_prerequisites(tr_text *list, const char *path) {
    TR_AUTO_TEXT rules = {0};
    if (tr_file_read(path, SIZE_MAX / 2, &rules) != TR_OK)
        return false;
    for (char *rest = rules.data, *line, *last = ""; (line = strsep(&rest, "\n")); last = line) {
        const char *names = tr_ends_with(last, "\\") ? line : strchr(line, ':') ? strchr(line, ':') + 1 : "";
        tr_text_add(list, " %s\n", names);
    }
    return true;
}

static tr_status list_inputs(const command *self, const char *scratch, const char *headers,
                             const char *libraries) {
    TR_AUTO_TEXT list = {0};
    tr_text_add(&list, "output:");
    for (size_t i = 0; i < self->named.count; i++) {
        if (strpbrk(self->named.items[i], " #$\\\n"))
            return TR_INTERNAL;
        tr_text_add(&list, " %s", self->named.items[i]);
    }
    add_prerequisites(&list, self->paths[RULES] ? self->paths[RULES] : headers); /* none without a source */
    if (self->links && !add_prerequisites(&list, libraries))
        return TR_INTERNAL;
    TR_AUTO_FREE char *path = tr_format("%s/" TR_CACHE_LIST, scratch);
    return tr_file_write(path, list.data, list.length);
}

/* Each part follows its length. */
static tr_status pack(const command *self, const char *bundle) {
    TR_AUTO_TEXT all = {0};
    for (part each = 0; each < PARTS; each++) {
        TR_AUTO_TEXT file = {0};
        if (self->paths[each])
            TR_TRY(tr_file_read(self->paths[each], SIZE_MAX / 2, &file));
        const tr_text *bytes = each == MESSAGES ? &self->messages : &file;
        tr_text_add_bytes(&all, &bytes->length, sizeof bytes->length);
        tr_text_add_bytes(&all, bytes->length ? bytes->data : "", bytes->length);
    }
    return tr_file_write(bundle, all.data, all.length);
}

static tr_status unpack(command *self, const char *bundle) {
    TR_AUTO_TEXT all = {0};
    TR_TRY(tr_file_read(bundle, SIZE_MAX / 2, &all));
    const char *at = all.data;
    for (part each = 0; each < PARTS; each++) {
        size_t length;
        memcpy(&length, at, sizeof length);
        at += sizeof length;
        if (each == MESSAGES)
            tr_text_add_bytes(&self->messages, at, length);
        if (self->paths[each]) {
            unlink(self->paths[each]);
            TR_TRY(tr_file_write(self->paths[each], at, length));
        }
        at += length;
    }
    mode_t barred = umask(0);
    umask(barred);
    if (self->links)
        chmod(self->paths[OUTPUT], 0777 & ~barred);
    self->exit_code = 0;
    return TR_OK;
}

static tr_status make(void *context, const char *scratch, const char *bundle, tr_text *unused) {
    (void)unused;
    command *self = context;
    TR_AUTO_FREE char *headers = tr_format("%s/headers", scratch),
                      *libraries = tr_format("%s/libraries", scratch);
    TR_AUTO_FREE char *variable = tr_format("SUNPRO_DEPENDENCIES=%s", headers);
    if (strchr(scratch, ' ')) /* the variable would end there */
        return TR_INTERNAL;
    TR_AUTO_STRINGS words = {0};
    tr_strings_extend(&words, self->words, 0);
    if (self->links) {
        tr_strings_add(&words, "-Xlinker");
        tr_strings_add(&words, "--dependency-file=%s", libraries);
    }
    tr_process process = {.arguments = words.items,
                          .environment = (char *[]){variable, "DEPENDENCIES_OUTPUT", NULL},
                          .capture = TR_CAPTURE_BOTH};
    TR_TRY(tr_process_run(&process));
    tr_text_free(&self->messages);
    self->messages = process.output;
    self->exit_code = process.exit_code;
    if (process.exit_code)
        return TR_FAILED;
    TR_TRY(list_inputs(self, scratch, headers, libraries));
    return pack(self, bundle);
}

/* The cache looks for files that hide others in the folders of -I, so every searched folder is given as one.
 */
static tr_strings key_of(const tr_strings *words) {
    tr_strings key = {0};
    tr_strings_extend(&key, words, 0);
    for (size_t i = 1; i < words->count; i++) {
        const char *word = words->items[i];
        if (tr_is_one_of(words->items[i - 1], "-L -isystem -iquote"))
            tr_strings_add(&key, "-I%s", word);
        else if (tr_starts_with(word, "-L") && word[2])
            tr_strings_add(&key, "-I%s", word + 2);
    }
    for (size_t i = 0; i < TR_LENGTH(variables); i++) {
        TR_AUTO_STRINGS values = tr_split(getenv(variables[i]), ":");
        tr_strings_add(&key, "%s=", variables[i]);
        for (size_t k = 0; k < values.count; k++)
            tr_strings_add(&key, "%s%s", i < SEARCH_VARIABLES ? "-I" : "", values.items[k]);
    }
    return key;
}

int tr_cached_compiler_run(const tr_strings *words) {
    command self = {words, .exit_code = -1};
    TR_AUTO_FREE char *here = tr_path_absolute("."), *bundle = NULL;
    /* CMake's trials have a new folder each time. */
    if (!strstr(here, "/CMakeFiles/CMakeScratch/") && !strstr(here, "/CMakeFiles/CMakeTmp") &&
        understand(&self)) {
        TR_AUTO_STRINGS key = key_of(words);
        tr_compilation compilation = {self.paths[OUTPUT],
                                      here,
                                      &key,
                                      ".made",
                                      .names_folder = true,
                                      .compiler = words->items[0],
                                      .make = make,
                                      .context = &self};
        if (tr_cache_compile(&compilation, &bundle) == TR_OK && self.exit_code < 0)
            unpack(&self, bundle);
    }
    if (self.exit_code >= 0 && self.messages.length)
        fwrite(self.messages.data, 1, self.messages.length, stderr);
    tr_text_free(&self.messages);
    tr_strings_free(&self.named);
    return self.exit_code;
}

/* Toprope's own compilations have their cache already. */
tr_status tr_environment_cache_compilers(const char *home) {
    TR_AUTO_FREE char *folder = tr_format("%s/" TR_CACHED_COMPILERS_FOLDER, home),
                      *own = tr_process_find(tr_compiler_name());
    TR_AUTO_FREE char *tool = tr_format("%s/lib/toolkit-tool", tr_install_prefix());
    TR_AUTO_STRINGS names = tr_split(TR_CACHED_COMPILERS, " ");
    TR_TRY(tr_folder_create(folder));
    for (size_t i = 0; i < names.count; i++) {
        TR_AUTO_FREE char *real = tr_process_find(names.items[i]),
                          *link = tr_format("%s/%s", folder, names.items[i]);
        if (real && symlink(tool, link) != 0)
            return tr_fail(TR_BAD_INPUT, "cannot create %s: %s", link, strerror(errno));
    }
    if (own)
        setenv("TOPROPE_CXX", own, 1);
    tr_environment_prepend("PATH", folder);
    return TR_OK;
}

bool tr_environment_caches_compilers(void) {
    return getenv("PATH") && strstr(getenv("PATH"), "/" TR_CACHED_COMPILERS_FOLDER ":");
}

#include "base/catalogue.h"

#include "base/install.h"
#include "base/text.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#define MO_MAGIC 0x950412de

/* "The Format of GNU MO Files", in gettext's manual. */
typedef struct mo_header {
    uint32_t magic, revision, count, originals, translations;
} mo_header;

typedef struct mo_string {
    uint32_t length, offset;
} mo_string;

static const struct {
    const char *locales, *folder, *language;
} languages[] = {{"zh zh_CN zh_SG zh_Hans zh_Hans_CN zh-CN zh-Hans", "zh_CN", "zh-CN"}};

static tr_catalogue catalogue = {"en"};

/* NULL if the file is damaged. */
static const char *string_at(const char *file, size_t size, size_t table, size_t index) {
    mo_string string;
    size_t at = table + index * sizeof string;
    if (at + sizeof string > size)
        return NULL;
    memcpy(&string, file + at, sizeof string);
    size_t end = (size_t)string.offset + string.length;
    return end < size && !file[end] ? file + string.offset : NULL;
}

/* It calls nothing that can fail through tr_fail, whose message may be the one to be translated. */
static void read_entries(const char *folder) {
    TR_AUTO_FREE char *path =
        tr_format("%s/share/toprope/locale/%s/LC_MESSAGES/toprope.mo", tr_install_prefix(), folder);
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return;
    struct stat about;
    size_t size = fstat(fileno(stream), &about) == 0 ? (size_t)about.st_size : 0;
    void *file =
        size < sizeof(mo_header) ? MAP_FAILED : mmap(NULL, size, PROT_READ, MAP_PRIVATE, fileno(stream), 0);
    fclose(stream);
    const mo_header *header = file;
    for (size_t i = 0; file != MAP_FAILED && header->magic == MO_MAGIC && i < header->count; i++) {
        tr_catalogue_entry entry = {string_at(file, size, header->originals, i),
                                    string_at(file, size, header->translations, i)};
        if (!entry.english || !entry.translation)
            break;
        if (*entry.english && strcmp(entry.english, entry.translation) != 0)
            *TR_APPEND(&catalogue.entries) = entry;
    }
}

/* The first of the variables that is not empty, or "". */
static const char *first_value(const char *variables) {
    TR_AUTO_STRINGS names = tr_split(variables, " ");
    for (size_t i = 0; i < names.count; i++) {
        const char *value = getenv(names.items[i]);
        if (value && *value)
            return value;
    }
    return "";
}

/* A terminal in GBK would make nonsense of the catalogue. */
static bool shows_utf8(void) {
    const char *codeset = strchr(first_value("LC_ALL LC_CTYPE LANG"), '.');
    return !codeset || strncasecmp(codeset, ".utf", strlen(".utf")) == 0;
}

/* Locales with colons between them, the best first. As with gettext, the C locale turns LANGUAGE off. */
static const char *wanted_locales(void) {
    const char *own = first_value(TR_LANGUAGE_VARIABLE), *locale = first_value("LC_ALL LC_MESSAGES LANG");
    if (*own || tr_is_one_of(locale, "C POSIX") || !shows_utf8())
        return own;
    return first_value("LANGUAGE LC_ALL LC_MESSAGES LANG");
}

static void load(void) {
    TR_AUTO_STRINGS wanted = tr_split(wanted_locales(), ":");
    for (size_t i = 0; i < wanted.count; i++) {
        const char *name = wanted.items[i];
        if (tr_bytes_are_one_of(name, strcspn(name, "_-.@"), "en C POSIX"))
            return;
        for (size_t k = 0; k < TR_LENGTH(languages); k++) {
            if (tr_bytes_are_one_of(name, strcspn(name, ".@"), languages[k].locales))
                read_entries(languages[k].folder);
            if (catalogue.entries.count) {
                catalogue.language = languages[k].language;
                return;
            }
        }
    }
}

const tr_catalogue *tr_user_catalogue(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return &catalogue;
}

static int compare_with_entry(const void *english, const void *entry) {
    return strcmp(english, ((const tr_catalogue_entry *)entry)->english);
}

const char *tr_gettext(const char *english) {
    if (!tr_user_catalogue()->entries.count)
        return english;
    const tr_catalogue_entry *entry =
        bsearch(english, catalogue.entries.items, catalogue.entries.count, sizeof *entry, compare_with_entry);
    return entry ? entry->translation : english;
}

void tr_keep_children_in_english(void) {
    tr_user_catalogue();
    setenv(TR_LANGUAGE_VARIABLE, "en", 1);
}

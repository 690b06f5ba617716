#include "tools/judge/sheet.h"

#include "base/clock.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/install.h"
#include "base/text_files.h"
#include "compile/cache.h"
#include "report/json.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    KEPT_MEBIBYTES = 2048,
    LEAST_SECONDS = 60,
    ABANDONED_SECONDS = 3600
};

void tr_sheet_free(tr_sheet *sheet) {
    if (sheet->data)
        munmap(sheet->data, sheet->bytes);
    json_decref(sheet->index);
    *sheet = (tr_sheet){0};
}

const uint8_t *tr_sheet_at(const tr_sheet *sheet, const json_t *place, uint64_t *bytes) {
    uint64_t offset = (uint64_t)json_integer_value(json_array_get(place, 0));
    *bytes = (uint64_t)json_integer_value(json_array_get(place, 1));
    return place && sheet->data && offset <= sheet->bytes && *bytes <= sheet->bytes - offset
               ? sheet->data + offset
               : NULL;
}

static bool read_whole(const char *path, tr_sheet *sheet) {
    struct stat file;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    size_t bytes = fstat(descriptor, &file) == 0 ? (size_t)file.st_size : 0, done = 0;
    void *data = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data != MAP_FAILED) {
        *sheet = (tr_sheet){data, bytes};
        madvise(data, bytes, MADV_HUGEPAGE);
        for (ssize_t length;
             done < bytes && (length = read(descriptor, sheet->data + done, bytes - done)) > 0;)
            done += (size_t)length;
    }
    futimens(descriptor, NULL);
    close(descriptor);
    uint64_t length;
    if (done != bytes || bytes < sizeof length)
        return false;
    memcpy(&length, sheet->data + bytes - sizeof length, sizeof length);
    if (length <= bytes - sizeof length)
        sheet->index = json_loadb((char *)sheet->data + bytes - sizeof length - length, length, 0, NULL);
    return sheet->index;
}

/* A sheet's name is its key and then the digest of its contents, so one that was changed is made again. */
static bool find(const char *store, const char *key, tr_sheet *sheet) {
    TR_AUTO_STRINGS names = {0};
    tr_folder_list(store, &names);
    for (size_t i = 0; i < names.count; i++) {
        TR_AUTO_FREE char *path = tr_format("%s/%s", store, names.items[i]);
        if (!tr_starts_with(names.items[i], key) || names.items[i][strlen(key)] != '-')
            continue;
        if (read_whole(path, sheet) && tr_ends_with(path, tr_digest_of(sheet->data, sheet->bytes).hex))
            return true;
        tr_sheet_free(sheet);
        unlink(path);
    }
    return false;
}

/* Sheets are large and soon made again, so they have a limit of their own, which holds at once. */
static void make_room(const char *store, uint64_t needed) {
    for (;;) {
        TR_AUTO_STRINGS names = {0};
        TR_AUTO_FREE char *oldest = NULL;
        uint64_t total = needed;
        time_t earliest = 0;
        tr_folder_list(store, &names);
        for (size_t i = 0; i < names.count; i++) {
            TR_AUTO_FREE char *path = tr_format("%s/%s", store, names.items[i]);
            struct stat file;
            if (stat(path, &file) != 0)
                continue;
            if (!S_ISREG(file.st_mode) || tr_ends_with(path, ".lock")) {
                if (time(NULL) - file.st_mtime > ABANDONED_SECONDS)
                    tr_folder_remove(path);
                continue;
            }
            total += (uint64_t)file.st_size;
            if (!oldest || file.st_mtime < earliest) {
                free(oldest);
                oldest = tr_strdup(path);
                earliest = file.st_mtime;
            }
        }
        if (total <= (uint64_t)KEPT_MEBIBYTES << 20 || !oldest || unlink(oldest) != 0)
            return;
    }
}

static tr_status make(tr_court *court, json_t *job, const char *store, const char *key, tr_sheet *sheet) {
    TR_AUTO_REMOVE char *folder = NULL;
    TR_TRY(tr_folder_create_temporary(store, &folder));
    TR_AUTO_FREE char *draft = tr_format("%s/sheet", folder);
    json_object_update_new(job, json_pack("{so so si}", "folder", tr_json_text(folder), "path",
                                          tr_json_text(draft), "threads", (int)court->threads));
    double seconds = TR_MAX(court->options->settings->timeout_seconds, LEAST_SECONDS);
    tr_job_ending ending;
    TR_TRY(tr_interpreter_do(&court->python, job,
                             &(tr_limits){tr_clock_seconds() + seconds, court->options->memory_bytes},
                             &ending));
    TR_AUTO_FREE char *complaint = tr_text_file_read(folder, "complaint");
    if (ending.excess)
        return tr_fail(TR_BAD_INPUT,
                       "the task's reference needs more time or memory than a candidate may have");
    if (ending.signal || ending.exit_code || !read_whole(draft, sheet))
        return tr_fail(TR_BAD_INPUT, "the task fails: %s",
                       ending.signal ? strsignal(ending.signal) : complaint);
    make_room(store, sheet->bytes);
    TR_AUTO_FREE char *path = tr_format("%s/%s-%s", store, key, tr_digest_of(sheet->data, sheet->bytes).hex);
    rename(draft, path);
    return TR_OK;
}

static tr_digest key_of(const tr_court *court, const char *task, const json_t *job) {
    static const char *const makers[] = {"task", "large", "shapes", "sheets", "reference"};
    TR_AUTO_FREE char *asked = json_dumps(job, JSON_SORT_KEYS);
    TR_AUTO_TEXT text = {0};
    tr_text_add(&text, "%s %s %s", asked, tr_digest_of_file(task).hex,
                tr_field_text(court->python.facts, "version"));
    for (size_t i = 0; i < TR_LENGTH(makers); i++) {
        TR_AUTO_FREE char *path = tr_format("%s/share/toprope/judge/%s.py", tr_install_prefix(), makers[i]);
        tr_text_add(&text, " %s", tr_digest_of_file(path).hex);
    }
    return tr_digest_of(text.data, text.length);
}

tr_status tr_sheet_fetch(tr_court *court, const char *task, tr_sheet_kind kind, json_t *members,
                         tr_sheet *sheet) {
    double start = tr_clock_seconds();
    json_auto_t *job =
        json_pack("{ss sb sb sf sf}", "job", kind == TR_SHEET_PLAN ? "plan" : "sheet", "is_thorough",
                  kind == TR_SHEET_THOROUGH, "is_outline", kind == TR_SHEET_OUTLINE, "atol",
                  court->options->atol, "rtol", court->options->rtol);
    if (members)
        json_object_update_new(job, members);
    TR_AUTO_FREE char *cache = NULL;
    TR_TRY(tr_interpreter_await(&court->python));
    TR_TRY(tr_cache_folder(&cache));
    TR_AUTO_FREE char *store = tr_format("%s/sheets", cache);
    TR_TRY(tr_folder_create(store));
    tr_digest key = key_of(court, task, job);
    json_object_set_new(job, "task", tr_json_text(task));

    /* Whoever comes second waits, and then finds the first one's. */
    TR_AUTO_FREE char *lock_path = tr_format("%s/%s.lock", store, key.hex);
    int lock = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    flock(lock, LOCK_EX);
    tr_status status = find(store, key.hex, sheet) ? TR_OK : make(court, job, store, key.hex, sheet);
    unlink(lock_path);
    if (lock >= 0)
        close(lock);
    court->limits.deadline += tr_clock_seconds() - start;
    return status;
}

#include "tools/run/transcript.h"
#include "base/pattern.h"

#include <ctype.h>
#include <string.h>

enum {
    PIECE_BYTES = 1024, /* a longer line is read in pieces */
    CMAKE_WARNING_LINES = 40,
    MAX_PRAISES = 64,
    MAX_CHECKSUMS = 256,
    CHECKSUM_DIGITS = 32
};

#define MISSING_MODULE ": No module named "

static void keep_first(char **kept, const char *line) {
    if (!*kept)
        *kept = tr_strdup(line);
}

static void remove_colours(char *line) {
    char *to = line;
    for (const char *from = line; *from;) {
        if (from[0] == '\033' && from[1] == '[') {
            from += 2 + strspn(from + 2, "0123456789;?");
            from += *from != '\0';
        } else {
            *to++ = *from++;
        }
    }
    *to = '\0';
}

/* What setuptools, ninja and pip say of their work, whose files and flags may be named after errors. */
static bool is_packaging(const char *line) {
    const char *word = line + strspn(line, " ");
    if (*word == '[')
        word += strspn(word, "[]/ 0123456789");
    return tr_bytes_are_one_of(
               word, strcspn(word, " "),
               "adding bisheng Building byte-compiling c++ ccache copying Copying Created creating g++ "
               "gcc installing Installing Preparing Processing reading removing Successfully writing") &&
           tr_pattern_matches(
               " -[IL]|(^| |')(build|dist)/|\\.(egg|dist)-info|\\.whl|^adding '[^ ]+'$|"
               "^ *(Successfully (installed|built)|Installing collected|Created wheel)|'done'$",
               line) &&
           !strstr(line, "error: ");
}

static bool is_build_progress(const char *line) {
    const char *percent = line + (*line == '[') + strspn(line + (*line == '['), " 0123456789");
    return is_packaging(line) || tr_starts_with(line, "-- ") ||
           tr_starts_with(line, "Not searching for unused") ||
           (*line == '[' && (tr_starts_with(percent, "%] Buil") || tr_starts_with(percent, "%] Linking") ||
                             tr_starts_with(percent, "%] Generating"))) ||
           strstr(line, "]: Entering directory") || strstr(line, "]: Leaving directory");
}

static bool is_warning(const char *line) {
    return strstr(line, ": warning: ") || strstr(line, ": note: ") ||
           (strstr(line, "Warning") && (strstr(line, ".py:") || tr_starts_with(line, "CMake ")));
}

/* TensorFlow's and PyTorch's, as in "I0000 00:00:1.5 port.cc:153] ..." and "2025-01-01 10:00:00.5: I
 * port.cc:153] ..." */
static bool is_library_log(const char *line) {
    const char *place = strstr(line, ".cc:");
    if (!place && strchr("IW", *line) && isdigit((unsigned char)line[1]))
        place = strstr(line, ".py:");
    return place && place[4 + strspn(place + 4, "0123456789")] == ']' && *line != '[';
}

/* What compilers, CMake and Python warn of, with the indented lines that follow, and commands that a shell
 * traces. */
static bool is_quotation(tr_transcript *self, const char *line) {
    /* setuptools puts the text of a warning between two of these. */
    if (strcmp(line, "!!") == 0 && (self->is_in_banner || self->warning_lines > 0)) {
        self->is_in_banner = !self->is_in_banner;
        self->warning_lines = 1;
        return true;
    }
    if (self->is_in_banner && *line == ' ')
        return true;
    self->is_in_banner = false;
    const char *gutter = line + strspn(line, " 0123456789");
    bool continues = self->warning_lines > 0 && tr_starts_with(line, "  "), warns = is_warning(line);
    /* Python quotes one line of source, and a verifier's own output may be indented too. */
    self->warning_lines = warns       ? tr_starts_with(line, "CMake ") ? CMAKE_WARNING_LINES : 1
                          : continues ? self->warning_lines - 1
                                      : 0;
    return warns || continues || is_library_log(line) ||
           (*line == ' ' && gutter[0] == '|' && gutter - line >= 6) ||
           (*line == '+' && line[strspn(line, "+")] == ' ') || strstr(line, ": In ");
}

static bool is_python_exception(const char *line) {
    const char *end = line;
    while (isalpha((unsigned char)*end) || *end == '_' || *end == '.')
        end++;
    size_t length = (size_t)(end - line);
    return (*end == ':' || *end == '\0') && ((length > 5 && tr_starts_with(end - 5, "Error")) ||
                                             (length >= 9 && tr_starts_with(end - 9, "Exception")));
}

/* "file:12:3: error: " */
static bool is_source_error(const char *line) {
    const char *error = strstr(line, ": error: ");
    error = error ? error : strstr(line, ": fatal error: ");
    return error && error > line && isdigit((unsigned char)error[-1]);
}

static void note_build_trouble(tr_transcript *self, const char *line) {
    const char *found;
    if (self->compile_error && tr_starts_with(self->compile_error, "CMake Error") &&
        !strchr(self->compile_error, '\n') && *line == ' ') {
        TR_AUTO_FREE char *heading = self->compile_error;
        self->compile_error = tr_format("%s\n%s", heading, line);
    }
    if (is_source_error(line)) {
        keep_first(&self->compile_error, line);
        keep_first(&self->source_error, line);
        if (strstr(line, "op_host/") || strstr(line, "op_kernel/"))
            keep_first(&self->operator_error, line);
    } else if (tr_starts_with(line, "CMake Error") || strstr(line, "undefined reference to") ||
               strstr(line, "ld: cannot find")) {
        keep_first(&self->compile_error, line);
    }
    if ((found = strstr(line, "Toprope does not support")))
        keep_first(&self->unsupported, found);
    /* An import's traceback quotes the name, and `python -m` does not. */
    if (!self->missing_module && (found = strstr(line, MISSING_MODULE)) &&
        (tr_starts_with(line, "ModuleNotFoundError") ||
         memmem(line, (size_t)(found - line), "/python", strlen("/python")))) {
        found += strlen(MISSING_MODULE);
        found += *found == '\'';
        self->missing_module = tr_format("%.*s", (int)strcspn(found, ".'"), found);
    }
    if (!self->complaint && (self->words.kinds & TR_WORD_ERROR || strstr(line, "not found") ||
                             strstr(line, "denied") || strstr(line, "No such")))
        keep_first(&self->complaint, line);
}

/* Some scripts only print md5sum of the output beside that of the golden file. */
static void note_checksum(tr_transcript *self, const char *line) {
    if (strspn(line, "0123456789abcdef") != CHECKSUM_DIGITS || !tr_starts_with(line + CHECKSUM_DIGITS, "  "))
        return;
    const char *slash = strrchr(line, '/'), *name = slash ? slash + 1 : line + CHECKSUM_DIGITS + 2;
    tr_strings *sums = strstr(name, "golden")        ? &self->golden_sums
                       : tr_starts_with(name, "out") ? &self->output_sums
                                                     : NULL;
    if (sums && sums->count < MAX_CHECKSUMS)
        tr_strings_add(sums, "%.*s", CHECKSUM_DIGITS, line);
}

static void note_claim(tr_transcript *self, const char *line, tr_claim claim) {
    uint16_t bucket = (uint16_t)(self->words.shape >> 32);
    if (!self->shapes)
        self->shapes = tr_alloc(TR_SHAPE_BUCKETS, sizeof *self->shapes);
    uint32_t count = ++self->shapes[bucket];
    uint32_t before = self->original && self->original->shapes ? self->original->shapes[bucket] : 0;
    if (before > 0 && count > before) {
        keep_first(&self->multiplied, line);
        if (claim >= TR_CLAIM_DOUBT)
            keep_first(&self->multiplied_failure, line);
    }
    if (claim >= TR_CLAIM_DOUBT)
        keep_first(claim == TR_CLAIM_FAIL ? &self->failure : &self->doubt, line);
    if (claim != TR_CLAIM_PASS)
        return;
    for (size_t i = 0; i < self->praises.count; i++)
        if (self->praises.items[i].bucket == bucket)
            return;
    /* The last place is for the latest, since the verdict comes at the end. */
    if (self->praises.count == MAX_PRAISES)
        free(self->praises.items[--self->praises.count].line);
    tr_praise *praise = TR_APPEND(&self->praises);
    praise->bucket = bucket;
    keep_first(&praise->line, line + strspn(line, " "));
}

static void read_line(tr_transcript *self, char *line) {
    remove_colours(line);
    bool is_progress = is_build_progress(line);
    self->warning_lines = is_progress ? 0 : self->warning_lines;
    if (!*line || is_progress)
        return;
    char **shown = &self->last_lines[self->line_count++ % TR_SHOWN_LINES];
    free(*shown);
    *shown = tr_strdup(line);
    if (is_quotation(self, line))
        return;

    tr_words_read(line, &self->words);
    note_build_trouble(self, line);
    note_checksum(self, line);
    tr_progress before = self->progress;
    note_claim(self, line,
               is_python_exception(line) ? TR_CLAIM_FAIL : tr_claim_of(&self->words, &self->progress));
    if (self->progress.done != before.done) {
        free(self->progress_line);
        self->progress_line = tr_strdup(line);
    }
}

/* A long line is cut after a number, where that parts no phrase. */
static void read_piece(tr_transcript *self) {
    tr_text *pending = &self->pending;
    size_t cut = pending->length - 1;
    while (cut > PIECE_BYTES / 2 &&
           !(isdigit((unsigned char)pending->data[cut - 1]) && strchr(" ,\t", pending->data[cut])))
        cut--;
    char next = pending->data[cut];
    pending->data[cut] = '\0';
    read_line(self, pending->data);
    pending->data[cut] = next;
    pending->length -= cut;
    memmove(pending->data, pending->data + cut, pending->length + 1);
}

static void end_line(tr_transcript *self) {
    if (self->pending.length)
        read_line(self, self->pending.data);
    self->pending.length = 0;
}

void tr_transcript_add(tr_transcript *transcript, const char *bytes, size_t length) {
    for (const char *end = bytes + length; bytes < end;) {
        size_t room = TR_MIN((size_t)(end - bytes), PIECE_BYTES - transcript->pending.length), taken = 0;
        while (taken < room && bytes[taken] != '\n' && bytes[taken] != '\r' && bytes[taken] != '\0')
            taken++;
        tr_text_add_bytes(&transcript->pending, bytes, taken);
        bytes += taken + (taken < room);
        if (taken < room)
            end_line(transcript);
        else if (transcript->pending.length == PIECE_BYTES)
            read_piece(transcript);
    }
}

void tr_transcript_finish(tr_transcript *transcript) {
    end_line(transcript);
    if (transcript->progress.done < transcript->progress.total)
        keep_first(&transcript->failure, transcript->progress_line);
    if (transcript->golden_sums.count == 0 || transcript->output_sums.count == 0)
        return;
    bool agree = true;
    for (size_t i = 0; i < transcript->golden_sums.count; i++)
        agree &= tr_strings_contain(&transcript->output_sums, transcript->golden_sums.items[i]);
    const char *line = agree ? "the checksums of the output and the golden data agree"
                             : "the checksums of the output and the golden data differ";
    tr_words_read(line, &transcript->words);
    note_claim(transcript, line, agree ? TR_CLAIM_PASS : TR_CLAIM_DOUBT);
    tr_strings_free(&transcript->golden_sums);
    tr_strings_free(&transcript->output_sums);
}

const char *tr_transcript_lost_praise(const tr_transcript *spoiled) {
    const tr_transcript *original = spoiled->original;
    const char *lost = NULL;
    for (size_t i = 0; i < original->praises.count; i++) {
        const tr_praise *praise = &original->praises.items[i];
        bool plainer = !lost || (!strcasestr(lost, "pass") && strcasestr(praise->line, "pass"));
        if (plainer &&
            (spoiled->shapes ? spoiled->shapes[praise->bucket] : 0) < original->shapes[praise->bucket])
            lost = praise->line;
    }
    return lost;
}

void tr_transcript_free(tr_transcript *transcript) {
    char *lines[] = {transcript->failure,        transcript->doubt,
                     transcript->multiplied,     transcript->multiplied_failure,
                     transcript->compile_error,  transcript->source_error,
                     transcript->operator_error, transcript->complaint,
                     transcript->unsupported,    transcript->missing_module,
                     transcript->progress_line,  transcript->pending.data};
    for (size_t i = 0; i < TR_LENGTH(lines); i++)
        free(lines[i]);
    for (size_t i = 0; i < TR_SHOWN_LINES; i++)
        free(transcript->last_lines[i]);
    for (size_t i = 0; i < transcript->praises.count; i++)
        free(transcript->praises.items[i].line);
    free(transcript->praises.items);
    free(transcript->shapes);
    free(transcript->words.list.items);
    tr_strings_free(&transcript->golden_sums);
    tr_strings_free(&transcript->output_sums);
    *transcript = (tr_transcript){0};
}

#include "base/translate.h"

#include "base/columns.h"
#include "base/message_forms.h"
#include "base/progress.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <string.h>

enum {
    LONGEST_LINE = 1000,
    MOST_PARTS = 5,       /* between semicolons. A line of more is a list, whose parts are read one by one */
    MOST_STEPS = 4 << 20, /* for one line, which otherwise stays English */
    /* A form of fewer words could match by chance, so its arguments may hold no unknown prose. */
    TELLING_WORDS = 4,
    /* A reading's score. The costs only choose between readings that account for the same text. */
    BYTE_GAIN = 16,
    FORM_COST = 8,
    OVERREACH_COST = 4, /* a hole at a form's edge takes in what may lie beside the message */
    JOINT_COST = 1,
    NO_FIT = INT_MIN
};

typedef struct span {
    size_t first, end;
} span;

typedef struct reading {
    int score;
    uint16_t first_end; /* of a row: where its first stretch ends */
    uint16_t form;      /* of a stretch: which candidate, from 1; 0 if it stays as it is */
    bool is_known, leaves_prose;
} reading;

typedef struct line {
    const char *text;
    size_t length, steps;
    TR_LIST(const tr_message_form *) candidates;
    bool *is_joint;            /* for each position: whether two stretches may meet there */
    reading *rows, *stretches; /* for each span */
} line;

/* One way to lay a form over a span. */
typedef struct fit {
    int score;
    bool leaves_prose;
    span arguments[TR_MOST_FORM_ARGUMENTS];
} fit;

static reading read_row(line *self, span whole);
static reading read_stretch(line *self, span whole);

static bool holds(const line *self, span within, const char *part) {
    return memmem(self->text + within.first, within.end - within.first, part, strlen(part));
}

static bool holds_prose(const line *self, span within) {
    for (const char *c = self->text + within.first; c + 2 < self->text + within.end; c++)
        if (islower((uint8_t)c[0]) && c[1] == ' ' && islower((uint8_t)c[2]))
            return true;
    return false;
}

static bool is_literal_at(const line *self, const tr_form_piece *literal, size_t at, size_t end) {
    return literal->length <= end - at && memcmp(self->text + at, literal->text, literal->length) == 0;
}

/* Which candidate, from 1, is this one word; or 0. */
static size_t find_word(const line *self, span word) {
    for (size_t i = 0; i < self->candidates.count; i++) {
        const tr_form_piece *own = self->candidates.items[i]->english.items;
        if (self->candidates.items[i]->is_word && own->length == word.end - word.first &&
            is_literal_at(self, own, word.first, word.end))
            return i + 1;
    }
    return 0;
}

static size_t furthest_end(const line *self, const tr_form_piece *hole, span rest) {
    const char *start = self->text + rest.first;
    if (hole->kind == TR_PIECE_PLURAL)
        return TR_MIN(rest.end, rest.first + (*start == 's'));
    if (hole->kind != TR_PIECE_NUMBER)
        return rest.end;
    char *end;
    strtod(start, &end);
    return TR_MIN(rest.end,
                  rest.first + (tr_starts_with(start, "(nil)") ? strlen("(nil)") : (size_t)(end - start)));
}

static bool may_overreach(const line *self, span argument, reading read) {
    const char *last = argument.end > argument.first ? self->text + argument.end - 1 : "x";
    return (read.first_end && read.first_end < argument.end) || strchr(":;,. ", *last) ||
           holds(self, argument, ": ") || holds(self, argument, "; ") || holds(self, argument, "  ") ||
           holds(self, argument, " [");
}

static reading read_argument(line *self, const tr_message_form *form, size_t index, span argument) {
    const tr_form_piece *hole = &form->english.items[index];
    int length = (int)(argument.end - argument.first);
    if (hole->kind == TR_PIECE_NUMBER || hole->kind == TR_PIECE_PLURAL)
        return (reading){length || hole->kind == TR_PIECE_PLURAL ? 0 : NO_FIT};
    if (hole->kind == TR_PIECE_QUOTED)
        return (reading){0};
    if (hole->kind == TR_PIECE_TERM && find_word(self, argument))
        return (reading){length * BYTE_GAIN};
    bool is_first = index == 0, is_last = index + 1 == form->english.count;
    const char *before = is_first ? " " : hole[-1].text ? hole[-1].text + hole[-1].length - 1 : "";
    const char *after = is_last ? " " : hole[1].text ? hole[1].text : "";
    if (*before == ' ' && *after == ' ' && (!length || self->text[argument.first] == ' '))
        return (reading){NO_FIT};
    reading read = hole->kind == TR_PIECE_TERM ? read_stretch(self, argument) : read_row(self, argument);
    bool is_reason = !is_first && hole[-1].length > 1 && before[-1] == ':'; /* which may be anyone's words */
    read.leaves_prose &= !is_reason;
    if (form->words < TELLING_WORDS && (read.leaves_prose || (hole->kind == TR_PIECE_TERM && !read.form)))
        return (reading){NO_FIT};
    if ((is_first || is_last) && !is_reason && may_overreach(self, argument, read))
        read.score -= OVERREACH_COST;
    /* Of two holes in a row, the second is the one that may be empty. */
    read.score -= !length && !*after ? JOINT_COST : 0;
    return read;
}

/* Lays the pieces from `index` on over `rest` in every way, and keeps the best. */
static void lay(line *self, const tr_message_form *form, size_t index, span rest, fit *sofar, fit *best) {
    if (index == form->english.count) {
        if (rest.first == rest.end && sofar->score > best->score)
            *best = *sofar;
        return;
    }
    const tr_form_piece *piece = &form->english.items[index];
    if (piece->text) {
        if (is_literal_at(self, piece, rest.first, rest.end))
            lay(self, form, index + 1, (span){rest.first + piece->length, rest.end}, sofar, best);
        return;
    }
    bool is_last = index + 1 == form->english.count, left_prose = sofar->leaves_prose;
    size_t needed = 0;
    for (size_t i = index; i < form->english.count; i++)
        needed += form->english.items[i].length;
    if (needed > rest.end - rest.first)
        return;
    size_t furthest = furthest_end(self, piece, (span){rest.first, rest.end - needed});
    for (size_t end = is_last ? rest.end : rest.first; end <= furthest; end++) {
        if (!is_last && !(piece[1].text ? is_literal_at(self, &piece[1], end, rest.end)
                                        : self->is_joint[end] || end == rest.first || end == furthest))
            continue;
        if (++self->steps > MOST_STEPS)
            return;
        reading read = read_argument(self, form, index, (span){rest.first, end});
        if (read.score == NO_FIT)
            continue;
        sofar->arguments[piece->argument] = (span){rest.first, end};
        sofar->score += read.score;
        sofar->leaves_prose = left_prose || read.leaves_prose;
        lay(self, form, index + 1, (span){end, rest.end}, sofar, best);
        sofar->score -= read.score;
    }
}

/* How many bytes its literals have, if they all come in order within the span; else 0. */
static size_t find_literals(const line *self, const tr_message_form *form, span within) {
    size_t bytes = 0;
    const char *at = self->text + within.first, *end = self->text + within.end;
    for (const tr_form_piece *piece = form->english.items; piece < form->english.items + form->english.count;
         piece++) {
        if (!piece->text)
            continue;
        if (!(at = memmem(at, (size_t)(end - at), piece->text, piece->length)))
            return 0;
        at += piece->length;
        bytes += piece->length;
    }
    return bytes;
}

static fit best_fit(line *self, const tr_message_form *form, span whole) {
    size_t bytes = find_literals(self, form, whole);
    fit sofar = {(int)bytes * BYTE_GAIN - FORM_COST}, best = {NO_FIT};
    if (bytes)
        lay(self, form, 0, whole, &sofar, &best);
    return best;
}

static reading read_stretch(line *self, span whole) {
    reading *known = &self->stretches[whole.first * (self->length + 1) + whole.end];
    if (known->is_known)
        return *known;
    reading best = {.is_known = true, .leaves_prose = holds_prose(self, whole)};
    for (size_t i = 0; i < self->candidates.count && self->steps < MOST_STEPS; i++) {
        if (self->candidates.items[i]->is_word)
            continue;
        fit found = best_fit(self, self->candidates.items[i], whole);
        if (found.score > best.score)
            best = (reading){found.score, 0, (uint16_t)(i + 1), true, found.leaves_prose};
    }
    return *known = best;
}

static reading read_row(line *self, span whole) {
    reading *known = &self->rows[whole.first * (self->length + 1) + whole.end];
    if (known->is_known)
        return *known;
    reading best = read_stretch(self, whole);
    best.first_end = (uint16_t)whole.end;
    for (size_t joint = whole.first + 1; joint < whole.end && self->steps < MOST_STEPS; joint++) {
        if (!self->is_joint[joint])
            continue;
        self->steps++;
        reading first = read_stretch(self, (span){whole.first, joint});
        reading rest = read_row(self, (span){joint, whole.end});
        if (first.score + rest.score - JOINT_COST > best.score)
            best = (reading){first.score + rest.score - JOINT_COST, (uint16_t)joint, first.form, true,
                             first.leaves_prose || rest.leaves_prose};
    }
    return *known = best;
}

/* The last character of `text`, or the one before that; or "". */
static const char *character_before(const tr_text *text, const char *end) {
    if (end == text->data)
        return "";
    while (--end > text->data && tr_utf8_continues(*end))
        continue;
    return end;
}

/* Chinese has no spaces between its own characters, and its own punctuation. */
static void add_joined(tr_text *text, const char *bytes, size_t length) {
    static const char *const wide_marks[] = {[':'] = "：", [';'] = "；", [','] = "，"};
    if (!length)
        return;
    const char *last = text->length ? character_before(text, text->data + text->length) : "";
    if (*last == ' ') {
        const char *earlier = character_before(text, last);
        text->length -= *earlier && *earlier != ' ' &&
                        (tr_is_wide_punctuation(bytes) || (tr_is_wide(earlier) && tr_is_wide(bytes)));
    } else if (tr_is_wide(last) && length == 1 && *bytes == '.') {
        bytes = "。", length = strlen(bytes);
    } else if (tr_is_wide(last) && length > 1 && strchr(":;,", bytes[0]) && bytes[1] == ' ') {
        tr_text_add(text, "%s", wide_marks[(uint8_t)bytes[0]]);
        bytes += 2, length -= 2;
    } else if (tr_is_wide(last) && bytes[0] == ' ' && (length == 1 || bytes[1] != ' ') &&
               (tr_is_wide_punctuation(last) || (length > 1 && tr_is_wide(bytes + 1)))) {
        bytes++, length--;
    }
    tr_text_add_bytes(text, bytes, length);
}

static void add_row(tr_text *text, line *self, span whole);

static void add_form(tr_text *text, line *self, const tr_message_form *form, span whole) {
    self->steps = 0;
    fit found = best_fit(self, form, whole);
    tr_form_piece_kind kinds[TR_MOST_FORM_ARGUMENTS] = {0};
    for (size_t i = 0; i < form->english.count; i++)
        if (!form->english.items[i].text)
            kinds[form->english.items[i].argument] = form->english.items[i].kind;
    for (size_t i = 0; i < form->translation.count; i++) {
        const tr_form_piece *piece = &form->translation.items[i];
        span argument = found.arguments[piece->argument];
        tr_form_piece_kind kind = piece->text ? TR_PIECE_LITERAL : kinds[piece->argument];
        size_t word = kind == TR_PIECE_TERM ? find_word(self, argument) : 0;
        if (piece->text)
            add_joined(text, piece->text, piece->length);
        else if (word)
            add_form(text, self, self->candidates.items[word - 1], argument);
        else if (kind == TR_PIECE_TEXT || kind == TR_PIECE_TERM)
            add_row(text, self, argument);
        else if (kind != TR_PIECE_PLURAL)
            tr_text_add_bytes(text, self->text + argument.first, argument.end - argument.first);
    }
}

static void add_row(tr_text *text, line *self, span whole) {
    while (whole.first < whole.end) {
        reading row = read_row(self, whole);
        span first = {whole.first, row.first_end};
        if (row.form)
            add_form(text, self, self->candidates.items[row.form - 1], first);
        else
            add_joined(text, self->text + first.first, first.end - first.first);
        whole.first = first.end;
    }
}

/* Where a form opens or closes with a space, it was added to another text, or another to it. */
static void mark_edge(line *self, const tr_form_piece *piece, bool is_start) {
    if (!piece->text || piece->text[is_start ? 0 : piece->length - 1] != ' ')
        return;
    for (size_t at = 0; at < self->length; at++)
        if (is_literal_at(self, piece, at, self->length))
            self->is_joint[is_start ? at : at + piece->length] = true;
}

/* Stretches meet at punctuation, between a table's columns, and after a name, such as that of a call. */
static void mark_joints(line *self) {
    const char *text = self->text;
    self->is_joint[self->length - 1] = text[self->length - 1] == '.';
    for (size_t at = 1, word = 0; at < self->length; at++) {
        if (text[at] != ' ')
            continue;
        if (strchr(":;,.#", text[at - 1]))
            self->is_joint[at - 1] = self->is_joint[at] = self->is_joint[at + 1] = true;
        self->is_joint[at] |= text[at - 1] != ' ' && strchr(" ([", text[at + 1]);
        self->is_joint[at + 1] |=
            text[at + 1] != ' ' && (text[at - 1] == ' ' || isupper((uint8_t)text[word]));
        word = at + 1;
    }
    for (size_t i = 0; i < self->candidates.count; i++) {
        const tr_form_pieces *pieces = &self->candidates.items[i]->english;
        mark_edge(self, &pieces->items[0], true);
        mark_edge(self, &pieces->items[pieces->count - 1], false);
    }
}

/* "   41 | a line of the user's source" */
static bool is_excerpt(const char *text) {
    const char *margin = text + strspn(text, " ");
    return tr_starts_with(margin + strcspn(margin, " \n"), " | ");
}

static void add_line(tr_text *text, const char *english, size_t length) {
    TR_AUTO_FREE char *own = tr_format("%.*s", (int)length, english);
    line self = {own, length};
    const tr_message_forms *forms = tr_user_message_forms();
    bool is_read = length <= LONGEST_LINE && !is_excerpt(own);
    for (size_t i = 0; is_read && i < forms->count; i++)
        if (find_literals(&self, &forms->items[i], (span){0, length}))
            *TR_APPEND(&self.candidates) = &forms->items[i];
    if (!self.candidates.count) {
        tr_text_add_bytes(text, english, length);
        return;
    }
    self.is_joint = tr_alloc(length + 1, sizeof *self.is_joint);
    self.rows = tr_alloc((length + 1) * (length + 1), sizeof *self.rows);
    self.stretches = tr_alloc((length + 1) * (length + 1), sizeof *self.stretches);
    mark_joints(&self);
    TR_AUTO_TEXT translated = {0};
    read_row(&self, (span){0, length});
    if (self.steps < MOST_STEPS)
        add_row(&translated, &self, (span){0, length});
    else
        tr_text_add_bytes(&translated, english, length);
    tr_text_add_bytes(text, translated.data, translated.length);
    free(self.stretches);
    free(self.rows);
    free(self.is_joint);
    free(self.candidates.items);
}

static bool is_list(const char *english, size_t length) {
    size_t parts = 1;
    for (size_t i = 0; i + 1 < length; i++)
        parts += english[i] == ';' && english[i + 1] == ' ';
    return parts > MOST_PARTS && !is_excerpt(english);
}

static void add_parts(tr_text *text, const char *english, size_t length) {
    for (const char *end = english + length; english < end;) {
        const char *next = memmem(english + 1, (size_t)(end - english - 1), "; ", 2);
        next = next ? next : end;
        TR_AUTO_TEXT part = {0};
        add_line(&part, english, (size_t)(next - english));
        add_joined(text, part.data, part.length);
        english = next;
    }
}

void tr_text_add_translated(tr_text *text, const char *english) {
    int error = errno;
    for (const char *rest = english ? english : ""; *rest;) {
        size_t length = strcspn(rest, "\n"), ending = rest[length] != '\0';
        if (is_list(rest, length))
            add_parts(text, rest, length);
        else
            add_line(text, rest, length);
        tr_text_add_bytes(text, rest + length, ending);
        rest += length + ending;
    }
    errno = error;
}

char *tr_translate(const char *english) {
    tr_text text = {0};
    tr_text_add_translated(&text, english);
    return tr_text_take(&text);
}

void tr_say(FILE *stream, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    TR_AUTO_FREE char *english = tr_vformat(format, arguments);
    va_end(arguments);
    TR_AUTO_FREE char *shown = tr_translate(english);
    fputs(shown, stream);
    tr_progress_postpone();
}

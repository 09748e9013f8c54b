// Splits text into cells and stores each distinct word once, so that Python handles only words.
#include "common.h"
#include "parsing.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    uint32_t hash;
    int32_t word; // 0 while the slot is free
} slot;

typedef struct {
    const uint8_t *text;
    int32_t size, at, line;
    bool ends_cell[256], by_blanks;
    uint64_t seed;
    slot *slots;
    uint32_t mask;
    rp_cells *out;
} splitter;

enum { FIRST_SLOTS = 256, UNCLOSED = -1, NOT_QUOTED = -2 };

static bool is_blank(uint8_t byte) {
    return byte == ' ' || byte == '\t' || byte == '\0';
}

// The end of the text reads as a line feed.
static uint8_t byte_at(const splitter *s, int32_t at) {
    return at < s->size ? s->text[at] : '\n';
}

static int32_t past_padding(const splitter *s, int32_t at) {
    while (is_blank(byte_at(s, at)) && (s->by_blanks || !s->ends_cell[s->text[at]]))
        at++;
    return at;
}

// Copies a quoted cell and returns its length. Text after the closing quote, as in `"Bud" Smith`,
// shows that the quotes are part of the word.
static int32_t copy_quoted(splitter *s, uint8_t *word) {
    int32_t length = 0, breaks = 0, at = s->at + 1;
    for (;; at++) {
        if (at == s->size)
            return UNCLOSED;
        if (s->text[at] == '"') {
            at++;
            if (byte_at(s, at) != '"')
                break;
        }
        breaks += s->text[at] == '\n';
        word[length++] = s->text[at];
    }
    if (!s->by_blanks)
        at = past_padding(s, at);
    if (!s->ends_cell[byte_at(s, at)])
        return breaks ? UNCLOSED : NOT_QUOTED;
    s->at = at;
    s->line += breaks;
    return length;
}

static int32_t copy_plain(splitter *s, uint8_t *word) {
    int32_t length = 0, at = s->at;
    for (; !s->ends_cell[byte_at(s, at)]; at++)
        word[length++] = s->text[at];
    s->at = at;
    return length;
}

static int32_t trim(uint8_t *word, int32_t length) {
    while (length > 0 && (is_blank(word[length - 1]) || word[length - 1] == '\n'))
        length--;
    int32_t first = 0;
    while (first < length && (is_blank(word[first]) || word[first] == '\n'))
        first++;
    if (first > 0)
        memmove(word, word + first, (size_t)(length - first));
    return length - first;
}

static bool double_slots(splitter *s) {
    const uint32_t mask = 2 * s->mask + 1;
    slot *slots = calloc((size_t)mask + 1, sizeof *slots);
    if (!slots)
        return false;
    for (uint32_t old = 0; old <= s->mask; old++) {
        if (s->slots[old].word == 0)
            continue;
        uint32_t at = s->slots[old].hash & mask;
        while (slots[at].word)
            at = (at + 1) & mask;
        slots[at] = s->slots[old];
    }
    free(s->slots);
    s->slots = slots;
    s->mask = mask;
    return true;
}

// The number of the word that was just copied behind the known ones, or -1 without memory.
static int32_t number_word(splitter *s, const uint8_t *word, int32_t length) {
    if (length == 0)
        return 0;
    uint64_t mixed = s->seed;
    for (int32_t at = 0; at < length; at++)
        mixed = ((mixed ^ word[at]) * UINT64_C(0x9E3779B97F4A7C15)) ^ (mixed >> 29U);
    const uint32_t hash = (uint32_t)(mixed >> 32U);
    int32_t *bounds = s->out->bounds;
    uint32_t at = hash & s->mask;
    for (; s->slots[at].word; at = (at + 1) & s->mask) {
        const int32_t known = s->slots[at].word;
        if (s->slots[at].hash == hash && bounds[known + 1] - bounds[known] == length &&
            memcmp(s->out->words + bounds[known], word, (size_t)length) == 0)
            return known;
    }
    const int32_t added = s->out->word_count++;
    bounds[added + 1] = bounds[added] + length;
    s->slots[at] = (slot){hash, added};
    return (uint32_t)added > s->mask / 2 && !double_slots(s) ? -1 : added;
}

// Returns what rp_split_cells does.
static int32_t split_row(splitter *s) {
    rp_cells *out = s->out;
    const int32_t line = s->line;
    int32_t cell = out->starts[out->rows];
    bool any_word = false;
    for (uint8_t end = 0; end != '\n'; cell++) {
        s->at = past_padding(s, s->at);
        uint8_t *word = out->words + out->bounds[out->word_count];
        int32_t length = byte_at(s, s->at) == '"' ? copy_quoted(s, word) : NOT_QUOTED;
        if (length == UNCLOSED)
            return s->line;
        if (length == NOT_QUOTED)
            length = copy_plain(s, word);
        const int32_t number = number_word(s, word, trim(word, length));
        if (number < 0)
            return -1;
        if (s->by_blanks && byte_at(s, past_padding(s, s->at)) == '\n')
            s->at = past_padding(s, s->at);
        end = byte_at(s, s->at++);
        out->cells[cell] = number;
        out->ends[cell] = end;
        any_word = any_word || number > 0;
    }
    s->line++;
    if (any_word) {
        out->lines[out->rows++] = line;
        out->starts[out->rows] = cell;
    }
    return 0;
}

int32_t rp_split_cells(const uint8_t *text, int32_t size, const uint8_t *separators,
                       int32_t separator_count, uint64_t seed, rp_cells *out) {
    splitter s = {.text = text, .size = size, .line = 1, .seed = seed, .out = out};
    for (int32_t at = 0; at < separator_count; at++)
        s.ends_cell[separators[at]] = true;
    s.by_blanks = s.ends_cell[' '];
    s.ends_cell['\t'] |= s.by_blanks;
    s.ends_cell['\n'] = true;
    s.mask = FIRST_SLOTS - 1;
    s.slots = calloc(FIRST_SLOTS, sizeof *s.slots);
    out->rows = out->starts[0] = out->bounds[0] = out->bounds[1] = 0;
    out->word_count = 1;
    int32_t fault = s.slots ? 0 : -1;
    while (fault == 0 && s.at < size)
        fault = split_row(&s);
    free(s.slots);
    return fault;
}

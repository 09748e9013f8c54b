// Splits text into cells and stores each distinct word once, so that Python handles only words.
#include "core/common.h"
#include "parse.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    uint32_t hash;
    int32_t word; // 0 while the slot is free
} slot;

// A cell whose word is copied but not numbered yet.
typedef struct {
    int32_t cell, start, length;
    uint32_t hash;
} pending;

// The words are looked up in batches, so that their cache misses overlap.
enum { FIRST_SLOTS = 256, CACHED_SLOTS = 4096, BATCH = 64, UNCLOSED = -1, NOT_QUOTED = -2 };

typedef struct {
    const uint8_t *text;
    int32_t size, at, line;
    bool ends_cell[256], by_blanks;
    uint64_t seed;
    slot *slots;
    uint32_t mask;
    pending batch[BATCH];
    int32_t waiting, copied; // the size of the batch, and where its words end
    rp_cells *out;
} splitter;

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

static uint32_t hash_of(const uint8_t *word, int32_t length, uint64_t seed) {
    const uint64_t odd = UINT64_C(0x9E3779B97F4A7C15);
    uint64_t mixed = seed + (uint64_t)length * odd;
    for (int32_t at = 0; at < length; at += 4) {
        uint32_t part = 0;
        if (at + 4 <= length)
            memcpy(&part, word + at, 4);
        else
            for (int32_t last = at; last < length; last++)
                part = part << 8U | word[last];
        mixed = ((mixed ^ part) * odd) ^ (mixed >> 29U);
    }
    return (uint32_t)(((mixed ^ (mixed >> 32U)) * odd) >> 32U);
}

// The word's number, or -1 without memory. A new word moves up behind the known ones.
static int32_t number_word(splitter *s, const pending *cell) {
    uint8_t *words = s->out->words;
    int32_t *bounds = s->out->bounds;
    const size_t length = (size_t)cell->length;
    uint32_t at = cell->hash & s->mask;
    for (; s->slots[at].word; at = (at + 1) & s->mask) {
        const int32_t known = s->slots[at].word;
        if (s->slots[at].hash == cell->hash && bounds[known + 1] - bounds[known] == cell->length &&
            memcmp(words + bounds[known], words + cell->start, length) == 0)
            return known;
    }
    const int32_t added = s->out->word_count++;
    memmove(words + bounds[added], words + cell->start, length);
    bounds[added + 1] = bounds[added] + cell->length;
    s->slots[at] = (slot){cell->hash, added};
    return (uint32_t)added > s->mask / 2 && !double_slots(s) ? -1 : added;
}

// The word that a lookup will most likely find, or 0.
static int32_t likely_word(const splitter *s, uint32_t hash) {
    uint32_t at = hash & s->mask;
    while (s->slots[at].word && s->slots[at].hash != hash)
        at = (at + 1) & s->mask;
    return s->slots[at].word;
}

// A lookup reads a slot, then a bound, then a word. Each step is fetched for the whole batch.
static void fetch_batch(const splitter *s) {
    int32_t likely[BATCH];
    for (int32_t at = 0; at < s->waiting; at++)
        __builtin_prefetch(s->slots + (s->batch[at].hash & s->mask));
    for (int32_t at = 0; at < s->waiting; at++) {
        likely[at] = likely_word(s, s->batch[at].hash);
        __builtin_prefetch(s->out->bounds + likely[at]);
    }
    for (int32_t at = 0; at < s->waiting; at++)
        __builtin_prefetch(s->out->words + s->out->bounds[likely[at]]);
}

// False without memory.
static bool number_batch(splitter *s) {
    rp_cells *out = s->out;
    for (pending *cell = s->batch; cell < s->batch + s->waiting; cell++)
        cell->hash = hash_of(out->words + cell->start, cell->length, s->seed);
    if (s->mask > CACHED_SLOTS)
        fetch_batch(s);
    for (const pending *cell = s->batch; cell < s->batch + s->waiting; cell++) {
        out->cells[cell->cell] = number_word(s, cell);
        if (out->cells[cell->cell] < 0)
            return false;
    }
    s->waiting = 0;
    s->copied = out->bounds[out->word_count];
    return true;
}

// Returns what rp_split_cells does.
static int32_t split_row(splitter *s) {
    rp_cells *out = s->out;
    const int32_t line = s->line;
    int32_t cell = out->starts[out->rows];
    bool any_word = false;
    for (uint8_t end = 0; end != '\n'; cell++) {
        s->at = past_padding(s, s->at);
        uint8_t *word = out->words + s->copied;
        int32_t length = byte_at(s, s->at) == '"' ? copy_quoted(s, word) : NOT_QUOTED;
        if (length == UNCLOSED)
            return s->line;
        if (length == NOT_QUOTED)
            length = copy_plain(s, word);
        length = trim(word, length);
        out->cells[cell] = 0;
        if (length > 0)
            s->batch[s->waiting++] = (pending){cell, s->copied, length, 0};
        s->copied += length;
        if (s->waiting == BATCH && !number_batch(s))
            return -1;
        if (s->by_blanks && byte_at(s, past_padding(s, s->at)) == '\n')
            s->at = past_padding(s, s->at);
        end = byte_at(s, s->at++);
        out->ends[cell] = end;
        any_word = any_word || length > 0;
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
    if (fault == 0 && !number_batch(&s))
        fault = -1;
    free(s.slots);
    return fault;
}

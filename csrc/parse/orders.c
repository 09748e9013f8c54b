// The body of a PrefLib file, and the repeats that ballots of any format may hold.
#include "core/common.h"
#include "parse.h"

typedef struct {
    const uint8_t *text;
    int32_t size, at;
} cursor;

// The next byte that is not a blank. The end of the text reads as a line feed.
static uint8_t peek(cursor *c) {
    while (c->at < c->size && (c->text[c->at] == ' ' || c->text[c->at] == '\t'))
        c->at++;
    return c->at < c->size ? c->text[c->at] : '\n';
}

static bool take(cursor *c, uint8_t byte) {
    const bool found = peek(c) == byte;
    c->at += found;
    return found;
}

// -1, without moving, unless a number of at most `most` comes next.
static int64_t take_number(cursor *c, int64_t most) {
    peek(c);
    int64_t number = 0;
    int32_t at = c->at;
    for (; at < c->size && c->text[at] >= '0' && c->text[at] <= '9' && number <= most; at++)
        number = 10 * number + (c->text[at] - '0');
    if (at == c->at || number > most)
        return -1;
    c->at = at;
    return number;
}

static bool take_buckets(cursor *c, rp_orders *out, int32_t *entry) {
    int32_t level = 0;
    do {
        const bool tie = take(c, '{');
        level++;
        if (tie && take(c, '}'))
            continue;
        do {
            const int64_t item = take_number(c, INT32_MAX);
            if (item < 0)
                return false;
            out->entries[*entry] = (int32_t)item;
            out->levels[(*entry)++] = level;
        } while (tie && take(c, ','));
        if (tie && !take(c, '}'))
            return false;
    } while (take(c, ','));
    return true;
}

static bool take_order(cursor *c, rp_orders *out, int32_t line) {
    const int64_t count = take_number(c, INT64_C(1) << 53);
    int32_t entry = out->starts[out->orders];
    if (count < 0 || !(take(c, ':') || take(c, ',')))
        return false;
    if (peek(c) != '\n' && !take_buckets(c, out, &entry))
        return false;
    out->counts[out->orders] = (double)count;
    out->lines[out->orders++] = line;
    out->starts[out->orders] = entry;
    return true;
}

int32_t rp_parse_orders(const uint8_t *text, int32_t size, rp_orders *out) {
    cursor c = {text, size, 0};
    out->orders = out->starts[0] = 0;
    for (int32_t line = 1; c.at < size; line++) {
        if (peek(&c) == '#')
            while (peek(&c) != '\n')
                c.at++;
        if ((peek(&c) != '\n' && !take_order(&c, out, line)) || !take(&c, '\n'))
            return c.at;
    }
    return -1;
}

int32_t rp_best_mentions(int32_t items, int32_t judges, const int32_t *starts,
                         const int32_t *entries, const double *values, uint8_t *best) {
    rp_arena arena = {0};
    // One more than the place of each item's best mention, so that 0 is none.
    int32_t *after = rp_take(&arena, (size_t)items, sizeof *after);
    const bool failed = arena.failed;
    for (int32_t judge = 0; judge < judges && !failed; judge++)
        for (int32_t at = starts[judge]; at < starts[judge + 1]; at++) {
            const int32_t earlier = after[entries[at]] - 1;
            const bool repeated = earlier >= starts[judge];
            best[at] = !repeated || values[at] < values[earlier];
            if (!best[at])
                continue;
            if (repeated)
                best[earlier] = 0;
            after[entries[at]] = at + 1;
        }
    rp_release(&arena);
    return !failed;
}

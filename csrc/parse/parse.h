// The byte-level half of reading files: cells, the numbers in them, and PrefLib's orders.
#ifndef RP_PARSE_H
#define RP_PARSE_H

#include "include/rankplat.h"

// cffi begin
// Row r begins on lines[r] and holds cells[starts[r]..starts[r + 1]). A cell is the number of a
// distinct word; word w is words[bounds[w]..bounds[w + 1]), and word 0 is the empty one.
// The caller gives room for the text's bytes in `words`, for one row a line, and for one cell a
// separator or line; `starts` needs one place more than that, and `bounds` two.
typedef struct {
    int32_t rows, word_count;
    int32_t *starts, *lines, *cells, *bounds;
    uint8_t *words;
    uint8_t *ends; // the separator that follows each cell, or a line feed
} rp_cells;

// Splits text whose lines end in line feeds. If a space is a separator, so is any run of blanks.
// Cells are trimmed and unquoted, and rows without a word are left out. Returns 0, the line of a
// quote that is never closed, or -1 without memory.
int32_t rp_split_cells(const uint8_t *text, int32_t size, const uint8_t *separators,
                       int32_t separator_count, uint64_t seed, rp_cells *out);

// Each word's value, with a point or a comma before its decimals, or NaN if it is not a number.
void rp_word_values(const uint8_t *words, const int32_t *bounds, int32_t count, double *values);

// Order k is on lines[k], was given counts[k] times, and lists entries[starts[k]..starts[k + 1])
// in buckets `levels`. The caller gives room for one order a line and one entry a comma or colon.
typedef struct {
    int32_t orders;
    int32_t *starts, *lines, *entries, *levels;
    double *counts;
} rp_orders;

// Reads lines such as "3: 1,{2,4}" or "3,1,{2,4}". Returns the offset of the first byte that does
// not belong, or -1.
int32_t rp_parse_orders(const uint8_t *text, int32_t size, rp_orders *out);

// Marks, of each judge's mentions of an item, the one with the least value. 0 without memory.
int32_t rp_best_mentions(int32_t items, int32_t judges, const int32_t *starts,
                         const int32_t *entries, const double *values, uint8_t *best);
// cffi end

#endif

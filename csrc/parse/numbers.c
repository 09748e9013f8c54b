// Words as numbers, whatever the process's locale.
#include "core/common.h"
#include "parse.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_DIGITS = 80, EXACT_DIGITS = 15, EXACT_POWER = 22, HUGE_POWER = 9999 };

static bool has_digit(const uint8_t *at, const uint8_t *end) {
    return at < end && *at >= '0' && *at <= '9';
}

static int32_t take_sign(const uint8_t **at, const uint8_t *end) {
    if (*at == end || (**at != '+' && **at != '-'))
        return 1;
    return *(*at)++ == '-' ? -1 : 1;
}

// The digits times ten to the power, correctly rounded.
static double scaled(char *digits, int32_t count, int32_t power) {
    if (count > EXACT_DIGITS || abs(power) > EXACT_POWER) {
        // Without a decimal mark, strtod reads the same in every locale.
        snprintf(digits + count, 16, "e%d", power);
        return strtod(digits, NULL);
    }
    // Both operands are exact, so the one operation rounds correctly.
    double whole = 0, scale = 1;
    for (int32_t at = 0; at < count; at++)
        whole = 10 * whole + (digits[at] - '0');
    for (int32_t left = abs(power); left > 0; left--)
        scale *= 10;
    return power < 0 ? whole / scale : whole * scale;
}

// Tables of results write 85.3% and 0.81 ± 0.02.
static bool ends_number(const uint8_t *at, const uint8_t *end) {
    if (at < end && *at == '%')
        at++;
    if (at < end && *at == ' ')
        at++;
    return at == end || (end - at > 2 && at[0] == 0xC2 && at[1] == 0xB1);
}

static double value_of(const uint8_t *at, const uint8_t *end) {
    char digits[MOST_DIGITS + 16];
    int32_t count = 0, power = 0;
    const int32_t sign = take_sign(&at, end);
    while (has_digit(at, end) && count < MOST_DIGITS)
        digits[count++] = (char)*at++;
    if (at < end && (*at == '.' || *at == ','))
        for (at++; has_digit(at, end) && count < MOST_DIGITS; power--)
            digits[count++] = (char)*at++;
    if (at < end && (*at == 'e' || *at == 'E')) {
        at++;
        const int32_t direction = take_sign(&at, end);
        if (!has_digit(at, end))
            return NAN;
        int64_t exponent = 0;
        while (has_digit(at, end))
            exponent = rp_min(10 * exponent + (*at++ - '0'), HUGE_POWER);
        power += direction * (int32_t)exponent;
    }
    if (count == 0 || !ends_number(at, end))
        return NAN;
    const double value = sign * scaled(digits, count, power);
    return isfinite(value) ? value : NAN;
}

void rp_word_values(const uint8_t *words, const int32_t *bounds, int32_t count, double *values) {
    for (int32_t word = 0; word < count; word++)
        values[word] = value_of(words + bounds[word], words + bounds[word + 1]);
}

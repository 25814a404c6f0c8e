#include "plan/decimal.h"

#include "base/memory.h"

#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* All that a double holds exactly, so that one product or quotient is correctly rounded. */
static const double TENS[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                              1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                              1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
enum { LAST_TEN = COUNT_OF(TENS) - 1 };
static const int64_t E18 = 1000000000000000000;

static double shift(double number, int places)
{
    return places < 0 ? number / TENS[-places] : number * TENS[places];
}

/* The fewest digits that read back as the number. */
static int64_t digits_of(double number, int *exponent)
{
    char text[32];
    int places = 0;
    do snprintf(text, sizeof text, "%.*e", places, fabs(number));
    while (strtod(text, NULL) != fabs(number) && ++places);
    int64_t digits = 0;
    const char *at = text;
    for (; *at != 'e'; at++)
        if (*at != '.') digits = 10 * digits + (*at - '0');
    *exponent = (int)strtol(at + 1, NULL, 10) - places;
    return number < 0 ? -digits : digits;
}

bool decimal_align(const double *numbers, size_t count, wide *multiples, int *exponent)
{
    int own[3], least = INT_MAX;
    for (size_t i = 0; i < count; i++) {
        multiples[i] = digits_of(numbers[i], &own[i]);
        if (multiples[i]) least = LESSER(least, own[i]);
    }
    *exponent = least == INT_MAX ? 0 : least;
    for (size_t i = 0; i < count; i++) {
        for (int place = own[i]; multiples[i] && place > least; place--) {
            multiples[i] *= 10;
            if (GREATER(multiples[i], -multiples[i]) >= (wide)E18 * E18) return false;
        }
    }
    return true;
}

double decimal_value(wide multiple, int exponent)
{
    wide size = GREATER(multiple, -multiple);
    if (size < (wide)1 << 53 && abs(exponent) <= LAST_TEN)
        return shift((double)(int64_t)multiple, exponent);
    char text[64];
    snprintf(text, sizeof text, "%s%lld%018llde%d", multiple < 0 ? "-" : "",
             (long long)(size / E18), (long long)(size % E18), exponent);
    return strtod(text, NULL) + 0.0;
}

double decimal_round(double number)
{
    int twos;
    double size = fabs(number);
    frexp(size, &twos);
    /* At most one place too many. */
    int places = 11 - (int)floor((twos - 1) * 0.30102999566398120);
    if (abs(places) < LAST_TEN) {
        places -= shift(size, places) >= 1e12;
        double scaled = shift(size, places), whole = floor(scaled + 0.5);
        /* Near a tie, the scaling's own rounding could decide the last digit. */
        if (fabs(scaled - whole) < 0.499) return copysign(shift(whole, -places), number) + 0.0;
    }
    char text[32];
    snprintf(text, sizeof text, "%.11e", number);
    return strtod(text, NULL) + 0.0;
}

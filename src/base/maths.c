/* Range reduction and Taylor series, using only operations that IEEE 754 rounds exactly. */
#include <mbot/maths.h>

#include "base/memory.h"

#include <fenv.h>
#include <math.h>
#include <string.h>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

/* The leading parts end in zero bits, so their products with small integers are exact. */
static const double LN2_HIGH = 0x1.62e42feep-1, LN2_LOW = 0x1.a39ef35793c76p-33;
static const double HALF_PI[] = {0x1.921fb544p0, 0x1.0b4611a6p-34, 0x1.3198a2e037073p-69};

static double polynomial(const double *highest_first, size_t count, double x)
{
    double sum = highest_first[0];
    for (size_t i = 1; i < count; i++) sum = sum * x + highest_first[i];
    return sum;
}

/* Adding 1.5 * 2^52 pushes the fraction out of the mantissa. */
static double nearest_integer(double x) { return x + 0x1.8p52 - 0x1.8p52; }

static double power_of_two(int exponent)
{
    uint64_t bits = (uint64_t)(exponent + 1023) << 52;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

double mbot_exp(double x)
{
    static const double series[] = {
        1.0 / 6227020800, 1.0 / 479001600, 1.0 / 39916800, 1.0 / 3628800, 1.0 / 362880, 1.0 / 40320,
        1.0 / 5040,       1.0 / 720,       1.0 / 120,      1.0 / 24,      1.0 / 6,      1.0 / 2};
    if (isnan(x)) return x;
    if (x > 710) return INFINITY;
    if (x < -746) return 0;
    double twos = nearest_integer(x * M_LOG2E);
    double rest = x - twos * LN2_HIGH - twos * LN2_LOW;
    double value = 1 + (rest + rest * rest * polynomial(series, COUNT_OF(series), rest));
    /* In two halves, since 2^twos alone may be out of range when the result is not. */
    int half = (int)twos / 2;
    return value * power_of_two(half) * power_of_two((int)twos - half);
}

double mbot_log(double x)
{
    static const double series[] = {2.0 / 23, 2.0 / 21, 2.0 / 19, 2.0 / 17, 2.0 / 15, 2.0 / 13,
                                    2.0 / 11, 2.0 / 9,  2.0 / 7,  2.0 / 5,  2.0 / 3};
    if (!(x > 0)) return x == 0 ? -INFINITY : NAN;
    if (isinf(x)) return x;
    int twos;
    double mantissa = frexp(x, &twos);
    if (mantissa < M_SQRT1_2) mantissa *= 2, twos--;
    /* log(1 + f) = 2 atanh(s), and 2s = f - sf keeps the leading term exact. */
    double f = mantissa - 1, s = f / (2 + f);
    double tail = s * s * polynomial(series, COUNT_OF(series), s * s);
    return twos * LN2_HIGH + (f - (s * (f - tail) - twos * LN2_LOW));
}

void mbot_sincos(double x, double *sine, double *cosine)
{
    static const double odd[] = {
        1.0 / 355687428096000, -1.0 / 1307674368000, 1.0 / 6227020800, -1.0 / 39916800,
        1.0 / 362880,          -1.0 / 5040,          1.0 / 120,        -1.0 / 6};
    static const double even[] = {
        1.0 / 20922789888000, -1.0 / 87178291200, 1.0 / 479001600, -1.0 / 3628800,
        1.0 / 40320,          -1.0 / 720,         1.0 / 24,        -1.0 / 2};
    if (!(fabs(x) <= 1e15)) {
        *sine = *cosine = NAN;
        return;
    }
    double quarters = nearest_integer(x * M_2_PI);
    double rest = x - quarters * HALF_PI[0] - quarters * HALF_PI[1] - quarters * HALF_PI[2];
    double square = rest * rest;
    double s = rest + rest * square * polynomial(odd, COUNT_OF(odd), square);
    double c = 1 + square * polynomial(even, COUNT_OF(even), square);
    const double turn[] = {s, c, -s, -c};
    *sine = turn[(int64_t)quarters & 3];
    *cosine = turn[((int64_t)quarters + 1) & 3];
}

int64_t mbot_steps(double time, double dt)
{
    double steps = ceil(time / dt - 1e-9);
    return steps < 0x1p62 ? (int64_t)GREATER(steps, 0) : INT64_C(1) << 62;
}

void mbot_reset_floating_point(void)
{
#ifdef __x86_64__
    _mm_setcsr(0x1F80); /* doubles never touch the x87 unit, which is slow to reset */
#else
    fesetenv(FE_DFL_ENV);
#endif
}

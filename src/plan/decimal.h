/* Doubles as the decimal numbers that users typed. */
#ifndef MBOT_PLAN_DECIMAL_H
#define MBOT_PLAN_DECIMAL_H

#include <stdbool.h>
#include <stddef.h>

typedef __int128 wide;
typedef unsigned __int128 unsigned_wide;

/* Writes up to three finite numbers as whole multiples of 10^exponent. False if that takes more
 * than 36 digits. */
bool decimal_align(const double *numbers, size_t count, wide *multiples, int *exponent);

/* The double nearest to multiple * 10^exponent. */
double decimal_value(wide multiple, int exponent);

/* To 12 significant digits, as printf would. */
double decimal_round(double number);

#endif

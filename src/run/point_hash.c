/* The hash that names a point. docs/results.md gives the text that it covers. */
#include "run/simulator.h"

#include <stdio.h>
#include <string.h>
#include <xxhash.h>

/* Whole lines are sorted, so a name is compared with its "=" on: "a1=" comes before "a=". */
static int compare_lines(const void *a, const void *b, void *rows)
{
    char first[LONGEST_NAME + 2], second[LONGEST_NAME + 2];
    snprintf(first, sizeof first, "%s=", ((const mbot_parameter *)rows)[*(const int *)a].name);
    snprintf(second, sizeof second, "%s=", ((const mbot_parameter *)rows)[*(const int *)b].name);
    return strcmp(first, second);
}

void simulator_order_for_hashing(mbot_simulator *simulator)
{
    size_t count = simulator->description.parameters;
    for (size_t i = 0; i < count; i++) simulator->hash_order[i] = (int)i;
    qsort_r(simulator->hash_order, count, sizeof(int), compare_lines,
            (void *)simulator->model.parameters);
}

/* printf would take most of the time that a short run does. */
static char *put_bits(char *end, uint64_t bits)
{
    for (int shift = 60; shift >= 0; shift -= 4) *end++ = "0123456789abcdef"[bits >> shift & 15];
    return end;
}

static char *put_decimal(char *end, int64_t integer)
{
    char digits[20];
    int count = 0;
    if (integer < 0) *end++ = '-';
    uint64_t rest = integer < 0 ? -(uint64_t)integer : (uint64_t)integer;
    do digits[count++] = (char)('0' + rest % 10);
    while (rest /= 10);
    while (count) *end++ = digits[--count];
    return end;
}

static char *put_value(char *end, const mbot_simulator *simulator, const mbot_parameter *row,
                       mbot_value value)
{
    switch (row->type) {
    case MBOT_REAL: return put_bits(end, (uint64_t)value.integer);
    case MBOT_INTEGER: return put_decimal(end, value.integer);
    case MBOT_CHOICE: return stpcpy(end, row->choices[value.integer]);
    default:
        return stpcpy(end, value.integer ? mbot_input_get(simulator, value.integer)->hash : "none");
    }
}

uint64_t mbot_point_hash(const mbot_simulator *simulator, const mbot_value *point)
{
    char text[(MBOT_MAX_PARAMETERS + 1) * 2 * (LONGEST_NAME + 1)];
    char *end = stpcpy(text, simulator->model.name);
    *end++ = '\n';
    for (size_t i = 0; i < simulator->description.parameters; i++) {
        int index = simulator->hash_order[i];
        const mbot_parameter *row = &simulator->model.parameters[index];
        mbot_value value = point[index];
        if (row->type == MBOT_REAL) value.real += 0.0; /* -0 is 0 */
        if (row->flags & MBOT_ADDED_LATER && value.integer == simulator->defaults[index].integer)
            continue;
        end = stpcpy(end, row->name);
        *end++ = '=';
        end = put_value(end, simulator, row, value);
        *end++ = '\n';
    }
    return XXH3_64bits(text, (size_t)(end - text));
}

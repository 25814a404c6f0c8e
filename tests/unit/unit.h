/* cmocka, with the headers that it expects first. */
#ifndef MBOT_TESTS_UNIT_H
#define MBOT_TESTS_UNIT_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **fixture)

#define assert_near(actual, expected, tolerance)                                                   \
    do {                                                                                           \
        double actual_ = (actual), expected_ = (expected);                                         \
        if (!(fabs(actual_ - expected_) <= (tolerance)))                                           \
            fail_msg("%s is %.17g, not %.17g", #actual, actual_, expected_);                       \
    } while (0)

#define assert_contains(text, part)                                                                \
    do {                                                                                           \
        if (!strstr(text, part)) fail_msg("\"%s\" lacks \"%s\"", text, part);                      \
    } while (0)

/* One of the public data files, which are not ours to ship. Skips the test without it. The text
 * lasts until the next call. */
static inline const char *data_path(const char *name)
{
    static char path[4096];
    const char *folder = getenv("MBOT_DATA");
    snprintf(path, sizeof path, "%s/%s", folder ? folder : MBOT_DEFAULT_DATA, name);
    if (access(path, R_OK) != 0) {
        print_message("needs %s in the folder that MBOT_DATA names\n", name);
        skip();
    }
    return path;
}

#endif

#include "unit.h"

#include <mbot/random.h>

#include "base/files.h"
#include "base/memory.h"
#include "base/text.h"

#include <stdio.h>
#include <unistd.h>

static mbot_error error;

typedef struct {
    const char *text;
    double value;
} reading;

TEST(reals_are_decimal)
{
    static const reading good[] = {{"1.0E-3", 0.001}, {"010", 10},          {"+.5", 0.5},
                                   {"5.", 5},         {"-.INF", -INFINITY}, {"1e-310", 1e-310},
                                   {"0e-999", 0}};
    static const char *const bad[] = {"",    " 1", "1 ",  "nan",   "0x10",  "1e",
                                      "--1", ".",  "1,5", "1_000", "1e999", "1e-999"};
    double value;
    for (size_t i = 0; i < COUNT_OF(good); i++)
        assert_true(mbot_parse_real(good[i].text, &value, &error) && value == good[i].value);
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        if (mbot_parse_real(bad[i], &value, &error)) fail_msg("accepted '%s'", bad[i]);
    assert_true(mbot_parse_real("-0.0", &value, &error) && !signbit(value));
}

TEST(whole_numbers_are_exact)
{
    static const reading good[] = {{"010", 10},    {"-7", -7},    {"1e6", 1e6}, {"-5.0", -5},
                                   {"2.50e1", 25}, {"100e-2", 1}, {"0.0e-5", 0}};
    static const char *const bad[] = {"",
                                      "-",
                                      "2.5",
                                      "150e-2",
                                      "inf",
                                      "0x1",
                                      "9223372036854775808",
                                      "9007199254740993.0",
                                      "4503599627370496.5",
                                      "1.00000000000000000001"};
    int64_t value;
    for (size_t i = 0; i < COUNT_OF(good); i++)
        assert_true(mbot_parse_integer(good[i].text, &value, &error) && value == good[i].value);
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        if (mbot_parse_integer(bad[i], &value, &error)) fail_msg("accepted '%s'", bad[i]);
    uint64_t seed;
    assert_true(mbot_parse_unsigned("18446744073709551615", &seed, &error) && seed == UINT64_MAX);
    assert_false(mbot_parse_unsigned("18446744073709551616", &seed, &error));
    assert_false(mbot_parse_unsigned("-1", &seed, &error));
}

TEST(durations_have_units_or_the_forms_of_slurm)
{
    static const reading good[] = {{"90s", 90},        {"1.5 h", 5400},      {"20m", 1200},
                                   {"1d", 86400},      {"250ms", 0.25},      {"10", 600},
                                   {"10:30", 630},     {"01:30:05", 5405},   {"2-3", 183600},
                                   {"2-3:04", 183840}, {"2-3:04:05", 183845}};
    static const char *const bad[] = {
        "", "0", "-5s", "s", "1.5", "1:", "1:2:3:4", "1-", "1-2-3", "infs", "0x10s", "5 weeks"};
    double seconds;
    for (size_t i = 0; i < COUNT_OF(good); i++)
        assert_true(mbot_parse_duration(good[i].text, &seconds, &error) &&
                    seconds == good[i].value);
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        if (mbot_parse_duration(bad[i], &seconds, &error)) fail_msg("accepted '%s'", bad[i]);
}

TEST(formatted_reals_read_back_exactly)
{
    char text[MBOT_NUMBER_TEXT];
    for (uint32_t i = 0; i < 5000; i++) {
        double value = ldexp(mbot_uniform(1, 0, i, 0) - 0.5, (int)(i % 2090) - 1070), back;
        assert_true(mbot_parse_real(mbot_format_real(value, text), &back, &error) && back == value);
    }
    assert_string_equal(mbot_format_real(0.3, text), "0.3");
    assert_string_equal(mbot_format_duration(59.7, text), "1 min 0 s");
    assert_string_equal(mbot_format_duration(7199, text), "2 h 0 min");
    assert_string_equal(mbot_format_bytes(999600, text), "1 MB");
}

TEST(a_typo_gets_the_nearest_name)
{
    static const char *const names[] = {"dt", "gain", "comm_range"};
    mbot_refuse_name(&error, "key", "Com_rnage", names, 3);
    assert_string_equal(error.message, "unknown key 'Com_rnage'; did you mean 'comm_range'?");
    mbot_refuse_name(&error, "key", "colour", names, 3);
    mbot_error_prefix(&error, "a:%d", 3);
    assert_string_equal(error.message,
                        "a:3: unknown key 'colour'; expected one of dt, gain, comm_range");
    assert_int_equal(error.status, MBOT_BAD_INPUT);
}

TEST(files_are_never_overwritten_nor_read_past_a_limit)
{
    char folder[] = "/tmp/mbot-files-XXXXXX";
    assert_non_null(mkdtemp(folder));
    char *path = mbot_join_path(folder, "f");
    assert_true(mbot_write_file(path, "a\0c", 3, 0600, &error));
    assert_false(mbot_write_file(path, "x", 1, 0600, &error));
    size_t size;
    char *bytes = mbot_read_file(path, 3, &size, &error);
    assert_int_equal(size, 3);
    assert_memory_equal(bytes, "a\0c", 4);
    assert_null(mbot_read_file(path, 2, &size, &error));
    assert_contains(error.message, "larger than the limit of 2 B");
    assert_null(mbot_read_file("/dev/zero", 100000, &size, &error));
    assert_contains(error.message, "it is a device");
    assert_null(mbot_read_file(folder, 100000, &size, &error));
    assert_true(unlink(path) == 0 && rmdir(folder) == 0);
    free(bytes);
    free(path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reals_are_decimal),
        cmocka_unit_test(whole_numbers_are_exact),
        cmocka_unit_test(durations_have_units_or_the_forms_of_slurm),
        cmocka_unit_test(formatted_reals_read_back_exactly),
        cmocka_unit_test(a_typo_gets_the_nearest_name),
        cmocka_unit_test(files_are_never_overwritten_nor_read_past_a_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

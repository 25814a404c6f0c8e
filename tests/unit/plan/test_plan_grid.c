#include "support.h"

#include "plan/decimal.h"

#include <inttypes.h>
#include <stdio.h>

static const plan *sweep(const char *parameters)
{
    char yaml[300];
    snprintf(yaml, sizeof yaml, "parameters: {%s}", parameters);
    return load(yaml);
}

TEST(axes_have_the_values_that_a_person_would_write)
{
    static const char *const cases[][2] = {
        {"x: {min: 0.1, max: 0.3, step: 0.1}", "0.1 0.2 0.3"},
        {"x: {min: -0.3, max: 0.3, step: 1e-1}", "-0.3 -0.2 -0.1 0 0.1 0.2 0.3"},
        {"x: {min: 0, max: 1, step: 0.3}", "0 0.3 0.6 0.9"},
        {"x: {min: 1e-30, max: 3e-30, step: 1e-30}", "1e-30 2e-30 3e-30"},
        {"x: {min: 1e300, max: 3e300, step: 1e300}", "1e+300 2e+300 3e+300"},
        {"x: {min: -0.3, max: 0.6, num: 4}", "-0.3 0 0.3 0.6"},
        {"x: {min: 0, max: 1, num: 4}", "0 0.333333333333 0.666666666667 1"},
        {"x: {min: -1e308, max: 1e308, num: 3}", "-1e+308 0 1e+308"},
        {"x: {min: 1e-2, max: 1, num: 5, scale: log}", "0.01 0.0316227766017 0.1 0.316227766017 1"},
        {"x: {min: 1, max: 1.00000000002, num: 50}", "1 1.00000000001 1.00000000002"},
        {"x: [1e-3, 0.001, '1.0E-3', 010, -0.0, 0]", "0.001 10 0"},
        {"x: {values: [2, 1]}, y: {value: 4}", "2 1"},
        {"rate: [1, .inf]", "1 inf"},
        {"count: {min: 2, max: 5}", "2 3 4 5"},
        {"count: {min: 010, max: 35, step: 1e1}", "10 20 30"},
        {"count: {min: 1, max: 10, num: 3}", "1 6 10"},
        {"count: {min: 1, max: 3, num: 1e9}", "1 2 3"},
        {"count: {min: 1, max: 10, num: 10, scale: log}", "1 2 3 4 5 6 8 10"},
        {"count: {min: 1, max: 4, num: 1e9, scale: log}", "1 2 3 4"},
        {"offset: {min: -9223372036854775807, max: 9223372036854775807, num: 3}",
         "-9223372036854775807 0 9223372036854775807"},
        {"mode: [FLY, walk, fly]", "fly walk"},
        {"mode: [run, fly], x: [1, 2], y: [3, 4]",
         "3,1,run 3,1,fly 3,2,run 3,2,fly 4,1,run 4,1,fly 4,2,run 4,2,fly"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(points_of(sweep(cases[i][0])), cases[i][1]);
}

TEST(one_value_is_not_swept)
{
    const plan *loaded =
        sweep("x: [2, 2.0], y: {min: 3, max: 3, num: 9}, rate: {min: 4, max: 5, step: 2}");
    assert_string_equal(points_of(loaded), "");
    mbot_value values[MBOT_MAX_PARAMETERS];
    plan_draw_point(loaded, 0, values);
    assert_true(values[X].real == 2 && values[Y].real == 3 && values[RATE].real == 4);
    assert_int_equal(values[COUNT].integer, 5);
}

TEST(stepped_values_equal_the_typed_decimals)
{
    for (uint32_t trial = 0; trial < 200; trial++) {
        mbot_bits bits = mbot_random(1, 0, trial, 0, 0);
        int first = (int)(bits.word[0] % 20000) - 10000, step = (int)(bits.word[1] % 999) + 1;
        int count = (int)(bits.word[2] % 40) + 2, exponent = (int)(bits.word[3] % 60) - 30;
        char text[200];
        snprintf(text, sizeof text, "x: {min: %de%d, max: %de%d, step: %de%d}", first, exponent,
                 first + (count - 1) * step, exponent, step, exponent);
        const plan *loaded = sweep(text);
        assert_int_equal(plan_describe(loaded)->points, count);
        mbot_value *values = column_of(loaded, X, count);
        for (int i = 0; i < count; i++) {
            snprintf(text, sizeof text, "%de%d", first + i * step, exponent);
            assert_true(values[i].real == strtod(text, NULL));
        }
        free(values);
    }
}

TEST(rounding_agrees_with_printf)
{
    for (uint32_t i = 0; i < 100000; i++) {
        double number = (mbot_uniform(2, 0, i, 0) - 0.5) * pow(10, (int)(i % 80) - 40);
        if (i % 7 == 0) number = nextafter(pow(10, (int)(i % 61) - 30), i % 2 ? INFINITY : 0);
        if (i % 7 == 1) number = (1e11 + i + 0.5) / 1024;
        char text[40];
        snprintf(text, sizeof text, "%.12g", number);
        assert_near(decimal_round(number), strtod(text, NULL), 0);
    }
}

TEST(long_log_axes_agree_with_libm)
{
    enum { NUM = 100001 };
    mbot_value *values =
        column_of(sweep("x: {min: 1e-3, max: 50, num: 100001, scale: log}"), X, NUM);
    for (int i = 0; i < NUM; i += 7)
        assert_near(values[i].real / (1e-3 * pow(5e4, i / (NUM - 1.0))), 1, 5.1e-12);
    free(values);

    const plan *loaded = sweep("count: {min: 3, max: 1e6, num: 100001, scale: log}");
    size_t count = plan_describe(loaded)->points, distinct = 0;
    values = column_of(loaded, COUNT, count);
    for (int64_t i = 0, last = 0; i < NUM; i++) {
        int64_t expected = llroundl(3 * powl(1e6L / 3, i / (NUM - 1.0L)));
        if (expected == last) continue;
        assert_true(distinct < count);
        assert_int_equal(values[distinct++].integer, last = expected);
    }
    assert_int_equal(distinct, count);
    free(values);
}

TEST(huge_plans_are_counted_and_drawn_from_evenly)
{
    const plan *loaded = load("replicates: 1e9\nparameters: {x: {min: 1e-9, max: 1, step: 1e-9}}");
    assert_int_equal(plan_describe(loaded)->points, 1000000000);
    assert_int_equal(plan_describe(loaded)->runs, 1000000000000000000);
    assert_false(plan_describe(loaded)->may_repeat);
    double sum = 0;
    mbot_value values[MBOT_MAX_PARAMETERS];
    for (uint64_t draw = 0; draw < 10000; draw++) {
        plan_draw_point(loaded, draw, values);
        sum += values[X].real;
    }
    assert_near(sum / 10000, 0.5, 4 / sqrt(12 * 10000));
}

TEST(seeds_are_sorted_ranges_of_64_bits)
{
    assert_string_equal(seeds_of(load("method: grid")), "1-1");
    assert_string_equal(seeds_of(load("replicates: 20\nparameters: {x: [1, 2]}")), "1-20 1-20");
    assert_string_equal(seeds_of(load("seeds: {min: 100, max: 199}")), "100-199");
    assert_string_equal(
        seeds_of(load("seeds: [7, 18446744073709551615, 0, 8, 7, 1, 18446744073709551615]")),
        "0-1,7-8,18446744073709551615-18446744073709551615");
    assert_string_equal(seeds_of(load_with("seeds: [9]", (plan_request){.replicates = "3"})),
                        "1-3");
    assert_string_equal(seeds_of(load_with("replicates: 9", (plan_request){.seeds = "20"})),
                        "20-20");
    assert_string_equal(seeds_of(load_with(NULL, (plan_request){.seeds = "5, 0"})), "0-0,5-5");
}

typedef struct {
    mbot_adviser adviser;
    int heard;
} listener;

static void hear(mbot_adviser *adviser, const char *text)
{
    assert_string_equal(text, "stay on the ground");
    ((listener *)adviser)->heard++;
}

TEST(checks_pass_on_advice)
{
    mbot_error error;
    listener ear = {{hear}};
    assert_true(plan_check(load("parameters: {count: [3, 9, 4], mode: [run, fly]}"), 6,
                           &ear.adviser, &error));
    assert_int_equal(ear.heard, 3);
}

TEST(a_refused_point_is_named)
{
    /* One corner in a billion points. */
    assert_string_equal(
        refusal("parameters:\n  x: {min: -7, max: 0, num: 2000}\n  count: {min: 1, max: 777777}"),
        "e.yaml:3: count: count is too high for this x; at the point x=-7 count=777777");
    assert_string_equal(refusal("\nparameters:\n  y: [12, 13, 14]"),
                        "e.yaml:2: parameters: unlucky; at the point y=13");
    assert_string_equal(refusal_with(NULL, (plan_request){ARGUMENTS("y=13")}),
                        "command line: unlucky");
    put_file("good", "good");
    put_file("bad", "bad");
    assert_contains(refusal("parameters:\n  count: {min: 1, max: 1e9}\n  map: [none, bad, good]"),
                    "e.yaml:3: map: bad:1: not a floor plan; at the point count=");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(axes_have_the_values_that_a_person_would_write),
        cmocka_unit_test(one_value_is_not_swept),
        cmocka_unit_test(stepped_values_equal_the_typed_decimals),
        cmocka_unit_test(rounding_agrees_with_printf),
        cmocka_unit_test(long_log_axes_agree_with_libm),
        cmocka_unit_test(huge_plans_are_counted_and_drawn_from_evenly),
        cmocka_unit_test(seeds_are_sorted_ranges_of_64_bits),
        cmocka_unit_test(checks_pass_on_advice),
        cmocka_unit_test(a_refused_point_is_named),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}

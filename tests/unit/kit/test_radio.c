#include "unit.h"

#include <mbot/radio.h>

TEST(a_moment_is_the_draw_over_the_chance)
{
    for (uint32_t i = 0; i <= 20000; i++) {
        double ratio = i / 10000.0;
        uint32_t draw = mbot_random(1, 0, i, 0, 0).word[0];
        double exact = draw * 0x1p-32 * exp(ratio) * MBOT_RADIO_LOST;
        assert_near(mbot_radio_moment(draw, mbot_radio_span(ratio * ratio)), exact,
                    1 + 1e-6 * exact);
    }
}

TEST(reach_ends_at_twice_the_range)
{
    assert_true(mbot_radio_span(0) <= MBOT_RADIO_REACH);
    assert_true(mbot_radio_span(4) <= MBOT_RADIO_REACH);
    assert_true(mbot_radio_span(4.000001) > MBOT_RADIO_REACH);
    assert_true(mbot_radio_span(INFINITY) > MBOT_RADIO_REACH);
    assert_true(mbot_radio_span(NAN) > MBOT_RADIO_REACH);
}

TEST(links_are_heard_independently_at_their_rate)
{
    enum { STEPS = 20000, AGENTS = 6, LINKS = AGENTS * (AGENTS - 1) };
    static int together[LINKS][LINKS];
    for (uint64_t step = 0; step < STEPS; step++) {
        const mbot_radio radio = {.seed = 7, .step = step};
        bool heard[LINKS];
        for (uint32_t link = 0; link < LINKS; link++) {
            uint32_t receiver = link % AGENTS, sender = (receiver + 1 + link / AGENTS) % AGENTS;
            heard[link] =
                mbot_radio_moment(mbot_radio_draw(&radio, receiver, sender), 1) < MBOT_RADIO_LOST;
            for (uint32_t other = 0; other <= link; other++)
                together[link][other] += heard[link] && heard[other];
        }
    }
    for (int link = 0; link < LINKS; link++)
        for (int other = 0; other <= link; other++)
            assert_near(together[link][other] / (double)STEPS, exp(link == other ? -1 : -2), 0.012);
}

TEST(every_instruction_set_gives_the_same_moments)
{
    static mbot_radio_links links;
    for (uint32_t trial = 0; trial < 400; trial++) {
        mbot_radio radio = {.seed = trial * 0x9E3779B97F4A7C15U,
                            .step = (uint64_t)trial << trial % 47,
                            .purpose = (uint8_t)trial};
        uint32_t ids = trial % 2 ? 20 : INT32_MAX,
                 receiver = mbot_random(2, 0, trial, 0, 0).word[0] % ids;
        links.count = trial % (MBOT_RADIO_LINKS + 1);
        for (uint32_t i = 0; i < links.count; i++) {
            links.sender[i] = mbot_random(2, 1, trial, i, 0).word[0] % ids;
            links.span[i] = mbot_radio_span(4 * mbot_uniform(2, 2, trial, i));
        }
        for (radio.isa = 0; radio.isa < MBOT_ISA_COUNT && mbot_isa_available(radio.isa);
             radio.isa++) {
            memset(links.moment, -1, sizeof links.moment);
            mbot_radio_listen(&radio, receiver, &links);
            for (size_t i = 0; i < links.count; i++)
                assert_int_equal(
                    links.moment[i],
                    mbot_radio_moment(mbot_radio_draw(&radio, receiver, links.sender[i]),
                                      links.span[i]));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_moment_is_the_draw_over_the_chance),
        cmocka_unit_test(reach_ends_at_twice_the_range),
        cmocka_unit_test(links_are_heard_independently_at_their_rate),
        cmocka_unit_test(every_instruction_set_gives_the_same_moments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

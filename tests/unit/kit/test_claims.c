#include "unit.h"

#include <mbot/claims.h>
#include <mbot/random.h>

enum { AGENTS = 6 };

static int roll(uint64_t seed, uint8_t purpose, uint64_t step, int sides)
{
    return (int)(mbot_uniform(seed, purpose, 0, step) * sides);
}

TEST(zeroed_memory_holds_no_claim)
{
    mbot_claim claim = {0};
    for (int now = -1; now <= 1; now++) {
        assert_int_equal(mbot_claim_holder(&claim, now), MBOT_NOBODY);
        assert_false(mbot_claim_renew(&claim, 0, now, 1));
        assert_false(mbot_claim_release(&claim, 0, now));
    }
}

TEST(the_lowest_bidder_wins_in_any_order)
{
    for (uint64_t seed = 0; seed < 500; seed++) {
        mbot_claim claim = {0};
        double now = roll(seed, 0, 0, 3);
        int32_t lowest = INT32_MAX, renewed = 0;
        for (int bid = roll(seed, 1, 0, 8); bid >= 0; bid--) {
            int32_t agent = roll(seed, 2, (uint64_t)bid, AGENTS);
            assert_int_equal(mbot_claim_make(&claim, agent, now, 1), agent <= lowest);
            if (agent < lowest) lowest = agent;
        }
        for (int32_t agent = 0; agent < AGENTS; agent++)
            renewed += mbot_claim_renew(&claim, agent, now, 1);
        assert_int_equal(renewed, 1);
        assert_int_equal(mbot_claim_holder(&claim, now), lowest);
    }
}

TEST(a_claim_lapses_unless_it_is_renewed)
{
    mbot_claim claim = {0};
    assert_true(mbot_claim_make(&claim, 3, 10, 5));
    assert_true(mbot_claim_renew(&claim, 3, 14, 5));
    assert_int_equal(mbot_claim_holder(&claim, nextafter(19, 0)), 3);
    assert_int_equal(mbot_claim_holder(&claim, 19), MBOT_NOBODY);
    assert_false(mbot_claim_renew(&claim, 3, 19, 5));
    assert_true(mbot_claim_make(&claim, 4, 19, INFINITY));
    assert_int_equal(mbot_claim_holder(&claim, 1e300), 4);
}

/* The reference keeps a lease for each agent, and no holder. */
typedef struct {
    int since, until;
    bool renewed;
} lease;

static bool bid(lease *leases, int32_t agent, int now, int lifetime)
{
    for (int32_t other = 0; other < AGENTS; other++) {
        lease *theirs = &leases[other];
        if (other == agent || theirs->until <= now) continue;
        if (theirs->since < now || theirs->renewed || other < agent) return false;
        theirs->until = now;
    }
    if (leases[agent].until <= now) leases[agent] = (lease){.since = now};
    leases[agent].until = now + lifetime;
    return true;
}

TEST(random_moves_leave_one_holder_at_most)
{
    mbot_claim claim = {0};
    lease leases[AGENTS] = {0};
    int now = 0;
    for (uint64_t step = 0; step < 50000; step++) {
        now += roll(1, 0, step, 4) == 0;
        int32_t agent = roll(1, 1, step, AGENTS);
        int lifetime = 1 + roll(1, 2, step, 3), move = roll(1, 3, step, 3);
        lease *own = &leases[agent];
        bool holds = own->until > now;
        if (move == 0) {
            assert_int_equal(mbot_claim_make(&claim, agent, now, lifetime),
                             bid(leases, agent, now, lifetime));
        } else if (move == 1) {
            assert_int_equal(mbot_claim_renew(&claim, agent, now, lifetime), holds);
            if (holds) *own = (lease){own->since, now + lifetime, true};
        } else {
            assert_int_equal(mbot_claim_release(&claim, agent, now), holds);
            own->until = now;
        }
        for (int32_t other = 0; other < AGENTS; other++)
            assert_int_equal(mbot_claim_holder(&claim, now) == other, leases[other].until > now);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(zeroed_memory_holds_no_claim),
        cmocka_unit_test(the_lowest_bidder_wins_in_any_order),
        cmocka_unit_test(a_claim_lapses_unless_it_is_renewed),
        cmocka_unit_test(random_moves_leave_one_holder_at_most),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "unit.h"

#include <mbot/arena.h>
#include <mbot/random.h>

TEST(pieces_are_zeroed_aligned_and_apart_even_after_a_reset)
{
    enum { PIECES = 20 };
    mbot_arena *arena = mbot_arena_new();
    for (uint32_t round = 0; round < 5; round++) {
        unsigned char *pieces[PIECES];
        size_t sizes[PIECES], total = 0;
        for (int i = 0; i < PIECES; i++) {
            size_t asked = 1 + (size_t)ldexp(mbot_uniform(1, 0, round, i), i + 2);
            pieces[i] = mbot_arena_take(arena, asked, 1);
            total += sizes[i] = (asked + 63) / 64 * 64;
            assert_int_equal((uintptr_t)pieces[i] % 64, 0);
            assert_true(pieces[i][0] == 0 && memcmp(pieces[i], pieces[i] + 1, sizes[i] - 1) == 0);
            memset(pieces[i], i + 1, sizes[i]);
        }
        for (int i = 0; i < PIECES; i++)
            assert_true(pieces[i][0] == i + 1 && pieces[i][sizes[i] - 1] == i + 1);
        assert_int_equal(mbot_arena_used(arena), total);
        mbot_arena_reset(arena);
    }
    mbot_arena_free(arena);
}

TEST(a_failure_is_remembered_until_the_reset)
{
    mbot_arena *arena = mbot_arena_new();
    assert_non_null(mbot_arena_take(arena, 0, 8));
    assert_false(mbot_arena_failed(arena));
    assert_null(mbot_arena_take(arena, SIZE_MAX / 4 + 2, 4));
    assert_null(mbot_arena_take(arena, SIZE_MAX, 1));
    assert_null(mbot_arena_take(arena, SIZE_MAX / 4, 1));
    assert_non_null(mbot_arena_take(arena, 1, 1));
    assert_true(mbot_arena_failed(arena));
    mbot_arena_reset(arena);
    assert_false(mbot_arena_failed(arena));
    mbot_arena_free(arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pieces_are_zeroed_aligned_and_apart_even_after_a_reset),
        cmocka_unit_test(a_failure_is_remembered_until_the_reset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The arithmetic of radio.h and random.h, a vector at a time. */
#ifndef MBOT_RADIO_SIMD_H
#define MBOT_RADIO_SIMD_H

#include <mbot/radio.h>
#include <mbot/simd.h>

/* A seed for each lane, as Philox uses it: by round, word and half. */
typedef struct {
    mbot_vl key[MBOT_PHILOX_ROUNDS][2][2];
} mbot_lane_seeds;

MBOT_INLINE void mbot_seed_lane(mbot_lane_seeds *seeds, int lane, uint64_t seed)
{
    for (uint32_t round = 0; round < MBOT_PHILOX_ROUNDS; round++) {
        MBOT_LANE(seeds->key[round][0], lane) = (uint32_t)seed + round * MBOT_PHILOX_W0;
        MBOT_LANE(seeds->key[round][1], lane) = (uint32_t)(seed >> 32) + round * MBOT_PHILOX_W1;
    }
}

/* One round, on words that lie in the low 32 bits. What lies above them is ignored. */
MBOT_INLINE void mbot_philox_round(mbot_vl word[4], mbot_vl low_key, mbot_vl high_key)
{
    mbot_vl first = mbot_multiply_low(word[0], (mbot_vl){0} + MBOT_PHILOX_M0);
    mbot_vl second = mbot_multiply_low(word[2], (mbot_vl){0} + MBOT_PHILOX_M1);
    word[0] = (second >> 32) ^ (word[1] ^ low_key);
    word[2] = (first >> 32) ^ (word[3] ^ high_key);
    word[1] = second;
    word[3] = first;
}

/* mbot_philox with one key for all lanes, on a counter given by half and word. */
MBOT_INLINE void mbot_philox_halves(mbot_vl word[2][4], uint64_t key, mbot_vu words[4])
{
    mbot_vl low = (mbot_vl){0} + key, high = low >> 32;
#pragma GCC unroll 10
    for (int round = 0; round < MBOT_PHILOX_ROUNDS; round++) {
        for (int h = 0; h < 2; h++) mbot_philox_round(word[h], low, high);
        low += MBOT_PHILOX_W0;
        high += MBOT_PHILOX_W1;
    }
    for (int i = 0; i < 4; i++) words[i] = (mbot_vu)mbot_join(word[0][i], word[1][i]);
}

/* mbot_random, for a step below 2^32. */
MBOT_INLINE void mbot_random_lanes(const mbot_lane_seeds *seeds, uint8_t purpose, uint32_t agent,
                                   mbot_vi step, uint32_t index, mbot_vu words[4])
{
    /* The first round's products are the same in every lane. */
    const uint64_t first = (uint64_t)MBOT_PHILOX_M0 * agent,
                   second = (uint64_t)MBOT_PHILOX_M1 * index;
    mbot_vl word[2][4];
    for (int h = 0; h < 2; h++) {
        word[h][0] = (second >> 32) ^ (mbot_half(step, h) ^ seeds->key[0][0][h]);
        word[h][1] = (mbot_vl){0} + second;
        word[h][2] = ((first >> 32) ^ purpose) ^ seeds->key[0][1][h];
        word[h][3] = (mbot_vl){0} + first;
    }
#pragma GCC unroll 10
    for (int round = 1; round < MBOT_PHILOX_ROUNDS; round++)
        for (int h = 0; h < 2; h++)
            mbot_philox_round(word[h], seeds->key[round][0][h], seeds->key[round][1][h]);
    for (int i = 0; i < 4; i++) words[i] = (mbot_vu)mbot_join(word[0][i], word[1][i]);
}

/* mbot_radio_span. */
MBOT_INLINE mbot_vf mbot_radio_spans(const mbot_vd ratio_squared[2])
{
    mbot_vl bits[2];
    for (int h = 0; h < 2; h++)
        bits[h] = (mbot_vl)(mbot_min_reals(ratio_squared[h], mbot_all_reals(5)) + 0x1p-100) >> 29;
    return (mbot_vf)((mbot_vu)mbot_join(bits[0], bits[1]) - ((1023U - 127) << 23));
}

/* The half of mbot_radio_moment that both directions of a link share. */
MBOT_INLINE mbot_vf mbot_radio_fading(mbot_vf span)
{
    static const float series[] = MBOT_RADIO_SERIES;
    mbot_vf ratio = mbot_sqrt_floats(span), root = series[0] * ratio + series[1];
    for (size_t i = 2; i < sizeof series / sizeof *series; i++) root = root * ratio + series[i];
    return root * root * 0x1p-7F;
}

/* The other half, before it is cut to a whole number. */
MBOT_INLINE mbot_vf mbot_radio_moments(mbot_vu draw, mbot_vf fading)
{
    return __builtin_convertvector((mbot_vi)(draw >> 1), mbot_vf) * fading;
}

#endif

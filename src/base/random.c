#include <mbot/maths.h>
#include <mbot/random.h>

#include <math.h>

double mbot_normal(uint64_t seed, uint8_t purpose, uint32_t agent, uint64_t step)
{
    /* Box-Muller: unlike a rejection method it needs exactly one draw. */
    mbot_bits bits = mbot_random(seed, purpose, agent, step, 0);
    double sine, cosine;
    mbot_sincos(2 * MBOT_PI * mbot_unit(bits.word[2], bits.word[3]), &sine, &cosine);
    return sqrt(-2 * mbot_log(1 - mbot_unit(bits.word[0], bits.word[1]))) * cosine;
}

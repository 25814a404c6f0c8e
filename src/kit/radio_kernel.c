/* One receiver's links, with a sender in each lane. */
#include <mbot/radio_simd.h>

static mbot_vu draws(const mbot_radio *radio, uint32_t receiver, mbot_vi sender)
{
    const mbot_vl none = {0};
    const mbot_vi rank = sender + (sender > (int32_t)receiver);
    mbot_vl word[2][4];
    for (int h = 0; h < 2; h++) {
        word[h][0] = none + receiver;
        word[h][1] = none + radio->step;
        word[h][2] = mbot_half(rank >> 2, h);
        word[h][3] = none + (radio->step >> 32 << 8 | radio->purpose);
    }
    mbot_vu words[4];
    mbot_philox_halves(word, radio->seed, words);
    mbot_vi odd = (mbot_vi)((mbot_vu)rank << 31), upper = (mbot_vi)((mbot_vu)rank << 30);
    return (mbot_vu)mbot_select(upper, mbot_select(odd, (mbot_vi)words[3], (mbot_vi)words[2]),
                                mbot_select(odd, (mbot_vi)words[1], (mbot_vi)words[0]));
}

void MBOT_KERNEL(mbot_radio_listen)(const mbot_radio *radio, uint32_t receiver,
                                    mbot_radio_links *links)
{
    for (size_t first = 0; first < links->count; first += MBOT_LANES) {
        mbot_vi sender;
        mbot_vf span;
        memcpy(&sender, links->sender + first, sizeof sender);
        memcpy(&span, links->span + first, sizeof span);
        mbot_vf moment =
            mbot_radio_moments(draws(radio, receiver, sender), mbot_radio_fading(span));
        mbot_vi whole = __builtin_convertvector(moment, mbot_vi);
        memcpy(links->moment + first, &whole, sizeof whole);
    }
}

/* A lossy radio. A frame sent over a distance d is heard with probability p = exp(-d / range), and
 * never beyond twice the range. One uniform draw u decides: it arrives if u < p, at the moment u /
 * p of the step. The arithmetic is in single precision, and is spelled out here so that vector
 * kernels can repeat it bit for bit. */
#ifndef MBOT_RADIO_H
#define MBOT_RADIO_H

#include <mbot/isa.h>
#include <mbot/random.h>

#include <math.h>
#include <stddef.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Moments are whole numbers. A frame whose moment is this or more is lost. */
enum { MBOT_RADIO_LOST = 1 << 24 };

/* A link's span is (d / range)^2, and may be at most this. */
#define MBOT_RADIO_REACH 4.0F

/* exp(r / 2) for r from 0 to 2, highest power first. */
#define MBOT_RADIO_SERIES                                                                          \
    {                                                                                              \
        3.36073681e-05F, 0.000231636484F, 0.00263485708F, 0.0208189152F, 0.125002384F,             \
            0.49999994F, 1                                                                         \
    }

typedef struct {
    uint64_t seed, step;
    mbot_isa isa;
    uint8_t purpose; /* of its draws; see mbot_random */
} mbot_radio;

/* The span, from (d / range)^2 as a double. It is cut short rather than rounded, which takes only a
 * shift, once it is kept clear of zero and infinity. NaN is out of reach. */
static inline float mbot_radio_span(double ratio_squared)
{
    double bounded = (ratio_squared < 5 ? ratio_squared : 5) + 0x1p-100;
    uint64_t wide;
    memcpy(&wide, &bounded, sizeof wide);
    uint32_t bits = (uint32_t)(wide >> 29) - ((1023U - 127) << 23);
    float span;
    memcpy(&span, &bits, sizeof span);
    return span;
}

/* A receiver's senders are ranked by id, without itself, and four in a row share a block of bits.
 */
static inline uint32_t mbot_radio_draw(const mbot_radio *radio, uint32_t receiver, uint32_t sender)
{
    uint32_t rank = sender - (sender > receiver);
    return mbot_random(radio->seed, radio->purpose, receiver, radio->step, rank / 4).word[rank % 4];
}

/* u / p, within 1e-6 of it, times MBOT_RADIO_LOST. The span must be in reach. */
static inline int32_t mbot_radio_moment(uint32_t draw, float span)
{
    static const float series[] = MBOT_RADIO_SERIES;
    float ratio = sqrtf(span), root = series[0];
    for (size_t i = 1; i < sizeof series / sizeof *series; i++) root = root * ratio + series[i];
    return (int32_t)((float)(int32_t)(draw >> 1) * (root * root * 0x1p-7F));
}

enum { MBOT_RADIO_LINKS = 128 };

/* Links to one receiver. Start it zeroed: entries past `count` are read, and overwritten. */
typedef struct {
    uint32_t sender[MBOT_RADIO_LINKS];
    float span[MBOT_RADIO_LINKS];
    int32_t moment[MBOT_RADIO_LINKS];
    size_t count;
} mbot_radio_links;

/* Fills in the moments, several at a time. Ids are below 2^31. */
void mbot_radio_listen(const mbot_radio *radio, uint32_t receiver, mbot_radio_links *links);

#ifdef __cplusplus
}
#endif

#endif

#include <mbot/radio.h>

void mbot_radio_listen(const mbot_radio *radio, uint32_t receiver, mbot_radio_links *links)
{
    for (size_t i = 0; i < links->count; i++)
        links->moment[i] =
            mbot_radio_moment(mbot_radio_draw(radio, receiver, links->sender[i]), links->span[i]);
}

mbot_room(base)

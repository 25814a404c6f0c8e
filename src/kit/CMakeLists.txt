mbot_room(kit)

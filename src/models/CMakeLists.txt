# Built-in models get what plug-ins get, and no more.
mbot_room(models PUBLIC_HEADERS_ONLY)

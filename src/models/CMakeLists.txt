# Of mbot, built-in models get what plug-ins get, and no more.
mbot_room(models PUBLIC_HEADERS_ONLY)
target_link_libraries(mbot_models PUBLIC GSL::gsl)

mbot_room(cli)
target_link_libraries(mbot_cli PRIVATE PkgConfig::JSON)
target_compile_definitions(mbot_cli PRIVATE "MBOT_CHECKOUT=\"${PROJECT_SOURCE_DIR}\"")

add_executable(mbot)
target_link_libraries(mbot PRIVATE mbot_cli mbot_slurm mbot_sweep mbot_store mbot_plan mbot_core)
mbot_export_public_functions(mbot) # plug-ins call into the program

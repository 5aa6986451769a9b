# What bots need beyond their C++ sources.
pkg_check_modules(BOT_LIBRARIES REQUIRED IMPORTED_TARGET libenet mpack protobuf zlib)
target_link_libraries(brainyard_tools PRIVATE PkgConfig::BOT_LIBRARIES)

brainyard_embed_folder(brainyard_tools swarm_runtime_files ${CMAKE_CURRENT_LIST_DIR}/runtime)
brainyard_embed_folder(brainyard_tools swarm_starter_files ${CMAKE_CURRENT_LIST_DIR}/starters)
brainyard_embed(brainyard_tools swarm_stub_files ${PROJECT_SOURCE_DIR}/bots/.types swarm.lua)

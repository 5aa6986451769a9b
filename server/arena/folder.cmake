target_link_libraries(brainyard_server PUBLIC brainyard_client)

# The bots that play the arena, as an example to start from.
include(GNUInstallDirs)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/bots DESTINATION ${CMAKE_INSTALL_DATADIR}/brainyard)

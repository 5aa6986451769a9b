pkg_check_modules(HIREDIS REQUIRED IMPORTED_TARGET hiredis)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)

add_library(brainyard_server STATIC)
brainyard_add_sources(brainyard_server .)
target_link_libraries(brainyard_server PUBLIC brainyard_proto brainyard_io PRIVATE PkgConfig::HIREDIS PkgConfig::ZSTD)

brainyard_embed(brainyard_server cluster_script_files ${CMAKE_CURRENT_SOURCE_DIR}/storage/redis store.lua)
include(console/web/web.cmake)

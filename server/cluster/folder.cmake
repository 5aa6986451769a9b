pkg_check_modules(HIREDIS REQUIRED IMPORTED_TARGET hiredis)
target_link_libraries(brainyard_server PRIVATE PkgConfig::HIREDIS)

brainyard_embed(brainyard_server cluster_script_files ${CMAKE_CURRENT_LIST_DIR} store.lua)

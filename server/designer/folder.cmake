set(starter ${CMAKE_CURRENT_LIST_DIR}/starter)
file(GLOB_RECURSE starter_files CONFIGURE_DEPENDS RELATIVE ${starter} ${starter}/*)
brainyard_embed(brainyard_server starter_files ${starter} ${starter_files})
brainyard_embed(brainyard_server lua_stub_files ${PROJECT_SOURCE_DIR}/scripts/.types brainyard.lua)

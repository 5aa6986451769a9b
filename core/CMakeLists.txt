add_library(brainyard_core STATIC)
brainyard_add_sources(brainyard_core .)
target_include_directories(brainyard_core PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(brainyard_core PUBLIC Boost::headers fmt::fmt PkgConfig::LUAJIT PkgConfig::XXHASH)

file(GLOB_RECURSE runtime CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/lua/runtime lua/runtime/*.lua)
if(runtime)
  brainyard_embed(brainyard_core lua_runtime_files ${CMAKE_CURRENT_SOURCE_DIR}/lua/runtime ${runtime})
endif()

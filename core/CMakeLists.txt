add_library(brainyard_core STATIC)
brainyard_add_sources(brainyard_core .)
target_include_directories(brainyard_core PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
# Once installed, it is only linked, by brainyard::engine: see cmake/brainyard-config.cmake.in.
target_link_libraries(
  brainyard_core PUBLIC $<BUILD_INTERFACE:Boost::headers> fmt::fmt $<BUILD_INTERFACE:PkgConfig::LUAJIT>
                        $<BUILD_INTERFACE:PkgConfig::SLEEF> $<BUILD_INTERFACE:PkgConfig::XXHASH>
                        $<BUILD_INTERFACE:${CSV_LIBRARY}> $<INSTALL_INTERFACE:PkgConfig::BRAINYARD_LIBRARIES>)
set_target_properties(brainyard_core PROPERTIES EXPORT_NAME internal_core)

brainyard_embed_folder(brainyard_core lua_runtime_files ${CMAKE_CURRENT_SOURCE_DIR}/lua/runtime)

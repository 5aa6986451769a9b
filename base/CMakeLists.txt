# What the embedded engine needs too. It is installed, so it links nothing that the engine does not.
add_library(brainyard_base STATIC)
brainyard_add_sources(brainyard_base files project settings text threads)
target_link_libraries(brainyard_base PUBLIC brainyard_core Threads::Threads)
target_compile_definitions(brainyard_base PRIVATE BRAINYARD_VERSION="${PROJECT_VERSION}")
set_target_properties(brainyard_base PROPERTIES EXPORT_NAME internal_base)

# What only the program needs.
find_package(Boost 1.81 REQUIRED COMPONENTS url)
add_library(brainyard_io STATIC)
brainyard_add_sources(brainyard_io loading log net)
target_link_libraries(brainyard_io PUBLIC brainyard_base Boost::url OpenSSL::SSL PRIVATE spdlog::spdlog)

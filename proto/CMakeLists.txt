add_library(brainyard_proto STATIC)
brainyard_add_sources(brainyard_proto .)
target_link_libraries(brainyard_proto PUBLIC brainyard_core)

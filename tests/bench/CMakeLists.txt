add_library(bench_common STATIC)
brainyard_add_sources(bench_common common)
target_link_libraries(bench_common PUBLIC brainyard_core)

add_executable(bench)
brainyard_add_sources(bench engine)
target_link_libraries(bench PRIVATE bench_common Threads::Threads)
target_compile_definitions(bench PRIVATE BRAINYARD_CHECKOUT="${PROJECT_SOURCE_DIR}")

add_library(bench_common STATIC)
brainyard_add_sources(bench_common common)
target_link_libraries(bench_common PUBLIC brainyard_base)

add_executable(bench ../support/notation.cpp)
brainyard_add_sources(bench engine libraries)
target_link_libraries(bench PRIVATE bench_common)
target_compile_definitions(bench PRIVATE BRAINYARD_CHECKOUT="${PROJECT_SOURCE_DIR}")

add_executable(bench_net)
brainyard_add_sources(bench_net net)
target_link_libraries(bench_net PRIVATE bench_common brainyard_tools brainyard_test_requests)

add_test(NAME bench COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run --quick --no-build --no-peer --cpp-only
                            --build-dir ${PROJECT_BINARY_DIR})
set_tests_properties(bench PROPERTIES TIMEOUT 300)

add_executable(bench_console)
brainyard_add_sources(bench_console console)
target_link_libraries(bench_console PRIVATE bench_common brainyard_server)
add_test(NAME bench_console COMMAND bench_console --quick WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

add_test(NAME bench_runaways COMMAND ${E2E_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/runaways.py --quick
                                     $<TARGET_FILE:brainyard>)

add_executable(bench_websocket)
brainyard_add_sources(bench_websocket websocket)
target_link_libraries(bench_websocket PRIVATE brainyard_base)
add_test(NAME bench_bots COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/bot_costs --quick --build-dir ${PROJECT_BINARY_DIR})
set_property(TEST bench bench_bots bench_console bench_runaways APPEND PROPERTY LABELS release_only)
if(BRAINYARD_SANITIZE)
  set_target_properties(bench bench_net bench_console bench_websocket PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

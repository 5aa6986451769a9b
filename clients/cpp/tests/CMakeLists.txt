find_package(GTest REQUIRED)
include_directories(${PROJECT_SOURCE_DIR})

add_executable(client_driver)
brainyard_add_sources(client_driver driver)
target_link_libraries(client_driver PRIVATE brainyard::client)

add_executable(bench_client)
brainyard_add_sources(bench_client bench)
target_link_libraries(bench_client PRIVATE brainyard::engine)

add_executable(test_game)
brainyard_add_sources(test_game unit)
target_link_libraries(test_game PRIVATE brainyard::engine GTest::gmock GTest::gtest_main)
target_compile_options(test_game PRIVATE -O0)

add_test(NAME game COMMAND test_game --gtest_brief=1 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
add_test(NAME clients_cpp COMMAND ${PROJECT_SOURCE_DIR}/clients/scenarios/run -j 2 --driver $<TARGET_FILE:client_driver>)
add_test(NAME typed_cpp
         COMMAND ${PROJECT_SOURCE_DIR}/clients/scenarios/typed --packaged cpp --compile ${CMAKE_CXX_COMPILER} -std=c++20
                 -Wall -Wextra -Werror -I${PROJECT_SOURCE_DIR}/clients/cpp/include play.cpp $<TARGET_FILE:brainyard_game>
                 -lssl -lcrypto "$<TARGET_PROPERTY:client_driver,LINK_OPTIONS>" COMMAND_EXPAND_LISTS)
add_test(NAME bench_client COMMAND ${PROJECT_SOURCE_DIR}/clients/cpp/bench --agents 2000 --ticks 3)
set_tests_properties(clients_cpp typed_cpp bench_client PROPERTIES TIMEOUT 300 ENVIRONMENT BRAINYARD=$<TARGET_FILE:brainyard>)
set_tests_properties(bench_client PROPERTIES LABELS release_only)
if(BRAINYARD_SANITIZE)
  set_target_properties(bench_client PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
set_property(TEST game APPEND PROPERTY LABELS threaded)

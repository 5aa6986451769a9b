find_package(GTest REQUIRED)

add_library(brainyard_test_support STATIC)
brainyard_add_sources(brainyard_test_support support)
target_link_libraries(brainyard_test_support PUBLIC brainyard_core)
if(CMAKE_BUILD_TYPE STREQUAL "Release")
  target_compile_options(brainyard_test_support PRIVATE -O0)
endif()

add_library(brainyard_test_requests STATIC)
brainyard_add_sources(brainyard_test_requests requests)
target_link_libraries(brainyard_test_requests PUBLIC brainyard_proto)

# One program for each folder of tests/unit: tests/unit/value is build/test_value.
function(brainyard_test_program name folder)
  add_executable(test_${name})
  brainyard_add_sources(test_${name} ${folder})
  target_link_libraries(test_${name} PRIVATE brainyard_test_support ${ARGN} GTest::gmock GTest::gtest_main)
  if(CMAKE_BUILD_TYPE STREQUAL "Release")
    # Optimising test code takes longer than running it.
    target_compile_options(test_${name} PRIVATE -O0)
  endif()
  add_test(NAME ${name} COMMAND test_${name} --gtest_brief=1 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

file(GLOB suites CONFIGURE_DEPENDS LIST_DIRECTORIES true RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/unit unit/*)
foreach(suite ${suites})
  if(suite MATCHES "^server")
    brainyard_test_program(${suite} unit/${suite} brainyard_tools brainyard_test_requests)
  elseif(suite MATCHES "^(proto|allocation)")
    brainyard_test_program(${suite} unit/${suite} brainyard_game brainyard_test_requests)
  else()
    brainyard_test_program(${suite} unit/${suite} brainyard_core)
  endif()
endforeach()
if(BRAINYARD_SANITIZE)
  target_compile_definitions(test_server PRIVATE BRAINYARD_SANITIZED)
endif()
target_link_libraries(test_allocation PRIVATE bench_common)

# Each of these folders declares its own programs.
foreach(folder sim projects e2e bench fuzz)
  file(GLOB declared CONFIGURE_DEPENDS ${folder}/CMakeLists.txt)
  if(declared)
    add_subdirectory(${folder})
  endif()
endforeach()

# What ThreadSanitizer is worth running on.
add_custom_target(threaded_tests DEPENDS brainyard test_space test_game test_server test_sim)
set_property(TEST server space APPEND PROPERTY LABELS threaded)
# The fault simulation runs several servers inside each other's store calls, on one thread. ThreadSanitizer would
# take their separate locks for one server's, in changing order.
set_property(TEST server APPEND PROPERTY ENVIRONMENT GTEST_FILTER=-Faults.*)
add_test(NAME server_faults COMMAND test_server --gtest_brief=1 --gtest_filter=Faults.*
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

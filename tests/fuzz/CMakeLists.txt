if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  return()
endif()

add_executable(fuzz)
brainyard_add_sources(fuzz ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(fuzz PRIVATE BRAINYARD_CHECKOUT="${PROJECT_SOURCE_DIR}")
target_link_libraries(fuzz PRIVATE brainyard_tools brainyard_test_support brainyard_test_requests OpenSSL::Crypto PkgConfig::LUAJIT
                                   PkgConfig::XXHASH)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer)

if(BRAINYARD_FUZZ)
  add_test(NAME fuzz COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${PROJECT_BINARY_DIR} short)
  set_tests_properties(fuzz PROPERTIES TIMEOUT 600)
else()
  # Without the instrumentation it cannot search, but it can still replay an input.
  set_target_properties(fuzz PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

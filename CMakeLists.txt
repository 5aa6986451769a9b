cmake_minimum_required(VERSION 3.22)
project(brainyard VERSION 0.2.0 LANGUAGES CXX)

include(cmake/options.cmake)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

# Each layer may use those before it. .ci/layers has the exact rules.
add_subdirectory(core)
add_subdirectory(proto)
add_subdirectory(base)
add_subdirectory(server)
add_subdirectory(clients/cpp)
add_subdirectory(tools)
include(cmake/install.cmake)

if(BRAINYARD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

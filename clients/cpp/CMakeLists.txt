# What games link, as brainyard::client. It stands alone: it needs neither the engine nor its libraries.
add_library(brainyard_game STATIC)
add_library(brainyard::client ALIAS brainyard_game)
brainyard_add_sources(brainyard_game src)
target_include_directories(brainyard_game PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                           PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_features(brainyard_game PUBLIC cxx_std_20)
target_link_libraries(brainyard_game PRIVATE $<BUILD_INTERFACE:Boost::headers> OpenSSL::SSL Threads::Threads)
set_target_properties(brainyard_game PROPERTIES EXPORT_NAME client POSITION_INDEPENDENT_CODE ON)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # Otherwise, position-independent code inlines none of its own functions.
  target_compile_options(brainyard_game PRIVATE -fno-semantic-interposition)
endif()

# The brains in-process, as brainyard::engine.
add_library(brainyard_engine STATIC)
add_library(brainyard::engine ALIAS brainyard_engine)
brainyard_add_sources(brainyard_engine engine)
target_link_libraries(brainyard_engine PUBLIC brainyard_game PRIVATE brainyard_proto brainyard_base)
set_target_properties(brainyard_engine PROPERTIES EXPORT_NAME engine)

if(BRAINYARD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

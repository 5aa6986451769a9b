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

# Every message in both encodings, in the engine's own types, for the project's tools and tests.
file(GLOB wire_sources CONFIGURE_DEPENDS *.cpp)
add_library(brainyard_client STATIC ${wire_sources})
target_link_libraries(brainyard_client PUBLIC brainyard_proto brainyard_game)

# The brains in-process, as brainyard::engine. It reads a project's folders with the server's own code.
add_library(brainyard_engine STATIC)
add_library(brainyard::engine ALIAS brainyard_engine)
brainyard_add_sources(brainyard_engine engine)
set(project_reader ${PROJECT_SOURCE_DIR}/server/project/files.cpp ${PROJECT_SOURCE_DIR}/server/project/read_project.cpp)
target_sources(brainyard_engine PRIVATE ${project_reader})
set_source_files_properties(${project_reader} PROPERTIES UNITY_GROUP clients_cpp_engine)
target_link_libraries(brainyard_engine PUBLIC brainyard_game PRIVATE brainyard_proto Threads::Threads)
set_target_properties(brainyard_engine PROPERTIES EXPORT_NAME engine)

if(BRAINYARD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

add_library(brainyard_server STATIC)
file(GLOB folders CONFIGURE_DEPENDS LIST_DIRECTORIES true *)
list(FILTER folders EXCLUDE REGEX "\\.[a-z]+$")
brainyard_add_sources(brainyard_server ${folders})
target_link_libraries(brainyard_server PUBLIC brainyard_proto Threads::Threads
                      PRIVATE spdlog::spdlog OpenSSL::SSL)

target_compile_definitions(brainyard_server PRIVATE BRAINYARD_VERSION="${PROJECT_VERSION}")

# A file named NAME_command.cpp, in any folder here, defines NAME_command() and so adds a command.
file(GLOB_RECURSE command_files CONFIGURE_DEPENDS *_command.cpp)
set(declarations "")
set(calls "")
foreach(file ${command_files})
  get_filename_component(function ${file} NAME_WE)
  string(APPEND declarations "CommandSpec ${function}();\n")
  string(APPEND calls "${function}(), ")
endforeach()
configure_file(main.cpp.in main.cpp @ONLY)

add_executable(brainyard ${CMAKE_CURRENT_BINARY_DIR}/main.cpp)
target_link_libraries(brainyard PRIVATE brainyard_server)

# A folder may hold a folder.cmake, for what its sources need beyond being compiled, such as embedded files.
file(GLOB extras CONFIGURE_DEPENDS */folder.cmake)
foreach(extra ${extras})
  include(${extra})
endforeach()

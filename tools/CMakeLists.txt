add_library(brainyard_tools STATIC)
brainyard_add_sources(brainyard_tools arena bots cli ctl demo designer generate replay reports scenario serve swarm)
target_link_libraries(brainyard_tools PUBLIC brainyard_server brainyard_game)
include(bots/bots.cmake)
brainyard_embed(brainyard_tools swarm_report_files ${CMAKE_CURRENT_SOURCE_DIR}/reports report.css)

brainyard_embed_folder(brainyard_tools starter_files ${CMAKE_CURRENT_SOURCE_DIR}/designer/starter)
brainyard_embed(brainyard_tools lua_stub_files ${PROJECT_SOURCE_DIR}/scripts/.types brainyard.lua)

# So that the demo also runs outside the checkout.
file(GLOB demo_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/scripts/*.lua
     ${PROJECT_SOURCE_DIR}/scripts/lib/*.lua ${PROJECT_SOURCE_DIR}/trees/bench/skirmish*.json)
foreach(tree arena/monster arena/boss fragments/encounter fragments/fight fragments/chase fragments/cast fragments/go_to)
  list(APPEND demo_files trees/${tree}.json)
endforeach()
brainyard_embed(brainyard_tools demo_files ${PROJECT_SOURCE_DIR} trees/monster.json ${demo_files})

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
target_link_libraries(brainyard PRIVATE brainyard_tools)

# Plays random projects: see main.cpp. It takes its trees and ticks from the simulation.
add_executable(random_projects)
brainyard_add_sources(random_projects .)
foreach(name engine_run random_ticks random_trees responder scenario)
  target_sources(random_projects PRIVATE ../sim/${name}.cpp)
  set_source_files_properties(../sim/${name}.cpp PROPERTIES UNITY_GROUP simulation)
endforeach()
set(simulated ${CMAKE_CURRENT_SOURCE_DIR}/../sim/project)
file(GLOB project_files CONFIGURE_DEPENDS RELATIVE ${simulated} ${simulated}/*)
brainyard_embed(random_projects simulated_project_files ${simulated} ${project_files})
target_link_libraries(random_projects PRIVATE brainyard_test_support Threads::Threads)
set(seeds 6)
if(BRAINYARD_SANITIZE)
  target_compile_definitions(random_projects PRIVATE BRAINYARD_SANITIZED)
  set(seeds 2) # Each takes 20 seconds there.
endif()

add_test(NAME random_projects COMMAND random_projects --seeds ${seeds})

# Each of these overflows Lua's stack on leaving compiled code, which no short script has been seen to do.
foreach(seed 501224 501496)
  add_test(NAME random_project_${seed} COMMAND random_projects --from ${seed} --seeds 1)
  set_tests_properties(random_project_${seed} PROPERTIES LABELS release_only)
endforeach()

brainyard_test_program(sim . brainyard_core Threads::Threads)

file(GLOB project_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/project project/*)
brainyard_embed(test_sim simulated_project_files ${CMAKE_CURRENT_SOURCE_DIR}/project ${project_files})

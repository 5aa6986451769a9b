brainyard_test_program(sim . brainyard_server Threads::Threads)

file(GLOB project_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/project project/*)
brainyard_embed(test_sim simulated_project_files ${CMAKE_CURRENT_SOURCE_DIR}/project ${project_files})

# The threaded comparisons are a test of their own, so that ThreadSanitizer can run just those.
set(threaded Simulation.TheNumberOfThreadsChangesNoByte:Watching.ChangesNoByteOnSeveralThreads:Team.*:InSpace.TheNumberOf*)
# The sanitizers get only the shorter run below.
set_tests_properties(sim PROPERTIES ENVIRONMENT GTEST_FILTER=-${threaded} LABELS release_only)
add_test(NAME sim_threads COMMAND test_sim --gtest_brief=1 --gtest_filter=${threaded})
set_tests_properties(sim_threads PROPERTIES LABELS threaded)

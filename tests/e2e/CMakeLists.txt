# Debian's own Python, which sees the modules that apt installed.
find_program(E2E_PYTHON python3 HINTS /usr/bin REQUIRED)

# One test for each file: tests/e2e/test_reload.py is e2e_reload.
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
foreach(module ${modules})
  string(REGEX REPLACE "^test_(.*)\\.py$" "\\1" name ${module})
  add_test(NAME e2e_${name} COMMAND ${E2E_PYTHON} -B -m unittest test_${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(e2e_${name} PROPERTIES ENVIRONMENT BRAINYARD=$<TARGET_FILE:brainyard> TIMEOUT 300 LABELS e2e)
endforeach()
# Under the sanitizers all but the first of these are slow, and reach little that other tests do not.
set_property(TEST e2e_packaging e2e_corpus e2e_protobuf e2e_raid_boss e2e_crowds e2e_editor_files
             APPEND PROPERTY LABELS release_only)
set_property(TEST e2e_admin e2e_cluster e2e_crashes e2e_in_charge e2e_record e2e_recovery e2e_reload e2e_versions e2e_worlds APPEND PROPERTY LABELS threaded)

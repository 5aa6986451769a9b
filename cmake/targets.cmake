# Adds every .cpp under the given folders to a target. In a unity build, each folder is one unit.
function(brainyard_add_sources target)
  foreach(folder ${ARGN})
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    foreach(source ${sources})
      get_filename_component(parent ${source} DIRECTORY)
      file(RELATIVE_PATH group ${PROJECT_SOURCE_DIR} ${parent})
      string(MAKE_C_IDENTIFIER "${group}" group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endforeach()
    target_sources(${target} PRIVATE ${sources})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
endfunction()

# Compiles files into a target, as `std::span<const EmbeddedFile> brainyard::<function>()`.
# Paths are given, and kept, relative to `root`.
function(brainyard_embed target function root)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/embedded_${function}.cpp)
  list(TRANSFORM ARGN PREPEND ${root}/ OUTPUT_VARIABLE inputs)
  list(JOIN ARGN "|" paths)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DFUNCTION=${function} -DROOT=${root} -DPATHS=${paths} -DOUTPUT=${output}
            -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    DEPENDS ${inputs} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    VERBATIM)
  target_sources(${target} PRIVATE ${output})
  set_source_files_properties(${output} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# As brainyard_embed(), for every file under a folder.
function(brainyard_embed_folder target function folder)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/*)
  brainyard_embed(${target} ${function} ${folder} ${files})
endfunction()

# The web console: bundled from src/ and Debian's JavaScript libraries, then compiled in as console_files().
find_program(BRAINYARD_ESBUILD esbuild REQUIRED)
set(BRAINYARD_JS_LIBRARIES /usr/share/nodejs CACHE PATH "The folder that holds react, chart.js, codemirror and the d3 modules")

set(web_output ${CMAKE_CURRENT_BINARY_DIR}/web)
set(web_files index.html console.js console.css icon.svg licences.txt)
list(TRANSFORM web_files PREPEND ${web_output}/ OUTPUT_VARIABLE web_paths)
file(GLOB_RECURSE web_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/src/*)
add_custom_command(
  OUTPUT ${web_paths}
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${web_output} -DESBUILD=${BRAINYARD_ESBUILD} -DLIBRARIES=${BRAINYARD_JS_LIBRARIES}
          -P ${CMAKE_CURRENT_LIST_DIR}/bundle.cmake
  DEPENDS ${web_sources} ${CMAKE_CURRENT_LIST_DIR}/bundle.cmake
  COMMENT "Bundling the web console"
  VERBATIM)
brainyard_embed(brainyard_server console_files ${web_output} ${web_files})

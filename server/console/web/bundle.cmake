# Writes the console's files into a folder:  cmake -DOUTPUT=DIR -P server/console/web/bundle.cmake
if(NOT ESBUILD)
  set(ESBUILD esbuild)
endif()
if(NOT LIBRARIES)
  set(LIBRARIES /usr/share/nodejs)
endif()
set(source ${CMAKE_CURRENT_LIST_DIR}/src)

set(ENV{NODE_PATH} ${LIBRARIES})
execute_process(
  COMMAND ${ESBUILD} ${source}/main.tsx --bundle --minify --target=es2021 --jsx=automatic --main-fields=module,main
          --define:process.env.NODE_ENV="production" --legal-comments=eof --log-level=warning
          --outfile=${OUTPUT}/console.js --metafile=${OUTPUT}/inputs.json
  RESULT_VARIABLE failed)
if(failed)
  message(FATAL_ERROR "The console did not bundle. Are its libraries in ${LIBRARIES}? ./setup build installs them.")
endif()
file(COPY ${source}/index.html ${source}/icon.svg DESTINATION ${OUTPUT})
file(TOUCH ${OUTPUT}/index.html ${OUTPUT}/icon.svg)

# The notice of each library that went into the bundle: Debian's copy, or else the library's own.
file(READ ${OUTPUT}/inputs.json inputs)
get_filename_component(folder ${LIBRARIES} NAME)
# Debian links some libraries to their copies in /usr/share/javascript.
string(REGEX MATCHALL "/(${folder}|javascript)/[^/\"@]+/" libraries "${inputs}")
list(TRANSFORM libraries REPLACE "^/[^/]+/([^/]+)/$" "\\1")
list(REMOVE_DUPLICATES libraries)
list(SORT libraries)
set(notices "The brainyard console includes these libraries.\n")
foreach(library ${libraries})
  file(GLOB found /usr/share/doc/node-${library}/copyright /usr/share/doc/libjs-${library}/copyright
       ${LIBRARIES}/${library}/LICENSE*)
  if(NOT found)
    message(WARNING "No licence notice was found for ${library}, so licences.txt only names it.")
    string(APPEND notices "\n==== ${library} ====\n")
    continue()
  endif()
  list(GET found 0 notice)
  file(READ ${notice} text)
  string(APPEND notices "\n==== ${library} ====\n\n${text}")
endforeach()
file(WRITE ${OUTPUT}/licences.txt "${notices}")

# Writes the C++ source behind brainyard_embed().
string(REPLACE "|" ";" PATHS "${PATHS}")
set(entries "")
foreach(path ${PATHS})
  file(READ ${ROOT}/${path} hex HEX)
  file(SIZE ${ROOT}/${path} size)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  string(APPEND entries "    {\"${path}\", {\"${escaped}\", ${size}}},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"core/embedded_file.hpp\"
namespace brainyard {
std::span<const EmbeddedFile> ${FUNCTION}() {
  static constexpr EmbeddedFile files[] = {
${entries}  };
  return files;
}
}
")

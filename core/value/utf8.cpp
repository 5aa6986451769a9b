#include "core/value/utf8.hpp"

#include <utf8cpp/utf8.h>

#include <algorithm>
#include <iterator>

namespace brainyard {

bool is_valid_utf8(std::string_view text) {
  // Names in messages are nearly always ASCII, and this loop is vectorised.
  unsigned char all_bits = 0;
  for (const char byte : text) all_bits |= static_cast<unsigned char>(byte);
  return all_bits < 0x80 || utf8::is_valid(text.begin(), text.end());
}

std::string_view cut_utf8(std::string_view text, std::size_t most_bytes) {
  std::size_t size = std::min(text.size(), most_bytes);
  while (size > 0 && size < text.size() && !starts_character(text[size])) --size;
  return text.substr(0, size);
}

std::string shortened(std::string_view text, std::size_t most_bytes) {
  return std::string(cut_utf8(text, most_bytes)).append(text.size() > most_bytes ? "..." : "");
}

std::string repaired_utf8(std::string_view text, char32_t mark) {
  std::string repaired;
  for (auto at = text.begin(); at != text.end(); ++at) {
    const auto invalid = utf8::find_invalid(at, text.end());
    repaired.append(at, invalid);
    if (invalid == text.end()) break;
    append_code_point(repaired, mark);
    at = invalid;
  }
  return repaired;
}

void append_code_point(std::string& out, std::uint32_t code) {
  utf8::unchecked::append(code, std::back_inserter(out));
}

}  // namespace brainyard

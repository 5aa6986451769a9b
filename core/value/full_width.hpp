// The full-width forms of ASCII, which a Chinese or Japanese keyboard types unasked.
#pragma once

#include <string>
#include <string_view>

namespace brainyard {

constexpr std::size_t kFullWidthBytes = 3;

// The ASCII character whose full-width form starts `text`, or 0.
inline char full_width_start(std::string_view text) {
  if (text.size() < kFullWidthBytes || !(text.starts_with("\xEF\xBC") || text.starts_with("\xEF\xBD")))
    return 0;
  const int code = ((text[1] & 1) << 6 | (text[2] & 0x3F)) + 0x20;
  return static_cast<char>(code > ' ' && code <= '~' ? code : 0);
}

inline std::string without_full_width(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const char ascii = full_width_start(text);
    plain += ascii ? ascii : text[0];
    text.remove_prefix(ascii ? kFullWidthBytes : 1);
  }
  return plain;
}

}  // namespace brainyard

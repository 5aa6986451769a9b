#include "core/load/decode_text.hpp"

#include <algorithm>
#include <boost/locale/utf.hpp>
#include <iterator>

namespace brainyard {
namespace {

namespace utf = boost::locale::utf;

struct Decoded {
  std::string text;  // Up to the first byte that could not be read.
  bool complete = false;
};

template <class Unit>
Decoded transcode(std::basic_string_view<Unit> units) {
  Decoded decoded;
  decoded.text.reserve(units.size());
  for (const Unit *at = units.data(), *end = at + units.size(); at != end;) {
    const utf::code_point point = utf::utf_traits<Unit>::decode(at, end);
    if (point == utf::illegal || point == utf::incomplete) return decoded;
    utf::utf_traits<char>::encode(point, std::back_inserter(decoded.text));
  }
  decoded.complete = true;
  return decoded;
}

Decoded transcode_utf16(std::string_view bytes, bool big_endian) {
  std::u16string units;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    const auto high = static_cast<unsigned char>(bytes[big_endian ? at : at + 1]);
    const auto low = static_cast<unsigned char>(bytes[big_endian ? at + 1 : at]);
    units += static_cast<char16_t>(high << 8 | low);
  }
  Decoded decoded = transcode<char16_t>(units);
  decoded.complete = decoded.complete && bytes.size() % 2 == 0;
  return decoded;
}

Decoded transcode_any(std::string_view bytes) {
  const bool utf32 = bytes.starts_with(std::string_view("\xFF\xFE\0\0", 4)) ||
                     bytes.starts_with(std::string_view("\0\0", 2));
  if (utf32) return {};
  // Without a mark, UTF-16 shows in the zero half of its first character: code starts with ASCII.
  if (bytes.starts_with("\xFF\xFE") || (bytes.size() > 1 && bytes[1] == 0)) {
    return transcode_utf16(bytes, false);
  }
  if (bytes.starts_with("\xFE\xFF") || (bytes.size() > 1 && bytes[0] == 0)) {
    return transcode_utf16(bytes, true);
  }
  return transcode<char>(bytes);
}

}  // namespace

std::optional<std::string> decode_text(std::string_view bytes, std::string_view file,
                                       Diagnostics& diagnostics) {
  Decoded decoded = transcode_any(bytes);
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  std::size_t marks = 0;
  while (std::string_view(decoded.text).substr(marks).starts_with(kMark)) marks += kMark.size();
  decoded.text.erase(0, marks);
  if (decoded.complete) return std::move(decoded.text);

  LineCounter counter(decoded.text);
  counter.advance_to(decoded.text.size());
  diagnostics.push_back({.position = {std::string(file), counter.line(), counter.column()},
                         .message = "the text is not valid UTF-8 or UTF-16 here; save the file as UTF-8"});
  return std::nullopt;
}

void LineCounter::advance_to(std::size_t offset) {
  for (offset = std::min(offset, text_.size()); offset_ < offset; ++offset_) {
    const char c = text_[offset_];
    if (c == '\n' || (c == '\r' && !text_.substr(offset_).starts_with("\r\n"))) {
      ++line_;
      column_ = 1;
    } else if ((c & 0xC0) != 0x80) {
      ++column_;
    }
  }
}

}  // namespace brainyard

// Turns a user's file into UTF-8, however their editor saved it.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/load/diagnostic.hpp"

namespace brainyard {

// Takes UTF-8 or UTF-16, with or without a byte-order mark, and gives UTF-8 without one. Anything else is an
// error at the first byte that cannot be read, since guessing a code page would garble names silently.
std::optional<std::string> decode_text(std::string_view bytes, std::string_view file,
                                       Diagnostics& diagnostics);

// How a file is encoded: "utf-8", "utf-16le" and so on.
std::string_view encoding_name(std::string_view bytes);
bool has_byte_order_mark(std::string_view bytes);
// UTF-8 `text`, encoded as the file that holds `bytes` is.
std::string encode_like(std::string_view bytes, std::string_view text);

// Finds lines and columns in UTF-8 text, in one pass over it.
class LineCounter {
 public:
  explicit LineCounter(std::string_view text) : text_(text) {}

  // Never goes back.
  void advance_to(std::size_t offset);
  std::uint32_t line() const { return line_; }
  std::uint32_t column() const { return column_; }

 private:
  std::string_view text_;
  std::size_t offset_ = 0;
  std::uint32_t line_ = 1;
  std::uint32_t column_ = 1;
};

}  // namespace brainyard

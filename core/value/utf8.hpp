// Checking, cutting and mending UTF-8 text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace brainyard {

bool is_valid_utf8(std::string_view text);

// False for a byte that continues a character.
inline bool starts_character(char byte) { return (byte & 0xC0) != 0x80; }

// The longest start of `text` that has at most `most_bytes` and splits no character.
std::string_view cut_utf8(std::string_view text, std::size_t most_bytes);

// As cut_utf8(), with "..." after a text that was cut.
std::string shortened(std::string_view text, std::size_t most_bytes);

// With `mark` for each byte that is not part of a character.
std::string repaired_utf8(std::string_view text, char32_t mark = '?');

void append_code_point(std::string& out, std::uint32_t code);

}  // namespace brainyard

#include "tools/generate/names.hpp"

#include <fmt/core.h>
#include <utf8cpp/utf8.h>

#include <algorithm>
#include <iterator>
#include <stdexcept>
#include <vector>

#include "core/value/text.hpp"

namespace brainyard::generate {
namespace {

bool is_capital(char32_t c) { return c >= 'A' && c <= 'Z'; }
bool is_small(char32_t c) { return c >= 'a' && c <= 'z'; }
bool is_decimal(char32_t c) { return c >= '0' && c <= '9'; }

// Controls, line breaks and marks of direction, at each of which some compiler stops.
bool is_invisible(char32_t c) {
  return c < ' ' || (c >= 0x7F && c <= 0x9F) || (c >= 0x2028 && c <= 0x202E) ||
         (c >= 0x2066 && c <= 0x2069) || c == 0xFEFF;
}

std::u32string characters_of(std::string_view text) {
  std::u32string characters;
  utf8::utf8to32(text.begin(), text.end(), std::back_inserter(characters));
  return characters;
}

// In small letters.
std::vector<std::string> words_of(std::string_view name) {
  const std::u32string text = U" " + characters_of(name) + U" ";
  std::vector<std::string> words;
  for (std::size_t at = 1; at + 1 < text.size(); ++at) {
    const char32_t before = text[at - 1], c = text[at];
    if (c > 0x7F) {
      words.push_back(fmt::format("u{:04x}", static_cast<std::uint32_t>(c)));
    } else if (is_capital(c) || is_small(c) || is_decimal(c)) {
      const bool in_word = is_capital(before) || is_small(before) || is_decimal(before);
      // HPMax is two words.
      if (!in_word || (is_capital(c) && (!is_capital(before) || is_small(text[at + 1]))))
        words.emplace_back();
      words.back() += static_cast<char>(is_capital(c) ? c - 'A' + 'a' : c);
    }
  }
  return words;
}

[[noreturn]] void refuse_name(const Origin& origin, std::string_view problem) {
  const std::string message = fmt::format("the {} {} {}", origin.kind, literal(origin.name), problem);
  throw std::runtime_error(to_string(Diagnostic{.position = origin.position, .message = message}));
}

}  // namespace

std::string identifier(std::string_view words, Case style) {
  std::vector<std::string> parts = words_of(words);
  if (parts.empty()) return "";
  if (style != Case::kConstant && is_decimal(static_cast<unsigned char>(parts[0][0])))
    parts[0].insert(0, "n");
  std::string text = style == Case::kConstant ? "k" : "";
  for (std::string& part : parts) {
    const bool capital = style == Case::kPascal || (style != Case::kSnake && !text.empty());
    if (capital && is_small(static_cast<unsigned char>(part[0])))
      part[0] = static_cast<char>(part[0] - 'a' + 'A');
    if (style == Case::kSnake && !text.empty()) text += '_';
    text += part;
  }
  return text;
}

bool is_identifier(std::string_view text) {
  const auto fits = [](unsigned char c) { return is_capital(c) || is_small(c) || is_decimal(c) || c == '_'; };
  return !text.empty() && !is_decimal(static_cast<unsigned char>(text[0])) && std::ranges::all_of(text, fits);
}

bool is_listed(std::string_view word, std::string_view list) {
  return fmt::format(" {} ", list).find(fmt::format(" {} ", word)) != std::string::npos;
}

void check_visible(const Origin& origin) {
  if (std::ranges::any_of(characters_of(origin.name), is_invisible))
    refuse_name(origin, "holds a control character or another that cannot be seen");
}

std::string Scope::add(std::string_view words, const Origin& origin) {
  check_visible(origin);
  if (words_of(origin.name).empty()) refuse_name(origin, "has no letter or digit to make a name from");
  std::string name = identifier(words, style_);
  if (is_listed(name, reserved_)) name += '_';
  const auto [other, is_new] = taken_.emplace(name, origin);
  if (is_new) return name;
  refuse_name(origin,
              fmt::format("and the {} {} on line {} would both become {}; rename one", other->second.kind,
                          literal(other->second.name), other->second.position.line, name));
}

std::string literal(std::string_view name) { return to_json(Value::string(name)); }

std::string one_line(std::string_view text) {
  std::string line;
  for (const char32_t c : characters_of(text)) append_code_point(line, is_invisible(c) ? U' ' : c);
  // In C++, a backslash at the end would join the next line to the comment.
  return line.substr(0, line.find_last_not_of(" \\") + 1);
}

}  // namespace brainyard::generate

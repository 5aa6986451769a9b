// Turns a game file's names, which may be any text, into identifiers.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "core/load/diagnostic.hpp"

namespace brainyard::generate {

enum class Case : std::uint8_t {
  kSnake,     // move_to
  kCamel,     // moveTo
  kPascal,    // MoveTo
  kConstant,  // kMoveTo
};

// Words are parted by punctuation and by capitals. A character beyond ASCII becomes its code, such as u72fc,
// and a leading digit gets an "n". Empty if there is no letter or digit.
std::string identifier(std::string_view words, Case style);

bool is_identifier(std::string_view text);

// Whether a list of words parted by spaces has this one.
bool is_listed(std::string_view word, std::string_view list);

// What is declared, and where, for messages.
struct Origin {
  std::string_view kind;  // Such as "variable".
  std::string_view name;
  Position position;
};

// Throws std::runtime_error unless the name can be written as a plain string literal.
void check_visible(const Origin& origin);

// The identifiers of one class, record or file.
class Scope {
 public:
  // A reserved identifier gets an underscore after it.
  explicit Scope(Case style, std::string reserved = {}) : style_(style), reserved_(std::move(reserved)) {}

  // Throws std::runtime_error, naming both, if something else has the same identifier; or if the name gives
  // none.
  std::string add(std::string_view words, const Origin& origin);

 private:
  Case style_;
  std::string reserved_;
  std::map<std::string, Origin> taken_;
};

// In double quotes. It suits all the languages, for a name that has passed check_visible().
std::string literal(std::string_view name);

// Text that is safe after any language's mark for a comment that ends with the line.
std::string one_line(std::string_view text);

}  // namespace brainyard::generate

// Splits the text of an expression into tokens.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/value/value.hpp"

namespace brainyard::expr {

struct Token {
  enum class Kind : std::uint8_t { kLiteral, kName, kField, kSymbol, kEnd };

  Kind kind;
  std::string_view source;  // As written: a view of the expression's text.
  std::string_view word;    // A name, a field without its dot, or a symbol in Lua's spelling.
  Value literal;
};

// Thrown by the lexer and the parser; Expression::compile turns it into a message.
struct SyntaxError {
  std::string_view place;
  std::string message;
};

// The last token is always kEnd.
std::vector<Token> split_into_tokens(std::string_view text);

// Part of an expression as messages show it: in backticks, on one line, and cut short if it is long.
std::string quote_source(std::string_view source);

}  // namespace brainyard::expr

// Cuts Lua source into tokens, by LuaJIT's rules, and knows the operators that LuaJIT lacks.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace brainyard::lua {

struct Token {
  enum class Kind : std::uint8_t { kName, kKeyword, kNumber, kString, kSymbol, kEnd };

  Kind kind = Kind::kEnd;
  std::string_view text;  // A view of the source; a string keeps its quotes.

  bool is(std::string_view word) const { return text == word; }
};

// Something to say about the source at `where`, which is a view of it.
struct Remark {
  std::string_view where;
  std::string message;
};

// The last token is kEnd. Lines must end in LF. Throws a Remark at text that is no token.
// Unicode spaces between tokens, which come with pasted code, are made plain ones.
std::vector<Token> tokenize(std::string& source);

// What a quoted string without escapes holds. Empty for any other token.
std::string_view plain_string(const Token& token);

}  // namespace brainyard::lua

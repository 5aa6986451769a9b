// A parser's place among the tokens of a script, and its syntax errors, each thrown as a Remark.
#pragma once

#include <algorithm>
#include <initializer_list>

#include "core/lua/lexer.hpp"

namespace brainyard::lua {

inline bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

class TokenReader {
 protected:
  explicit TokenReader(std::string& source)
      : source_(source), tokens_(tokenize(source)), token_(tokens_.data()) {}

  [[noreturn]] void fail(std::string message) const { throw Remark{token_->text, std::move(message)}; }
  [[noreturn]] void expected(const std::string& what) const;
  bool accept(std::string_view word);
  std::string_view expect(std::string_view word);
  void close(std::string_view word, const Token* opener);
  std::string_view name();
  std::string_view new_variable();
  void descend();
  void ascend() { --level_; }

  std::string_view source_;
  std::vector<Token> tokens_;
  const Token* token_;

 private:
  int level_ = 0;
};

}  // namespace brainyard::lua

// Reads an expression into a syntax tree.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/expr/operation.hpp"

namespace brainyard::expr {

// Parsing, folding and generating code all recurse, and a dotted name binds each of its prefixes.
constexpr std::size_t kMostTextBytes = 64 << 10;
constexpr std::uint32_t kMostNesting = 100;
constexpr std::uint32_t kMostTermHeight = 500;  // Each link of a chain such as a + b + c adds one.
constexpr std::size_t kMostNameParts = 32;

struct Term {
  enum class Kind : std::uint8_t {
    kConstant,  // `value`.
    kVariable,  // `path`.
    kEntity,    // The id; `path`.
    kEvent,     // The name is `value`.
    kIndex,     // The container and the key.
    kApply,     // `operation` of the operands.
    kNot,
    kAnd,
    kOr,
    kChoice,  // The condition and the two results.
  };

  Kind kind = Kind::kConstant;
  std::string_view source;
  std::vector<Term> operands;
  const Operation* operation = nullptr;
  Value value;
  std::vector<std::string> path;  // A dotted name's parts.
  std::uint32_t height = 1;
};

// Throws SyntaxError. The terms hold views of `text`.
Term parse_expression(std::string_view text);

// The first `count` parts, with dots between them.
std::string join_path(const std::vector<std::string>& path, std::size_t count);

}  // namespace brainyard::expr

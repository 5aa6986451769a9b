// Lua's string patterns, matched within a budget: the library's own matcher cannot be interrupted.
#pragma once

#include <cstdint>
#include <string_view>

namespace brainyard::lua {

// Offsets count from 0. runtime/host.lua declares the same layout.
struct Match {
  static constexpr int kMaxCaptures = 32;
  static constexpr std::int32_t kPosition = -1;  // The length of a "()" capture.

  struct Span {
    std::int32_t start;
    std::int32_t length;
  };

  double steps;       // The work done, which passes the budget if that is why nothing was found.
  const char* error;  // What is wrong with the pattern, or null.
  std::int32_t capture_count;
  Span whole;
  Span captures[kMaxCaptures];
};

enum class Search : std::uint8_t {
  kPattern,     // A leading "^" anchors it.
  kUnanchored,  // A leading "^" is a plain character, as in gmatch.
  kPlain,
};

// Finds the first match that starts at `from` or later.
bool find_match(std::string_view subject, std::string_view pattern, std::size_t from, Search search,
                double budget, Match& match);

}  // namespace brainyard::lua

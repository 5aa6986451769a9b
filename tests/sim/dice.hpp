// Seeded choices, the same with every standard library.
#pragma once

#include <string>
#include <string_view>

#include "core/engine/random.hpp"

namespace brainyard::sim {

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : stream_(scramble(seed)) {}

  std::size_t below(std::size_t bound) {
    return static_cast<std::size_t>(next_random(stream_) * static_cast<double>(bound));
  }
  std::size_t between(std::size_t least, std::size_t most) { return least + below(most - least + 1); }
  bool percent(std::size_t chance) { return below(100) < chance; }

  // One of the choices in "a;b;c".
  std::string_view pick(std::string_view choices) {
    std::size_t count = 1;
    for (const char c : choices) count += c == ';';
    for (std::size_t skip = below(count); skip > 0; --skip) choices.remove_prefix(choices.find(';') + 1);
    return choices.substr(0, choices.find(';'));
  }

  // Picks from `choices`, then replaces each $x in the pick with an expansion of meaning('x').
  template <class Meaning>
  std::string expand(std::string_view choices, const Meaning& meaning) {
    const std::string_view pattern = pick(choices);
    std::string text;
    for (std::size_t i = 0; i < pattern.size(); ++i) {
      if (pattern[i] == '$') {
        text += expand(meaning(pattern[++i]), meaning);
      } else {
        text += pattern[i];
      }
    }
    return text;
  }

 private:
  std::uint64_t stream_;
};

}  // namespace brainyard::sim

// A filter's plain comparisons, tried on the facts that things carry. Whether a thing passes is as good as
// random, so this judges a few of them with no branch.
#pragma once

#include <array>
#include <span>

#include "core/engine/agent.hpp"

namespace brainyard {

class CarriedTests {
 public:
  CarriedTests(const Agent& agent, const NearFilter& filter);

  // Sets `nearest` to the nearest that passes, or to null. False if only the filter itself can tell.
  bool judge(std::span<const NearThing> things, const NearThing*& nearest) const;

 private:
  static constexpr std::size_t kMostTests = 4;

  // A number passes if it is from `low` to `high`, or if `negated`, if it is not.
  struct Test {
    std::size_t fact;
    double low, high;
    bool negated;
    bool is_equality;
  };

  std::array<Test, kMostTests> tests_;
  std::size_t count_ = 0;
  bool is_usable_ = false;
};

}  // namespace brainyard

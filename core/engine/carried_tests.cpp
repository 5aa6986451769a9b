#include "core/engine/carried_tests.hpp"

#include <cmath>

#include "core/engine/space.hpp"
#include "core/expr/code.hpp"

namespace brainyard {

// A debugger must hear what the filter reads, and an agent in a loop is charged for it.
CarriedTests::CarriedTests(const Agent& agent, const NearFilter& filter) {
  using expr::Quick;
  const ChunkRun& run = agent.run();
  if (!filter.tests || filter.tests->size() > kMostTests || run.listener || agent.is_looping()) return;
  for (const expr::FactTest& test : *filter.tests) {
    const std::optional<std::size_t> fact = run.world.space->carried_place_of(test.key);
    const Value& operand = test.variable ? agent.get(run.program.variables[*test.variable]) : test.constant;
    const bool is_equality = test.op == Quick::kEqual || test.op == Quick::kNotEqual;
    if (!fact || bits_to_carry(operand) == kUndecided || (!is_equality && !operand.is_number())) return;
    const bool has_low = test.op != Quick::kLessOrEqual && test.op != Quick::kGreater;
    const bool has_high = test.op != Quick::kGreaterOrEqual && test.op != Quick::kLess;
    tests_[count_++] = {
        *fact, has_low ? operand.as_number() : -HUGE_VAL, has_high ? operand.as_number() : HUGE_VAL,
        test.op == Quick::kLess || test.op == Quick::kGreater || test.op == Quick::kNotEqual, is_equality};
  }
  is_usable_ = true;
}

bool CarriedTests::judge(std::span<const NearThing> things, const NearThing*& nearest) const {
  if (!is_usable_) return false;
  const std::span<const Test> tests = std::span(tests_).first(count_);
  // A distance is never negative, so its bits are in the same order.
  std::uint64_t best = things.size(), best_distance = UINT64_MAX - 1;
  for (std::size_t at = 0; at < things.size(); ++at) {
    const NearThing& thing = things[at];
    std::uint64_t fails = 0;
    for (const Test& test : tests) {
      const std::uint64_t fact = thing.facts[test.fact];
      if (const auto number = std::bit_cast<double>(fact); !std::isnan(number)) {
        fails |= (unsigned{number >= test.low} & unsigned{number <= test.high}) == unsigned{test.negated};
      } else if (test.is_equality && fact != kUndecided) {
        fails |= (fact == std::bit_cast<std::uint64_t>(test.low)) == test.negated;
      } else if (fact == Value::kNullBits) {
        fails = 1;
      } else {
        return false;  // A string may spell a number.
      }
    }
    const std::uint64_t distance = std::bit_cast<std::uint64_t>(thing.distance) | -fails;
    if (distance == best_distance && thing.id < things[best].id) [[unlikely]]
      best = at;
    best = expr::select_bits(distance < best_distance, at, best);
    best_distance = std::min(distance, best_distance);
  }
  nearest = best == things.size() ? nullptr : &things[best];
  return true;
}

}  // namespace brainyard

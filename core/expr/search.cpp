// near() and its kin: the host finds the things, and this filters and orders them.
#include <algorithm>
#include <utility>

#include "core/expr/code.hpp"
#include "core/value/point.hpp"

namespace brainyard::expr {
namespace {

// A candidate on which the filter faults is left out.
bool passes_filter(const Search& search, const NearThing& thing, Environment& environment) {
  if (!search.filter) return true;
  const Candidate candidate{Value::unsigned_integer(thing.id), Value::number(thing.distance)};
  const Candidate* outer = std::exchange(environment.candidate, &candidate);
  Value verdict;
  std::string ignored;
  const bool passes = run_instructions(*search.filter, environment, verdict, ignored) && verdict.is_true();
  environment.candidate = outer;
  return passes;
}

}  // namespace

Misuse run_search(const Search& search, const Value* const* operands, Environment& environment,
                  Value& result) {
  const bool at_point = search.asks == Asks::kNearPoint;
  const Value radius = to_numeric(*operands[at_point]);
  if (radius.is_null()) return {at_point ? 1U : 0U, "a number"};
  if (Position3 point{}; at_point && !operands[0]->is_null() && !read_point(*operands[0], point))
    return {0, kPointNeeded};
  std::vector<NearThing> things;
  environment.find_near(at_point ? *operands[0] : environment.variable(search.position), !at_point,
                        radius.to_double(), things);
  // In order first, since a filter that searches too is charged as it goes.
  if (search.filter || search.asks != Asks::kCountNear) std::sort(things.begin(), things.end());
  const auto passes = [&](const NearThing& thing) { return passes_filter(search, thing, environment); };
  if (search.asks == Asks::kNearest) {
    const auto first = std::find_if(things.begin(), things.end(), passes);
    result = first == things.end() ? Value() : Value::unsigned_integer(first->id);
  } else if (search.asks == Asks::kCountNear) {
    result = Value::integer(std::count_if(things.begin(), things.end(), passes));
  } else {
    std::vector<Value> ids;
    for (const NearThing& thing : things) {
      if (passes(thing)) ids.push_back(Value::unsigned_integer(thing.id));
    }
    result = Value::list(std::move(ids));
  }
  return {};
}

}  // namespace brainyard::expr

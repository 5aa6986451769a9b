// near() and its kin: the host finds the things, and this filters and orders them.
#include <algorithm>
#include <utility>

#include "core/expr/code.hpp"
#include "core/value/point.hpp"

namespace brainyard {

std::optional<NearThing> Environment::find_nearest(const Value& centre, bool own, double radius,
                                                   NearFilter& filter) {
  std::vector<NearThing> things;
  find_near(centre, own, radius, things);
  std::sort(things.begin(), things.end());
  const auto first = std::find_if(things.begin(), things.end(),
                                  [&](const NearThing& thing) { return filter.passes(thing); });
  return first == things.end() ? std::nullopt : std::optional(*first);
}

namespace expr {
namespace {

class SearchFilter final : public NearFilter {
 public:
  SearchFilter(const Search& search, Environment& environment)
      : code_(search.filter.get()), environment_(environment) {}

  // A candidate on which the filter faults is left out.
  bool passes(const NearThing& thing) override {
    if (!code_) return true;
    const Candidate candidate{Value::id_at(&thing.id), Value::number(thing.distance)};
    const Candidate* outer = std::exchange(environment_.candidate, &candidate);
    Value verdict;
    const bool passes = run_instructions(*code_, environment_, verdict, ignored_) && verdict.is_true();
    environment_.candidate = outer;
    return passes;
  }

 private:
  const Expression::Code* code_;
  Environment& environment_;
  std::string ignored_;
};

}  // namespace

Misuse run_search(const Search& search, const Value* const* operands, Environment& environment,
                  Value& result) {
  const bool at_point = search.asks == Asks::kNearPoint;
  const Value radius = to_numeric(*operands[at_point]);
  if (radius.is_null()) return {at_point ? 1U : 0U, "a number"};
  if (Position3 point{}; at_point && !operands[0]->is_null() && !read_point(*operands[0], point))
    return {0, kPointNeeded};
  const Value& centre = at_point ? *operands[0] : environment.variable(search.position);
  SearchFilter filter(search, environment);
  if (search.asks == Asks::kNearest) {
    const std::optional<NearThing> nearest =
        environment.find_nearest(centre, true, radius.to_double(), filter);
    result = nearest ? Value::unsigned_integer(nearest->id) : Value();
    return {};
  }
  std::vector<NearThing> things;
  environment.find_near(centre, !at_point, radius.to_double(), things);
  // In order first, since a filter that searches too is charged as it goes.
  if (search.filter || search.asks != Asks::kCountNear) std::sort(things.begin(), things.end());
  std::erase_if(things, [&filter](const NearThing& thing) { return !filter.passes(thing); });
  std::vector<Value> ids(search.asks == Asks::kCountNear ? 0 : things.size());
  for (std::size_t at = 0; at < ids.size(); ++at) ids[at] = Value::unsigned_integer(things[at].id);
  result = search.asks == Asks::kCountNear ? Value::unsigned_integer(things.size()) : Value::list_from(ids);
  return {};
}

}  // namespace expr
}  // namespace brainyard

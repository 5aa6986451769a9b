// near() and its kin: the host finds the things, and this filters and orders them.
#include <algorithm>
#include <utility>

#include "core/expr/code.hpp"
#include "core/expr/parser.hpp"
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

bool add_fact_tests(const Term& term, VariableBinder& binder, std::vector<FactTest>& tests) {
  if (term.kind == Term::Kind::kAnd)
    return add_fact_tests(term.operands[0], binder, tests) && add_fact_tests(term.operands[1], binder, tests);
  if (term.kind != Term::Kind::kApply || !is_comparison(term.operation->quick)) return false;
  const Term &fact = term.operands[0], &other = term.operands[1];
  if (fact.kind != Term::Kind::kVariable || fact.path.size() != 2 || fact.path[0] != "it" ||
      fact.path[1] == "id" || fact.path[1] == "distance")
    return false;
  const bool is_variable =
      other.kind == Term::Kind::kVariable && other.path.size() == 1 && other.path[0] != "it";
  if (!is_variable && other.kind != Term::Kind::kConstant) return false;
  tests.push_back({{fact.path[1], binder.bind_fact(fact.path[1])},
                   term.operation->quick,
                   is_variable ? std::optional(binder.bind(other.path[0])) : std::nullopt,
                   lasting(other.value)});
  return true;
}

// Nothing if it takes the instructions to say.
std::optional<bool> compare_plainly(Quick op, const Value& a, const Value& b) {
  if (!__builtin_isunordered(a.as_number(), b.as_number())) {
    return with_operator(
        op, [&]<Quick kOp>() -> bool { return quick_comparison<kOp>(a.as_number(), b.as_number()); });
  }
  if ((op != Quick::kEqual && op != Quick::kNotEqual) || a.bits() == Value::kNanBits) return std::nullopt;
  return (a == b) == (op == Quick::kEqual);
}

class SearchFilter final : public NearFilter {
 public:
  SearchFilter(const Search& search, Environment& environment) : search_(search), environment_(environment) {
    if (!search.filter || !search.tests.empty()) tests = &search.tests;
  }

  bool passes(const NearThing& thing) override {
    if (!search_.filter) return true;
    const Candidate candidate{Value::id_at(&thing.id), Value::number(thing.distance), &thing};
    const Candidate* outer = std::exchange(environment_.candidate, &candidate);
    const bool passes = tests ? run_tests(thing) : run_filter();
    environment_.candidate = outer;
    return passes;
  }

 private:
  bool run_tests(const NearThing& thing) {
    for (const FactTest& test : search_.tests) {
      const Value& fact = environment_.fact_of(thing, test.key);
      const std::optional<bool> holds = compare_plainly(
          test.op, fact, test.variable ? environment_.variable(*test.variable) : test.constant);
      if (!holds) return run_filter();
      if (!*holds) return false;
    }
    return true;
  }

  // A candidate on which the filter faults is left out.
  bool run_filter() {
    Value verdict;
    std::string ignored;
    return run_instructions(*search_.filter, environment_, verdict, ignored) && verdict.is_true();
  }

  const Search& search_;
  Environment& environment_;
};

}  // namespace

std::vector<FactTest> plan_fact_tests(const Term& filter, VariableBinder& binder) {
  std::vector<FactTest> tests;
  if (!add_fact_tests(filter, binder, tests)) tests.clear();
  return tests;
}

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

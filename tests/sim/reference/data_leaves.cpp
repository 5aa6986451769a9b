// Leaves that test and work out values, and end at once.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/maths/maths.hpp"
#include "tests/sim/reference/kinds.hpp"
#include "tests/sim/reference/world.hpp"

namespace brainyard::reference {
namespace {

Status succeed_if_set(Turn& turn, const Value& value) {
  return value.is_null() ? Status::kFailure : turn.succeed_with(value);
}

Status compare(Turn& turn) {
  Value given = turn.input(0);
  if (given.is_null() && !turn.arg("value").is_null()) given = turn.evaluate(turn.arg("value"));
  const double number = turn.number(given);
  const auto has = [&turn](const char* bound) { return !turn.arg(bound).is_null(); };
  if (has("gt")) return succeed_if(number > turn.number_arg("gt", 0));
  if (has("ge")) return succeed_if(number >= turn.number_arg("ge", 0));
  if (has("eq")) return succeed_if(number == turn.number_arg("eq", 0));
  if (has("lt")) return succeed_if(number < turn.number_arg("lt", 0));
  return succeed_if(number <= turn.number_arg("le", 0));
}

Status includes(Turn& turn) {
  const Value list = turn.input(0);
  const Value wanted = turn.input(1);
  return succeed_if(!wanted.is_null() &&
                    std::count(list.as_list().begin(), list.as_list().end(), wanted) > 0);
}

Status index_list(Turn& turn) {
  const Value list = turn.input(0);
  if (!list.is_list()) return Status::kFailure;
  const std::optional<std::uint64_t> index = Value::number(turn.number_arg(1, "index", -1)).to_unsigned();
  return index && *index < list.as_list().size() ? succeed_if_set(turn, list.as_list()[*index])
                                                 : Status::kFailure;
}

Status get_field(Turn& turn) {
  return succeed_if_set(turn, turn.input(0).field(turn.input_or_arg(1, "field")));
}

Status set_field(Turn& turn) {
  const Value object = turn.input(0);
  const Value field = turn.input_or_arg(1, "field");
  if (!object.is_map() || !field.is_key()) return Status::kFailure;
  turn.agent.write(turn.node, turn.node.input[0], object.with_field(field, turn.input_or_arg(2, "value")));
  return Status::kSuccess;
}

Value joined(std::span<const Value> first, std::span<const Value> second) {
  std::vector<Value> items(first.begin(), first.end());
  items.insert(items.end(), second.begin(), second.end());
  return Value::list(std::move(items));
}

Status push(Turn& turn) {
  const Value list = turn.input(0);
  const Value item = turn.input(1);
  if (!list.is_list()) return Status::kFailure;
  if (!item.is_null()) turn.agent.write(turn.node, turn.node.input[0], joined(list.as_list(), {&item, 1}));
  return Status::kSuccess;
}

Status concat(Turn& turn) {
  const Value first = turn.input(0);
  const Value second = turn.input(1);
  if (!first.is_list() || !second.is_list()) return Status::kFailure;
  return turn.succeed_with(joined(first.as_list(), second.as_list()));
}

Status random_index(Turn& turn) {
  const Value list = turn.input(0);
  const auto items = list.as_list();
  if (items.empty()) return Status::kFailure;
  const auto index = static_cast<std::size_t>(turn.agent.random() * static_cast<double>(items.size()));
  turn.outputs = {items[index], Value::unsigned_integer(index)};
  return Status::kSuccess;
}

Status random_number(Turn& turn) {
  const double least = turn.number_arg(0, "min", 0);
  const double most = turn.number_arg(1, "max", 1);
  const double number = least + turn.agent.random() * (most - least);
  return turn.succeed_with(Value::number(turn.arg("floor").is_true() ? std::floor(number) : number));
}

std::optional<double> of_one(std::string_view op, double x) {
  if (op == "abs") return std::fabs(x);
  if (op == "ceil") return std::ceil(x);
  if (op == "floor") return std::floor(x);
  if (op == "round") return std::floor(x + 0.5);
  if (op == "sign") return (x > 0) - (x < 0);
  if (op == "sin") return maths::sin(x);
  if (op == "cos") return maths::cos(x);
  if (op == "tan") return maths::tan(x);
  if (op == "sqrt") return std::sqrt(x);
  if (op == "log") return maths::log(x);
  return std::nullopt;
}

std::optional<double> of_two(Agent& agent, std::string_view op, double x, double y) {
  if (op == "pow") return maths::pow(x, y);
  if (op == "atan2") return maths::atan2(x, y);
  if (std::isnan(x) || std::isnan(y))
    return op.starts_with("rand") ? std::optional<double>(NAN) : std::nullopt;
  if (op == "randFloat" && x <= y) return x + agent.random() * (y - x);
  const double choices = std::floor(y) - std::ceil(x) + 1;
  if (op == "randInt" && choices >= 1) return std::ceil(x) + std::floor(agent.random() * choices);
  return std::nullopt;
}

// Nothing for a wrong count of operands or a reversed range.
std::optional<double> of_any(Agent& agent, std::string_view op, const std::vector<double>& numbers) {
  if (op == "random") return agent.random();
  if (numbers.empty()) return std::nullopt;
  const double sum = std::accumulate(numbers.begin(), numbers.end(), 0.0);
  if (op == "min") return *std::min_element(numbers.begin(), numbers.end());
  if (op == "max") return *std::max_element(numbers.begin(), numbers.end());
  if (op == "sum") return sum;
  if (op == "average") return sum / static_cast<double>(numbers.size());
  if (op == "product") return std::accumulate(numbers.begin(), numbers.end(), 1.0, std::multiplies<>());
  if (numbers.size() == 1) return of_one(op, numbers[0]);
  return numbers.size() == 2 ? of_two(agent, op, numbers[0], numbers[1]) : std::nullopt;
}

Status math(Turn& turn) {
  std::vector<double> numbers;
  for (std::size_t slot = 0; slot < turn.node.input.size(); ++slot) {
    if (const Value given = turn.input(slot); !given.is_null()) numbers.push_back(given.as_number());
  }
  std::size_t place = 0;
  for (const char* key : {"value1", "value2"}) {
    if (!turn.arg(key).is_null()) {
      numbers.resize(std::max(numbers.size(), place + 1), NAN);
      numbers[place] = turn.number_arg(key, 0);
    }
    ++place;
  }
  const std::optional<double> result = of_any(turn.agent, turn.arg("op").as_string(), numbers);
  if (!result) return Status::kFailure;
  if (std::isnan(*result) ||
      std::any_of(numbers.begin(), numbers.end(), [](double x) { return std::isnan(x); })) {
    throw Fault();
  }
  return turn.succeed_with(Value::number(*result == 0 ? 0 : *result));
}

}  // namespace

void add_data_leaves(Kinds& kinds) {
  kinds["Log"] = {[](Turn& turn) {
    turn.input(0);  // Logs are not compared, but what nodes read is.
    return Status::kSuccess;
  }};
  for (const char* name : {"JustSuccess", "Succeeder", "Clear"}) {
    kinds[name] = {[](Turn&) { return Status::kSuccess; }};
  }
  for (const char* name : {"JustFailure", "Failer"}) kinds[name] = {[](Turn&) { return Status::kFailure; }};
  kinds["Error"] = {[](Turn&) -> Status { throw Fault(); }};
  kinds["Check"] = {[](Turn& turn) { return succeed_if(turn.evaluate(turn.arg("value")).is_true()); }};
  kinds["Calculate"] = {[](Turn& turn) { return turn.succeed_with(turn.evaluate(turn.arg("value"))); }};
  kinds["IsNull"] = {[](Turn& turn) { return succeed_if(turn.input(0).is_null()); }};
  kinds["NotNull"] = {[](Turn& turn) { return succeed_if(!turn.input(0).is_null()); }};
  kinds["Let"] = {[](Turn& turn) { return turn.succeed_with(turn.input_or_arg(0, "value")); }};
  kinds["Now"] = {[](Turn& turn) {
    return turn.succeed_with(Value::number(seconds_from_micros(turn.agent.world.time)));
  }};
  kinds["Cmp"] = {compare};
  kinds["Includes"] = {includes};
  kinds["Index"] = {index_list};
  kinds["GetField"] = {get_field};
  kinds["SetField"] = {set_field};
  kinds["Push"] = {push};
  kinds["Concat"] = {concat};
  kinds["RandomIndex"] = {random_index};
  kinds["Random"] = {random_number};
  kinds["Math"] = {math};
}

}  // namespace brainyard::reference

#include "core/debug/readings.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace brainyard::debug {
namespace {

bool is_path_under(std::string_view path, std::string_view key) {
  return path.size() > key.size() && path.starts_with(key) && path[key.size()] == '.';
}

// `a.b` tries both the key "a.b" and the field of "a". Only the one that answered is worth showing.
void drop_failed_tries(std::vector<MapEntry>& read) {
  for (std::size_t at = 0; at < read.size();) {
    const std::string_view name = read[at].key.as_string();
    const auto says_more = [name](const MapEntry& other) {
      const std::string_view other_name = other.key.as_string();
      return is_path_under(other_name, name) || (!other.value.is_null() && is_path_under(name, other_name));
    };
    if (read[at].value.is_null() && std::any_of(read.begin(), read.end(), says_more)) {
      read.erase(read.begin() + static_cast<std::ptrdiff_t>(at));
    } else {
      ++at;
    }
  }
}

bool may_be_expression(const ArgSpec& arg, const NodeSpec& spec) {
  const bool numeric = arg.type == ArgType::kInt || arg.type == ArgType::kFloat;
  return arg.type == ArgType::kExpression || (numeric && !spec.scripted);
}

// A cooldown reads no variable, so its timer is shown as if it were one.
void read_cooldown(const Agent& agent, const NodeSource& source, Reading& reading) {
  const std::string shared_name = fmt::format("cooldown {}", source.args.field("key").as_string());
  const std::vector<CellInfo>& own = agent.node().cells;
  const std::vector<CellInfo>& shared = agent.run().program.shared_cells;
  const CellInfo& timer =
      !own.empty() ? own.front() : *std::find_if(shared.begin(), shared.end(), [&](const CellInfo& cell) {
        return cell.name == shared_name;
      });
  const Micros last_success = agent[WordCell{timer.index}];
  const std::optional<Micros> duration = micros_from_seconds(source.args.field("duration").as_number());
  if (last_success == timer.initial) {
    reading.holds = true;
  } else if (duration) {
    const Micros left = std::max<Micros>(last_success + *duration - agent.now(), 0);
    reading.values.push_back({Value::string("cooldown.left"), Value::number(seconds_from_micros(left))});
    reading.holds = left == 0;
  } else {
    reading.values.push_back(
        {Value::string("cooldown.since"), Value::number(seconds_from_micros(agent.now() - last_success))});
  }
}

}  // namespace

class Question::Names final : public VariableBinder {
 public:
  VariableHandle bind(std::string_view key) override {
    names.push_back(Value::string(key));
    return static_cast<VariableHandle>(names.size() - 1);
  }

  std::vector<Value> names;
};

class Question::Surroundings final : public Environment {
 public:
  Surroundings(const Agent& agent, const std::vector<Value>& names, std::vector<MapEntry>* read)
      : agent_(agent), names_(names), read_(read) {}

  const Value& variable(VariableHandle handle) override {
    const Value& value = agent_.get(names_[handle].as_string());
    if (read_) read_->push_back({names_[handle], value});
    return value;
  }
  const Value& entity(std::uint64_t id, std::string_view key) override {
    const Value& value = agent_.run().world.entity(id, key);
    if (read_) read_->push_back({Value::string(fmt::format("entity({}).{}", id, key)), value});
    return value;
  }
  bool has_event(std::string_view name) override {
    const bool waits = agent_.find_event(name) != nullptr;
    if (read_) read_->push_back({Value::string(fmt::format("event.{}", name)), Value::boolean(waits)});
    return waits;
  }
  double random() override { return 0.5; }

 private:
  const Agent& agent_;
  const std::vector<Value>& names_;
  std::vector<MapEntry>* read_;
};

std::optional<Question> Question::compile(std::string_view text, std::string& error) {
  Names binder;
  std::optional<Expression> expression = Expression::compile(text, binder, error);
  if (!expression) return std::nullopt;
  return Question(std::move(*expression), std::move(binder.names));
}

std::optional<bool> Question::ask(const Agent& agent, std::vector<MapEntry>* read) const {
  Surroundings surroundings(agent, names_, read);
  Value result;
  std::string fault;
  if (!expression_.evaluate(surroundings, result, fault) || expression_.draws_random() ||
      expression_.world_reads().any())
    return std::nullopt;
  return result.is_true();
}

const NodeReader::Questions& NodeReader::questions_of(const Node& node) {
  const auto [place, is_new] = questions_.try_emplace(node.index);
  Questions& questions = place->second;
  if (!is_new) return questions;
  const NodeSource& source = plan_->source(node);
  const auto add = [&questions](const Value& text) {
    std::string error;
    if (!text.is_string()) return;
    if (auto question = Question::compile(text.as_string(), error))
      questions.all.push_back(std::move(*question));
  };
  for (const ArgSpec& arg : source.spec->args) {
    if (!may_be_expression(arg, *source.spec)) continue;
    const Value& given = source.args.field(arg.name);
    add(given);
    for (const Value& item : given.as_list()) add(item);
  }
  if (plan_->is(node, Role::kCommand)) {
    for (const MapEntry& bound : source.args.field("bind").as_map()) add(bound.value);
  }
  if (plan_->is(node, Role::kGameCondition)) questions.variables.push_back(Value::string(source.name));
  for (const std::string& name : source.input) {
    if (!name.empty()) questions.variables.push_back(Value::string(name));
  }
  return questions;
}

Reading NodeReader::read(const Agent& agent) {
  const Node& node = agent.node();
  const Questions& questions = questions_of(node);
  Reading reading;
  std::optional<bool> first_answer;
  for (const Question& question : questions.all) {
    const std::optional<bool> answer = question.ask(agent, &reading.values);
    if (&question == &questions.all.front()) first_answer = answer;
  }
  drop_failed_tries(reading.values);
  for (const Value& name : questions.variables) reading.values.push_back({name, agent.get(name.as_string())});

  const auto is = [&](Role role) { return plan_->is(node, role); };
  if (is(Role::kTest) || (is(Role::kTransition) && !plan_->source(node).args.field("when").is_null())) {
    reading.holds = first_answer;
  } else if (is(Role::kIsNull) || is(Role::kNotNull)) {
    reading.holds = agent.input(0).is_null() == is(Role::kIsNull);
  } else if (is(Role::kCooldown) && plan_->source(node).args.field("per").is_null()) {
    read_cooldown(agent, plan_->source(node), reading);
  } else if (is(Role::kGameCondition)) {
    reading.holds = agent.get(node.name).is_true();
  }
  return reading;
}

bool is_test(const TreePlan& plan, const Node& node) {
  return plan.source(node).spec->category == Category::kCondition || plan.is(node, Role::kTest) ||
         plan.is(node, Role::kTransition) || plan.is(node, Role::kCooldown);
}

}  // namespace brainyard::debug

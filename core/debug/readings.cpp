#include "core/debug/readings.hpp"

#include <algorithm>

#include "core/debug/timers.hpp"
#include "core/engine/inspect.hpp"
#include "core/engine/random.hpp"
#include "core/engine/search.hpp"
#include "core/game/game_file.hpp"

namespace brainyard::debug {
namespace {

bool may_be_expression(const ArgSpec& arg, const NodeSpec& spec) {
  const bool numeric = arg.type == ArgType::kInt || arg.type == ArgType::kFloat;
  return arg.type == ArgType::kExpression || (numeric && !spec.scripted);
}

bool is_plain_cooldown(const TreePlan& plan, const Node& node) {
  return plan.is(node, Role::kCooldown) && plan.source(node).args.field("per").is_null();
}

// A cooldown reads no variable, so its timer is shown as if it were one.
void add_cooldown_timer(const TreePlan& plan, const Agent& agent, Reads& reads) {
  const std::optional<Micros> since = time_since_success(plan, agent);
  if (!since) return;
  const std::optional<Micros> duration =
      micros_from_seconds(plan.source(agent.node()).args.field("duration").as_number());
  const Micros shown = duration ? std::max<Micros>(*duration - *since, 0) : *since;
  reads.push_back({duration ? "cooldown.left" : "cooldown.since", Value::number(seconds_from_micros(shown)),
                   ReadFrom::kEngine});
}

// The argument whose truth is the node's result.
const Value& test_of(const TreePlan& plan, const Node& node) {
  const Value& args = plan.source(node).args;
  if (plan.is(node, Role::kTest) || plan.is(node, "WaitUntil")) return args.field("value");
  return plan.is(node, Role::kTransition) ? args.field("when") : Value::null();
}

}  // namespace

class Question::Names final : public VariableBinder {
 public:
  explicit Names(const GameFile* game) : game_(game) {}

  VariableHandle bind(std::string_view key) override {
    names.emplace_back(key);
    return static_cast<VariableHandle>(names.size() - 1);
  }
  std::optional<TableRows> table(std::string_view name) const override {
    const GameTable* found = game_ ? game_->tables.find(name) : nullptr;
    return found ? std::optional(TableRows{found->rows, found->grouped}) : std::nullopt;
  }
  std::string_view position_key() const override { return position_key_of(game_); }

  std::vector<std::string> names;

 private:
  const GameFile* game_;
};

class Question::Surroundings final : public Environment {
 public:
  Surroundings(const Agent& agent, const std::vector<std::string>& names) : agent_(agent), names_(names) {}

  const Value& variable(VariableHandle handle) override { return agent_.get(names_[handle]); }
  const Value& entity(std::uint64_t id, std::string_view key) override {
    return agent_.run().world.entity(id, key);
  }
  bool has_event(std::string_view name) override { return agent_.find_event(name) != nullptr; }
  double random() override {
    if (stream) return next_random(*stream);
    doubt = "it draws a random number";
    return 0.5;
  }
  void find_near(const Value& centre, bool own, double radius, std::vector<NearThing>& found) override {
    if (!agent_.run().world.space) doubt = "this world keeps no index of positions, as no tree searches it";
    const std::optional<Position3> point = own ? position_of(agent_, centre) : finite_point(centre);
    if (point && !find_things(agent_, *point, radius, found)) doubt = "it passes the limit agent_work";
  }
  Value self() override { return Value::unsigned_integer(agent_.id()); }
  Value now() override { return Value::number(seconds_from_micros(agent_.now())); }
  Value members() override { return members_of(agent_); }

  std::optional<std::uint64_t> stream;
  const char* doubt = nullptr;  // Why the answer means nothing.

 private:
  const Agent& agent_;
  const std::vector<std::string>& names_;
};

std::optional<Question> Question::compile(std::string_view text, const GameFile* game, std::string& error) {
  Names binder(game);
  std::optional<Expression> expression = Expression::compile(text, binder, error);
  if (!expression) return std::nullopt;
  return Question(std::move(*expression), std::move(binder.names));
}

std::optional<Value> Question::ask(const Agent& agent, Reads* reads,
                                   std::optional<std::uint64_t> stream) const {
  Surroundings surroundings(agent, names_);
  surroundings.stream = stream;
  std::string& fault = agent.run().workspace.fault;
  const auto name_of_handle = [this](VariableHandle handle) { return std::string_view(names_[handle]); };
  Value result;
  const bool evaluated =
      reads ? evaluate_and_note(agent, expression_, surroundings, name_of_handle, result, *reads)
            : expression_.evaluate(surroundings, result, fault);
  if (!surroundings.doubt) return evaluated ? std::optional(result) : std::nullopt;
  fault = surroundings.doubt;
  if (reads) std::erase_if(*reads, [](const Read& read) { return read.from == ReadFrom::kEngine; });
  return std::nullopt;
}

std::optional<Value> NodeReader::work_out(const Agent& agent, const Value& written, Reads* reads,
                                          std::optional<std::uint64_t> stream) {
  if (!written.is_string()) return written;
  auto known = questions_.find(written.as_string());
  if (known == questions_.end()) {
    std::string ignored;
    known = questions_
                .emplace(written.as_string(),
                         Question::compile(written.as_string(), plan_->library().game.get(), ignored))
                .first;
  }
  return known->second ? known->second->ask(agent, reads, stream) : std::nullopt;
}

Reading NodeReader::read(const Agent& agent) {
  const Node& node = agent.node();
  const NodeSource& source = plan_->source(node);
  const Value& test = test_of(*plan_, node);
  Reading reading{inputs_of(*plan_, agent)};
  for (const ArgSpec& arg : source.spec->args) {
    // Of a Pick's expressions, only this one has no candidate.
    if (!may_be_expression(arg, *source.spec) || (plan_->is(node, "Pick") && arg.name != "from")) continue;
    const Value& given = source.args.field(arg.name);
    const std::optional<Value> answer = work_out(agent, given, &reading.values);
    if (answer && !test.is_null() && &given == &test) reading.holds = answer->is_true();
    for (const Value& item : given.as_list()) work_out(agent, item, &reading.values);
  }
  for (const MapEntry& bound : source.args.field("bind").as_map())
    work_out(agent, bound.value, &reading.values);

  const auto is = [&](Role role) { return plan_->is(node, role); };
  if (is(Role::kIsNull) || is(Role::kNotNull)) {
    reading.holds = agent.input(0).is_null() == is(Role::kIsNull);
  } else if (is(Role::kGameCondition)) {
    reading.holds = agent.get(node.name).is_true();
  } else if (is_plain_cooldown(*plan_, node)) {
    const std::optional<Micros> since = time_since_success(*plan_, agent);
    const std::optional<Micros> length = since ? cooldown_length(*this, agent) : std::nullopt;
    if (!since || length) reading.holds = !since || *since >= *length;
  }
  return reading;
}

bool has_inputs(const TreePlan& plan, const Node& node) {
  return !node.inputs.empty() || plan.is(node, Role::kGameCondition) || is_plain_cooldown(plan, node);
}

Reads inputs_of(const TreePlan& plan, const Agent& agent) {
  const Node& node = agent.node();
  Reads reads;
  if (is_plain_cooldown(plan, node)) add_cooldown_timer(plan, agent, reads);
  if (plan.is(node, Role::kGameCondition)) {
    add_read(reads, read_of_variable(agent, node.name, agent.get(node.name)));
    return reads;
  }
  for (const std::string& key : plan.source(node).input) {
    if (!key.empty()) add_read(reads, read_of_variable(agent, key, agent.get(key)));
  }
  return reads;
}

bool is_test(const TreePlan& plan, const Node& node) {
  const NodeSource& source = plan.source(node);
  return source.spec->category == Category::kCondition || plan.is(node, Role::kTest) ||
         plan.is(node, Role::kTransition) || plan.is(node, Role::kCooldown) || plan.is(node, "WaitUntil") ||
         (plan.is(node, "Schedule") && !source.args.as_map().empty());
}

std::vector<bool> running_set(const Chunk& chunk, Row row) {
  std::vector<bool> running(chunk.program().nodes.size());
  for (const Node* node : running_nodes(chunk, row)) running[node->index] = true;
  return running;
}

bool has_its_variables(const Node& node, const std::vector<bool>& running) {
  for (const Node* inner = &node; inner->parent; inner = inner->parent) {
    if (inner->scope != inner->parent->scope && !running[inner->parent->index]) return false;
  }
  return true;
}

}  // namespace brainyard::debug

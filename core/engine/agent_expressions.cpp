// Expressions, evaluated for one agent or for a whole queue.
#include <fmt/core.h>

#include "core/engine/agent.hpp"
#include "core/engine/chunk_environment.hpp"
#include "core/engine/probe.hpp"
#include "core/engine/search.hpp"
#include "core/engine/space.hpp"

namespace brainyard {
namespace {

class AgentEnvironment final : public Environment {
 public:
  explicit AgentEnvironment(Agent agent) : agent_(agent) {}

  const Value& variable(VariableHandle handle) override {
    const Value& value = agent_.get(agent_.run().program.variables[handle]);
    // The expression may take one item, or copy them all.
    if (value.is_boxed()) agent_.charge_if_looping(price::of(value) / 32);
    return value;
  }
  const Value& entity(std::uint64_t id, std::string_view key) override { return agent_.entity(id, key); }
  const Value& fact(std::uint64_t id, const BoundKey& key) override {
    return agent_.entity(id, key.text, key.handle);
  }
  // It is not noted as read: the search's own circle wakes the agent.
  const Value& fact_of(const NearThing& thing, const BoundKey& key) override {
    const WorldFacts& world = agent_.run().world;
    return world.space->fact_of(world, thing, key);
  }
  bool has_event(std::string_view name) override { return agent_.find_event(name) != nullptr; }
  double random() override { return agent_.random(); }

  void find_near(const Value& centre, bool own, double radius, std::vector<NearThing>& found) override {
    const std::optional<Position3> point = own ? position_of(agent_, centre) : finite_point(centre);
    if (!point || find_things(agent_, *point, radius, found)) return;
    found.clear();
    out_of_work_ = true;
  }
  std::optional<NearThing> find_nearest(const Value& centre, bool own, double radius,
                                        NearFilter& filter) override {
    const std::optional<Position3> point = own ? position_of(agent_, centre) : finite_point(centre);
    std::optional<NearThing> nearest;
    if (point && !find_nearest_thing(agent_, *point, radius, filter, nearest)) out_of_work_ = true;
    return nearest;
  }
  Value self() override { return Value::unsigned_integer(agent_.id()); }
  Value now() override { return Value::number(seconds_from_micros(agent_.now())); }
  Value members() override {
    out_of_work_ |= !agent_.may_work();
    return out_of_work_ ? Value() : members_of(agent_);
  }

  // A question went unanswered, so the result means nothing.
  bool is_out_of_work() const { return out_of_work_; }

 private:
  Agent agent_;
  bool out_of_work_ = false;
};

// For one row, setting up the columns costs more than the branches that they save.
bool is_worth_partitioning(const Expression& condition, std::span<const Row> rows, const ChunkRun& run) {
  return condition.partitions() && rows.size() > 1 && !run.listener;
}

[[gnu::always_inline]] inline bool evaluate_in(Environment& environment, const Agent& agent,
                                               const Expression& expression, Value& result) {
  ChunkRun& run = agent.run();
  if (run.listener) [[unlikely]]
    return run.listener->evaluate(agent, expression, environment, result);
  return expression.evaluate(environment, result, run.workspace.fault);
}

bool holds_for(const Agent& agent, const Expression& condition) {
  const std::optional<Value> truth = agent.evaluate(condition);
  return truth && truth->is_true();
}

RowSet finish_deciding(const Expression& condition, const Node& node, ChunkRun& run,
                       std::span<const Row> known_true, std::span<const Row> undecided) {
  RowSet holds;
  for (const Row row : known_true) holds.add(row);
  for (const Row row : undecided) holds.assign(row, holds_for(Agent(run, node, row), condition));
  return holds;
}

}  // namespace

std::optional<Value> Agent::evaluate(const Expression& expression) const {
  AgentEnvironment environment(*this);
  Value result;
  const bool evaluated = evaluate_in(environment, *this, expression, result);
  if (environment.is_out_of_work()) [[unlikely]] {
    report(ErrorCode::kBudgetExceeded, run_.describe_spent_budget(row_));
    return std::nullopt;
  }
  if (evaluated) return result;
  report(ErrorCode::kScriptError, fmt::format("{} in '{:.200}'", run_.workspace.fault, expression.text()));
  return std::nullopt;
}

Value Agent::evaluate_for(const Expression& expression, const Candidate& candidate) const {
  AgentEnvironment environment(*this);
  environment.candidate = &candidate;
  Value result;
  return evaluate_in(environment, *this, expression, result) ? result : Value();
}

bool Agent::would_hold(const Expression& expression) const {
  const std::int64_t stream = (*this)[kRandomStream];
  AgentEnvironment environment(*this);
  Value result;
  const bool holds = expression.evaluate(environment, result, run_.workspace.fault) && result.is_true();
  (*this)[kRandomStream] = stream;
  return holds;
}

RowSet rows_where(const Expression& condition, const Node& node, std::span<const Row> rows, ChunkRun& run) {
  std::array<Row, Queues::kBufferRows> yes, no;
  RowPartition parts{yes.data(), no.data(), run.workspace.spare_rows.data()};
  if (is_worth_partitioning(condition, rows, run)) {
    ChunkEnvironment environment(run, node);
    condition.partition(environment, rows, parts);
    rows = {parts.undecided, parts.undecided_count};
  }
  return finish_deciding(condition, node, run, {parts.yes, parts.yes_count}, rows);
}

void route_by_condition(const Expression& condition, const Node& node, std::span<const Row> rows,
                        ChunkRun& run, PointIndex yes, PointIndex no) {
  if (yes == no || !is_worth_partitioning(condition, rows, run)) {
    run.queues.route(rows, [&](Row row) { return holds_for(Agent(run, node, row), condition) ? yes : no; });
    return;
  }
  ChunkEnvironment environment(run, node);
  RowPartition parts{run.queues.tail(yes), run.queues.tail(no), run.workspace.spare_rows.data()};
  condition.partition(environment, rows, parts);
  if (parts.undecided_count != 0) {
    // The order of a queue must not depend on how its rows were decided, so they are all placed again.
    const RowSet holds = finish_deciding(condition, node, run, {parts.yes, parts.yes_count},
                                         {parts.undecided, parts.undecided_count});
    return run.queues.split(rows, yes, no, [&](std::size_t at) { return holds.has(rows[at]); });
  }
  run.queues.advance(yes, parts.yes_count);
  run.queues.advance(no, parts.no_count);
}

}  // namespace brainyard

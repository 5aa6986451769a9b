// Expressions, evaluated for one agent or for a whole queue.
#include <fmt/core.h>

#include "core/engine/agent.hpp"

namespace brainyard {
namespace {

class AgentEnvironment final : public Environment {
 public:
  explicit AgentEnvironment(Agent agent) : agent_(agent) {}

  const Value& variable(VariableHandle handle) override {
    return agent_.get(agent_.run().program.variables[handle]);
  }
  const Value& entity(std::uint64_t id, std::string_view key) override {
    return agent_.run().world.entity(id, key);
  }
  bool has_event(std::string_view name) override { return agent_.find_event(name) != nullptr; }
  double random() override { return agent_.random(); }

 private:
  Agent agent_;
};

class ChunkEnvironment final : public ColumnEnvironment {
 public:
  explicit ChunkEnvironment(const ChunkRun& run) : run_(run) {}

  const Value* column(VariableHandle handle) override {
    const Variable& variable = run_.program.variables[handle];
    if (variable.place == Variable::Place::kAgent) return run_.chunk.vars[variable.slot];
    return variable.place == Variable::Place::kLocal ? run_.chunk.cells[variable.index] : nullptr;
  }

  bool may_fall_back(VariableHandle handle) override {
    const Variable& variable = run_.program.variables[handle];
    return variable.place != Variable::Place::kLocal && !run_.world.shared_at(variable.slot).is_null();
  }

 private:
  const ChunkRun& run_;
};

// Below this, setting up the columns costs more than the branches that they save.
constexpr std::size_t kFewestPartitionedRows = 2;

}  // namespace

std::optional<Value> Agent::evaluate(const Expression& expression) const {
  AgentEnvironment environment(*this);
  Value result;
  if (expression.evaluate(environment, result, run_.worker.fault)) return result;
  report(ErrorCode::kScriptError, fmt::format("{} in '{:.200}'", run_.worker.fault, expression.text()));
  return std::nullopt;
}

bool Agent::would_hold(const Expression& expression) const {
  const std::int64_t stream = (*this)[kRandomStream];
  AgentEnvironment environment(*this);
  Value result;
  const bool holds = expression.evaluate(environment, result, run_.worker.fault) && result.is_true();
  (*this)[kRandomStream] = stream;
  return holds;
}

void route_by_condition(const Expression& condition, const Node& node, std::span<const Row> rows,
                        ChunkRun& run, PointIndex yes, PointIndex no) {
  const auto decide = [&](Row row) {
    const std::optional<Value> truth = Agent(run, node, row).evaluate(condition);
    return truth && truth->is_true();
  };
  if (yes == no || !condition.partitions() || rows.size() < kFewestPartitionedRows) {
    run.queues.route(rows, [&](Row row) { return decide(row) ? yes : no; });
    return;
  }
  ChunkEnvironment environment(run);
  RowPartition parts{run.queues.tail(yes), run.queues.tail(no), run.worker.spare_rows.data()};
  condition.partition(environment, rows, parts);
  if (parts.undecided_count != 0) {
    // The order of a queue must not depend on how its rows were decided, so they are all placed again.
    RowSet holds;
    for (const Row row : std::span(parts.yes, parts.yes_count)) holds.add(row);
    for (const Row row : std::span(parts.undecided, parts.undecided_count)) holds.assign(row, decide(row));
    for (const Row row : rows) run.queues.push(holds.has(row) ? yes : no, row);
    return;
  }
  run.queues.advance(yes, parts.yes_count);
  run.queues.advance(no, parts.no_count);
}

}  // namespace brainyard

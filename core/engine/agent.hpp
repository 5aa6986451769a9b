// One agent at one node: all that a node's step can read, change, or go on to.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "core/engine/chunk_run.hpp"
#include "core/expr/expression.hpp"

namespace brainyard {

class Agent {
 public:
  Agent(ChunkRun& run, const Node& node, Row row) : run_(run), node_(node), row_(row) {}

  ChunkRun& run() const { return run_; }
  const Node& node() const { return node_; }
  Row row() const { return row_; }
  AgentId id() const { return run_.chunk.ids[row_]; }
  Micros now() const { return run_.now; }
  std::int64_t tick() const { return static_cast<std::int64_t>(run_.world.tick); }
  double random() const;

  // Where to go next.

  [[gnu::always_inline]] Next end(bool success) const {
    if (!node_.passing_values.empty()) clear_passing_values();
    return success ? node_.on_success : node_.on_failure;
  }
  // Writes every output first: these values, then nulls. A refused write turns the result into failure.
  Next end(bool success, std::span<const Value> outputs) const {
    return end(write_outputs(outputs) && success);
  }
  Next end(bool success, const Value& output) const { return end(success, std::span(&output, 1)); }
  // Reports a script_error, and fails with the outputs unset.
  Next fault(std::string_view cause) const;
  // Fails in that way, for a cause that has been reported.
  Next give_up() const { return end(false, std::span<const Value>()); }
  // Suspends until the next tick.
  [[gnu::always_inline]] Next running() const {
    stay_awake();
    return waiting();
  }
  // Suspends until a result or event comes, a watched variable changes, or a time given to wake_at().
  // The node may be resumed sooner, and must then only wait again.
  [[gnu::always_inline]] Next waiting() const {
    (*this)[node_.strand] = cursor::resuming(node_.index);
    return node_.on_running;
  }
  [[gnu::always_inline]] Next waiting_until(Micros time) const {
    wake_at(time);
    return waiting();
  }
  [[gnu::always_inline]] void wake_at(Micros time) const {
    Micros& wake = (*this)[kWakeTime];
    wake = time < wake ? time : wake;
  }
  void stay_awake() const { (*this)[kWakeTime] = INT64_MIN; }

  Next enter_child(std::size_t child) const { return node_.children[child]->enter; }
  // These need a flow with strands. With one strand, any index means the running child.
  std::int64_t child_cursor(std::size_t child) const { return (*this)[node_.children[child]->strand]; }
  bool child_running(std::size_t child) const { return child_cursor(child) > 0; }
  [[gnu::always_inline]] Next enter_or_resume_child(std::size_t child) const {
    return child_running(child) ? run_.program.cursor_points[child_cursor(child)] : enter_child(child);
  }
  // The child must be running. kChildAborted follows.
  Next abort_child(std::size_t child) const {
    return run_.unwind_from_cursor(
        row_, std::exchange((*this)[node_.children[child]->strand], cursor::kAbortAsked));
  }
  template <class Otherwise>
  Next abort_child_or(std::size_t child, Otherwise otherwise) const {
    return child_running(child) ? abort_child(child) : otherwise();
  }
  Next aborted() const { return run_.unwind(row_, &node_, true); }
  Next hook_done(Hook hook) const { return node_.after_hook[static_cast<std::size_t>(hook)]; }

  // False once the tick's step budget is spent: the step must then return halt().
  bool take_step() const {
    std::uint64_t& left = run_.workspace.steps_left[row_];
    return left != 0 ? (--left, true) : run_.take_step_past_the_free(row_);
  }
  // Counts work that is done already: see budget.hpp. If that passes the agent's limit, its next step fails.
  void charge(std::uint64_t work) const { run_.charge(row_, work); }
  // For work that grows with a value's size. It is only charged in a loop, as a waiting agent may repeat it
  // too.
  bool is_looping() const { return run_.workspace.any_looping && run_.workspace.looping.has(row_); }
  void charge_if_looping(std::uint64_t work) const {
    if (is_looping()) charge(work);
  }
  // For a script that takes no step, such as an exit handler: false if it must not run.
  bool may_work() const { return run_.may_work(row_); }
  // Queues the agent for the same point again, without having run it, because the run must pause.
  void put_back(const Point& point, bool took_step) const {
    run_.workspace.steps_left[row_] += took_step;
    run_.queues.push(static_cast<PointIndex>(&point - run_.program.points.data()), row_);
  }
  // Aborts the whole agent from here. With `clean_up`, this node is aborted too, and gets its kAbort.
  Next halt(bool clean_up = false) const;

  // Node memory.

  [[gnu::always_inline]] std::int64_t& operator[](WordCell cell) const { return run_.words(cell)[row_]; }
  const Value& operator[](ValueCell cell) const { return run_.chunk.cells[cell.index][row_]; }
  // False, with the error reported, if the value is past a limit. So are set() and the like.
  bool store(ValueCell cell, Value value) const;
  void clear_passing_values() const;

  // The blackboard. A reference lasts until the next write.

  [[gnu::always_inline]] const Value& get(const Variable& variable) const {
    if (variable.place != Variable::Place::kAgent) return get_elsewhere(variable);
    const Value& own = run_.chunk.vars[variable.slot][row_];
    return own.is_null() ? run_.world.shared_at(variable.slot) : own;
  }
  [[gnu::always_inline]] bool set(const Variable& variable, const Value& value) const {
    if (variable.place != Variable::Place::kAgent || value.is_boxed())
      return set_with_checks(variable, value);
    const Value& old = run_.chunk.vars[variable.slot][row_];
    // No branch on the values themselves, whose changes are as good as random.
    if (old.is_boxed() || !run_.chunk.vars.is_written(variable.slot))
      return old.bits() == value.bits() || set_with_checks(variable, value);
    if (run_.program.watches(variable.slot)) wake_at(old.bits() == value.bits() ? kNever : INT64_MIN);
    const_cast<Value&>(old) = value;
    return true;
  }
  // The variable must hold a list.
  bool append(const Variable& variable, const Value& item) const;
  const Value& input(std::size_t index) const {
    return index < node_.inputs.size() ? get(node_.inputs[index]) : Value::null();
  }
  bool write_outputs(std::span<const Value> values) const {
    return node_.outputs.empty() || write_each_output(values);
  }
  // By name, from this node's scope.
  const Value& get(std::string_view key) const { return search(node_.scope, key, run_.world.find_slot(key)); }
  bool set(std::string_view key, Value value) const {
    return assign(node_.scope, key, run_.world.find_slot(key), std::move(value));
  }
  // In the nearest scope; with none, like set().
  bool set_local(std::string_view key, Value value) const;
  // An entity's fact, or that of an agent that the game file makes a thing. The key's slot spares a look-up.
  const Value& entity(EntityId id, std::string_view key, Slot slot = kNoSlot) const {
    if (run_.program.watches_entities) run_.chunk.entity_reads.note(row_, id, run_.chunk.capacity());
    return run_.world.entity(id, key, slot);
  }
  // Nothing after a fault, which has been reported.
  std::optional<Value> evaluate(const Expression& expression) const;
  // With `it` as the candidate. Unset after a fault, which is not reported.
  Value evaluate_for(const Expression& expression, const Candidate& candidate) const;
  // Whether it is true, leaving no trace: neither a fault nor a random draw.
  bool would_hold(const Expression& expression) const;
  Group* group() const;

  // Commands. Arguments are in the order of map keys, without nulls. What cannot be sent is reported.

  bool emit(Word action, std::span<const Argument> arguments) const;
  // 0 if it was not sent. The request belongs to this node.
  CommandId request(Word action, std::span<const Argument> arguments) const;
  // This node's request of that id, or its only one.
  PendingCommand* find_request(CommandId id) const;
  PendingCommand* find_request() const;
  // Forgets a request, and cancels it if the game has not answered.
  void release(PendingCommand& request) const;
  void release_requests() const;
  std::size_t command_mark() const { return run_.batch.commands.size(); }
  void move_commands_ahead(std::size_t first, std::size_t middle) const {
    run_.rotate_commands(row_, first, middle);
  }

  // Events.

  std::span<QueuedEvent> events() const { return run_.chunk.events(row_); }
  // The oldest of that name to have arrived after the given tick.
  QueuedEvent* find_event(std::string_view name, std::int64_t after_tick = INT64_MIN) const;
  // Removes it, and returns its data.
  Value consume(QueuedEvent& event) const;
  // Removes it, and succeeds with its data as the output.
  Next end_with(QueuedEvent& event) const;
  bool send_event(EventInput::To to, AgentId agent, const Value& name, const Value& data) const;

  // The message gains the tree and the node.
  void report(ErrorCode code, std::string_view cause) const;
  // False once the tick's log is full, and counts the line as left out: nothing need then be formatted.
  bool may_log() const;
  void log(LogLevel level, std::string_view text) const;

 private:
  const Value& get_elsewhere(const Variable& variable) const;
  const Value& search(std::uint32_t scope, std::string_view key, Slot slot) const;
  const Value& get_unscoped(std::string_view key, Slot slot) const;
  bool set_with_checks(const Variable& variable, Value value) const;
  bool write_each_output(std::span<const Value> values) const;
  bool assign(std::uint32_t scope, std::string_view key, Slot slot, Value value) const;
  bool set_unscoped(std::string_view key, Slot slot, Value value) const;
  bool set_in_scope(ValueCell cell, Slot slot, Value value) const;
  bool add_to_scope(const Scope& scope, std::string_view key, Slot slot, const Value& value) const;
  bool fits(const Value& value) const;
  bool move_into(const Variable& variable, Value& map) const;
  bool append_in_place(const Variable& variable, const Value& item) const;
  void list_fault(ErrorCode code, std::string_view cause) const;
  // These three report why they refuse.
  bool spend(std::uint64_t work) const;
  bool replace_bytes(std::uint64_t before, std::uint64_t after, std::string_view what) const;
  bool pay_for_mail(std::string_view name, const Value& value) const;
  bool count_send() const;
  bool count_send_past_the_free() const;
  bool check_names_and_values(Word action, std::span<const Argument> arguments) const;
  bool may_send(Word action, std::span<const Argument> arguments) const;
  std::uint32_t add_detail(CommandId id, std::span<const Argument> arguments) const;

  ChunkRun& run_;
  const Node& node_;
  Row row_;
};

// Sorts a queue by a condition: true rows go to `yes`, false ones to `no`, and those that fault fail.
void route_by_condition(const Expression& condition, const Node& node, std::span<const Row> rows,
                        ChunkRun& run, PointIndex yes, PointIndex no);
// The rows for which it is true. Faults are reported.
RowSet rows_where(const Expression& condition, const Node& node, std::span<const Row> rows, ChunkRun& run);

}  // namespace brainyard

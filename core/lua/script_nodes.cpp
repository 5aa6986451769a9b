#include "core/lua/script_nodes.hpp"

#include <algorithm>

#include "core/engine/steps.hpp"
#include "core/lua/site.hpp"
#include "core/nodes/kit.hpp"

namespace brainyard::lua {
namespace {

// Stored as the count of answers seen, so that the node is always due. It cannot be stored as the tick,
// because moving an agent to another world shifts stored ticks.
constexpr std::int64_t kNotWaiting = -1;

// The agents of a queue that go into Lua together.
class Batch {
 public:
  void add(Row row) { rows_[size_++] = row; }
  std::span<const Row> rows() const { return {rows_.data(), size_}; }

 private:
  std::array<Row, kChunkRows> rows_;
  std::size_t size_ = 0;
};

// Takes a step from each agent, and halts those that have none. Returns the rest, which may be in `spare`.
std::span<const Row> take_steps(const Node& node, std::span<const Row> rows, ChunkRun& run, bool clean_up,
                                Batch& spare) {
  if (!run.counts_steps()) return rows;
  std::uint64_t* steps_left = run.workspace.steps_left.data();
  std::size_t taken = 0;
  for (; taken < rows.size() && steps_left[rows[taken]] != 0; ++taken) --steps_left[rows[taken]];
  if (taken == rows.size()) return rows;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Agent agent(run, node, rows[i]);
    i < taken || agent.take_step() ? spare.add(rows[i]) : run.queues.push(agent.halt(clean_up), rows[i]);
  }
  return spare.rows();
}

// Queues the rows in `not_called` for the same point again. Returns the rest of `rows`, which may be in
// `spare`.
std::span<const Row> put_back(std::span<const Row> not_called, const Point& point, std::span<const Row> rows,
                              ChunkRun& run, Batch& spare) {
  if (not_called.empty()) return rows;
  RowSet queued;
  for (const Row row : not_called) {
    Agent(run, *point.node, row).put_back(point, false);
    queued.add(row);
  }
  for (const Row row : rows) {
    if (!queued.has(row)) spare.add(row);
  }
  return spare.rows();
}

// Gathers the lowest bit of each outcome, eight at a time. It may read up to seven bytes past `count`, which
// are still inside Frame::outcomes.
RowBits successes_among(const Outcome* outcomes, std::size_t count) {
  static_assert(std::endian::native == std::endian::little);
  RowBits bits = 0;
  for (std::size_t at = 0; at < count; at += 8) {
    std::uint64_t eight = 0;
    std::memcpy(&eight, outcomes + at, sizeof eight);
    bits |= ((eight & 0x0101010101010101) * 0x0102040810204080 >> 56) << at;
  }
  return bits;
}

// Without branches, since a condition's result is as good as random.
bool route_if_all_ended(const Node& node, std::span<const Row> rows, const Outcome* outcomes, ChunkRun& run) {
  std::uint8_t seen = 0;
  for (std::size_t at = 0; at < rows.size(); ++at) seen |= static_cast<std::uint8_t>(outcomes[at]);
  if (seen > static_cast<std::uint8_t>(Outcome::kSuccess)) return false;
  if (seen == 0) {
    run.queues.push(node.on_failure, rows);
    return true;
  }
  run.queues.split_blocks(
      rows, node.on_success, node.on_failure,
      [outcomes](std::size_t first, std::size_t count) { return successes_among(outcomes + first, count); });
  return true;
}

std::int64_t answer_count(const Agent& agent) {
  const AgentExtras* extras = agent.run().chunk.find_extras(agent.row());
  if (!extras) return 0;
  return std::count_if(extras->requests.begin(), extras->requests.end(), [&](const PendingCommand& request) {
    return request.id != 0 && request.node == agent.node().index &&
           request.status != PendingCommand::Status::kWaiting;
  });
}

// A task, a composite or a module: a task is just one without children.
class ScriptNode final : public Behavior {
 public:
  ScriptNode(Scripts& scripts, const Definition& definition, NodeBuilder& builder)
      : site_(scripts, definition, builder),
        is_module_(definition.form == Definition::Form::kModule),
        is_parallel_(definition.is_parallel),
        waiting_since_(builder.word("waiting since", Unit::kTick)),
        answers_seen_(builder.word("answers seen")) {
    if (!builder.source().children.empty() && (is_module_ || is_parallel_ || definition.has_recheck)) {
      traits.flow = is_parallel_ ? Flow::kStrandEach : Flow::kOneStrand;
      pending_ = builder.word("pending");
    }
    traits.calls_script = true;
    traits.takes_steps = !builder.source().children.empty();  // It may run them again and again.
    traits.writes_outputs = true;
    // A module remembers its place as a number, which the engine cannot tell from any other.
    traits.tied_to_children = is_module_;
  }

  bool cleans_up() const override { return true; }

  void run(const Point& point, std::span<const Row> rows, ChunkRun& run) const override {
    switch (point.signal) {
      case Signal::kEnter:
        return call(point, Phase::kRun, rows, run);
      case Signal::kResume:
        return resume(point, rows, run);
      case Signal::kChildSucceeded:
        return call(point, Phase::kAfter, rows, run, Outcome::kSuccess);
      case Signal::kChildFailed:
        return call(point, Phase::kAfter, rows, run, Outcome::kFailure);
      case Signal::kChildRunning:
        if (is_parallel_) return call(point, Phase::kAfter, rows, run, Outcome::kRunning);
        return child_running(point, rows, run);
      case Signal::kChildAborted:
        return for_each_agent(point, rows, run, [&](Agent agent) {
          const auto pending = static_cast<Outcome>(agent[pending_]);
          return is_parallel_ ? decide_in_parallel(agent, pending) : proceed(agent, pending);
        });
      case Signal::kAbort:
        return abort(point, rows, run);
      case Signal::kHook:
        return;
    }
  }

 private:
  bool has_running_child(const Agent& agent) const {
    return traits.flow == Flow::kOneStrand && agent.child_running(0);
  }

  void call(const Point& point, Phase phase, std::span<const Row> queued, ChunkRun& run,
            Outcome child_outcome = Outcome::kCarryOn) const {
    const Node& node = *point.node;
    const bool entering = point.signal == Signal::kEnter;
    Batch batch;
    Batch with_args;
    std::span<const Row> rows = take_steps(node, queued, run, !entering, batch);
    if (site_.computes_args()) {
      for (const Row row : rows) {
        const Agent agent(run, node, row);
        site_.work_out_args(agent) ? with_args.add(row)
                                   : run.queues.push(decide(agent, Outcome::kFaulted), row);
      }
      rows = with_args.rows();
    }
    const Site::Results results = site_.call(phase, rows, run, child_outcome);
    for (const Row row : rows.subspan(results.called))
      Agent(run, node, row).put_back(point, run.counts_steps());
    rows = rows.first(results.called);
    // A node that ends as it is entered has stored nothing, so most tasks have nothing to clear.
    const bool stored_nothing = entering && !results.made_request && !site_.computes_args();
    if (stored_nothing && route_if_all_ended(node, rows, results.outcomes, run)) return;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      run.queues.push(decide(Agent(run, node, rows[i]), results.outcomes[i]), rows[i]);
    }
  }

  // A child that is running is aborted before the node does anything but go on with it.
  Next decide(const Agent& agent, Outcome outcome) const {
    if (traits.flow == Flow::kStrandEach) return decide_in_parallel(agent, outcome);
    if (traits.flow != Flow::kOneStrand) return proceed(agent, outcome);
    agent[pending_] = static_cast<std::int64_t>(outcome);
    if (!has_running_child(agent) || outcome == Outcome::kReset) return proceed(agent, outcome);
    if (is_module_ && outcome == Outcome::kRunning) return agent.waiting();
    const NodeCells& cells = site_.cells();
    const bool same_child =
        !is_module_ && outcome == Outcome::kChild && agent[cells.chosen_child] == agent[cells.child];
    return outcome == Outcome::kCarryOn || same_child ? agent.enter_or_resume_child(0) : agent.abort_child(0);
  }

  // Children that are running are left so until the node ends. A node with such children never sleeps.
  Next decide_in_parallel(const Agent& agent, Outcome outcome) const {
    const NodeCells& cells = site_.cells();
    if (outcome == Outcome::kChild)
      return agent.enter_or_resume_child(agent[cells.child] = agent[cells.chosen_child]);
    for (std::size_t child = 0; child < agent.node().children.size(); ++child) {
      if (!agent.child_running(child)) continue;
      if (outcome == Outcome::kRunning || outcome == Outcome::kWaiting)
        return proceed(agent, Outcome::kRunning);
      agent[pending_] = static_cast<std::int64_t>(outcome);
      return agent.abort_child(child);
    }
    return proceed(agent, outcome);
  }

  Next proceed(const Agent& agent, Outcome outcome) const {
    switch (outcome) {
      case Outcome::kRunning:
        agent[answers_seen_] = kNotWaiting;
        return agent.running();
      case Outcome::kWaiting:
        agent[waiting_since_] = agent.tick();
        agent[answers_seen_] = answer_count(agent);
        return agent.waiting();
      case Outcome::kChild:
        return agent.enter_child(agent[site_.cells().child] = agent[site_.cells().chosen_child]);
      case Outcome::kReset:
        agent.stay_awake();
        return agent.run().unwind(agent.row(), &agent.node(), false);
      default:
        agent.release_requests();
        return outcome == Outcome::kFaulted ? agent.give_up() : agent.end(outcome == Outcome::kSuccess);
    }
  }

  // The engine may resume a waiting node when nothing has happened to it. The script is not called then, or
  // results would depend on when agents sleep.
  bool is_due(const Agent& agent) const {
    const std::int64_t since = agent[waiting_since_];
    if (answer_count(agent) != agent[answers_seen_]) return true;
    const std::span<QueuedEvent> events = agent.events();
    return std::any_of(events.begin(), events.end(),
                       [since](const QueuedEvent& event) { return event.tick > since; });
  }

  void resume(const Point& point, std::span<const Row> rows, ChunkRun& run) const {
    Batch due;
    Batch to_recheck;
    for (const Row row : rows) {
      const Agent agent(run, *point.node, row);
      if (has_running_child(agent)) {
        is_module_ ? run.queues.push(agent.enter_or_resume_child(0), row) : to_recheck.add(row);
      } else {
        is_due(agent) ? due.add(row) : run.queues.push(agent.waiting(), row);
      }
    }
    call(point, Phase::kRun, due.rows(), run, Outcome::kRunning);
    call(point, Phase::kRecheck, to_recheck.rows(), run);
  }

  void child_running(const Point& point, std::span<const Row> rows, ChunkRun& run) const {
    Batch suspended;  // Modules that are still inside their call to the child.
    for (const Row row : rows) {
      const Agent agent(run, *point.node, row);
      if (is_module_ && static_cast<Outcome>(agent[pending_]) == Outcome::kChild) {
        suspended.add(row);
      } else {
        run.queues.push(is_module_ ? agent.waiting() : agent.running(), row);
      }
    }
    call(point, Phase::kAfter, suspended.rows(), run, Outcome::kRunning);
  }

  // This takes no step, so that it also runs when the agent has none left.
  void abort(const Point& point, std::span<const Row> rows, ChunkRun& run) const {
    Batch ended;
    if (site_.definition().has_abort) {
      Batch to_call;
      for (const Row row : rows) {
        const Agent agent(run, *point.node, row);
        agent.release_requests();
        if (agent.may_work() && site_.work_out_args(agent)) to_call.add(row);
      }
      const std::size_t called = site_.call(Phase::kAbort, to_call.rows(), run).called;
      rows = put_back(to_call.rows().subspan(called), point, rows, run, ended);
    }
    for_each_agent(point, rows, run, [](Agent agent) {
      agent.release_requests();
      return agent.aborted();
    });
  }

  Site site_;
  bool is_module_;
  bool is_parallel_;
  WordCell waiting_since_;
  WordCell answers_seen_;
  WordCell pending_;  // The last Outcome. Only if its children have strands.
};

// Its one input is the key that it watches.
class Watcher final : public Behavior {
 public:
  Watcher(Scripts& scripts, const Definition& definition, NodeBuilder& builder)
      : site_(scripts, definition, builder), notice_(builder.shared_word(definition.spec.name)) {
    traits.flow = Flow::kBackground;
    traits.hooks = hook_bit(Hook::kTickStart);
    traits.calls_script = true;
  }

  void link(NodeBuilder& builder) override { builder.watch_reads(builder.node()); }

  void run(const Point& point, std::span<const Row> rows, ChunkRun& run) const override {
    const Node& node = *point.node;
    Batch changed;
    for (const Row row : rows) {
      const Agent agent(run, node, row);
      // One that may not work keeps its notice for the next tick.
      if (!agent.may_work()) {
        agent.stay_awake();
        continue;
      }
      const bool told = std::exchange(agent[notice_], 0) != 0;
      if (told || !(agent.input(0) == agent[*site_.cells().kept])) changed.add(row);
    }
    const std::size_t called = site_.call(Phase::kRun, changed.rows(), run).called;
    for (const Row row : changed.rows().first(called)) Agent(run, node, row).release_requests();
    for (const Row row : changed.rows().subspan(called)) Agent(run, node, row)[notice_] = 1;
    Batch rest;
    run.queues.push(node.after_hook[static_cast<std::size_t>(Hook::kTickStart)],
                    put_back(changed.rows().subspan(called), point, rows, run, rest));
  }

 private:
  Site site_;
  WordCell notice_;
};

class InterruptCounter final : public Behavior {
 public:
  explicit InterruptCounter(NodeBuilder& builder) : count_(interrupt_count(builder)) {
    traits.flow = Flow::kBackground;
    traits.hooks = hook_bit(Hook::kInterrupted);
  }

  void run(const Point& point, std::span<const Row> rows, ChunkRun& run) const override {
    for_each_agent(point, rows, run, [this](Agent agent) {
      ++agent[count_];
      return agent.hook_done(Hook::kInterrupted);
    });
  }

 private:
  WordCell count_;
};

}  // namespace

std::unique_ptr<Behavior> make_script_node(Scripts& scripts, const Definition& definition,
                                           NodeBuilder& builder) {
  if (definition.form == Definition::Form::kWatcher)
    return std::make_unique<Watcher>(scripts, definition, builder);
  return std::make_unique<ScriptNode>(scripts, definition, builder);
}

NodeKind interrupt_counter_kind() {
  return {{.name = "count interrupts", .hidden = true},
          [](NodeBuilder& builder) { return std::make_unique<InterruptCounter>(builder); }};
}

}  // namespace brainyard::lua

#include "core/engine/chunk_run.hpp"

#include "core/engine/agent.hpp"
#include "core/engine/probe.hpp"

namespace brainyard {
namespace {

constexpr std::uint32_t kNoCommand = UINT32_MAX;

}  // namespace

void add_error(TickReport& report, const Limits& limits, TickError error) {
  if (report.errors.size() < limits.reply_errors) {
    report.errors.push_back(std::move(error));
  } else {
    ++report.errors_left_out;
  }
}

ChunkRun::ChunkRun(const WorldFacts& world, Chunk& chunk, WorkspaceState& workspace, CommandBatch& batch,
                   JobOutput& output)
    : world(world),
      limits(world.library->limits),
      program(chunk.program()),
      chunk(chunk),
      workspace(workspace),
      queues(workspace.queues),
      batch(batch),
      report(output.report),
      mail(output.mail),
      now(world.now),
      free_commands(
          static_cast<std::uint32_t>(std::min<std::uint64_t>(limits.agent_commands, kFreeCommands))),
      output_(output),
      words_(chunk.words({0})),
      stride_(chunk.all_words().stride()),
      first_command_(batch.commands.size()) {
  queues.prepare(program.points.size());
  chunk.may_have_changed = true;
  workspace.earlier_command.clear();
  if (std::exchange(workspace.has_marks, false)) {
    workspace.counts_steps = workspace.any_looping = false;
    workspace.charged = workspace.looping = workspace.runaways = workspace.halted = {};
  }
  // A sample that was asked for before now belongs to other work.
  workspace.sample_wanted.store(false, std::memory_order_relaxed);
  if (!world.traced) return;
  chunk.occupied.for_each([&](Row row) {
    if (chunk.ids[row] == *world.traced) traced_ = row;
  });
}

void ChunkRun::tick(const Allowance& allowance, std::unique_ptr<PausedRun>& paused) {
  const ValueColumns::Loan loan(chunk.vars, workspace.spare_table);
  allowance_ = allowance;
  if (paused) {
    run_saved(*paused, paused->waiting.size());
    if (paused->waiting.empty()) paused.reset();
  } else {
    begin_probe();
    chunk.wake_due(now);
    if (program.watches_entities) chunk.entity_reads.start(chunk.awake);
    mail.settled_searches = mail.searches.size();
    start_agents();
    apply_cut();
    run_opening_tests();
    drain();
    if (queues.lowest() != kNoPoint) save_queues(*(paused = std::make_unique<PausedRun>()));
  }
  if (paused) return;
  chunk.note_earliest_wake();
  if (program.watches_space) drop_searches_of_the_awake();
}

void ChunkRun::drop_searches_of_the_awake() {
  const auto first = mail.searches.begin() + static_cast<std::ptrdiff_t>(mail.settled_searches);
  const auto is_awake = [this](const Mail::Search& search) { return chunk.awake.has(search.row); };
  mail.searches.erase(std::remove_if(first, mail.searches.end(), is_awake), mail.searches.end());
}

bool ChunkRun::count_free_commands(std::span<const Row> rows) {
  if (!program.counts_commands) return true;
  const auto is_free = [this](Row row) { return workspace.commands_sent[row] < free_commands; };
  if (!std::all_of(rows.begin(), rows.end(), is_free)) return false;
  for (const Row row : rows) ++workspace.commands_sent[row];
  return true;
}

void ChunkRun::interrupt(Row row) {
  const std::int64_t at = chunk.words(kRootCursor)[row];
  if (at <= 0) return;
  const ValueColumns::Loan loan(chunk.vars, workspace.spare_table);
  begin_probe();
  reset_counters({&row, 1});
  queues.push(unwind_from_cursor(row, at), row);
  drain_aborts();
}

void ChunkRun::restart_nodes(std::span<const Row> rows, const NodeIndex* node_by_row) {
  const ValueColumns::Loan loan(chunk.vars, workspace.spare_table);
  begin_probe();
  restart_at_ = node_by_row;
  reset_counters(rows);
  for (const Row row : rows) {
    queues.push(unwind_from_cursor(row, chunk.words(program.nodes[node_by_row[row]].strand)[row]), row);
  }
  drain_aborts();
  restart_at_ = nullptr;
}

void ChunkRun::reset_counters(std::span<const Row> rows) {
  if (program.counts_steps)
    fill_rows(workspace.steps_left.data(), rows, std::min(limits.agent_steps, kFreeSteps));
  if (program.counts_commands) fill_rows(workspace.commands_sent.data(), rows, 0);
  if (program.reorders_commands) fill_rows(workspace.last_command.data(), rows, kNoCommand);
}

void ChunkRun::run_opening_tests() {
  if (program.opening_tests.empty()) return;
  for (const PointIndex test : program.opening_tests) {
    if (queues.is_open(test)) drain(test);
  }
  if (!queues.is_open(program.finished)) return;
  // An agent that has got here from a fresh start would do just the same next tick.
  const std::span<Row> rows = queues.take(program.finished);
  for (const Row row : rows) {
    const Micros wake = chunk.words(kWakeTime)[row];
    if (wake > now) {
      chunk.put_to_sleep(row, wake);
    } else {
      queues.push(program.finished, row);
    }
  }
  queues.give_back(rows);
}

void ChunkRun::begin_probe() {
  if (world.probe) probe_ = world.probe->begin(*this);
}

void ChunkRun::drain() {
  drain_until_paused();
  if (probe_) probe_->end();
}

// True if no queue is left.
bool ChunkRun::drain_until_paused() {
  for (PointIndex index = queues.lowest(); index != kNoPoint; index = queues.lowest()) {
    if (must_pause_) return false;
    drain(index);
  }
  return true;
}

void ChunkRun::drain(PointIndex index) {
  const Point& point = program.points[index];
  const std::span<Row> rows = queues.take(index);
  if (!rows.empty()) {
    if (point.has_strands) update_strands(point, rows);
    if (point.rouses) fill_rows(words(kWakeTime), rows, INT64_MIN);
    probe_ ? probe_->run(index, rows) : point.behavior->run(point, rows, *this);
    if (workspace.any_looping) charge_loops(point, rows);
    if (traced_ || workspace.sample_wanted.load(std::memory_order_relaxed)) observe(point, rows);
  }
  queues.give_back(rows);
}

void ChunkRun::observe(const Point& point, std::span<const Row> rows) {
  const Node& node = point.node ? *point.node : program.root();
  NodeVisit visit{program.name, node.index, node.id, node.name};
  if (workspace.sample_wanted.exchange(false, std::memory_order_relaxed)) report.samples.push_back(visit);
  if (!traced_ || point.behavior != node.behavior.get() || report.trace.size() >= limits.tick_log_lines ||
      std::find(rows.begin(), rows.end(), *traced_) == rows.end()) {
    return;
  }
  constexpr std::string_view kSignals[] = {"enter",           "resume",       "abort",
                                           "child succeeded", "child failed", "child running",
                                           "child aborted",   "hook"};
  visit.signal = kSignals[static_cast<std::size_t>(point.signal)];
  const bool succeeded = queues.holds(node.on_success, *traced_);
  const bool failed = queues.holds(node.on_failure, *traced_);
  if (succeeded || failed) visit.result = succeeded ? "success" : "failure";
  if (queues.holds(node.on_running, *traced_)) visit.result = "running";
  report.trace.push_back(std::move(visit));
}

void ChunkRun::update_strands(const Point& point, std::span<const Row> rows) {
  const auto set_cursors = [&](const Node* child, std::int64_t state) {
    fill_rows(words(child->strand), rows, state);
  };
  const auto& children = point.node->children;
  if (point.signal == Signal::kEnter) {
    for (const Node* child : strand_heads(*point.node)) set_cursors(child, cursor::kIdle);
  } else if (point.signal == Signal::kChildSucceeded) {
    set_cursors(children[point.child], cursor::kSucceeded);
  } else if (point.signal == Signal::kChildFailed) {
    set_cursors(children[point.child], cursor::kFailed);
  }
}

Next ChunkRun::unwind(Row row, const Node* node, bool done) {
  const auto descend = [&](std::int64_t at) {
    node = &program.nodes[cursor::node_of(at)];
    done = cursor::is_restart(at);
  };
  while (true) {
    if (!done) {
      const auto heads = strand_heads(*node);
      const auto running = std::find_if(heads.begin(), heads.end(),
                                        [&](const Node* head) { return chunk.words(head->strand)[row] > 0; });
      if (running != heads.end()) {
        descend(chunk.words((*running)->strand)[row]);
        continue;
      }
      if (node->abort != kNoPoint) return node->abort;
    }
    Agent(*this, *node, row).clear_passing_values();
    std::int64_t& strand = chunk.words(node->strand)[row];
    if (restart_at_ && restart_at_[row] == node->index) {
      strand = cursor::restarting(node->index);
      return program.stopped;
    }
    if (node->flow == Flow::kBackground) {
      // Its ancestors are not running. Only a spent budget gets here, and that aborts the tree as well.
      const std::int64_t root = chunk.words(kRootCursor)[row];
      if (root <= 0) return program.stopped;
      descend(root);
      continue;
    }
    if (!node->parent) {
      strand = cursor::kIdle;
      return program.interrupted;
    }
    if (node->parent->has_strands() && std::exchange(strand, cursor::kIdle) == cursor::kAbortAsked) {
      return node->on_aborted;
    }
    node = node->parent;
    done = false;
  }
}

void ChunkRun::link_command(Row row) {
  const auto position = static_cast<std::uint32_t>(workspace.earlier_command.size());
  workspace.earlier_command.push_back(std::exchange(workspace.last_command[row], position));
}

void ChunkRun::rotate_commands(Row row, std::size_t first, std::size_t middle) {
  std::vector<std::uint32_t>& positions = workspace.positions;
  positions.clear();
  std::size_t moving = 0;
  for (auto at = workspace.last_command[row]; at != kNoCommand && first_command_ + at >= first;
       at = workspace.earlier_command[at]) {
    positions.push_back(at);
    moving += first_command_ + at >= middle;
  }
  // A rotation is three reversals.
  const auto reverse = [&](std::size_t from, std::size_t to) {
    for (; from + 1 < to; ++from, --to) {
      std::swap(batch.commands[first_command_ + positions[from]],
                batch.commands[first_command_ + positions[to - 1]]);
    }
  };
  reverse(0, moving);
  reverse(moving, positions.size());
  reverse(0, positions.size());
}

Word ChunkRun::word_for(std::string_view name) {
  const NameTable& words = *world.library->words;
  const auto known = words.find(name);
  return known ? *known : words.size() + batch.own_words.intern(name);
}

void ChunkRun::drop_heard_events(Row row) {
  if (const QueuedEvent* event = chunk.new_events.find(row)) {
    if (event->heard_by == QueuedEvent::kUnheard) return;
    room().give_back(event->bytes);
    chunk.new_events.remove(row);
  } else if (AgentExtras* extras = chunk.find_extras(row)) {
    std::erase_if(extras->events, [this](const QueuedEvent& event) {
      if (event.heard_by != QueuedEvent::kUnheard) room().give_back(event.bytes);
      return event.heard_by != QueuedEvent::kUnheard;
    });
  }
}

}  // namespace brainyard

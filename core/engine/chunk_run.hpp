// One pass over a chunk: drains the queue at each point of its program until no agent has more to do.
#pragma once

#include <array>
#include <atomic>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/engine/budget.hpp"
#include "core/engine/chunk.hpp"
#include "core/engine/queues.hpp"
#include "core/engine/tick_input.hpp"
#include "core/engine/world_facts.hpp"
#include "core/expr/expression.hpp"

namespace brainyard {

// What agents do to each other waits here until the tick ends.
struct Mail {
  struct GroupWrite {
    AgentId from;
    std::string group;
    std::string key;
    Value value;
    bool adds = false;  // The value is a number to add to the variable.
  };
  struct SentEvent {
    AgentId from;
    EventInput::To to;
    AgentId agent;
    std::string group;
    Value name;
    Value data;
  };
  struct Search {
    AgentId agent;
    std::array<double, 3> centre;
    double radius;
    Row row;
  };

  std::vector<Search> searches;      // Of agents that went to sleep, and of all in the chunk that is running.
  std::size_t settled_searches = 0;  // Before those of that chunk.
  std::vector<double> radii;         // Of a few searches.
  std::vector<GroupWrite> group_writes;
  std::vector<SentEvent> events;
  std::uint64_t bytes = 0;  // Taken from the job's room until it is delivered.
};

// What one job produces, apart from its commands.
struct JobOutput {
  TickReport report;
  Mail mail;
  ByteRoom room;
  std::int64_t pause_at_bytes = kNoLimit;  // Past this growth, the job asks for more room before it runs out.
  ByteRoom room_for_columns;  // The game's `columns`, which the size of a request bounds already.
  // For the aborts that a tick's input and a reload cause.
  std::map<const Program*, Spending> spent_on_aborts;
  std::uint64_t work_on_aborts = 0;
};

// What a run counts for each row. Only the programs that need a part keep it up.
struct RowCounters {
  std::array<std::uint64_t, kChunkRows> steps_left{};
  std::array<std::uint32_t, kChunkRows> commands_sent{};
  std::array<std::uint32_t, kChunkRows> last_command{};
  std::vector<std::uint32_t> earlier_command;    // For each command, the same agent's previous one.
  std::array<std::uint64_t, kChunkRows> work{};  // Valid for the rows in `charged`.
  // Most runs touch none of the rest, and then need not clear it.
  bool has_marks = false;
  bool counts_steps = false;  // Although the program has no need to.
  bool any_looping = false;
  RowSet charged;
  RowSet looping;  // They have used their free steps.
  RowSet runaways;
  RowSet halted;
};

// A run that has spent its allowance, kept so that any thread can go on with it.
struct PausedRun {
  struct Waiting {
    PointIndex point;
    Row row;
  };

  RowCounters counters;
  std::vector<Waiting> waiting;
  std::size_t first_command = 0;
};

class ChunkProbe;
class ReadListener;
struct ReloadPlans;

struct WorkspaceState : RowCounters {
  std::size_t index = 0;
  std::shared_ptr<ReloadPlans> reload_plans;
  Queues queues;
  const Program* warm_program = nullptr;  // The last one prefetched. It may be gone, so it is only compared.
  std::atomic<bool> sample_wanted = false;
  std::vector<Value*> spare_table;  // See ValueColumns::Loan.
  // Scratch for a single step.
  std::array<Row, Queues::kBufferRows> spare_rows{};
  std::vector<Argument> arguments;
  std::vector<std::uint32_t> positions;
  std::vector<double> numbers;
  std::vector<NearThing> near_things;
  std::string fault;
};

class ChunkRun {
 public:
  ChunkRun(const WorldFacts& world, Chunk& chunk, WorkspaceState& workspace, CommandBatch& batch,
           JobOutput& output);

  // Ticks every agent that is awake and due, or goes on from `paused`. Leaves that null if it has finished.
  // Nothing else may add to the batch while it is paused.
  void tick(const Allowance& allowance, std::unique_ptr<PausedRun>& paused);
  // Goes on with only the few agents that have done most work, to see whether they run away.
  void try_costliest(const Allowance& allowance, PausedRun& paused, std::size_t count);
  const Spending& spent() const { return spent_; }
  // Aborts whatever one agent is running.
  void interrupt(Row row);
  // Aborts one running node for each row, and leaves it to be entered again.
  void restart_nodes(std::span<const Row> rows, const NodeIndex* node_by_row);

  // Goes on with an abort at `node`, which is `done` or is yet to be aborted, until some node's code is
  // needed.
  Next unwind(Row row, const Node* node, bool done);
  Next unwind_from_cursor(Row row, std::int64_t at) {
    return unwind(row, &program.nodes[cursor::node_of(at)], cursor::is_restart(at));
  }

  std::int64_t* words(WordCell cell) const { return words_ + std::ptrdiff_t{cell.index} * stride_; }
  // Where an agent's tick goes on. Its root cursor is then idle until it suspends again.
  Next take_root_cursor(Row row) const {
    const std::int64_t at = std::exchange(words(kRootCursor)[row], cursor::kIdle);
    // It is not starting afresh, so it must not sleep as if it had.
    if (cursor::is_restart(at)) words(kWakeTime)[row] = INT64_MIN;
    return program.cursor_points[at];
  }

  void append_command(Row row, Word action, std::uint32_t detail) {
    if (program.reorders_commands) link_command(row);
    batch.commands.push_back({chunk.ids[row], action, detail});
  }
  // The same for each of the rows, with a detail that grows by `step`. `action_at` is given its place among
  // them.
  template <class ActionAt>
  void append_commands(std::span<const Row> rows, std::uint32_t detail, std::uint32_t step,
                       ActionAt action_at) {
    if (program.reorders_commands) {
      for (const Row row : rows) link_command(row);
    }
    batch.commands.resize(batch.commands.size() + rows.size());
    Command* const out = batch.commands.data() + batch.commands.size() - rows.size();
    const AgentId* const ids = chunk.ids.data();
    for (std::size_t at = 0; at < rows.size(); ++at, detail += step)
      out[at] = {ids[rows[at]], action_at(at), detail};
  }
  // Counts one more command for each of the rows, if that is free for all of them.
  bool count_free_commands(std::span<const Row> rows);
  // Lists the agent's commands from `middle` on ahead of those from `first` to `middle`.
  void rotate_commands(Row row, std::size_t first, std::size_t middle);
  // The version's number for a name, or one of this batch's own.
  Word word_for(std::string_view name);
  const std::string& text_of(Word word) const { return batch.text_of(*world.library->words, word); }
  void drop_heard_events(Row row);

  // The budget, in chunk_budget.cpp. Nodes use it through Agent.

  // False once the agent has passed its limit.
  bool charge(Row row, std::uint64_t work);
  // For a cost that is no one agent's.
  void charge_tree(std::uint64_t work);
  void mark_runaway(Row row);
  bool may_work(Row row) const;
  bool counts_steps() const { return program.counts_steps || workspace.counts_steps; }
  bool take_step_past_the_free(Row row);
  std::string describe_spent_budget(Row row) const;
  void begin_halt(Row row);
  // A step that is slow for each agent should then leave the rest of its queue, by Agent::put_back.
  bool must_pause() const { return must_pause_; }
  // As ByteRoom::replace.
  bool replace_bytes(std::uint64_t before, std::uint64_t after);
  // After using this directly, call check_growth().
  ByteRoom& room() const { return output_.room; }
  void check_growth();

  const WorldFacts& world;
  const Limits& limits;
  const Program& program;
  Chunk& chunk;
  WorkspaceState& workspace;
  Queues& queues;
  CommandBatch& batch;
  TickReport& report;
  Mail& mail;
  const Micros now;
  const std::uint32_t free_commands;  // An agent's commands up to this many need only be counted.
  ReadListener* listener = nullptr;

 private:
  std::uint64_t rows_to_tick(std::size_t block) const;
  void reset_counters(std::span<const Row> rows);
  void start_agents();
  void warm_caches(std::size_t agents);
  void run_opening_tests();
  void drop_searches_of_the_awake();
  void begin_probe();
  void drain();
  bool drain_until_paused();
  void drain_aborts();
  void drain(PointIndex index);
  void update_strands(const Point& point, std::span<const Row> rows);
  void link_command(Row row);
  void observe(const Point& point, std::span<const Row> rows);
  bool is_out_of_work(Row row) const;
  bool is_cut(Row row) const;
  void ask_to_pause();
  void start_counting_steps();
  void charge_loops(const Point& point, std::span<const Row> rows);
  void apply_cut();
  void save_queues(PausedRun& paused);
  void run_saved(PausedRun& paused, std::size_t count);

  JobOutput& output_;
  std::int64_t* const words_;
  const std::int32_t stride_;
  std::size_t first_command_;
  Allowance allowance_;
  Spending spent_;
  bool must_pause_ = false;
  const NodeIndex* restart_at_ = nullptr;
  std::optional<Row> traced_;
  ChunkProbe* probe_ = nullptr;
};

void add_error(TickReport& report, const Limits& limits, TickError error);

}  // namespace brainyard

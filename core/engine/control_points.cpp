#include "core/engine/control_points.hpp"

#include <fmt/core.h>

#include "core/engine/agent.hpp"
#include "core/engine/inspect.hpp"
#include "core/engine/rules.hpp"
#include "core/value/text.hpp"

namespace brainyard::control {
namespace {

using Rows = std::span<const Row>;

template <void (*Run)(const Point&, Rows, ChunkRun&)>
const Behavior* behavior_of() {
  struct Adapter final : Behavior {
    void run(const Point& point, Rows rows, ChunkRun& run) const override { Run(point, rows, run); }
  };
  static const Adapter kAdapter;
  return &kAdapter;
}

void run_finish(const Point&, Rows rows, ChunkRun& run) { fill_rows(run.words(kWakeTime), rows, kNever); }

void run_stop(const Point&, Rows rows, ChunkRun& run) {
  for (const Row row : rows) {
    run.drop_heard_events(row);
    if (run.program.restart_asked && run.words(*run.program.restart_asked)[row])
      forget_events_and_memory(run.chunk, row);
    run.chunk.wake(row);
  }
}

void run_suspend(const Point&, Rows rows, ChunkRun& run) {
  std::int64_t* wake_times = run.chunk.words(kWakeTime);
  for (const Row row : rows) {
    if (wake_times[row] > run.now) {
      run.chunk.put_to_sleep(row, wake_times[row]);
    } else {
      wake_times[row] = kNever;
    }
  }
}

void run_dispatch(const Point&, Rows rows, ChunkRun& run) {
  run.queues.route(rows, [&run](Row row) {
    run.drop_heard_events(row);
    return run.take_root_cursor(row);
  });
}

void run_pass_on(const Point& point, Rows rows, ChunkRun& run) { run.queues.push(point.child, rows); }

void run_unset_outputs(const Point& point, Rows rows, ChunkRun& run) {
  for (const Row row : rows) Agent(run, *point.node, row).write_outputs({});
  run.queues.push(point.child, rows);
}

void run_log_result(const Point& point, Rows rows, ChunkRun& run) {
  for (const Row row : rows) {
    const Agent agent(run, *point.node, row);
    if (!agent.may_log()) continue;
    agent.log(LogLevel::kInfo,
              fmt::format("tick {} time {} {} {:.2000}", agent.tick(), seconds_from_micros(run.now),
                          point.signal == Signal::kChildSucceeded ? "success" : "failure",
                          to_json(own_variables(run.world, run.chunk, row))));
  }
  run.queues.push(point.child, rows);
}

}  // namespace

const Behavior* finish() { return behavior_of<run_finish>(); }
const Behavior* stop() { return behavior_of<run_stop>(); }
const Behavior* suspend() { return behavior_of<run_suspend>(); }
const Behavior* dispatch() { return behavior_of<run_dispatch>(); }
const Behavior* pass_on() { return behavior_of<run_pass_on>(); }
const Behavior* unset_outputs() { return behavior_of<run_unset_outputs>(); }
const Behavior* log_result() { return behavior_of<run_log_result>(); }

}  // namespace brainyard::control

#include "base/project/brain_options.hpp"

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "base/files/files.hpp"

namespace brainyard {
namespace {

constexpr std::uint64_t kMostThreads = 256;
// Values and trees are walked recursively, so these two cannot be raised without end.
constexpr std::uint64_t kMostValueDepth = 200;
constexpr std::uint64_t kMostTreeLevels = 1000;

void declare_engine_limits(Settings& settings, Limits& limits) {
  settings.bytes("max-file-bytes", "The size of one tree or script file", limits.file_bytes, 1, 1 << 30);
  settings.count("max-tree-levels", "A tree's depth, across subtrees", limits.tree_levels, 1,
                 kMostTreeLevels);
  settings.count("max-tree-nodes", "A tree's nodes, with subtrees in place", limits.tree_nodes, 1, 1 << 24);
  settings.count("max-agent-steps", "One agent's loop turns and Lua calls in a tick", limits.agent_steps, 1,
                 INT32_MAX);
  settings.count("max-agent-commands", "One agent's commands in a tick", limits.agent_commands, 1, INT32_MAX);
  settings.count("max-agent-events", "One agent's queued events", limits.agent_events, 1, INT32_MAX);
  settings.bytes("max-blackboard-bytes", "One agent's blackboard", limits.blackboard_bytes, 1, INT32_MAX);
  settings.bytes("max-shared-bytes", "One world's shared variables, and each group's", limits.shared_bytes, 1,
                 1ULL << 40);
  settings.count("max-entities", "One world's entities", limits.entities, 1, INT32_MAX);
  settings.count("max-value-depth", "The nesting of one value", limits.value_depth, 1, kMostValueDepth);
  settings.count("max-script-steps", "Loop turns, calls and library work in one Lua call",
                 limits.script_steps, 1, INT32_MAX);
  settings.bytes("max-script-bytes", "The memory of each Lua VM", limits.script_bytes, 1 << 20, 1ULL << 40);
  settings.count("max-reply-errors", "The errors listed in one reply", limits.reply_errors, 1, INT32_MAX);
  settings.count("max-tick-log-lines", "The lines that one tick may log", limits.tick_log_lines, 0,
                 INT32_MAX);
}

}  // namespace

void BrainOptions::declare(Settings& settings, std::size_t default_threads) {
  load.workers = std::min<std::size_t>(default_threads, kMostThreads);
  settings.section("Brains");
  settings.text("trees", "DIR", "The folder of tree files", folders.trees);
  settings.text("scripts", "DIR", "The folder of Lua scripts; the default one may be absent",
                folders.scripts);
  settings.count("threads", "Worker threads", load.workers, 1, kMostThreads);
  settings.add(
      {"unknown-leaves", "error|command", "Refuse leaves that nothing defines, or send them to the game",
       load.unknown_leaves == UnknownLeaves::kError ? "error" : "command", "", [this](std::string_view text) {
         if (text != "error" && text != "command") throw UsageError("expected error or command");
         load.unknown_leaves = text == "error" ? UnknownLeaves::kError : UnknownLeaves::kCommand;
       }});
  settings.section("Limits");
  settings.count("max-files", "The files and folders under --trees and --scripts", folders.most_entries, 1);
  declare_engine_limits(settings, load.limits);
  settings.section("Options");
  settings.after_parsing([this, &settings] { folders.scripts_required = settings.given("scripts"); });
}

std::size_t available_processors() {
  cpu_set_t allowed;
  double count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  // "QUOTA PERIOD" in microseconds, or "max PERIOD".
  const std::string quota = read_file("/sys/fs/cgroup/cpu.max", 4096).bytes;
  char* rest = nullptr;
  const double granted = std::strtod(quota.c_str(), &rest);
  const double period = std::strtod(rest, nullptr);
  if (granted > 0 && period > 0) count = std::min(count, std::ceil(granted / period));
  return static_cast<std::size_t>(std::max(count, 1.0));
}

}  // namespace brainyard

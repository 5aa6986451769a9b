#include "tools/replay/replay_text.hpp"

#include <fmt/core.h>

#include <map>

#include "base/settings/program_version.hpp"
#include "base/text/json_fields.hpp"
#include "core/value/text.hpp"

namespace brainyard {
namespace {

std::string shown(const Value& map, std::string_view key) { return to_text(map.field(key)); }

void add_both_outputs(TextLines& lines, const Value& entry, std::string_view indent) {
  for (const std::string_view side : {"recorded", "replayed"}) {
    const std::size_t before = lines.size();
    for (const Value& command : entry.field(side).field("commands").as_list())
      lines.push_back(fmt::format("{}{}: {}", indent, side, to_json(command)));
    for (const Value& error : entry.field(side).field("errors").as_list())
      lines.push_back(
          fmt::format("{}{}: {}: {}", indent, side, shown(error, "code"), shown(error, "message")));
    if (lines.size() == before) lines.push_back(fmt::format("{}{}: nothing", indent, side));
  }
}

void add_difference(TextLines& lines, const Value& run, const std::string& subject) {
  const Value& difference = run.field("difference");
  const std::uint64_t agents = difference.field("agents").to_unsigned().value_or(0);
  const std::string agent = shown(difference, "agent");
  std::string where = "the errors";
  if (!difference.field("agent").is_null()) where = "the order of commands, from agent " + agent;
  if (agents > 0) where = "agent " + agent + (agents > 1 ? fmt::format(" and {} more", agents - 1) : "");
  lines.push_back(fmt::format("{}: the first difference is in tick {} at {} s, in {}", subject,
                              shown(difference, "tick"), shown(difference, "time"), where));
  add_both_outputs(lines, difference, "  ");
  if (shown(run, "recorded_by") != program_version())
    lines.push_back(fmt::format("  brainyard {} recorded it, and this is {}", shown(run, "recorded_by"),
                                program_version()));
}

void add_changes(TextLines& lines, std::span<const Value> changed, const std::string& subject) {
  if (changed.empty()) return lines.push_back(subject + ": every agent would act the same");
  lines.push_back(fmt::format("{}: {} would act differently, the first from tick {}", subject,
                              counted(changed.size(), "agent"), shown(changed.front(), "tick")));
  std::map<std::string, std::uint64_t> by_tree;
  std::uint64_t unlisted = 0;
  for (const Value& entry : changed) {
    const std::string tree = entry.field("tree").is_null() ? "no tree" : shown(entry, "tree");
    ++by_tree[tree];
    if (entry.field("recorded").is_null()) {
      ++unlisted;
      continue;
    }
    lines.push_back(fmt::format("  agent {} ({}) from tick {} at {} s", shown(entry, "agent"), tree,
                                shown(entry, "tick"), shown(entry, "time")));
    add_both_outputs(lines, entry, "    ");
  }
  if (unlisted == 0) return;
  std::string counts;
  for (const auto& [tree, count] : by_tree)
    counts += fmt::format("{}{} of {}", counts.empty() ? "" : ", ", count, tree);
  lines.push_back(fmt::format("  and {} more, which --json lists; in all, {}", unlisted, counts));
}

}  // namespace

TextLines replay_text(const Value& run) {
  TextLines lines;
  if (!run.field("trace").as_list().empty()) lines = trace_text(json_object({{"ticks", run.field("trace")}}));
  const bool failed = !run.field("error").is_null();
  if (run.field("last_tick").to_double() < run.field("first_tick").to_double()) {
    if (!failed) lines.push_back(fmt::format("world {}: the recording holds no tick", shown(run, "world")));
    return lines;
  }
  const std::string subject = fmt::format("world {}, ticks {} to {}", shown(run, "world"),
                                          shown(run, "first_tick"), shown(run, "last_tick"));
  if (!run.field("difference").is_null()) {
    add_difference(lines, run, subject);
    return lines;
  }
  if (run.field("changed").is_list()) {
    add_changes(lines, run.field("changed").as_list(), subject);
  } else {
    lines.push_back(fmt::format("{}: no difference in {}", subject,
                                counted(run.field("commands").to_unsigned().value_or(0), "command")));
  }
  if (!failed && !run.field("finished").is_true())
    lines.emplace_back("  the recording is unfinished: it is still being written, or was cut short");
  return lines;
}

}  // namespace brainyard

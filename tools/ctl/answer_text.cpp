#include "tools/ctl/answer_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <ctime>

#include "core/value/text.hpp"

namespace brainyard {
namespace {

std::string cell(const Value& map, std::string_view key) {
  return map.field(key).is_null() ? "-" : to_text(map.field(key));
}

std::string counted_in(const Value& map, const std::string& noun) {
  return counted(map.field(noun + "s").to_unsigned().value_or(0), noun);
}

std::string joined(const Value& list, std::string_view between) {
  std::string text;
  for (const Value& item : list.as_list()) text.append(text.empty() ? "" : between).append(to_text(item));
  return text;
}

void add_indented(TextLines& lines, const Value& list) {
  for (const Value& item : list.as_list()) lines.push_back("  " + to_text(item));
}

void add_traced_tick(TextLines& lines, const Value& tick) {
  lines.push_back(fmt::format("tick {} at {} s", cell(tick, "tick"), cell(tick, "time")));
  for (const MapEntry& variable : tick.field("changed").as_map()) {
    lines.push_back(fmt::format("  {} = {}", to_text(variable.key), to_json(variable.value)));
  }
  add_indented(lines, tick.field("explanation"));
  for (const Value& command : tick.field("commands").as_list()) lines.push_back("  sent " + to_json(command));
  for (const Value& error : tick.field("errors").as_list()) {
    lines.push_back(fmt::format("  {}: {}", cell(error, "code"), cell(error, "message")));
  }
}

}  // namespace

TextLines table(const std::vector<TableRow>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const TableRow& row : rows) {
    for (std::size_t at = 0; at < row.size(); ++at) widths[at] = std::max(widths[at], row[at].size());
  }
  TextLines lines;
  for (const TableRow& row : rows) {
    std::string& line = lines.emplace_back();
    for (std::size_t at = 0; at + 1 < row.size(); ++at) line += fmt::format("{:<{}}  ", row[at], widths[at]);
    line += row.back();
  }
  return lines;
}

std::string utc_text(const Value& unix_time) {
  if (!unix_time.to_unsigned()) return "-";
  const auto seconds = static_cast<std::time_t>(*unix_time.to_unsigned());
  std::tm parts{};
  if (!gmtime_r(&seconds, &parts)) return "-";
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%SZ", &parts)};
}

TextLines status_text(const Value& answer) {
  TextLines lines = {fmt::format("version {}, {}, {}, {}{}", cell(answer, "version"),
                                 counted_in(answer, "world"), counted_in(answer, "agent"),
                                 counted_in(answer, "connection"),
                                 answer.field("draining").is_true() ? ", draining" : "")};
  if (answer.field("canary").is_true()) {
    lines.push_back(
        fmt::format("canary {} on {}", cell(answer, "canary"), joined(answer.field("canary_worlds"), ", ")));
  }
  if (!answer.field("stuck").as_list().empty())
    lines.push_back("stuck in a tick: " + joined(answer.field("stuck"), ", "));
  if (answer.field("rollback_reason").is_true())
    lines.push_back("rolled back, as " + cell(answer, "rollback_reason"));
  const Value& files = answer.field("files_version");
  if (!answer.field("reload_errors").as_list().empty()) {
    lines.emplace_back("the files on disk are refused:");
    add_indented(lines, answer.field("reload_errors"));
  } else if (files != answer.field("version") && files != answer.field("canary")) {
    lines.push_back(fmt::format("the files on disk are version {}, and wait for a reload", to_text(files)));
  }
  return lines;
}

TextLines release_text(const Value& answer) {
  std::string outcome = cell(answer, "outcome");
  std::replace(outcome.begin(), outcome.end(), '_', ' ');
  const std::string canary =
      answer.field("canary").is_true() ? ", and " + cell(answer, "canary") + " is the canary" : "";
  TextLines lines = {fmt::format("{}: version {} is live{}", outcome, cell(answer, "version"), canary)};
  add_indented(lines, answer.field("errors"));
  add_indented(lines, answer.field("warnings"));
  return lines;
}

TextLines versions_text(const Value& answer) {
  std::vector<TableRow> rows = {{"VERSION", "STATE", "WENT LIVE", "FIRST WENT LIVE"}};
  for (const Value& version : answer.field("versions").as_list()) {
    rows.push_back({cell(version, "version"), cell(version, "state"), utc_text(version.field("live_since")),
                    utc_text(version.field("first_live"))});
  }
  return table(rows);
}

TextLines history_text(const Value& answer) {
  std::vector<TableRow> rows = {{"TIME", "ACTION", "VERSION", "BEFORE", "VIA", "WHO", "COMMIT", "NOTE"}};
  for (const Value& change : answer.field("changes").as_list()) {
    rows.push_back({utc_text(change.field("time")), cell(change, "action"), cell(change, "version"),
                    cell(change, "before"), cell(change, "via"),
                    cell(change, change.field("user").is_null() ? "peer" : "user"), cell(change, "commit"),
                    cell(change, "note")});
  }
  return table(rows);
}

TextLines diff_text(const Value& answer) {
  const Value& files = answer.field("files");
  TextLines lines = {fmt::format("from {} to {}: {}", cell(answer, "from"), cell(answer, "to"),
                                 counted(files.as_list().size(), "file"))};
  for (const Value& file : files.as_list()) {
    lines.push_back(fmt::format("{} {}", cell(file, "change"), cell(file, "path")));
    add_indented(lines, file.field("nodes"));
    add_indented(lines, file.field("lines"));
  }
  return lines;
}

TextLines worlds_text(const Value& answer) {
  std::vector<TableRow> rows = {
      {"WORLD", "TICK", "AGENTS", "AWAKE", "MS/TICK", "HZ", "EPOCH", "VERSION", "PEER"}};
  TextLines notes;
  for (const Value& world : answer.field("worlds").as_list()) {
    rows.push_back({cell(world, "world"), cell(world, "tick"), cell(world, "agents"), cell(world, "awake"),
                    fmt::format("{:.3f}", world.field("tick_seconds").to_double() * 1000), cell(world, "hz"),
                    cell(world, "epoch"), cell(world, "version"), cell(world, "peer")});
    if (world.field("stuck").is_true()) notes.push_back(cell(world, "world") + " is stuck in its next tick");
    if (const Value& oldest = world.field("oldest_unanswered"); !oldest.is_null()) {
      notes.push_back(fmt::format("{}: agent {} has waited {:g} s for the result of {} (command {})",
                                  cell(world, "world"), cell(oldest, "agent"),
                                  oldest.field("seconds").to_double(), cell(oldest, "action"),
                                  cell(oldest, "id")));
    }
  }
  TextLines lines = table(rows);
  lines.insert(lines.end(), notes.begin(), notes.end());
  return lines;
}

TextLines agent_text(const Value& answer) {
  std::string heading = fmt::format("agent {} in world {} runs {}", cell(answer, "agent"),
                                    cell(answer, "world"), cell(answer, "tree"));
  if (answer.field("version").is_string()) heading += " of version " + cell(answer, "version");
  if (!answer.field("enabled").is_true()) heading += ", disabled";
  for (const char* state : {"paused", "asleep"}) {
    if (answer.field(state).is_true()) heading += fmt::format(", {}", state);
  }
  TextLines lines = {heading};
  add_indented(lines, answer.field("explanation"));
  for (const Value& command : answer.field("awaiting").as_list())
    lines.push_back("awaiting " + to_json(command));
  for (const MapEntry& variable : answer.field("vars").as_map()) {
    lines.push_back(fmt::format("{} = {}", to_text(variable.key), to_json(variable.value)));
  }
  return lines;
}

TextLines trace_text(const Value& answer) {
  TextLines lines;
  for (const Value& tick : answer.field("ticks").as_list()) add_traced_tick(lines, tick);
  return lines.empty() ? TextLines{"the world did not tick"} : lines;
}

TextLines profile_text(const Value& answer) {
  constexpr std::size_t kNodesOfATree = 10;
  const double samples = answer.field("samples").as_number();
  if (!(samples > 0)) return {"no sample fell in a brain"};
  const auto row = [&](const Value& item, const std::string& what) {
    const double own = item.field("samples").as_number();
    return TableRow{fmt::format("{:.1f}%", 100 * own / samples),
                    fmt::format("{:.3f}", own / answer.field("rounds").as_number()), what};
  };
  std::vector<TableRow> rows = {{"SHARE", "CORES", fmt::format("TREE AND NODE ({} samples)", samples)}};
  for (const Value& tree : answer.field("trees").as_list()) {
    rows.push_back(row(tree, cell(tree, "tree")));
    std::size_t listed = 0;
    for (const Value& node : answer.field("nodes").as_list()) {
      if (node.field("tree") == tree.field("tree") && ++listed <= kNodesOfATree)
        rows.push_back(row(node, fmt::format("  node {} ({})", cell(node, "id"), cell(node, "name"))));
    }
  }
  return table(rows);
}

TextLines drain_text(const Value& answer) {
  return {fmt::format("{}, with {}", answer.field("draining").is_true() ? "draining" : "not draining",
                      counted_in(answer, "world"))};
}

}  // namespace brainyard

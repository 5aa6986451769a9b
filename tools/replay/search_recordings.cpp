#include "tools/replay/search_recordings.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/log/log.hpp"
#include "core/value/text.hpp"
#include "tools/cli/command.hpp"
#include "tools/ctl/answer_text.hpp"

namespace brainyard {

void RecordingsSearch::declare(Settings& settings) {
  const auto declare_time = [&settings](const char* name, const char* help, UnixMicros& target) {
    settings.add({name, "TIME", help, "", "", [&target](std::string_view text) {
                    const std::optional<UnixMicros> time = parse_clock_time(text);
                    if (!time) throw UsageError("expected a time such as 2026-12-25T08:35:57Z");
                    target = *time;
                  }});
  };
  settings.section("Searching");
  settings.add({"agent", "AGENT", "List what this agent did", "", "", [this](std::string_view text) {
                  query_.agent = parse_plain_integer(text).value_or(Value()).to_unsigned();
                  if (!query_.agent) throw UsageError("expected an agent's id");
                }});
  settings.text("action", "NAME", "List the commands of this name; * is any text", query_.action);
  declare_time("from", "List what happened from this time on, such as 2026-12-25T21:40+08:00", query_.from);
  declare_time("to", "And up to this time. Without a zone, a time is in UTC", query_.to);
  settings.count("limit", "The most finds to list", limit_, 1, 1'000'000);
  settings.after_parsing([this, &settings] {
    asked_for_ = query_.agent || !query_.action.empty() || settings.given("from") || settings.given("to");
    if (query_.from > query_.to) throw UsageError("--from is after --to");
  });
}

std::string RecordingsSearch::search(const RecordingSummary& file) {
  if (more_ || (query_.to >= 0 && file.heading.started_at > static_cast<std::uint64_t>(query_.to / 1000)))
    return {};
  query_.limit = limit_ - found_.size();
  const RecordingFinds finds = search_recording(file.name, query_, [] { return false; });
  for (const RecordedDeed& deed : finds.deeds) {
    found_.push_back(deed_json(deed)
                         .with_field(Value::string("world"), Value::string(file.heading.world))
                         .with_field(Value::string("file"), Value::string(file.name)));
  }
  more_ = finds.more;
  return finds.damage;
}

void RecordingsSearch::print() const {
  if (found_.empty()) return print_line("nothing was found");
  std::vector<TableRow> rows = {{"CLOCK", "TICK", "GAME TIME", "AGENT", "WHAT"}};
  for (const Value& deed : found_) {
    const auto text = [&deed](std::string_view field) { return printable(to_text(deed.field(field))); };
    const std::string what = text("kind") == "command" || text("kind") == "error" ? text("text")
                             : text("text").empty()                               ? "(" + text("kind") + ")"
                                                    : fmt::format("({} as {})", text("kind"), text("text"));
    rows.push_back({utc_text(Value::number(std::floor(deed.field("clock").as_number()))), text("tick"),
                    text("time"), text("agent"), what});
  }
  const TextLines lines = table(rows);
  print_line("  " + lines.front());
  for (std::size_t at = 0; at < found_.size(); ++at) {
    const Value& file = found_[at].field("file");
    if (at == 0 || file != found_[at - 1].field("file"))
      print_line(
          printable(fmt::format("world {}, in {}", to_text(found_[at].field("world")), to_text(file))));
    print_line("  " + lines[at + 1]);
  }
  if (more_) print_line("and more: narrow the search, or raise --limit");
}

}  // namespace brainyard

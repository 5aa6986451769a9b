#include "core/debug/phrases.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/value/text.hpp"

namespace brainyard::debug {
namespace {

constexpr std::size_t kLongestPhrase = 160;

std::string value_text(const Value& value) { return shortened(to_json(value), kLongestPhrase); }

std::string named_value(std::string_view name, const Value& value) {
  return value.is_null() ? fmt::format("{} unset", name) : fmt::format("{} = {}", name, value_text(value));
}

// A Scope's variables are shown as they are, not as they began.
bool is_worth_showing(const NodeSpec& spec, std::string_view name, const Value& value) {
  const auto is_default = [&](const ArgSpec& arg) {
    return arg.name == name && (arg.fallback == value || arg.names == Named::kLocals);
  };
  return name != spec.subject && std::none_of(spec.args.begin(), spec.args.end(), is_default);
}

std::string arguments_text(const NodeSource& source) {
  std::vector<std::string> parts;
  for (const MapEntry& arg : source.args.as_map()) {
    const std::string name = to_text(arg.key);
    if (!is_worth_showing(*source.spec, name, arg.value)) continue;
    const std::string text = shortened(to_text(arg.value), kLongestPhrase);
    parts.push_back(name == "value" || name == "path" ? text : fmt::format("{}: {}", name, text));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string seconds_text(Micros span) { return to_json(Value::number(seconds_from_micros(span))) + " s"; }

std::string verdict_text(const CandidateFate& fate) {
  constexpr std::string_view kVerdicts[] = {"picked",
                                            "left out by 'where'",
                                            "left out, as an expression faulted",
                                            "left out, with no score",
                                            "passed over by 'skip'",
                                            "ranked behind",
                                            "not drawn"};
  const std::string_view verdict = kVerdicts[static_cast<std::size_t>(fate.verdict)];
  return fate.score.is_null() ? std::string(verdict)
                              : fmt::format("{}, score {}", verdict, value_text(fate.score));
}

}  // namespace

std::string node_text(const TreePlan& plan, const Node& node) {
  const NodeSource& source = plan.source(node);
  const std::string_view subject = source.args.field(source.spec->subject).as_string();
  std::string text = source.name;
  if (!subject.empty()) text += fmt::format("{}{}", plan.is(node, Role::kTransition) ? " to " : " ", subject);
  text += " #" + to_text(source.id);
  if (const std::string arguments = arguments_text(source); !arguments.empty()) text += " " + arguments;
  return text;
}

std::string reads_text(const Reads& reads) {
  std::vector<std::string> parts;
  for (const Read& read : reads) {
    parts.push_back(named_value(shortened(read.name, kLongestPhrase), read.value));
    // The names of the other kinds say where they are from.
    if (read.from == ReadFrom::kScope || read.from == ReadFrom::kShared)
      parts.back() += fmt::format(" ({})", word_for(read.from));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string variables_text(const Value& map) {
  std::vector<std::string> parts;
  for (const MapEntry& entry : map.as_map()) parts.push_back(named_value(to_text(entry.key), entry.value));
  return parts.empty() ? "no variable" : fmt::format("{}", fmt::join(parts, ", "));
}

std::string timer_text(const Timer& timer) {
  if (timer.state == Timer::State::kOver) return "will not start again";
  if (!timer.left) return timer.state == Timer::State::kRunning ? "for the last time" : "time left unknown";
  if (timer.state == Timer::State::kFrozen) return "frozen, with " + seconds_text(*timer.left) + " left";
  if (*timer.left <= 0) return "due for " + seconds_text(-*timer.left);
  const std::string left = seconds_text(*timer.left);
  if (timer.state == Timer::State::kRunning) return "due again in " + left;
  return timer.per.is_null() ? left + " left" : fmt::format("{} left for {}", left, value_text(timer.per));
}

std::vector<std::string> choice_lines(const PickChoice& choice) {
  std::vector<std::string> lines;
  for (const CandidateFate& fate : choice.listed) {
    lines.push_back(fmt::format("- {}: {}", value_text(fate.item), verdict_text(fate)));
    if (!fate.values.empty()) lines.back() += "  | read " + reads_text(fate.values);
  }
  if (choice.candidates == 0) lines.emplace_back("- 'from' gave no candidate");
  if (choice.candidates > choice.listed.size())
    lines.push_back(fmt::format("- and {} more", choice.candidates - choice.listed.size()));
  return lines;
}

}  // namespace brainyard::debug

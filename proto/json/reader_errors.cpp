// How the JSON reader words its faults. A fault's place is worked out only once there is one.
#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "core/value/text.hpp"
#include "proto/json/reader.hpp"

namespace brainyard::json {
namespace {

// One open list or object, and the item or member that the reader is in.
struct PathStep {
  bool in_list = false;
  std::size_t index = 0;
  std::optional<std::string_view> key;
};

constexpr std::size_t kShownSteps = 6;

std::string join_steps(const std::vector<PathStep>& steps, std::size_t depth) {
  std::string path;
  for (const PathStep& step : steps) {
    if (step.in_list) {
      path += fmt::format("[{}]", step.index);
    } else if (step.key) {
      const std::string quoted = quote_name(*step.key);
      path += (path.empty() ? "" : ".") + quoted.substr(1, quoted.size() - 2);
    }
  }
  return depth > steps.size() ? path + "..." : path;
}

}  // namespace

std::string Reader::path() const {
  std::vector<PathStep> steps;
  std::size_t depth = 0;
  std::string_view last_string;
  for (const char* at = begin_; at < at_; ++at) {
    const bool shown = depth > 0 && depth <= kShownSteps;
    if (*at == '"') {
      const char* const start = ++at;
      while (at < at_ && *at != '"') at += *at == '\\' && at + 1 < at_ ? 2 : 1;
      last_string = {start, at};
      if (at == at_) break;
    } else if (*at == '[' || *at == '{') {
      if (++depth <= kShownSteps) steps.push_back({*at == '['});
    } else if ((*at == ']' || *at == '}') && depth > 0) {
      if (depth-- <= kShownSteps) steps.pop_back();
    } else if (*at == ':' && shown) {
      steps.back().key = last_string;
    } else if (*at == ',' && shown) {
      ++steps.back().index;
      steps.back().key.reset();
    }
  }
  return join_steps(steps, depth);
}

void Reader::fail(std::string_view problem, RefusalCode code) const {
  const std::string place = path();
  throw DecodeError(fmt::format("{}{}{}", place, place.empty() ? "" : ": ", problem), code);
}

void Reader::fail_syntax(std::string_view expected) const {
  if (at_ == end_) fail(fmt::format("invalid JSON: the line ends before {}", expected));
  fail(fmt::format("invalid JSON at byte {}: expected {}", at_ - begin_ + 1, expected));
}

void Reader::fail_type(std::string_view expected) {
  const char first = peek();
  std::string_view found;
  if (first == '"') found = "a string";
  if (first == '[') found = "a list";
  if (first == '{') found = "an object";
  if (first == '-' || (first >= '0' && first <= '9')) found = "a number";
  for (const std::string_view word : {"true", "false", "null"}) {
    if (std::string_view(at_, end_).starts_with(word)) found = word;
  }
  if (found.empty()) fail_syntax(expected);
  fail(fmt::format("expected {}, not {}", expected, found));
}

void Reader::fail_separator(char closer) const { fail_syntax(fmt::format("\",\" or \"{}\"", closer)); }

void Reader::fail_missing(FieldSet missing, std::span<const std::string_view> names) const {
  fail(fmt::format("the field \"{}\" is missing", names[std::countr_zero(missing)]));
}

std::string suggest(std::string_view name, std::span<const std::string_view> choices) {
  if (std::string hint = did_you_mean(name, choices, '"'); !hint.empty()) return hint;
  std::string text = "; the choices are ";
  for (const std::string_view& choice : choices) {
    text += fmt::format("{}{}", &choice == choices.data() ? "" : ", ", choice);
  }
  return text;
}

}  // namespace brainyard::json

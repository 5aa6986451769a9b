#include "core/load/reporter.hpp"

#include <fmt/core.h>

#include "core/load/fields.hpp"
#include "core/value/text.hpp"

namespace brainyard {

void Reporter::add(Diagnostic diagnostic) {
  errors_ += diagnostic.severity == Severity::kError;
  if (seen_.insert(to_string(diagnostic)).second) diagnostics_.push_back(std::move(diagnostic));
}

void Reporter::error(Position position, std::string message) {
  add({.position = std::move(position), .message = std::move(message)});
}

void Reporter::warning(Position position, std::string message) {
  add({.severity = Severity::kWarning, .position = std::move(position), .message = std::move(message)});
}

void NodeReporter::add(Severity severity, const Position& at, std::string message) const {
  reporter.add({severity, at, id.is_null() ? "" : to_text(id), name, std::move(message)});
}

std::string likely_typo_hint(std::string_view name, std::span<const std::string_view> candidates) {
  // A slip seldom changes both the first letter and a later one: "negate" is no slip for "State".
  std::vector<std::string_view> likely;
  for (const std::string_view candidate : candidates) {
    if (name.empty() || candidate.empty()) continue;
    if (equal_ignoring_case(name.substr(0, 1), candidate.substr(0, 1)) ||
        name.ends_with(candidate.substr(1)) || candidate.ends_with(name.substr(1)) ||
        name.starts_with(std::string{candidate[candidate.size() > 1], candidate[0]})) {
      likely.push_back(candidate);
    }
  }
  return did_you_mean(name, likely, '"');
}

std::string show_value(const Value& value) { return shortened(to_json(value), 60); }

}  // namespace brainyard

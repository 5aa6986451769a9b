#include "core/load/reporter.hpp"

#include <fmt/core.h>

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

std::string did_you_mean(std::string_view name, std::span<const std::string_view> candidates) {
  const std::optional<std::string_view> nearest = nearest_name(name, candidates);
  return nearest ? fmt::format("; did you mean \"{}\"?", *nearest) : "";
}

std::string show_value(const Value& value) {
  constexpr std::size_t kLongest = 60;
  std::string text = to_json(value);
  if (text.size() <= kLongest) return text;
  std::size_t end = kLongest;
  while ((text[end] & 0xC0) == 0x80) --end;
  return text.substr(0, end) + "...";
}

}  // namespace brainyard

// Collects the loader's findings, each once, however many trees reach the node that has it.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <unordered_set>

#include "core/load/diagnostic.hpp"
#include "core/value/value.hpp"

namespace brainyard {

class Reporter {
 public:
  explicit Reporter(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  void add(Diagnostic diagnostic);
  void error(Position position, std::string message);
  void warning(Position position, std::string message);

  // Counts repeats too, so a change means that the work in between met an error.
  std::size_t errors() const { return errors_; }

 private:
  Diagnostics& diagnostics_;
  std::unordered_set<std::string> seen_;
  std::size_t errors_ = 0;
};

// Reports on one node, at its own place unless another is given.
struct NodeReporter {
  Reporter& reporter;
  const Value& id;
  const std::string& name;
  const Position& position;

  void add(Severity severity, const Position& at, std::string message) const;
  void error(std::string message) const { add(Severity::kError, position, std::move(message)); }
  void warning(std::string message) const { add(Severity::kWarning, position, std::move(message)); }
  void note(std::string message) const { add(Severity::kNote, position, std::move(message)); }
};

// For a WrittenNode or a NodeSource.
template <class Node>
NodeReporter about(const Node& node, Reporter& reporter) {
  return {reporter, node.id, node.name, node.position};
}

// did_you_mean() with a stricter test, for names that may well be the game's own.
std::string likely_typo_hint(std::string_view name, std::span<const std::string_view> candidates);

// A value as JSON, cut short if it is long.
std::string show_value(const Value& value);

}  // namespace brainyard

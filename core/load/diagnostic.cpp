#include "core/load/diagnostic.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace brainyard {

std::string to_string(const Diagnostic& diagnostic) {
  const Position& at = diagnostic.position;
  std::string text = fmt::format("{}:{}:{}: {}: ", at.file, at.line, at.column,
                                 diagnostic.severity == Severity::kError ? "error" : "warning");
  if (!diagnostic.node_id.empty() || !diagnostic.node_name.empty()) {
    text += fmt::format("node {} ({}): ", diagnostic.node_id, diagnostic.node_name);
  }
  return text + diagnostic.message;
}

bool has_errors(const Diagnostics& diagnostics) {
  return std::any_of(diagnostics.begin(), diagnostics.end(),
                     [](const Diagnostic& diagnostic) { return diagnostic.severity == Severity::kError; });
}

}  // namespace brainyard

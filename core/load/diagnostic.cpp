#include "core/load/diagnostic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

namespace brainyard {

std::string_view name_of(Severity severity) {
  constexpr std::string_view kNames[] = {"note", "warning", "error"};
  return kNames[static_cast<std::size_t>(severity)];
}

std::string to_string(const Diagnostic& diagnostic) {
  const Position& at = diagnostic.position;
  std::string text = at.file.empty() ? "" : fmt::format("{}:{}:{}: ", at.file, at.line, at.column);
  text.append(name_of(diagnostic.severity)).append(": ");
  if (!diagnostic.node_name.empty()) {
    text += fmt::format("node {} ({}): ", diagnostic.node_id, diagnostic.node_name);
  } else if (!diagnostic.node_id.empty()) {
    text += fmt::format("node {}: ", diagnostic.node_id);
  }
  // A name may hold anything, and a problem must stay one line that does nothing to a terminal.
  std::string line;
  for (const char c : text + diagnostic.message) {
    line += static_cast<unsigned char>(c) < ' ' || c == 0x7F ? fmt::format("\\x{:02x}", static_cast<int>(c))
                                                             : std::string(1, c);
  }
  return line;
}

bool has_errors(const Diagnostics& diagnostics) {
  return std::any_of(diagnostics.begin(), diagnostics.end(),
                     [](const Diagnostic& diagnostic) { return diagnostic.severity == Severity::kError; });
}

void sort_and_deduplicate(Diagnostics& diagnostics) {
  const auto key = [](const Diagnostic& each) {
    return std::tie(each.position, each.severity, each.node_id, each.node_name, each.message);
  };
  std::ranges::sort(diagnostics, {}, key);
  const auto same = [&](const Diagnostic& a, const Diagnostic& b) { return key(a) == key(b); };
  diagnostics.erase(std::unique(diagnostics.begin(), diagnostics.end(), same), diagnostics.end());
}

std::string shown_path(std::string_view folder, std::string_view path) {
  if (folder.empty() || folder == "." || folder == "./") return std::string(path);
  if (folder.ends_with('/')) folder.remove_suffix(1);
  const std::string_view last = folder.substr(folder.rfind('/') + 1);
  if (path.starts_with("../") && !last.empty() && last != "." && last != "..") {
    return fmt::format("{}{}", folder.substr(0, folder.size() - last.size()), path.substr(3));
  }
  return fmt::format("{}/{}", folder, path);
}

}  // namespace brainyard

#include "base/loading/load_project.hpp"

#include "base/log/log.hpp"

namespace brainyard {

LoadResult load_project(const ProjectOnDisk& project, const LoadOptions& options) {
  // With a file missing, the loader would only add errors that are not the cause.
  if (has_errors(project.diagnostics))
    return {nullptr, project.diagnostics, version_hash(project.files, options)};
  LoadResult result = load_library(project.files, options);
  result.diagnostics.insert(result.diagnostics.begin(), project.diagnostics.begin(),
                            project.diagnostics.end());
  return result;
}

LoadResult load_project(const ProjectFolders& folders, const LoadOptions& options) {
  return load_project(read_project(folders, options.limits), options);
}

void log_diagnostics(const Diagnostics& diagnostics) {
  constexpr std::size_t kMostLines = 50;
  std::size_t lines = 0;
  for (const Severity severity : {Severity::kError, Severity::kWarning}) {
    for (const Diagnostic& diagnostic : diagnostics) {
      if (diagnostic.severity != severity || ++lines > kMostLines) continue;
      write_log(severity == Severity::kError ? LogLevel::kError : LogLevel::kWarn, to_string(diagnostic));
    }
  }
  if (lines > kMostLines) log_warn("{} more problems; 'brainyard check' lists them all", lines - kMostLines);
}

}  // namespace brainyard

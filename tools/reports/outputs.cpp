#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>

#include "base/files/files.hpp"
#include "tools/cli/command.hpp"
#include "tools/reports/formats.hpp"

namespace brainyard::swarm {

void ReportOutputs::declare(Settings& settings) {
  settings.text("report-json", "FILE", "Also write the report here, for `brainyard report`", json_file);
  settings.text("report-html", "FILE", "Also write the report here, as a page with plots", html_file);
  settings.text("compare", "FILE", "The --report-json of an earlier run, to compare this one with",
                earlier_file);
}

void ReportOutputs::prepare() {
  namespace fs = std::filesystem;
  if (!earlier_file.empty()) earlier = read_results(earlier_file);
  if (!json_file.empty() && json_file == html_file)
    throw UsageError("--report-json and --report-html name the same file");
  for (const std::string& file : {json_file, html_file}) {
    if (file.empty()) continue;
    std::error_code error;
    if (fs::exists(file, error) && !fs::is_regular_file(file, error))
      throw std::runtime_error(fmt::format("cannot write {}: it is not an ordinary file", file));
    const fs::path folder = fs::absolute(file).parent_path();
    fs::create_directories(folder, error);
    if (error || access(folder.c_str(), W_OK) != 0) {
      throw std::runtime_error(
          fmt::format("cannot write {}: {}", file, error ? error.message() : last_system_error()));
    }
  }
}

int ReportOutputs::deliver(const BotResults& results) const {
  Verdict verdict = judge(results);
  if (earlier) verdict.comparison = compare_results(*earlier, results);
  // Each is tried, so that a full disk or a closed pipe does not cost the others.
  std::exception_ptr failure;
  for (const auto& [file, render] : {std::pair(json_file, &results_as_json), {html_file, &results_as_html}}) {
    try {
      if (!file.empty()) write_file_atomically(file, render(results, verdict));
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
  }
  print((prints_json ? results_as_json : results_as_text)(results, verdict));
  if (failure) std::rethrow_exception(failure);
  return verdict.passed ? kExitOk : kExitFailed;
}

}  // namespace brainyard::swarm

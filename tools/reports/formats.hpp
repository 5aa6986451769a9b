// A bot report as text, as a page, and as the JSON that is stored and merged.
#pragma once

#include "base/settings/settings.hpp"
#include "tools/reports/verdict.hpp"

namespace brainyard::swarm {

std::string results_as_text(const BotResults& results, const Verdict& verdict);
std::string results_as_html(const BotResults& results, const Verdict& verdict);
std::string results_as_json(const BotResults& results, const Verdict& verdict);
// Throws, with the place, if the file is no report or is of a newer format.
BotResults read_results(const std::string& file);

// Where a report goes.
struct ReportOutputs {
  void declare(Settings& settings);
  // Reads the run to compare with, and throws now if a file could not be written later.
  void prepare();
  // Judges the results, prints them and writes the files. Gives the exit status.
  int deliver(const BotResults& results) const;

  bool prints_json = false;
  std::string json_file;
  std::string html_file;
  std::string earlier_file;
  std::optional<BotResults> earlier;
};

}  // namespace brainyard::swarm

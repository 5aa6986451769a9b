// What a fuzz target is, and the list of them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace brainyard::fuzz {

using Seeds = std::vector<std::string>;

struct Target {
  std::string_view name;
  void (*run)(std::string_view input);
  Seeds (*seeds)();
  int short_runs;  // In the run that ctest makes, seeds included.
};

std::vector<Target> wire_targets();
std::vector<Target> project_targets();
std::vector<Target> language_targets();
std::vector<Target> stored_targets();
std::vector<Target> checkpoint_targets();
std::vector<Target> recording_targets();
std::vector<Target> server_targets();

// Ends the program, as a finding, unless `holds`.
void expect(bool holds, std::string_view promise, std::string_view detail = "");

// Removes what comes before the first `separator`, and the separator, and returns the former.
std::string_view take_until(std::string_view& text, std::string_view separator);

}  // namespace brainyard::fuzz

// The results of a run of scenarios as JUnit XML, which CI services show.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace brainyard::scenario {

struct TestCase {
  std::string file;
  std::string name;
  double seconds = 0;
  std::vector<std::string> problem;  // A line each, the summary first. Empty if it passed.
  bool ran = true;                   // False if a file did not load.
};

// Each file is a suite. Its cases must follow one another.
std::string to_junit_xml(std::span<const TestCase> cases);

}  // namespace brainyard::scenario

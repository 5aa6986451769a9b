// Passes what ticks report on to the metrics, the log and the profile. Any thread may use it.
#pragma once

#include "base/log/log.hpp"
#include "server/storage/version.hpp"
#include "server/worlds/node_profile.hpp"
#include "server/worlds/thread_context.hpp"

namespace brainyard {

class TickReports {
 public:
  explicit TickReports(double brain_lines_a_second);

  void add(const std::string& world, const TickOutput& output, Version& version, Counters& counters);

  NodeProfile profile;
  LimitedLog fault_log{2, 20};

 private:
  void log(const std::string& world, const TickOutput& output);

  LimitedLog brain_log_;
  LimitedLog undeclared_log_{0.1, 5};
};

}  // namespace brainyard

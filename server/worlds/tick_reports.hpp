// Passes what ticks report on to the metrics, the log and the profile. Any thread may use it.
#pragma once

#include <mutex>
#include <set>
#include <string>

#include "base/log/log.hpp"
#include "core/engine/world.hpp"
#include "server/storage/version.hpp"
#include "server/worlds/node_profile.hpp"
#include "server/worlds/thread_context.hpp"

namespace brainyard {

class TickReports {
 public:
  explicit TickReports(double brain_lines_a_second);

  void add(const std::string& world, const TickOutput& output, Version& version, Counters& counters);
  // After add(). Logs the path to a fault: one in a tick, and once for each node of each version.
  void explain_new_fault(const std::string& name, const World& world, const TickOutput& output);

  NodeProfile profile;
  LimitedLog fault_log{2, 20};

 private:
  void log(const std::string& world, const TickOutput& output);

  LimitedLog brain_log_;
  LimitedLog undeclared_log_{0.1, 5};
  std::mutex explained_mutex_;
  std::set<std::pair<std::string, const Node*>> explained_;
};

}  // namespace brainyard

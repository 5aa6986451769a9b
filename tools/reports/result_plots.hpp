// The plots of a report's page.
#pragma once

#include "tools/reports/results.hpp"

namespace brainyard::swarm {

// Latency, for all actions and for each; bots; and throughput.
std::string plots_over_time(const Timeline& timeline);
std::string plot_of_percentiles(const BotResults& results);

}  // namespace brainyard::swarm

// The figures of a run that is still going, for the console and for Prometheus.
#pragma once

#include "core/value/value.hpp"
#include "tools/reports/results.hpp"

namespace brainyard::swarm {

Value live_results_value(const BotResults& totals, std::uint64_t bots, double seconds, double total_seconds);
std::string results_as_metrics(const BotResults& totals, std::uint64_t bots);

}  // namespace brainyard::swarm

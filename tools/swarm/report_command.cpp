#include <fmt/core.h>

#include "tools/bots/plan.hpp"
#include "tools/cli/command.hpp"
#include "tools/reports/formats.hpp"

namespace brainyard {
namespace {

class ReportCommand : public CliCommand {
 public:
  void declare(Settings& settings) override {
    settings.arguments("FILE...", files_, 1, SIZE_MAX);
    settings.text("scenario", "FILE", "Judge by this scenario's thresholds, not the reports' own", scenario_);
    settings.flag("json", "Print the report as JSON", outputs_.prints_json);
    outputs_.declare(settings);
  }

  int run(const Settings& /*settings*/) override {
    outputs_.prepare();
    swarm::BotResults merged;
    std::map<std::string, std::string> file_of_run;
    for (const std::string& file : files_) {
      const swarm::BotResults results = swarm::read_results(file);
      for (const swarm::RunDetails& run : results.runs) {
        const auto [earlier, is_new] = file_of_run.emplace(run.id, file);
        if (is_new) continue;
        throw std::runtime_error(
            fmt::format("{} and {} hold the same run, which would count twice", earlier->second, file));
      }
      merged.add(results);
    }
    if (!scenario_.empty()) merged.thresholds = swarm::read_plan(scenario_).thresholds;
    return outputs_.deliver(merged);
  }

 private:
  std::vector<std::string> files_;
  std::string scenario_;
  swarm::ReportOutputs outputs_;
};

}  // namespace

CommandSpec report_command() {
  return command_spec<ReportCommand>("report", "Merge the reports of bot swarms, and judge them as one",
                                     "brainyard report east.json west.json --report-html all.html");
}

}  // namespace brainyard

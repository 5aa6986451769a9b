#include <fmt/core.h>

#include "server/net/credentials.hpp"
#include "tools/bots/run_bots.hpp"
#include "tools/cli/command.hpp"
#include "tools/reports/formats.hpp"
#include "tools/swarm/swarm.hpp"

namespace brainyard {
namespace {

class SwarmCommand : public CliCommand {
 public:
  void declare(Settings& settings) override {
    settings.number("hz", "N", "Ticks a second; with --connect, 0 goes as fast as replies come", options_.hz,
                    0, 100000);
    settings.number("seconds", "N", "How long to run; a scenario's stages are scaled to it", options_.seconds,
                    0, 1e7);
    settings.text("tree", "NAME",
                  "The bots' tree, without a scenario. With --connect, the workload's, if not bench/WORKLOAD",
                  options_.tree);
    settings.number("timeout", "SECONDS", "How long to wait for a silent server; for bots the default is 10",
                    options_.timeout, 0.001, 1e6);
    settings.flag("json", "Print the report as JSON", outputs_.prints_json);

    settings.section("Loading a brainyard server");
    settings.address("connect", "The server to load", options_.server);
    settings.count("agents", "Agents, in all worlds together", options_.agents, 1, 100000000);
    settings.count("worlds", "Worlds to spread them over", options_.worlds, 1, 1000000);
    settings.count("connections", "Connections to spread the worlds over", options_.connections, 1, 100000);
    settings.count("ticks", "If not 0, how many ticks to run, in place of --seconds", options_.ticks, 0,
                   UINT32_MAX);
    settings.choice("workload", {"skirmish", "skirmish-lua"}, "The brain to load it with", options_.workload);
    settings.choice("encoding", {"protobuf", "json"}, "The encoding to speak", options_.encoding);
    settings.text("token-file", "FILE", "Holds the server's token", token_file_);

    settings.section("Bots against your own game");
    settings.add({"target", "HOST:PORT|URL",
                  "The game server, such as ws://HOST:PORT/PATH; there is no default", "", "",
                  [this](std::string_view text) { bots_.target = swarm::parse_game_url(text); }});
    settings.text("adapter", "FILE", "The Lua file that speaks the game's protocol", adapter_);
    settings.text("scenario", "FILE", "Stages, a mix of trees, and thresholds", scenario_);
    settings.text("accounts", "FILE", "A CSV file with a row for each bot", accounts_);
    settings.texts("var", "NAME=VALUE", "A variable for the adapter and every bot's tree", variables_);
    settings.count("bots", "How many bots; a scenario's stages are scaled to this peak", bot_count_, 1,
                   swarm::kMostBots);
    settings.count("first-bot", "The first bot's id, so that several swarms use different ones",
                   bots_.first_bot, 0, 1ULL << 40);
    settings.number("progress", "SECONDS", "The time between lines of progress; 0 for none",
                    bots_.progress_seconds);
    settings.address("admin", "Serve the console and /metrics here, such as 127.0.0.1:7401", bots_.admin);
    bots_.access.declare_for_console(settings);
    bots_.tls.declare(settings);
    outputs_.declare(settings);
    bots_.brains.declare(settings);
  }

  // A flag decides before a variable or a config file does, as those may be meant for the other kind of run.
  int run(const Settings& settings) override {
    const std::string_view for_server = first_flag(settings, {"connect", "agents", "worlds", "connections",
                                                              "ticks", "workload", "encoding", "token-file"});
    const std::string_view for_bots =
        first_flag(settings, {"target", "adapter", "scenario", "bots", "first-bot", "progress", "report-json",
                              "report-html", "trees", "scripts", "threads", "accounts", "var", "compare",
                              "admin", "tls-ca", "client-cert", "client-key", "tls-skip-verify"});
    if (!for_server.empty() && !for_bots.empty()) {
      throw UsageError(fmt::format("--{} is for loading a brainyard server, and --{} for bots against a game",
                                   for_server, for_bots));
    }
    const bool bots_configured = settings.given("target") || !adapter_.empty() || !scenario_.empty();
    return !for_bots.empty() || (for_server.empty() && bots_configured) ? run_bots(settings) : load_server();
  }

 private:
  static std::string_view first_flag(const Settings& settings,
                                     std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) {
      if (settings.given_as_flag(name)) return name;
    }
    return {};
  }

  int load_server() {
    constexpr double kSlowestPace = 0.001;
    if (options_.worlds > options_.agents) throw UsageError("--worlds cannot be more than --agents");
    if (options_.connections > options_.worlds)
      throw UsageError("--connections cannot be more than --worlds");
    if (options_.hz > 0 && options_.hz < kSlowestPace) throw UsageError("--hz must be 0, or at least 0.001");
    if (options_.tree.empty()) options_.tree = "bench/" + options_.workload;
    if (!token_file_.empty()) options_.token = read_tokens(token_file_).front();

    const swarm::SwarmResult result = swarm::run_swarm(options_);
    print((outputs_.prints_json ? swarm::json_report : swarm::text_report)(options_, result));
    return result.passed() ? kExitOk : kExitFailed;
  }

  int run_bots(const Settings& settings) {
    if (bots_.target.address.host.empty())
      throw UsageError("bots need --target HOST:PORT, or a URL: there is no default target");
    // A variable or a config file names the admin port of a server, which a swarm must not take.
    if (!settings.given_as_flag("admin")) bots_.admin = {};
    const swarm::Plan plan = make_plan(settings);
    ProjectFolders& folders = bots_.brains.folders;
    if (!plan.trees.empty() && !settings.given_as_flag("trees")) {
      folders.trees = plan.trees;
      if (!settings.given("scripts")) folders.scripts = plan.trees + "/../scripts";
    }
    if (!plan.scripts.empty() && !settings.given_as_flag("scripts")) {
      folders.scripts = plan.scripts;
      folders.scripts_required = true;
    }
    outputs_.prepare();
    return outputs_.deliver(swarm::run_bots(plan, bots_));
  }

  swarm::Plan make_plan(const Settings& settings) const {
    const bool has_scenario = !scenario_.empty();
    const auto applies = [&](std::string_view name) {
      return has_scenario ? settings.given_as_flag(name) : settings.given(name);
    };
    if (has_scenario == applies("tree")) throw UsageError("bots need either --scenario FILE or --tree NAME");
    swarm::Plan plan = has_scenario ? swarm::read_plan(scenario_) : swarm::Plan{options_.tree};
    if (!has_scenario) {
      plan.stages = {{0, 1}, {10, 1}};
      plan.mix = {{options_.tree}};
    }
    if (applies("adapter") || plan.adapter.empty()) plan.adapter = adapter_;
    if (plan.adapter.empty()) throw UsageError("bots need --adapter FILE, or an 'adapter' in their scenario");
    if (applies("hz")) plan.hz = within("hz", options_.hz, swarm::kSlowestBotHz, swarm::kFastestBotHz);
    if (applies("timeout"))
      plan.timeout = within("timeout", options_.timeout, 0.001, swarm::kLongestBotTimeout);
    if (applies("seconds")) plan.scale_to_seconds(within("seconds", options_.seconds, 0.001, 1e7));
    if (settings.given("bots")) plan.scale_to_bots(bot_count_);
    if (applies("accounts") || plan.accounts.empty()) plan.accounts = accounts_;
    for (const std::string& variable : variables_) plan.set_variable(variable);
    return plan;
  }

  static double within(std::string_view name, double value, double least, double most) {
    if (value >= least && value <= most) return value;
    throw UsageError(fmt::format("for bots, --{} must be from {} to {}", name, least, most));
  }

  swarm::SwarmOptions options_;
  std::string token_file_;
  swarm::BotOptions bots_;
  std::string adapter_;
  std::string scenario_;
  std::string accounts_;
  std::vector<std::string> variables_;
  std::uint64_t bot_count_ = 1;
  swarm::ReportOutputs outputs_;
};

}  // namespace

CommandSpec swarm_command() {
  return command_spec<SwarmCommand>(
      "swarm", "Load-test your game with bots, or a brainyard server with a known workload",
      "brainyard swarm --target 127.0.0.1:7500 --scenario bots/arena/scenario.json --report-html "
      "report.html\n"
      "brainyard swarm --connect 127.0.0.1:7400 --agents 100000 --hz 10 --seconds 60");
}

}  // namespace brainyard

#include "server/access/credentials.hpp"
#include "server/cli/command.hpp"
#include "server/swarm/swarm.hpp"

namespace brainyard {
namespace {

class SwarmCommand : public CliCommand {
 public:
  void declare(Settings& settings) override {
    settings.address("connect", "The server to load", options_.server);
    settings.count("agents", "Agents, in all worlds together", options_.agents, 1, 100000000);
    settings.count("worlds", "Worlds to spread them over", options_.worlds, 1, 1000000);
    settings.count("connections", "Connections to spread the worlds over", options_.connections, 1, 100000);
    settings.number("hz", "N", "Ticks a second; 0 goes as fast as replies come", options_.hz, 0, 100000);
    settings.number("seconds", "N", "How long to run", options_.seconds, 0, 1e7);
    settings.count("ticks", "If not 0, how many ticks to run, in place of --seconds", options_.ticks, 0,
                   UINT32_MAX);
    settings.choice("workload", {"skirmish", "skirmish-lua"}, "The brain to load it with", options_.workload);
    settings.text("tree", "NAME", "The workload's tree on the server, if not bench/WORKLOAD", options_.tree);
    settings.choice("encoding", {"protobuf", "json"}, "The encoding to speak", options_.encoding);
    settings.text("token-file", "FILE", "Holds the server's token", token_file_);
    settings.number("timeout", "SECONDS", "How long to wait for a silent server", options_.timeout, 0.001,
                    1e6);
    settings.flag("json", "Print the report as JSON", json_);
  }

  int run() override {
    constexpr double kSlowestPace = 0.001;
    if (options_.worlds > options_.agents) throw UsageError("--worlds cannot be more than --agents");
    if (options_.connections > options_.worlds)
      throw UsageError("--connections cannot be more than --worlds");
    if (options_.hz > 0 && options_.hz < kSlowestPace) throw UsageError("--hz must be 0, or at least 0.001");
    if (options_.tree.empty()) options_.tree = "bench/" + options_.workload;
    if (!token_file_.empty()) options_.token = read_tokens(token_file_).front();

    const swarm::SwarmResult result = swarm::run_swarm(options_);
    print((json_ ? swarm::json_report : swarm::text_report)(options_, result));
    return result.passed() ? kExitOk : kExitFailed;
  }

 private:
  swarm::SwarmOptions options_;
  std::string token_file_;
  bool json_ = false;
};

}  // namespace

CommandSpec swarm_command() {
  return command_spec<SwarmCommand>(
      "swarm", "Load-test a server, and check every command that it sends",
      "brainyard swarm --connect 127.0.0.1:7400 --agents 100000 --hz 10 --seconds 60");
}

}  // namespace brainyard

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "clients/cpp/connection.hpp"
#include "server/cli/command.hpp"
#include "server/demo/demo_folder.hpp"
#include "server/demo/view.hpp"
#include "server/serve/server.hpp"

namespace brainyard {
namespace {

std::atomic<bool> demo_interrupted = false;

class DemoCommand : public CliCommand {
 public:
  void declare(Settings& settings) override {
    options_.listen.port = options_.admin.port = 0;
    options_.state = "none";
    settings.number("seconds", "N", "Ends the demo after this long; 0 runs until Ctrl-C", seconds_);
    settings.count("monsters", "How many monsters there are", monsters_, 1, 100000);
    settings.number("speed", "N", "Seconds of game time in each real one", speed_, 0.1, 100);
    settings.count("seed", "Decides where everybody starts and wanders", seed_);
    settings.address("listen", "The server's port for games", options_.listen);
    settings.address("admin", "The server's admin port", options_.admin);
    options_.brains.declare(settings);
    settings.after_parsing(
        [this, &settings] { folders_given_ = settings.given("trees") || settings.given("scripts"); });
  }

  int run() override {
    for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int) { demo_interrupted = true; });
    std::signal(SIGPIPE, SIG_IGN);

    ProjectFolders& folders = options_.brains.folders;
    std::optional<demo::DemoFolder> copy;
    if (access(tree_file().c_str(), F_OK) != 0) {
      if (folders_given_) throw std::runtime_error(fmt::format("the demo needs the tree {}", tree_file()));
      folders.trees = copy.emplace().path() + "/trees";
      folders.scripts = copy->path() + "/scripts";
    }
    demo::Arena arena(monsters_, seed_);
    play(arena);
    print_line("total: " + demo::describe_tally(arena.tally()));
    if (copy && copy->edited()) print_line("Your edits are kept in " + demo::printable(copy->path()));
    return kExitOk;
  }

 private:
  using Clock = std::chrono::steady_clock;
  using Seconds = std::chrono::duration<double>;

  std::string tree_file() const { return options_.brains.folders.trees + "/monster.json"; }

  void play(demo::Arena& arena) const {
    const Server server(options_);
    const Address address = server.listen_address();
    client::Connection connection(address.host, address.port, Encoding::kProtobuf, std::chrono::minutes(1));
    Request request;
    request.op = Op::kOpen;
    request.world = "arena";
    request.seed = seed_;
    connection.ask(request);

    demo::DemoStatus status{
        tree_file(), options_.brains.folders.scripts,
        fmt::format("{}, admin http://{}", to_string(address), to_string(server.admin_address()))};
    const std::unique_ptr<demo::View> view = demo::make_view();
    const auto period =
        std::chrono::round<Clock::duration>(Seconds(seconds_from_micros(demo::kTickSpan) / speed_));
    // Counted in ticks, so that a slow machine plays the same game.
    const auto over = [&] { return seconds_ > 0 && seconds_from_micros(arena.time()) >= seconds_ * speed_; };
    request.op = Op::kTick;
    while (!demo_interrupted && !over()) {
      const Clock::time_point start = Clock::now();
      ++request.tick;
      request.changes = arena.advance();
      const Clock::time_point sent = Clock::now();
      const TickOutput& output = connection.ask(request).commands.output;
      status.round_trip_ms = Seconds(Clock::now() - sent).count() * 1000;
      arena.obey(output);
      note(output, server.reload_errors(), status);
      view->show(arena, status);
      std::this_thread::sleep_until(start + period);
    }
  }

  static void note(const TickOutput& output, const Diagnostics& reload_errors, demo::DemoStatus& status) {
    if (output.version != status.version) {
      status.reloads += !status.version.empty();
      status.version = output.version;
      status.fault.clear();
      status.faults = 0;
    }
    const TickReport& report = output.report;
    if (status.faults == 0 && !report.errors.empty()) status.fault = report.errors.front().message;
    status.faults += report.errors.size() + report.errors_left_out;
    status.problems.clear();
    for (const Diagnostic& problem : reload_errors) {
      if (problem.severity == Severity::kError) status.problems.push_back(to_string(problem));
    }
  }

  ServerOptions options_;
  double seconds_ = 0;
  double speed_ = 1;
  std::uint64_t monsters_ = 16;
  std::uint64_t seed_ = 1;
  bool folders_given_ = false;
};

}  // namespace

CommandSpec demo_command() {
  return command_spec<DemoCommand>("demo", "Watch monsters fight, and edit their brains while they do",
                                   "brainyard demo\nbrainyard demo --seconds 10 --monsters 40");
}

}  // namespace brainyard

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <memory>
#include <thread>

#include "base/threads/clock.hpp"
#include "server/net/port.hpp"
#include "server/server.hpp"
#include "tools/arena/demo_folder.hpp"
#include "tools/cli/command.hpp"
#include "tools/demo/view.hpp"

namespace brainyard {
namespace {

// A browser keeps drafts by port, so the console takes the same one at each start: the first that is free.
constexpr std::uint16_t kFirstConsolePort = 7410;
constexpr std::uint16_t kLastConsolePort = 7419;

std::atomic<bool> demo_interrupted = false;

class DemoCommand : public CliCommand {
 public:
  void declare(Settings& settings) override {
    options_.listen.port = 0;
    options_.admin.port = kFirstConsolePort;
    options_.state = "none";
    settings.number("seconds", "N", "Ends the demo after this long; 0 runs until Ctrl-C", seconds_);
    settings.count("monsters", "How many monsters there are", monsters_, 1, 100000);
    settings.count("bosses", "How many of them are bosses, each with heroes to fight", bosses_, 0, 1000);
    settings.number("speed", "N", "Seconds of game time in each real one", speed_, 0.1, 100);
    settings.count("seed", "Decides where everybody starts and wanders", seed_);
    settings.address("listen", "The server's port for games", options_.listen);
    settings.address("admin", "The server's admin port, which serves the console", options_.admin);
    options_.access.declare_for_console(settings);
    options_.brains.declare(settings);
  }

  int run(const Settings& settings) override {
    for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int) { demo_interrupted = true; });
    std::signal(SIGPIPE, SIG_IGN);

    const auto copy = demo::copy_unless_monster_is_in(options_.brains.folders, settings);
    if (copy) options_.project_name = "the demo's copy";
    const demo::Tally tally = play(*start_server(settings.given("admin")));
    print_line("total: " + demo::describe_tally(tally));
    if (copy && copy->edited()) print_line("Your edits are kept in " + without_controls(copy->path()));
    return kExitOk;
  }

 private:
  std::unique_ptr<Server> start_server(bool admin_given) const {
    ServerOptions options = options_;
    for (auto& port = options.admin.port;; port = port < kLastConsolePort ? port + 1 : 0) {
      try {
        return std::make_unique<Server>(options);
      } catch (const AddressTaken&) {
        if (admin_given || port == 0) throw;
      }
    }
  }

  demo::Tally play(const Server& server) const {
    const ProjectFolders& folders = options_.brains.folders;
    const std::string address = to_string(server.listen_address()),
                      admin = "http://" + to_string(server.admin_address());
    demo::DemoStatus status{folders.trees + "/monster.json", folders.scripts, address + ", admin " + admin,
                            admin + "/"};

    const arena::Senses senses = demo::senses_for(folders);
    const std::uint64_t bosses = senses == arena::Senses::kBrains ? std::min(bosses_, monsters_ - 1) : 0;
    arena::Game game({.monsters = monsters_, .heroes = 2, .bosses = bosses, .seed = seed_});
    arena::MonsterBrains brains(
        game, senses, "arena",
        {.addresses = {address}, .seed = seed_, .timeout = std::chrono::minutes(1), .buffer_bytes = 0});
    brains.world().on_notice([&status](const game::Notice& notice) {
      if (notice.code == "errors_left_out")
        status.faults += std::strtoull(notice.message.c_str(), nullptr, 10);
      if (notice.agent && status.faults++ == 0) status.fault = notice.message;
    });

    const std::unique_ptr<demo::View> view = demo::make_view();
    const Duration period = duration_of(seconds_from_micros(arena::kTickSpan) / speed_);
    // Counted in ticks, each of which waits for its commands, so that a slow machine plays the same game.
    const auto over = [&] { return seconds_ > 0 && seconds_from_micros(game.time()) >= seconds_ * speed_; };
    while (!demo_interrupted && !over()) {
      const Instant start = SteadyClock::now();
      note_files(server, status);
      brains.perceive(game.advance());
      const Instant sent = SteadyClock::now();
      brains.world().step(seconds_from_micros(game.time()));
      status.round_trip_ms = seconds_in(SteadyClock::now() - sent) * 1000;
      status.tally = {game.score(), brains.commands()};
      view->show(game, status);
      std::this_thread::sleep_until(start + period);
    }
    return status.tally;
  }

  static void note_files(const Server& server, demo::DemoStatus& status) {
    if (const std::string version = server.version(); version != status.version) {
      status.reloads += !status.version.empty();
      status.version = version;
      status.fault.clear();
      status.faults = 0;
    }
    status.problems.clear();
    for (const Diagnostic& problem : server.reload_errors()) {
      if (problem.severity == Severity::kError) status.problems.push_back(to_string(problem));
    }
  }

  ServerOptions options_;
  double seconds_ = 0;
  double speed_ = 1;
  std::uint64_t monsters_ = 16;
  std::uint64_t bosses_ = 1;
  std::uint64_t seed_ = 1;
};

}  // namespace

CommandSpec demo_command() {
  return command_spec<DemoCommand>("demo", "Watch monsters fight, and edit their brains while they do",
                                   "brainyard demo\nbrainyard demo --seconds 10 --monsters 40");
}

}  // namespace brainyard

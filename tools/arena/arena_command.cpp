#include <atomic>
#include <csignal>
#include <thread>

#include "base/files/files.hpp"
#include "base/log/log.hpp"
#include "server/net/credentials.hpp"
#include "server/server.hpp"
#include "tools/arena/demo_folder.hpp"
#include "tools/arena/monster_brains.hpp"
#include "tools/arena/player_port.hpp"
#include "tools/cli/command.hpp"

namespace brainyard {
namespace {

std::atomic<bool> arena_must_close = false;

class ArenaCommand : public CliCommand {
 public:
  void declare(Settings& settings) override {
    settings.address("players", "The port that players connect to", players_);
    settings.count("tiles", "The map is this many tiles of 64 by 32 each way", game_.tiles, 1, 32);
    settings.count("monsters", "How many monsters there are", game_.monsters, 0, 100000);
    settings.count("bosses", "How many of them are bosses", game_.bosses, 0, 100000);
    settings.count("seed", "Decides where everybody starts and wanders", game_.seed);
    settings.number("seconds", "N", "Closes the arena after this long; 0 runs until Ctrl-C", seconds_);
    settings.number("stall", "SECONDS", "Freezes once for this long, to see whether a load test notices",
                    stall_, 0, 3600);
    settings.number("stall-after", "SECONDS", "When to freeze, counted from the first player's joining",
                    stall_after_);
    settings.section("The monsters' server");
    settings.address("connect", "A running brainyard server to use, in place of the arena's own",
                     brains_address_);
    settings.text("token-file", "FILE", "Holds that server's token", token_file_);
    settings.text("world", "NAME", "The monsters' world there", world_);
    settings.choice("senses", {"auto", "brains", "game"},
                    "Who finds the monsters' targets; auto is brains if the arena's own trees can", senses_);
    server_.listen.port = server_.admin.port = 0;
    server_.state = "none";
    settings.address("admin", "The admin port of the arena's own server", server_.admin);
    server_.access.declare_for_console(settings);
    server_.brains.declare(settings);
  }

  int run(const Settings& settings) override {
    constexpr std::uint64_t kOtherDescriptors = 64;
    for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int) { arena_must_close = true; });
    std::signal(SIGPIPE, SIG_IGN);
    const std::uint64_t descriptors = raise_descriptor_limit();

    std::unique_ptr<demo::DemoFolder> copy;
    std::optional<Server> server;
    game::Options link{.seed = game_.seed};
    if (brains_address_.host.empty()) {
      copy = demo::copy_unless_monster_is_in(server_.brains.folders, settings);
      server_.network.connections = 4;
      link.buffer_bytes = 0;  // That server cannot die alone, so no tick need be kept for resending.
      brains_address_ = server.emplace(server_).listen_address();
    } else if (!token_file_.empty()) {
      link.token = read_tokens(token_file_).front();
    }
    link.addresses = {to_string(brains_address_)};

    const arena::Senses senses = choose_senses(server.has_value());
    arena::Game game(game_);
    arena::MonsterBrains brains(game, senses, world_, link);
    brains.world().on_notice([&server](const game::Notice& notice) {
      static LimitedLog limited;
      if (notice.code == "connected" || (server && notice.code == "resume_lost")) return;
      limited.write(LogLevel::kWarn, notice.code + ": " + notice.message);
    });
    arena::PlayerPort port(game, players_, descriptors - std::min(descriptors, kOtherDescriptors));
    print_line(fmt::format("ready players={}{}", to_string(port.address()),
                           server ? " console=http://" + to_string(server->admin_address()) + "/" : ""));
    play(game, brains, port);

    const arena::PlayerCounts& counts = port.counts();
    print_line(fmt::format("total: joined={} most_at_once={} requests={} players_slain={} monsters_slain={}",
                           counts.joined, counts.most_at_once, counts.requests, game.score().players_slain,
                           game.score().monsters_slain));
    if (copy && copy->edited()) print_line("Your edits are kept in " + printable(copy->path()));
    return kExitOk;
  }

 private:
  // Another server may have only the tree `monster`, unless the user says otherwise.
  arena::Senses choose_senses(bool own_server) const {
    const bool can_search = own_server && demo::senses_for(server_.brains.folders) == arena::Senses::kBrains;
    if (senses_ == "brains" || (senses_ == "auto" && can_search)) return arena::Senses::kBrains;
    if (game_.bosses > 0) throw std::runtime_error("bosses need the trees in arena/, and --senses brains");
    return arena::Senses::kGame;
  }

  // Views go out a few in each round, so that they never hold up the answers for long. The game never waits
  // for the brains, and when it has fallen behind it does not catch up.
  void play(arena::Game& game, arena::MonsterBrains& brains, arena::PlayerPort& port) const {
    constexpr std::size_t kRoundsInATick = 10, kRoundsBetweenViews = 50;
    constexpr std::chrono::microseconds kRound(arena::kTickSpan / kRoundsInATick);
    const Instant start = SteadyClock::now();
    Instant next = start;
    std::optional<Instant> first_joined;
    bool will_stall = stall_ > 0;
    for (std::size_t round = 0; !arena_must_close; ++round) {
      port.serve_until(next);
      const Instant now = SteadyClock::now();
      if (seconds_ > 0 && seconds_in(now - start) >= seconds_) return;
      next = std::max(next + kRound, now);
      if (!first_joined && port.counts().joined > 0) first_joined = now;
      if (will_stall && first_joined && seconds_in(now - *first_joined) >= stall_after_) {
        will_stall = false;
        log_warn("stalling for {} s, as --stall asks", stall_);
        std::this_thread::sleep_for(duration_of(stall_));
      }

      game::World& world = brains.world();
      world.poll();
      if (const auto& failure = world.failure()) throw game::Failure(*failure);
      if (round % kRoundsInATick == 0) {
        const std::vector<arena::Happening> happenings = game.advance();
        port.tell(happenings);
        brains.perceive(happenings);
        world.tick(seconds_from_micros(game.time()));
      }
      port.send_views(round % kRoundsBetweenViews, kRoundsBetweenViews);
    }
  }

  Address players_{"127.0.0.1", 7500};
  arena::GameOptions game_{.tiles = 4, .monsters = 100};
  double seconds_ = 0;
  double stall_ = 0;
  double stall_after_ = 30;
  Address brains_address_;
  std::string token_file_;
  std::string world_ = "arena";
  std::string senses_ = "auto";
  ServerOptions server_;
};

}  // namespace

CommandSpec arena_command() {
  return command_spec<ArenaCommand>(
      "arena", "Run a small game server for bots to play, whose monsters have brains",
      "brainyard arena\nbrainyard arena --tiles 16 --monsters 1000 --stall 0.5");
}

}  // namespace brainyard

#include "tools/bots/run_bots.hpp"

#include <openssl/ssl.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <csignal>
#include <future>
#include <random>
#include <set>

#include "base/files/files.hpp"
#include "base/log/log.hpp"
#include "base/threads/thread_role.hpp"
#include "tools/bots/accounts.hpp"
#include "tools/bots/bot_thread.hpp"
#include "tools/bots/bot_trees.hpp"
#include "tools/bots/swarm_console.hpp"
#include "tools/cli/command.hpp"
#include "tools/reports/verdict.hpp"

namespace brainyard::swarm {
namespace {

std::atomic<bool> bots_must_stop = false;

// A second signal ends the program at once.
void stop_bots_on_signals() {
  struct sigaction action {};
  action.sa_handler = [](int) { bots_must_stop = true; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

void make_room_for(std::uint64_t bots, std::uint64_t threads) {
  const std::uint64_t needed = bots + 32 + 3 * threads;
  const std::uint64_t limit = raise_descriptor_limit();
  if (limit >= needed) return;
  throw std::runtime_error(
      fmt::format("{0} bots need {1} file descriptors, and this process may not raise its limit beyond {2}. "
                  "Raise the hard limit "
                  "(`ulimit -Hn {1}` as root, LimitNOFILE= under systemd, --ulimit nofile= under Docker), or "
                  "share the bots "
                  "among several swarms with --bots and --first-bot",
                  bots, needed, limit));
}

// Without the query, which may hold a token.
std::string shown_target(const GameUrl& target) {
  const std::string address = to_string(target.address);
  return target.scheme == "tcp"
             ? address
             : target.scheme + "://" + address + target.path.substr(0, target.path.find('?'));
}

RunDetails describe_run(const Plan& plan, const GameUrl& target) {
  std::array<char, 256> machine{};
  gethostname(machine.data(), machine.size() - 1);
  std::random_device random;
  return {fmt::format("{:08x}{:08x}", random(), random()),
          plan.name,
          machine.data(),
          shown_target(target),
          unix_milliseconds(),
          0,
          plan.peak_bots()};
}

// Watches the threads from the main thread.
class Overseer {
 public:
  static constexpr std::chrono::milliseconds kRound{100};

  Overseer(std::deque<BotThread>& bot_threads, const Plan& plan, double progress_seconds)
      : threads_(bot_threads),
        plan_(plan),
        progress_seconds_(progress_seconds),
        next_line_(progress_seconds) {}

  void look(double now) {
    for (BotThread& bot_thread : threads_) progress_.add(bot_thread.measurements().take_progress());
    for (const auto& [kind, detail] : std::exchange(progress_.new_errors, {})) {
      if (kinds_seen_.insert(kind).second) log_warn("{}: {}", kind, detail);
    }
    if (progress_seconds_ > 0 && now >= next_line_) show(now);
  }

  // Nothing can interrupt compiled Lua. Rounds are counted, not time, as the whole process may have been
  // stopped.
  void end_program_if_stuck(const BotThread& bot_thread) {
    constexpr int kMostStillRounds = 300;
    still_rounds_ =
        std::exchange(ticks_seen_, bot_thread.ticks()) == bot_thread.ticks() ? still_rounds_ + 1 : 0;
    if (still_rounds_ < kMostStillRounds) return;
    log_error("{} has not returned for 30 seconds: look for an endless loop or a blocking call",
              plan_.adapter);
    std::_Exit(kExitFailed);
  }

 private:
  void show(double now) {
    std::uint64_t bots = 0;
    for (BotThread& bot_thread : threads_) bots += bot_thread.measurements().bots();
    const Latencies& waits = progress_.latencies;
    log_info(
        "{:.0f} of {:.0f} s: {} bots, {:.0f} actions/s, p50 {} ms, p99 {} ms, max {} ms, {} waiting, {} "
        "errors",
        now, plan_.seconds(), bots, static_cast<double>(progress_.actions) / (now - last_line_),
        short_number(waits.milliseconds_at(500)), short_number(waits.milliseconds_at(990)),
        short_number(waits.milliseconds_at(1000)), progress_.waiting_gained, progress_.errors);
    progress_ = {.waiting_gained = progress_.waiting_gained, .errors = progress_.errors};
    last_line_ = now;
    next_line_ = (std::floor(now / progress_seconds_) + 1) * progress_seconds_;
  }

  std::deque<BotThread>& threads_;
  const Plan& plan_;
  double progress_seconds_;
  double next_line_;
  double last_line_ = 0;
  Progress progress_;  // Since the last line, but its waiting actions and errors since the start.
  std::set<std::string> kinds_seen_;
  std::uint64_t ticks_seen_ = 0;
  int still_rounds_ = 0;
};

bool run_bot_thread(BotThread& bot_thread) {
  set_thread_role("bots", ThreadRole::kPrompt);
  try {
    return bot_thread.run(bots_must_stop);
  } catch (const std::exception& error) {
    log_error("the swarm cannot go on: {}", error.what());
    bots_must_stop = true;
    return false;
  }
}

}  // namespace

void BotTlsOptions::declare(Settings& settings) {
  settings.text("tls-ca", "FILE", "Trust these PEM authorities, not the system's", ca);
  settings.text("client-cert", "FILE", "A PEM certificate for the bots to show", cert);
  settings.text("client-key", "FILE", "Its PEM private key", key);
  settings.flag("tls-skip-verify", "Accept any certificate from the game's servers", skips_verifying);
}

TlsContext BotTlsOptions::make_context() const {
  if (cert.empty() != key.empty()) throw UsageError("--client-cert and --client-key go together");
  TlsContext context = make_client_tls(ca, cert, key);
  if (skips_verifying) SSL_CTX_set_verify(context.get(), SSL_VERIFY_NONE, nullptr);
  return context;
}

BotResults run_bots(const Plan& plan, const BotOptions& options) {
  const std::size_t threads = options.brains.load.workers;
  make_room_for(plan.peak_bots(), threads);
  RunSetup setup{plan,   options.target, options.tls.make_context(), plan.cast(), {}, options.first_bot,
                 threads};
  if (!plan.accounts.empty())
    setup.accounts = read_accounts(plan.accounts, options.first_bot, plan.peak_bots());
  std::optional<BotTrees> trees;
  std::optional<SwarmConsole> console;  // Its server loads and reloads the trees itself.
  if (options.admin.host.empty()) {
    trees.emplace(plan, options.brains);
  } else {
    console.emplace(plan, options);
  }
  std::deque<BotThread> bot_threads;
  for (std::size_t index = 0; index < threads; ++index)
    bot_threads.emplace_back(setup, index, console ? console->make_world(index) : trees->make_world(index));

  stop_bots_on_signals();
  RunDetails run = describe_run(plan, options.target);
  const Instant start = SteadyClock::now();
  const auto elapsed = [start] { return seconds_in(SteadyClock::now() - start); };
  for (BotThread& bot_thread : bot_threads) bot_thread.measurements().start(start, run.start_unix_ms);
  const std::shared_ptr<void> shown = console ? console->show(bot_threads) : nullptr;
  std::vector<std::future<bool>> endings;
  endings.reserve(threads);
  for (BotThread& bot_thread : bot_threads)
    endings.push_back(std::async(std::launch::async, run_bot_thread, std::ref(bot_thread)));
  Overseer overseer(bot_threads, plan, options.progress_seconds);
  for (std::size_t index = 0; index < threads; ++index) {
    while (endings[index].wait_for(Overseer::kRound) == std::future_status::timeout) {
      if (trees) trees->reload_if_changed();
      overseer.look(elapsed());
      overseer.end_program_if_stuck(bot_threads[index]);
    }
  }
  run.seconds = elapsed();
  run.finished = std::all_of(endings.begin(), endings.end(), [](auto& ending) { return ending.get(); });

  BotResults results;
  results.runs.push_back(run);
  results.thresholds = plan.thresholds;
  for (BotThread& bot_thread : bot_threads) results.add(bot_thread.measurements().results);
  return results;
}

}  // namespace brainyard::swarm

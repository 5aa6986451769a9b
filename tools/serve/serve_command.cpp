// `brainyard serve`: a Server, and the signals that steer it.
#include <csignal>
#include <cstdlib>
#include <optional>

#include "base/files/files.hpp"
#include "base/log/log.hpp"
#include "server/server.hpp"
#include "tools/cli/command.hpp"

namespace brainyard {
namespace {

// Call before any thread starts, so that all inherit the mask and only sigwait() takes these.
sigset_t block_steering_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGTERM, SIGINT, SIGHUP}) sigaddset(&signals, signal);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

struct StoppedWhileStarting : std::exception {};

// SIGHUP is left pending, for when the server has started.
void wait_unless_stopped(sigset_t signals, Duration time) {
  sigdelset(&signals, SIGHUP);
  const Instant end = SteadyClock::now() + time;
  for (; time > Duration::zero(); time = end - SteadyClock::now()) {
    const timespec span{time / std::chrono::seconds(1),
                        (time % std::chrono::seconds(1)) / std::chrono::nanoseconds(1)};
    if (sigtimedwait(&signals, nullptr, &span) > 0) throw StoppedWhileStarting();
  }
}

class ServeCommand : public CliCommand {
 public:
  void declare(Settings& settings) override { options_.declare(settings); }

  int run(const Settings& /*settings*/) override {
    raise_descriptor_limit();
    std::signal(SIGPIPE, SIG_IGN);
    const sigset_t signals = block_steering_signals();
    log_.emplace();
    options_.cluster.wait = [&signals](Duration time) { wait_unless_stopped(signals, time); };
    try {
      serve(signals);
    } catch (const StoppedWhileStarting&) {
      log_info("stopping");
    }
    return kExitOk;
  }

 private:
  void serve(const sigset_t& signals) {
    Server server(options_);
    print_line(fmt::format("ready listen={} admin={}", to_string(server.listen_address()),
                           to_string(server.admin_address())));
    for (int signal = 0; sigwait(&signals, &signal) == 0 && signal == SIGHUP;) server.reload();
    log_info("stopping");
    if (!server.stop()) {
      log_warn("exiting without the ticks that are stuck");
      log_.reset();
      std::_Exit(kExitOk);
    }
  }

  ServerOptions options_;
  std::optional<BackgroundLog> log_;
};

}  // namespace

CommandSpec serve_command() {
  return command_spec<ServeCommand>("serve", "Run brains for games over TCP, and reload them as files change",
                                    "brainyard serve --trees trees --scripts scripts\n"
                                    "brainyard serve --listen 0.0.0.0:7400 --token-file game.token");
}

}  // namespace brainyard

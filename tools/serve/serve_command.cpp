// `brainyard serve`: a Server, and the signals that steer it.
#include <csignal>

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

class ServeCommand : public CliCommand {
 public:
  void declare(Settings& settings) override { options_.declare(settings); }

  int run() override {
    raise_descriptor_limit();
    std::signal(SIGPIPE, SIG_IGN);
    const sigset_t signals = block_steering_signals();
    const BackgroundLog log;
    Server server(options_);
    print_line(fmt::format("ready listen={} admin={}", to_string(server.listen_address()),
                           to_string(server.admin_address())));
    for (int signal = 0; sigwait(&signals, &signal) == 0 && signal == SIGHUP;) server.reload();
    log_info("stopping");
    return kExitOk;
  }

 private:
  ServerOptions options_;
};

}  // namespace

CommandSpec serve_command() {
  return command_spec<ServeCommand>("serve", "Run brains for games over TCP, and reload them as files change",
                                    "brainyard serve --trees trees --scripts scripts\n"
                                    "brainyard serve --listen 0.0.0.0:7400 --token-file game.token");
}

}  // namespace brainyard

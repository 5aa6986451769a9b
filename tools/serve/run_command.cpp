// `brainyard run`: one session, between a file or standard input and standard output.
#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "base/files/files.hpp"
#include "base/loading/load_project.hpp"
#include "base/project/brain_options.hpp"
#include "server/session/session.hpp"
#include "server/worlds/world_host.hpp"
#include "tools/cli/command.hpp"

namespace brainyard {
namespace {

// Drives a session from a descriptor, on the calling thread.
class StreamDriver {
 public:
  StreamDriver(int input, std::string name, Session& session)
      : input_(input), name_(std::move(name)), session_(session) {
    if (!woken_) throw std::runtime_error("cannot make an event descriptor: " + last_system_error());
    session.start([this] { eventfd_write(woken_.get(), 1); });
  }
  ~StreamDriver() { session_.close(); }

  void run() {
    using Next = Conversation::Next;
    for (Next next = Next::kAgain; next != Next::kEnd;) {
      next = session_.advance();
      flush();
      if (next == Next::kWait) wait(false);
      if (next != Next::kRead) continue;
      while (!wait(true)) flush();
      read();
    }
  }

 private:
  void flush() {
    while (session_.take_output(output_)) print(output_);
  }

  // True if there is input.
  bool wait(bool for_input) {
    std::array<pollfd, 2> sources = {{{woken_.get(), POLLIN, 0}, {input_, POLLIN, 0}}};
    ::poll(sources.data(), for_input ? 2 : 1, -1);
    eventfd_t count = 0;
    if (sources[0].revents != 0) eventfd_read(woken_.get(), &count);
    return sources[1].revents != 0;
  }

  void read() {
    const std::span<char> room = session_.prepare();
    const ssize_t got = ::read(input_, room.data(), room.size());
    if (got > 0) {
      session_.commit(static_cast<std::size_t>(got));
    } else if (got == 0) {
      session_.finish();
    } else if (errno != EINTR && errno != EAGAIN) {
      throw std::runtime_error("cannot read " + name_ + ": " + last_system_error());
    }
  }

  int input_;
  std::string name_;
  Session& session_;
  Descriptor woken_{eventfd(0, EFD_CLOEXEC)};
  std::string output_;
};

class RunCommand : public CliCommand {
 public:
  void declare(Settings& settings) override {
    // One request at a time, so that replies come in the order of the input, whatever their worlds.
    setup_.options.queued_requests = 1;
    setup_.options.brain_log_rate = 100000;
    settings.arguments("[FILE]", files_, 0, 1);
    brains_.declare(settings);
    setup_.options.declare(settings);
  }

  int run(const Settings& /*settings*/) override {
    const bool from_file = !files_.empty() && files_[0] != "-";
    const std::string name = from_file ? files_[0] : "standard input";
    const Descriptor file(from_file ? ::open(name.c_str(), O_RDONLY | O_CLOEXEC) : -1);
    if (from_file && !file) throw std::runtime_error("cannot read " + name + ": " + last_system_error());

    setup_.limits = brains_.load.limits;
    setup_.workers = brains_.load.workers;
    brains_.load.workers = setup_.threads();
    const LoadResult loaded = load_project(brains_.folders, brains_.load);
    log_diagnostics(loaded.diagnostics);
    if (!loaded.library) return kExitFailed;

    WorldHost host(setup_);
    host.deploy({std::make_shared<Version>(loaded.library)});
    const auto session = std::make_shared<Session>(host, host.driver_context(0),
                                                   SessionOptions{.peer = name, .encoding = Encoding::kJson});
    StreamDriver(from_file ? file.get() : STDIN_FILENO, name, *session).run();
    return session->refusals() == 0 ? kExitOk : kExitFailed;
  }

 private:
  std::vector<std::string> files_;
  BrainOptions brains_;
  HostSetup setup_;
};

}  // namespace

CommandSpec run_command() {
  return command_spec<RunCommand>("run",
                                  "Answer JSON-lines requests from a file or standard input, with no sockets",
                                  "brainyard run --trees trees requests.jsonl\n"
                                  R"(echo '{"op":"open","world":"forest"}' | brainyard run)");
}

}  // namespace brainyard

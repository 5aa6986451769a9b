#include "tools/bots/served_world.hpp"

#include <condition_variable>
#include <mutex>

#include "server/worlds/mailbox.hpp"
#include "server/worlds/world_host.hpp"

namespace brainyard::swarm {
namespace {

// Stands where a game's connection would, with no bytes in between. It has one request under way at most.
class SwarmAsGame final : public GameConnection {
 public:
  SwarmAsGame(WorldHost& host, std::size_t thread)
      : mailboxes_(host.mailboxes()), context_(host.driver_context(thread)), name_(world_of_thread(thread)) {}

  // Throws if it is refused. A light world answers on this thread, unless the console is looking at it.
  const TickOutput& ask(Request request) {
    request.world = name_;
    const bool opens = request.op == Op::kOpen;
    const std::shared_ptr<Mailbox> mailbox = mailboxes_.find(name_, opens);
    refusal_ = "the world has gone";
    if (!mailbox || !mailbox->answer_inline(*this, request, 0, context_)) {
      QueuedWork work{.from = shared_from_this(), .request = std::make_unique<Request>(std::move(request))};
      if (mailboxes_.post(name_, work, opens)) wait_for_worker();
    }
    if (!refusal_.empty()) throw std::runtime_error(name_ + ": " + refusal_);
    return output_;
  }

 private:
  void reply(const Reply& reply, ThreadContext& /*context*/) override {
    const auto* refusal = std::get_if<Refusal>(&reply.body);
    refusal_ = refusal ? refusal->message : "";
  }

  // The server has logged the brains' lines already.
  std::size_t reply(const CommandsReply& reply, ThreadContext& /*context*/) override {
    output_ = reply.output;
    output_.report.log.clear();
    refusal_.clear();
    return 0;
  }

  void work_done(QueuedWork& /*work*/, ThreadContext& /*context*/) override {
    const std::lock_guard lock(mutex_);
    is_done_ = true;
    done_.notify_one();
  }

  void wait_for_worker() {
    std::unique_lock lock(mutex_);
    done_.wait(lock, [this] { return std::exchange(is_done_, false); });
  }

  bool listening() const override { return true; }
  bool stalls(const std::string& /*world*/) override { return false; }
  void hang_up() override {}
  const std::string& peer() const override { return name_; }

  Mailboxes& mailboxes_;
  ThreadContext& context_;
  const std::string name_;
  TickOutput output_;
  std::string refusal_;
  std::mutex mutex_;
  std::condition_variable done_;
  bool is_done_ = false;
};

class ServedWorld final : public BrainWorld {
 public:
  ServedWorld(WorldHost& host, std::size_t thread, std::uint64_t seed)
      : game_(std::make_shared<SwarmAsGame>(host, thread)) {
    game_->ask({.op = Op::kOpen, .seed = seed});
  }

  const TickOutput& tick(TickInput input) override {
    ++ticks_;
    return game_->ask({.op = Op::kTick, .tick = ticks_, .ack = ticks_ - 1, .changes = std::move(input)});
  }

 private:
  std::shared_ptr<SwarmAsGame> game_;
  TickNumber ticks_ = 0;
};

}  // namespace

std::string world_of_thread(std::size_t thread) { return "bots-" + std::to_string(thread + 1); }

std::unique_ptr<BrainWorld> make_served_world(WorldHost& host, std::size_t thread, std::uint64_t seed) {
  return std::make_unique<ServedWorld>(host, thread, seed);
}

}  // namespace brainyard::swarm

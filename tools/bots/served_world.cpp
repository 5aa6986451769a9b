#include "tools/bots/served_world.hpp"

#include <condition_variable>
#include <mutex>

#include "server/worlds/mailbox.hpp"
#include "server/worlds/world_host.hpp"

namespace brainyard::swarm {
namespace {

// Stands where a game's connection would, with no bytes in between. It has one request under way at most.
class ServedWorld final : public BrainWorld, public GameConnection {
 public:
  ServedWorld(WorldHost& host, std::size_t thread)
      : mailboxes_(host.mailboxes()),
        context_(host.driver_context(thread)),
        name_("bots-" + std::to_string(thread + 1)) {}

  const TickOutput& tick(TickInput input) override {
    ++ticks_;
    return ask({.op = Op::kTick, .tick = ticks_, .ack = ticks_ - 1, .changes = std::move(input)});
  }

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
  TickNumber ticks_ = 0;
  TickOutput output_;
  std::string refusal_;
  std::mutex mutex_;
  std::condition_variable done_;
  bool is_done_ = false;
};

}  // namespace

std::shared_ptr<BrainWorld> make_served_world(WorldHost& host, std::size_t thread, std::uint64_t seed) {
  auto world = std::make_shared<ServedWorld>(host, thread);
  world->ask({.op = Op::kOpen, .seed = seed});
  return world;
}

}  // namespace brainyard::swarm

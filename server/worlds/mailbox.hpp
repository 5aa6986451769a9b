// One world's queue. It lets one thread at a time at the world, so the world itself needs no lock.
#pragma once

#include <list>
#include <memory>
#include <mutex>

#include "server/worlds/hosted_world.hpp"

namespace brainyard {

class HotMemory;

// A larger frame is never decoded on a network thread.
constexpr std::size_t kSmallFrameBytes = 32 << 10;

// A session's request, or else a task of the server's own.
struct QueuedWork {
  std::shared_ptr<Session> from;
  std::size_t bytes = 0;
  std::string frame;                 // Still to be decoded, if there is no request.
  std::unique_ptr<Request> request;  // With a refusal, it holds only the ref and the world.
  std::optional<Refusal> refusal;
  bool borrowed = false;  // The request is a thread's spare one.
  WorldTask task;
  bool uses_store = false;  // Of a task.
};

class Mailbox final : public Task, public std::enable_shared_from_this<Mailbox> {
 public:
  Mailbox(WorldHost& host, std::string name) : host_(host), world_(host, std::move(name)) {}

  // Answers on the calling thread, which saves two thread hops, if the world is idle and its ticks are brief.
  // It then lists in `touched` what its next tick is likely to need.
  bool answer_here(Session& from, Request& request, std::size_t bytes, ThreadContext& context,
                   HotMemory* touched = nullptr);
  // False, with the work untouched, if this mailbox has been retired.
  bool post(QueuedWork& work);
  // A session that held up its work can take replies again.
  void resume();

  const std::string& name() const { return world_.name(); }

 private:
  using Lock = std::unique_lock<std::mutex>;

  void run(ThreadContext& context) noexcept override;
  bool needs_store(QueuedWork& work, ThreadContext& context);
  void do_work(QueuedWork& work, ThreadContext& context);
  void answer(Session& from, Request& request, std::size_t bytes, ThreadContext& context);
  std::list<QueuedWork>::iterator first_ready();
  void end_turn(Lock& lock);
  void schedule(Lock& lock);

  WorldHost& host_;
  HostedWorld world_;

  std::mutex mutex_;
  std::list<QueuedWork> queue_;
  WorldWeight weight_ = WorldWeight::kLight;
  bool busy_ = false;     // A thread has the world, or a task is queued for it.
  bool retired_ = false;  // It had neither world nor work, and takes no more.
};

}  // namespace brainyard

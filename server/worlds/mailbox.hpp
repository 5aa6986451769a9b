// One world's queue. It lets one thread at a time use the world, so the world itself needs no lock.
// A request takes one of two routes: inline, on the network thread that read it, or queued for a pool.
#pragma once

#include <condition_variable>
#include <list>
#include <memory>
#include <mutex>

#include "core/engine/hot_memory.hpp"
#include "server/worlds/mailboxes.hpp"
#include "server/worlds/world_slot.hpp"

namespace brainyard {

class Mailbox final : public std::enable_shared_from_this<Mailbox> {
 public:
  Mailbox(SharedByWorlds& shared, std::string name) : shared_(shared), slot_(shared, std::move(name)) {}

  // Answers on the calling thread, which saves two thread hops, if the world is idle and the request
  // is known to be light.
  bool answer_inline(GameConnection& from, Request& request, std::size_t bytes, ThreadContext& context);
  // False, with the work untouched, if this mailbox has been retired.
  bool post(QueuedWork& work);
  void resume();
  // Waits for the work in hand, and calls `visitor` on this thread, ahead of the queue.
  // False, with no call, if the world is stuck.
  bool visit(const std::function<void(WorldSlot&)>& visitor);

  const std::string& name() const { return slot_.name(); }
  // What the next tick is likely to need, by whichever route the last one ran. Any thread may prefetch it.
  const HotMemory& hot_memory() const { return hot_memory_; }

 private:
  using Lock = std::unique_lock<std::mutex>;

  void run(ThreadContext& context) noexcept;
  bool needs_store(const QueuedWork& work, ThreadContext& context);
  void do_work(QueuedWork& work, ThreadContext& context);
  void answer(GameConnection& from, Request& request, std::size_t bytes, ThreadContext& context);
  std::list<QueuedWork>::iterator first_ready();
  WorldWeight weight(const Request* request) const;
  void end_turn(Lock& lock);
  void schedule(Lock& lock);

  SharedByWorlds& shared_;
  WorldSlot slot_;

  std::mutex mutex_;
  std::list<QueuedWork> queue_;
  bool in_use_ = false;     // A thread has the world.
  bool scheduled_ = false;  // A call of run() waits in a pool.
  bool retired_ = false;    // It had neither world nor work, and takes no more.
  // Visitors and the queue take turns when both want the world.
  bool queue_is_next_ = false;
  std::size_t visitors_ = 0;
  std::uint64_t answers_ = 0;  // Only the thread that has the world uses it.
  std::condition_variable turn_ended_;
  HotMemory hot_memory_;
};

}  // namespace brainyard

#include "server/worlds/mailbox.hpp"

#include <algorithm>

#include "core/engine/hot_memory.hpp"
#include "server/worlds/session.hpp"
#include "server/worlds/world_host.hpp"

namespace brainyard {

bool Mailbox::answer_here(Session& from, Request& request, std::size_t bytes, ThreadContext& context,
                          HotMemory* touched) {
  Lock lock(mutex_);
  if (busy_ || retired_ || !queue_.empty() || weight_ > WorldWeight::kQuick) return false;
  busy_ = true;
  const bool light = weight_ == WorldWeight::kLight;
  lock.unlock();
  const bool here = (light || from.has_driver_to_itself()) && !world_.needs_store(from, request, context);
  if (here) answer(from, request, bytes, context);
  if (touched) {
    touched->clear();
    touched->add_object(*this);
    world_.note_hot_memory(*touched);
  }
  lock.lock();
  end_turn(lock);
  return here;
}

bool Mailbox::post(QueuedWork& work) {
  Lock lock(mutex_);
  if (retired_) return false;
  queue_.push_back(std::move(work));
  if (!busy_) schedule(lock);
  return true;
}

void Mailbox::resume() {
  Lock lock(mutex_);
  if (!busy_ && !queue_.empty()) schedule(lock);
}

// One item a turn, so that a world with a backlog takes its place in the queue like any other.
void Mailbox::run(ThreadContext& context) noexcept {
  Lock lock(mutex_);
  const auto ready = first_ready();
  if (ready == queue_.end()) {
    busy_ = false;
    return;
  }
  {
    QueuedWork work = std::move(*ready);
    queue_.erase(ready);
    lock.unlock();
    try {
      if (const bool for_store = needs_store(work, context); for_store != context.may_wait) {
        // It keeps its turn, and the world stays busy, while it goes to the other kind of thread.
        lock.lock();
        queue_.push_front(std::move(work));
        if (!for_store) return schedule(lock);
        lock.unlock();
        return host_.store_pool().submit(shared_from_this(), TaskLength::kBrief);
      }
      do_work(work, context);
    } catch (const std::exception& error) {
      world_.lose(error.what(), context);
    }
    if (work.from) work.from->work_done(work, context);
  }
  lock.lock();
  end_turn(lock);
}

// A session that is not reading holds up its own work only: another must be able to take the world over.
std::list<QueuedWork>::iterator Mailbox::first_ready() {
  std::vector<const Session*> stalled;
  for (auto work = queue_.begin(); work != queue_.end(); ++work) {
    if (!work->from) return work;
    if (std::find(stalled.begin(), stalled.end(), work->from.get()) != stalled.end()) continue;
    if (!work->from->stalls(name())) return work;
    stalled.push_back(work->from.get());
  }
  return queue_.end();
}

bool Mailbox::needs_store(QueuedWork& work, ThreadContext& context) {
  if (work.task) return work.uses_store;
  if (!work.request) {
    work.request = context.spare_request ? std::move(context.spare_request) : std::make_unique<Request>();
    work.borrowed = true;
    work.refusal = work.from->decode(work.frame, *work.request);
  }
  return !work.refusal && world_.needs_store(*work.from, *work.request, context);
}

void Mailbox::do_work(QueuedWork& work, ThreadContext& context) {
  if (work.task) {
    if (world_.exists()) work.task(world_, context);
    return;
  }
  if (work.refusal) {
    work.from->reply({work.request->ref, name(), *work.refusal}, context);
  } else {
    answer(*work.from, *work.request, work.bytes, context);
  }
  if (work.borrowed) context.spare_request = std::move(work.request);
}

void Mailbox::answer(Session& from, Request& request, std::size_t bytes, ThreadContext& context) {
  try {
    world_.answer(from, request, std::max<std::size_t>(bytes, request.least_bytes), context);
  } catch (const std::exception& error) {
    // In practice, memory ran out. Half a tick cannot be undone, but the other worlds can go on.
    world_.lose(error.what(), context);
    const Refusal refusal{RefusalCode::kStateLost, std::string("the world was lost: ") + error.what()};
    from.reply({request.ref, name(), refusal}, context);
  }
}

void Mailbox::end_turn(Lock& lock) {
  weight_ = world_.weight();
  if (!queue_.empty()) return schedule(lock);
  busy_ = false;
  if (world_.exists()) return;
  retired_ = true;
  lock.unlock();
  host_.forget(*this);
}

void Mailbox::schedule(Lock& lock) {
  busy_ = true;
  const bool brief = weight_ != WorldWeight::kHeavy && queue_.front().bytes <= kSmallFrameBytes;
  lock.unlock();
  host_.pool().submit(shared_from_this(), brief ? TaskLength::kBrief : TaskLength::kLong);
}

}  // namespace brainyard

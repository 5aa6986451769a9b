#include "server/worlds/mailbox.hpp"

#include <algorithm>

#include "server/worlds/shared_by_worlds.hpp"

namespace brainyard {
namespace {

// How long a visitor lets the queue go first. The queue may be waiting for a thread that does not come.
constexpr Duration kVisitorsPatience = std::chrono::milliseconds(20);
constexpr std::uint64_t kAnswersBetweenNotes = 8;

}  // namespace

bool Mailbox::answer_inline(GameConnection& from, Request& request, std::size_t bytes,
                            ThreadContext& context) {
  Lock lock(mutex_);
  if (in_use_ || retired_ || visitors_ > 0 || !queue_.empty() || weight(&request) != WorldWeight::kLight)
    return false;
  in_use_ = true;
  lock.unlock();
  const bool here = !slot_.needs_store(from, request, context);
  if (here) answer(from, request, bytes, context);
  lock.lock();
  end_turn(lock);
  return here;
}

bool Mailbox::post(QueuedWork& work) {
  Lock lock(mutex_);
  if (retired_) return false;
  queue_.push_back(std::move(work));
  schedule(lock);
  return true;
}

void Mailbox::resume() {
  Lock lock(mutex_);
  schedule(lock);
}

bool Mailbox::visit(const std::function<void(WorldSlot&)>& visitor) {
  Lock lock(mutex_);
  ++visitors_;
  turn_ended_.wait_for(lock, kVisitorsPatience, [this] { return !in_use_ && !queue_is_next_; });
  while (in_use_ && !shared_.watchdog.is_stuck(name())) turn_ended_.wait_for(lock, kVisitorsPatience);
  --visitors_;
  if (in_use_) return false;
  in_use_ = true;
  lock.unlock();
  std::exception_ptr failure;
  try {
    if (slot_.world()) visitor(slot_);
  } catch (...) {
    failure = std::current_exception();
  }
  lock.lock();
  queue_is_next_ = !queue_.empty();
  end_turn(lock);
  if (failure) std::rethrow_exception(failure);
  return true;
}

// One item a turn, so that a world with a backlog waits in the pool like any other.
void Mailbox::run(ThreadContext& context) noexcept {
  Lock lock(mutex_);
  scheduled_ = false;
  // The end of the visitor's turn schedules this again.
  if (in_use_ || (visitors_ > 0 && !queue_is_next_)) return;
  queue_is_next_ = false;
  const auto ready = first_ready();
  if (ready == queue_.end()) return;
  in_use_ = true;
  {
    QueuedWork work = std::move(*ready);
    queue_.erase(ready);
    lock.unlock();
    try {
      work.uses_store = needs_store(work, context);
      if (work.uses_store != context.may_wait) {
        lock.lock();
        queue_.push_front(std::move(work));
        return end_turn(lock);
      }
      do_work(work, context);
    } catch (const std::exception& error) {
      slot_.lose(error.what(), context);
    }
    if (work.from) work.from->work_done(work, context);
  }
  lock.lock();
  end_turn(lock);
}

// A connection that is not reading holds up its own work only: another must be able to take the world over.
std::list<QueuedWork>::iterator Mailbox::first_ready() {
  std::vector<const GameConnection*> stalled;
  for (auto work = queue_.begin(); work != queue_.end(); ++work) {
    if (!work->from) return work;
    if (std::find(stalled.begin(), stalled.end(), work->from.get()) != stalled.end()) continue;
    if (!work->from->stalls(name())) return work;
    stalled.push_back(work->from.get());
  }
  return queue_.end();
}

bool Mailbox::needs_store(const QueuedWork& work, ThreadContext& context) {
  if (work.task) return work.uses_store;
  return !work.refusal && slot_.needs_store(*work.from, *work.request, context);
}

void Mailbox::do_work(QueuedWork& work, ThreadContext& context) {
  if (work.task) {
    if (slot_.world()) work.task(slot_, context);
  } else if (work.refusal) {
    work.from->reply({work.request->ref, name(), *work.refusal}, context);
  } else {
    answer(*work.from, *work.request, work.bytes, context);
  }
}

void Mailbox::answer(GameConnection& from, Request& request, std::size_t bytes, ThreadContext& context) {
  try {
    slot_.answer(from, request, std::max<std::size_t>(bytes, request.least_bytes), context);
  } catch (const std::exception& error) {
    // In practice, memory ran out. Half a tick cannot be undone, but the other worlds can go on.
    slot_.lose(error.what(), context);
    const Refusal refusal{RefusalCode::kStateLost, std::string("the world was lost: ") + error.what()};
    from.reply({request.ref, name(), refusal}, context);
  }
  // It seldom moves once the first few ticks have made it.
  const std::uint64_t answers = ++answers_;
  if (!slot_.world() || (answers > kAnswersBetweenNotes && answers % kAnswersBetweenNotes != 0)) return;
  hot_memory_.clear();
  hot_memory_.add(this, sizeof *this - sizeof hot_memory_);
  slot_.world()->note_hot_memory(hot_memory_);
}

// Only while no thread has the world.
WorldWeight Mailbox::weight(const Request* request) const {
  return slot_.world() ? slot_.world()->weight(request) : WorldWeight::kLight;
}

void Mailbox::end_turn(Lock& lock) {
  in_use_ = false;
  if (visitors_ > 0) turn_ended_.notify_all();
  if (!queue_.empty()) return schedule(lock);
  if (slot_.world()) return;
  retired_ = true;
  lock.unlock();
  shared_.mailboxes.forget(*this);
}

void Mailbox::schedule(Lock& lock) {
  if (in_use_ || scheduled_ || queue_.empty()) return;
  scheduled_ = true;
  const QueuedWork& next = queue_.front();
  WorkerPool& pool = next.uses_store ? shared_.threads.store : shared_.threads.workers;
  const bool brief = next.uses_store || (next.brief && weight(next.request.get()) != WorldWeight::kHeavy);
  lock.unlock();
  pool.submit([self = shared_from_this()](Worker& worker) { self->run(ThreadContext::of(worker)); },
              brief ? TaskLength::kBrief : TaskLength::kLong);
}

}  // namespace brainyard

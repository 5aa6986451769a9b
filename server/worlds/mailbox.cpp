#include "server/worlds/mailbox.hpp"

#include <algorithm>

#include "core/engine/hot_memory.hpp"
#include "server/worlds/session.hpp"
#include "server/worlds/world_host.hpp"

namespace brainyard {

bool Mailbox::answer_here(Session& from, Request& request, std::size_t bytes, ThreadContext& context,
                          HotMemory* touched) {
  Lock lock(mutex_);
  if (busy_ || retired_ || !letters_.empty() || weight_ > WorldWeight::kQuick) return false;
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

bool Mailbox::post(Letter& letter) {
  Lock lock(mutex_);
  if (retired_) return false;
  letters_.push_back(std::move(letter));
  if (!busy_) schedule(lock);
  return true;
}

void Mailbox::resume() {
  Lock lock(mutex_);
  if (!busy_ && !letters_.empty()) schedule(lock);
}

// One letter a turn, so that a world with a backlog takes its place in the queue like any other.
void Mailbox::run(ThreadContext& context) noexcept {
  Lock lock(mutex_);
  const auto ready = first_ready();
  if (ready == letters_.end()) {
    busy_ = false;
    return;
  }
  {
    Letter letter = std::move(*ready);
    letters_.erase(ready);
    lock.unlock();
    try {
      if (const bool for_store = needs_store(letter, context); for_store != context.may_wait) {
        // It keeps its turn, and the world stays busy, while it goes to the other kind of thread.
        lock.lock();
        letters_.push_front(std::move(letter));
        if (!for_store) return schedule(lock);
        lock.unlock();
        return host_.store_pool().submit(shared_from_this(), TaskLength::kBrief);
      }
      open_letter(letter, context);
    } catch (const std::exception& error) {
      world_.lose(error.what(), context);
    }
    if (letter.from) letter.from->letter_done(letter, context);
  }
  lock.lock();
  end_turn(lock);
}

// A session that is not reading holds up its own letters only: another must be able to take the world over.
std::list<Letter>::iterator Mailbox::first_ready() {
  std::vector<const Session*> stalled;
  for (auto letter = letters_.begin(); letter != letters_.end(); ++letter) {
    if (!letter->from) return letter;
    if (std::find(stalled.begin(), stalled.end(), letter->from.get()) != stalled.end()) continue;
    if (!letter->from->stalls(name())) return letter;
    stalled.push_back(letter->from.get());
  }
  return letters_.end();
}

bool Mailbox::needs_store(Letter& letter, ThreadContext& context) {
  if (letter.errand) return letter.uses_store;
  if (!letter.request) {
    letter.request = context.spare_request ? std::move(context.spare_request) : std::make_unique<Request>();
    letter.borrowed = true;
    letter.refusal = letter.from->decode(letter.frame, *letter.request);
  }
  return !letter.refusal && world_.needs_store(*letter.from, *letter.request, context);
}

void Mailbox::open_letter(Letter& letter, ThreadContext& context) {
  if (letter.errand) {
    if (world_.exists()) letter.errand(world_, context);
    return;
  }
  if (letter.refusal) {
    letter.from->reply({letter.request->ref, name(), *letter.refusal}, context);
  } else {
    answer(*letter.from, *letter.request, letter.bytes, context);
  }
  if (letter.borrowed) context.spare_request = std::move(letter.request);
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
  if (!letters_.empty()) return schedule(lock);
  busy_ = false;
  if (world_.exists()) return;
  retired_ = true;
  lock.unlock();
  host_.forget(*this);
}

void Mailbox::schedule(Lock& lock) {
  busy_ = true;
  const bool brief = weight_ != WorldWeight::kHeavy && letters_.front().bytes <= kSmallFrameBytes;
  lock.unlock();
  host_.pool().submit(shared_from_this(), brief ? TaskLength::kBrief : TaskLength::kLong);
}

}  // namespace brainyard

#include "server/storage/stored_world.hpp"

#include <algorithm>
#include <utility>

#include "base/threads/clock.hpp"
#include "server/storage/world_archive.hpp"

namespace brainyard {

// The store itself would refuse too, but would take that for a sign of lost data.
Store& StoredWorld::store() const {
  if (archive_.shared() && !(lease() && lease()->holds())) throw StoreAway("this server's lease has run out");
  return archive_.store();
}

void StoredWorld::survey() {
  const std::lock_guard lock(mutex_);
  empty_ = false;
  needs_.reset({std::string(kAnyVersion)});
  try {
    read_claim();
  } catch (const std::exception& error) {
    archive_.report_damage(key_, fmt::format("cannot be resumed: {}", error.what()));
  }
}

void StoredWorld::read_claim() {
  const std::optional<Claim> claim = decode_claim(store().read(key_, RecordName::kClaim).value_or(""));
  if (!claim) return;
  claim_.world = claim->world;
  epoch_ = claim->epoch;
  unused_since_ = claim->left_at;
  needs_.reset(claim->versions);
}

std::optional<Refusal> StoredWorld::take(const std::string& name) {
  const std::lock_guard lock(mutex_);
  forget_records();  // Other servers may have had the world since.
  claim_.world = name;
  epoch_ = 0;
  empty_ = false;  // A call that fails may have taken it all the same.
  try {
    taken_ = {};
    taken_ = archive_.shared()->take(key_);
    if (!lease()) {
      empty_ = true;
      return Refusal{RefusalCode::kMoved, fmt::format("another server holds world '{}'", name), std::nullopt,
                     taken_.address};
    }
    ++archive_.counts().taken;
    read_claim();
    return std::nullopt;
  } catch (const std::exception& error) {
    return cannot_resume(name, error);
  }
}

void StoredWorld::release() {
  const std::lock_guard lock(mutex_);
  release_records();
}

// If this fails, the next sweep tries again.
void StoredWorld::release_records() {
  ++turn_;
  if (empty_) return;
  attempt([this] {
    // A lease that has ended frees all its worlds.
    const bool may_hold = lease() ? lease()->holds() : archive_.shared()->has_lease();
    if (may_hold) archive_.shared()->release(key_);
    forget_records();
  });
}

void StoredWorld::claim(const Claim& claim) {
  const std::lock_guard lock(mutex_);
  claim_ = claim;
  claim_.left_at = 0;
  claim_.versions = {std::string(kAnyVersion)};  // A crash leaves no time to say which.
  claim_written_ = false;
  empty_ = false;
  epoch_ = claim.epoch;
  unused_since_ = 0;
  attempt([this] { write_claim(); });
}

void StoredWorld::rebase(TickNumber tick, const Capture& capture) {
  const std::lock_guard lock(mutex_);
  ++turn_;
  least_durable_ = tick;
  attempt([&] {
    if (ticks_[0] == tick && ticks_[1] == tick) return;
    Checkpoint checkpoint = capture();
    write_checkpoint(checkpoint);
    if (ticks_[older_] != tick) write_checkpoint(std::move(checkpoint));
  });
}

bool StoredWorld::put_away(TickNumber tick, const Capture& capture) {
  const std::lock_guard lock(mutex_);
  ++turn_;
  return attempt([&] {
    if (ticks_[1 - older_] != tick) write_checkpoint(capture());
    Claim parting = claim_;
    parting.left_at = unix_milliseconds();
    parting.versions = needs_.all();
    claim_written_ = false;  // If this fails the world stays, and what is stored is anybody's guess.
    store().write(key_, RecordName::kClaim, encode_claim(parting));
    unused_since_ = parting.left_at;
  });
}

bool StoredWorld::remove() {
  const std::lock_guard lock(mutex_);
  return remove_records();
}

void StoredWorld::drop(const std::function<bool()>& still_unwanted) {
  const std::lock_guard lock(mutex_);
  if (!still_unwanted()) return;
  if (archive_.shared()) return release_records();
  const std::string name = claim_.world.empty() ? key_ : claim_.world;
  if (remove_records()) archive_.report_expiry(name, epoch_);
}

bool StoredWorld::remove_records() {
  ++turn_;
  if (empty_) return true;
  // A full disk must not prevent what would free some of it.
  attempt([this] { archive_.retire_epoch(epoch_); });
  return attempt([this] {
    // If this fails, the records may be gone all the same.
    claim_written_ = false;
    ticks_ = {kNoTick, kNoTick};
    store().remove(key_);
    forget_records();
    empty_ = !archive_.shared();  // There it has still to be released.
  });
}

void StoredWorld::forget_records() {
  ++turn_;
  empty_ = true;
  claim_written_ = false;
  ticks_ = {};
  older_ = 0;
  least_durable_ = 0;
  needs_.reset();
  publish_durable();
}

bool StoredWorld::takes_checkpoint() const { return !writing_ && archive_.has_room(); }

std::function<void()> StoredWorld::begin_checkpoint(const std::function<Copy()>& copy) {
  try {
    Copy made = copy();
    const std::uint64_t bytes = made.bytes;
    std::function<void()> work = [this, alive = shared_from_this(), capture = std::move(made.capture), bytes,
                                  turn = turn_.load()]() mutable {
      const std::lock_guard lock(mutex_);
      attempt([&] {
        if (turn != turn_) return;
        Checkpoint checkpoint = std::exchange(capture, nullptr)();  // The copy goes before the wait.
        write_checkpoint(std::move(checkpoint));
      });
      writing_ = false;  // First, so that an empty queue means that the next checkpoint will be taken.
      archive_.counts().queued_bytes -= bytes;
    };
    archive_.counts().queued_bytes += bytes;
    writing_ = true;
    return work;
  } catch (const std::bad_alloc&) {
    archive_.report_failure(key_, "there is too little memory for a checkpoint");
    return nullptr;
  }
}

bool StoredWorld::attempt(const std::function<void()>& work) {
  bool done = true;
  try {
    work();
  } catch (const std::exception& error) {
    archive_.report_failure(claim_.world, error.what());
    done = false;
  }
  publish_durable();
  return done;
}

void StoredWorld::write_claim() {
  store().write(key_, RecordName::kClaim, encode_claim(claim_));
  claim_written_ = true;
}

void StoredWorld::write_checkpoint(Checkpoint checkpoint) {
  if (!claim_written_) write_claim();
  archive_.versions().secure();
  checkpoint.sequence = ++sequence_;
  const TickNumber tick = checkpoint.tick;
  const std::string bytes = encode_checkpoint(std::move(checkpoint));
  store().write(key_, kSlotRecords[older_], bytes);
  ticks_[older_] = tick;
  older_ = 1 - older_;
  if (ticks_[older_] != kNoTick) needs_.forget_before(ticks_[older_]);
  ++archive_.counts().checkpoints;
  archive_.counts().written_bytes += bytes.size();
}

void StoredWorld::publish_durable() {
  durable_ = claim_written_ && ticks_[older_] >= least_durable_ ? ticks_[older_] : kNoTick;
}

std::optional<TickNumber> StoredWorld::durable() const {
  const TickNumber tick = durable_;
  return tick == kNoTick ? std::nullopt : std::optional(tick);
}

std::uint64_t StoredWorld::time_unused() {
  const std::uint64_t now = unix_milliseconds();
  if (unused_since_ == 0) unused_since_ = now;
  return now - std::min(now, unused_since_.load());
}

}  // namespace brainyard

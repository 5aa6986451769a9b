#include "server/worlds/world_clock.hpp"

#include <cmath>

#include "server/storage/records.hpp"

namespace brainyard {

void WorldClock::start(double hz, Micros from, bool new_holder) {
  if (new_holder) restore({});
  hz_ = hz;
  first_time_ = from;
  periods_ = 0;
  due_ = SteadyClock::now() + duration_of(1 / hz);
}

std::int64_t WorldClock::advance(Instant now) {
  const Duration period = duration_of(1 / hz_);
  const std::int64_t missed = (now - due_) / period;
  due_ += period * (missed + 1);
  return missed;
}

TickInput WorldClock::take_input(std::int64_t missed) {
  periods_ += missed + 1;
  applied_seq_ = last_seq_;
  TickInput input = pending_.take();
  input.time = first_time_ + std::llround(static_cast<double>(periods_) * 1e6 / hz_);
  return input;
}

void WorldClock::add(Request& update, std::size_t bytes, const World& world) {
  pending_.add(update.changes, bytes, [&world](AgentId agent) { return world.has_agent(agent); });
  if (update.seq) last_seq_ = update.seq;
}

void WorldClock::save(Checkpoint& checkpoint) const {
  checkpoint.hz = hz_;
  checkpoint.applied_seq = applied_seq_;
  checkpoint.acknowledges = acknowledges_;
}

void WorldClock::restore(const Checkpoint& checkpoint) {
  last_seq_ = applied_seq_ = checkpoint.applied_seq;
  acknowledges_ = checkpoint.acknowledges;
}

}  // namespace brainyard

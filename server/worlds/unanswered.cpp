#include "server/worlds/unanswered.hpp"

#include <algorithm>
#include <utility>

#include "core/engine/world_survey.hpp"
#include "server/worlds/mailboxes.hpp"
#include "server/worlds/world_slot.hpp"

namespace brainyard {
namespace {

constexpr Duration kLeastSurveyInterval = std::chrono::seconds(1);

}  // namespace

double UnansweredSurvey::oldest_seconds(Mailboxes& mailboxes) {
  std::unique_lock lock(mutex_);
  if (SteadyClock::now() < next_) return finished_;
  next_ = SteadyClock::now() + kLeastSurveyInterval;
  const double result = finished_ = std::exchange(under_way_, 0);
  lock.unlock();
  mailboxes.send_to_all([this](WorldSlot& slot, ThreadContext&) {
    const std::optional<UnansweredCommand> oldest = oldest_unanswered(slot.world()->world());
    const std::lock_guard guard(mutex_);
    if (oldest) under_way_ = std::max(under_way_, oldest->seconds);
  });
  return result;
}

}  // namespace brainyard

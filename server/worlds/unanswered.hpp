// The age of the oldest awaited command that has no result, in any world. Its agent stands still meanwhile.
#pragma once

#include <mutex>

#include "base/threads/clock.hpp"

namespace brainyard {

class Mailboxes;

// Asking never waits for a world: it starts a survey, and gives the result of the one before. So a server
// that nobody asks does no such work.
class UnansweredSurvey {
 public:
  double oldest_seconds(Mailboxes& mailboxes);

 private:
  std::mutex mutex_;
  Instant next_;
  double finished_ = 0;
  double under_way_ = 0;
};

}  // namespace brainyard

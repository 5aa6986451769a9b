#include "base/threads/alarm_clock.hpp"

#include <gtest/gtest.h>

#include <new>
#include <vector>

namespace brainyard {
namespace {

TEST(Alarms, OneThatFindsNoMemoryRingsAgainBeforeLaterOnes) {
  AlarmClock alarms(false);
  std::vector<Alarm> rung;
  const Alarm first = alarms.set(SteadyClock::now(), [&rung](Alarm alarm) {
    rung.push_back(alarm);
    if (rung.size() == 1) throw std::bad_alloc();
  });
  const Alarm second = alarms.set(SteadyClock::now(), [&rung](Alarm alarm) { rung.push_back(alarm); });
  alarms.ring_due();
  EXPECT_EQ(rung, (std::vector{first, first, second}));
}

}  // namespace
}  // namespace brainyard

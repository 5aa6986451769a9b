#include "base/threads/thread_role.hpp"

#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <ctime>

#include "base/threads/clock.hpp"

namespace brainyard {
namespace {

// The kernel's sched_attr, which this C library does not declare.
struct SchedulingAttributes {
  std::uint32_t size = sizeof(SchedulingAttributes);
  std::uint32_t policy = 0;
  std::uint64_t flags = 0;
  std::int32_t nice = 0;
  std::uint32_t priority = 0;
  std::uint64_t slice_nanoseconds = 0;
  std::uint64_t deadline = 0;
  std::uint64_t period = 0;
};

constexpr std::uint64_t kPromptSliceNanoseconds = 100'000;  // The least that the kernel allows.
constexpr std::uint64_t kBulkSliceNanoseconds = 110'000;
constexpr Duration kOfferInterval = std::chrono::microseconds(30);

}  // namespace

void set_thread_role(const char* name, ThreadRole role) {
  pthread_setname_np(pthread_self(), name);
  SchedulingAttributes attributes;
  if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0) return;
  if (attributes.policy != SCHED_OTHER) return;  // The operator has chosen.
  // Neither change alters a thread's share of the processors, and both are hints that a kernel may ignore:
  // a batch thread never preempts on waking, and from Linux 6.12 one with a shorter slice does.
  if (role == ThreadRole::kBulk) {
    attributes.policy = SCHED_BATCH;
    attributes.slice_nanoseconds = kBulkSliceNanoseconds;
  } else {
    attributes.slice_nanoseconds = kPromptSliceNanoseconds;
  }
  syscall(SYS_sched_setattr, 0, &attributes, 0);
}

void offer_processor() {
  thread_local Instant last;
  const Instant now = SteadyClock::now();
  if (now - last < kOfferInterval) return;
  last = now;
  // Reading this clock makes the kernel check the thread's slice. Unlike a yield, it gives up no time.
  timespec used{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
}

}  // namespace brainyard

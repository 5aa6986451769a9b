// Tells the operating system what a thread is for.
#pragma once

#include <cstdint>

namespace brainyard {

enum class ThreadRole : std::uint8_t {
  kPrompt,  // Runs briefly and often, and should get a processor the moment that it wakes.
  kBulk,    // Runs long, and should give way to prompt threads.
};

// For the calling thread. `name` is what `top -H` shows: 15 bytes at most.
void set_thread_role(const char* name, ThreadRole role);

// For a bulk thread to call often. The kernel otherwise looks at its slice only at a timer tick, which may be
// 4 ms away, and a prompt thread that is queued behind it waits all that time.
void offer_processor();

}  // namespace brainyard

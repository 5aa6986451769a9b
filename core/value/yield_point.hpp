// Lets a host interrupt long work, such as a large tick or its encoding, to attend to its own affairs.
#pragma once

namespace brainyard {

// Each thread has its own. It must not touch the work in hand.
inline thread_local void (*breather)() = nullptr;

// Long loops call this every few dozen microseconds.
inline void take_a_breath() {
  if (breather) breather();
}

}  // namespace brainyard

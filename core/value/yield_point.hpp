// Lets a host give up the processor during long work, such as a large tick or its encoding.
#pragma once

namespace brainyard {

// Each thread has its own. It must not touch the work in progress.
inline thread_local void (*on_yield_point)() = nullptr;

// Long loops call this every few dozen microseconds.
inline void yield_point() {
  if (on_yield_point) on_yield_point();
}

}  // namespace brainyard

#pragma once

#include "core/value/value.hpp"

namespace brainyard {

// Asks for the first three cache lines of a string, list or map, so that the misses of many can overlap.
[[gnu::always_inline]] inline void prefetch_contents(const Value& value) {
  if (!value.is_counted()) return;
  const std::uintptr_t address = value.bits() << 16 >> 16;
  __builtin_prefetch(reinterpret_cast<const void*>(address));
  __builtin_prefetch(reinterpret_cast<const void*>(address + 64));
  __builtin_prefetch(reinterpret_cast<const void*>(address + 128));
}

template <class Object>
[[gnu::always_inline]] inline void prefetch_object(const Object& object) {
  for (std::size_t at = 0; at < sizeof(Object); at += 64)
    __builtin_prefetch(reinterpret_cast<const char*>(&object) + at);
  // An object seldom starts where a cache line does.
  __builtin_prefetch(reinterpret_cast<const char*>(&object) + sizeof(Object) - 1);
}

}  // namespace brainyard

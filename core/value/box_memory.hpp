// Memory for small strings, lists and maps. Each thread keeps some that were freed, so that a tick's events,
// results and changed values need no call to the allocator.
#pragma once

#include <cstddef>
#include <cstdint>

namespace brainyard {

constexpr std::size_t kBoxSizeStep = 16;
constexpr std::size_t kLargestKeptBox = 160;

// 0 for a size that is not kept.
constexpr std::uint8_t size_class_of(std::size_t bytes) {
  return bytes > kLargestKeptBox ? 0
                                 : static_cast<std::uint8_t>((bytes + kBoxSizeStep / 2 - 1) / kBoxSizeStep);
}

void* take_box_memory(std::size_t bytes);
// On any thread.
void give_back_box_memory(void* block, std::uint8_t size_class) noexcept;

}  // namespace brainyard

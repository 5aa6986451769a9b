#include "base/threads/spare_memory.hpp"

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <array>
#include <cstdlib>
#include <memory>
#include <new>

namespace brainyard {
namespace {

// Exits with how many blocks of 3 MiB it got from a full process, and 100 more if it got one after the
// refusal.
[[noreturn]] void allocate_once_full() {
  constexpr std::size_t kBlock = 3 << 20;
  const rlimit limit{4ULL << 30, 4ULL << 30};
  setrlimit(RLIMIT_DATA, &limit);
  keep_spare_memory();
  // As LuaJIT would, which has an allocator of its own.
  while (mmap(nullptr, 1 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED)
    continue;
  std::array<std::unique_ptr<char[]>, 99> blocks;
  int count = 0;
  try {
    for (auto& block : blocks) {
      block = std::make_unique<char[]>(kBlock);
      ++count;
    }
  } catch (const std::bad_alloc&) {
    blocks.back() = std::make_unique<char[]>(kBlock);
    count += 100;
  }
  std::_Exit(count);
}

TEST(SpareMemoryDeathTest, ServesAFullProcessAndThenWhoeverCatchesTheRefusal) {
#ifdef BRAINYARD_SANITIZED
  GTEST_SKIP() << "a sanitizer cannot run under a limit on memory";
#endif
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto got_some_and_one_more = [](int status) {
    return WIFEXITED(status) && WEXITSTATUS(status) >= 103;
  };
  EXPECT_EXIT(allocate_once_full(), got_some_and_one_more, "");
}

}  // namespace
}  // namespace brainyard

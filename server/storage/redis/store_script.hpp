// The way from a server to store.lua, which runs inside Redis.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace brainyard {

// The text of store.lua.
std::string_view store_script();

// Any number of threads may call at once.
class ScriptCaller {
 public:
  using Words = std::vector<std::string_view>;
  using Answer = std::vector<std::string>;

  virtual ~ScriptCaller() = default;

  // Takes an operation and its arguments. The answer is never empty. Throws StoreAway if there is none, and
  // then the call may still have been run, or be run later. Throws NewerFormat if the store is in one.
  Answer call(const Words& words);

 private:
  virtual Answer run(const Words& words) = 0;
};

}  // namespace brainyard

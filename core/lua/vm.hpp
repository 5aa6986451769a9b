// One LuaJIT state with the runtime loaded, a cap on its memory, and calls into it.
#pragma once

#include <atomic>
#include <initializer_list>
#include <optional>
#include <string>
#include <utility>

#include "core/engine/world_facts.hpp"
#include "core/lua/context.hpp"

struct lua_State;

namespace brainyard::lua {

struct Definition;

// The functions of runtime/boot.lua.
enum class Entry : std::uint8_t {
  kAddFile,
  kRunFile,
  kPreload,
  kListNames,
  kBind,
  kRunBatch,
  kChargeFailedCall,
  kCollect,
  kCheckMemory
};

struct Failure {
  Stop stop = Stop::kNone;  // kNone for an ordinary error.
  std::string place;        // "file:line", if a script was running.
  std::string cause;        // Empty for kRefused.
};

// Only one thread may use it at a time.
class Vm : public Context {
 public:
  explicit Vm(const Limits& vm_limits);
  Vm(const Vm&) = delete;
  Vm& operator=(const Vm&) = delete;
  ~Vm();

  // Throws only what a native threw, such as std::bad_alloc. The VM can still be used after that.
  std::optional<Failure> call(Entry entry, const Value& argument, std::initializer_list<double> numbers = {});

  // As call(), for a batch of `task`. A task that has spent a world's work on filling this VM fails
  // without running for the rest of the tick. Otherwise each tree that uses it would fill the VM again.
  std::optional<Failure> call_task(const Definition& task, const Value& argument,
                                   std::initializer_list<double> numbers);

  // As of the end of the last call. Any thread may ask.
  std::uint64_t memory_bytes() const { return published_bytes_.load(std::memory_order_relaxed); }

 private:
  friend struct VmCallbacks;

  using Allocator = void* (*)(void*, void*, std::size_t, std::size_t);

  // A time that a task filled the VM, and what that cost.
  struct Fill {
    const WorldFacts* world;
    TickNumber tick;
    const Definition* task;
    std::uint64_t work;
  };

  void open();
  void close();
  bool restart();
  bool is_over_cap(double coming) const;
  bool wants_collection(double coming) const;
  void charge_failed_call(Stop reason);
  void note_tick();
  void recover_memory();
  int call_protected(Entry entry, std::initializer_list<double> numbers);
  Failure take_failure(int status);

  lua_State* state_ = nullptr;  // Null once discarded, until the next call makes another.
  Allocator allocator_ = nullptr;
  void* allocator_state_ = nullptr;
  std::uint64_t bytes_ = 0;
  std::uint64_t bytes_after_collection_ = 0;
  std::uint64_t bytes_after_loading_ = 0;
  std::uint64_t least_kept_bytes_ = 0;  // Of those after the collection, too many for its call to have made.
  std::pair<const WorldFacts*, TickNumber> tick_;
  std::uint64_t bytes_before_tick_ = 0;
  std::uint64_t bytes_when_discarded_ = 0;  // By the last batch; 0 if it left the VM in place.
  std::vector<Fill> fills_;
  std::atomic<std::uint64_t> published_bytes_{0};
  bool in_call_ = false;
  std::vector<std::pair<Entry, Value>> loading_calls_;
  std::string stop_place_;
  std::string placed_message_;
};

}  // namespace brainyard::lua

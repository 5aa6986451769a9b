#include "core/lua/vm.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <lua.hpp>
#include <new>
#include <stdexcept>
#include <utility>

#include "core/engine/agent.hpp"
#include "core/engine/budget.hpp"
#include "core/lua/layouts.hpp"
#include "core/lua/native.hpp"
#include "core/lua/runtime_files.hpp"
#include "core/value/text.hpp"
#include "core/value/yield_point.hpp"

namespace brainyard::lua {
namespace {

// The bottom of the Lua stack holds the error handler, then the entries.
constexpr int kHandlerIndex = 1;
constexpr int kFirstEntryIndex = 2;

// A table that grows holds its old and its new, doubled, parts at once.
constexpr std::uint64_t kLastResortCaps = 3;
constexpr std::uint64_t kLastResortBytes = 64 << 20;

// More than the tables and strings that scripts usually make in one step.
constexpr double kMostBytesAStep = 256;
// In units of work. Fresh memory is slow to touch, and the collector walks it again and again as it grows.
constexpr std::uint64_t kPriceOfAKeptByte = 2;

constexpr std::size_t kFillsRemembered = 256;

constexpr std::size_t kLongestCause = 1000;
constexpr int kFramesSearched = 5000;

// Scripts' chunks are named "@path". The runtime's own places mean nothing to a script's author.
constexpr std::string_view kRuntimeMark = "[brainyard] ";

struct ScriptFrame {
  std::string place;
  std::string short_name;  // As it is in Lua's own messages, which cut long paths.
  std::string file;
};

std::optional<ScriptFrame> innermost_script(lua_State* state) {
  lua_Debug frame;
  for (int level = 1; level < kFramesSearched && lua_getstack(state, level, &frame); ++level) {
    lua_getinfo(state, "Sl", &frame);
    if (frame.source[0] != '@') continue;
    const int line = frame.currentline > 0 ? frame.currentline : frame.linedefined;
    return ScriptFrame{fmt::format("{}:{}", frame.source + 1, line), frame.short_src, frame.source + 1};
  }
  return std::nullopt;
}

// The length of a leading "file.lua:12", or 0.
std::size_t place_length(std::string_view message) {
  const std::size_t name_end = message.substr(0, message.find('\n')).find(".lua:");
  if (name_end == std::string_view::npos) return 0;
  const std::size_t end = message.find_first_not_of("0123456789", name_end + 5);
  const bool is_place =
      end != name_end + 5 && end != std::string_view::npos && message.substr(end).starts_with(": ");
  return is_place && message.substr(0, name_end).find(": ") == std::string_view::npos ? end : 0;
}

std::string_view string_at(lua_State* state, int index) {
  std::size_t size = 0;
  const char* bytes = lua_tolstring(state, index, &size);
  return {bytes, size};
}

// Runs no script code, not even __tostring.
std::string error_as_text(lua_State* state) {
  if (lua_isstring(state, 1)) return std::string(string_at(state, 1).substr(0, 4 * kLongestCause));
  if (lua_istable(state, 1)) {
    lua_pushliteral(state, "message");
    lua_rawget(state, 1);
    if (lua_isstring(state, -1)) return std::string(string_at(state, -1).substr(0, 4 * kLongestCause));
  }
  return fmt::format("raised an error that is a {} value", luaL_typename(state, 1));
}

bool tells_of_overflow(std::string_view message) {
  return message.ends_with("stack overflow") || message == "error in error handling";
}

std::string fit_to_send(std::string_view text) { return repaired_utf8(cut_utf8(text, kLongestCause)); }

// LuaJIT speaks of the blackboard as the C type that it is.
std::string reworded(std::string message) {
  constexpr std::string_view kNoMember = "'struct bb' has no member named";
  if (const std::size_t at = message.find(kNoMember); at != std::string::npos) {
    message.replace(at, kNoMember.size(), "bb has no method");
    message += "; to read a variable, write bb:get(key)";
  }
  return message;
}

}  // namespace

struct VmCallbacks {
  static Vm& vm() { return static_cast<Vm&>(*current); }

  // The cap is kept by the runtime, which checks it every few thousand steps, after a long call and before it
  // makes a long string. Refusing here is a last resort.
  static void* allocate(void* self, void* block, std::size_t old_size, std::size_t size) {
    Vm& vm = *static_cast<Vm*>(self);
    const std::uint64_t after = vm.bytes_ - old_size + size;
    if (after > kLastResortBytes && (after - kLastResortBytes) / kLastResortCaps > vm.limits.script_bytes &&
        size > old_size && vm.in_call_) {
      return refuse(vm, Stop::kMemory);
    }
    void* moved = vm.allocator_(vm.allocator_state_, block, old_size, size);
    if (!moved && size != 0) return refuse(vm, Stop::kNoMemory);
    vm.bytes_ = after;
    return moved;
  }

  // LuaJIT can crash when compiled code is refused memory, so it is told only while scripts load, when
  // nothing is compiled.
  static void* refuse(Vm& vm, Stop reason) {
    vm.stop_for(reason);
    if (vm.in_call_ && vm.run) vm.leave_lua();
    return nullptr;
  }

  static std::int32_t has_stopped() noexcept { return current->stop != Stop::kNone; }
  static void run_out_of_steps() noexcept { current->stop_for(Stop::kSteps); }
  // A long call asks this every few thousand steps.
  static std::int32_t wants_collection(double coming) noexcept {
    yield_point();
    return vm().wants_collection(coming);
  }
  static void note_collection(double coming, double steps) noexcept {
    vm().bytes_after_collection_ = vm().bytes_;
    const double kept = static_cast<double>(vm().bytes_) - kMostBytesAStep * steps;
    vm().least_kept_bytes_ = kept > 0 ? static_cast<std::uint64_t>(kept) : 0;
    if (vm().is_over_cap(coming)) vm().stop_for(Stop::kMemory);
  }

  // The handler may get no room to run in, so this is called again once the stack has unwound.
  static void note_error(const char* bytes, std::int32_t size) noexcept {
    if (tells_of_overflow(std::string_view(bytes, size))) current->stop_for(Stop::kStack);
  }

  // An error handler. It moves the blame for an error in the runtime to the script line that led there. With
  // `always`, it makes any other error a message with a place too.
  template <bool always>
  static int place_error(lua_State* state) {
    try {
      if (!place_message(state, always)) return 1;
    } catch (const std::bad_alloc&) {
      current->stop_for(Stop::kNoMemory);
      lua_settop(state, 1);
      return 1;
    }
    // This may not return, so nothing here may need destroying.
    lua_pushlstring(state, vm().placed_message_.data(), vm().placed_message_.size());
    return 1;
  }

  // False to leave the error as it is.
  static bool place_message(lua_State* state, bool always) {
    const bool is_text = lua_type(state, 1) == LUA_TSTRING;
    std::string message = error_as_text(state);
    note_error(message.data(), static_cast<std::int32_t>(message.size()));
    const bool from_runtime = is_text && message.starts_with(kRuntimeMark);
    lua_settop(state, 1);
    if (!always && !from_runtime && current->stop == Stop::kNone) return false;
    // When the stack overflows on leaving compiled code, older LuaJITs crash if asked for the line.
    if (vm().run && tells_of_overflow(message)) return false;

    const std::optional<ScriptFrame> frame = innermost_script(state);
    if (current->stop != Stop::kNone) {
      if (frame && vm().stop_place_.empty()) vm().stop_place_ = frame->place;
      return false;
    }
    if (from_runtime) message.erase(0, std::min(message.find(": "), message.size() - 2) + 2);
    if (frame && !from_runtime && message.starts_with(frame->short_name + ":")) {
      message.replace(0, frame->short_name.size(), frame->file);
    } else if (frame && (from_runtime || place_length(message) == 0)) {
      message = frame->place + ": " + message;
    }
    vm().placed_message_ = std::move(message);
    return true;
  }

  static void export_natives(lua_State* state) {
    lua_newtable(state);
    const std::vector<Native> own{
        native("has_stopped", has_stopped), native("run_out_of_steps", run_out_of_steps),
        native("wants_collection", wants_collection), native("note_collection", note_collection),
        native("note_error", note_error)};
    for (const std::vector<Native>& group : {own, value_natives(), library_natives(), agent_natives()}) {
      for (const Native& each : group) {
        lua_newtable(state);
        lua_pushstring(state, each.signature.c_str());
        lua_setfield(state, -2, "signature");
        lua_pushlightuserdata(state, each.address);
        lua_setfield(state, -2, "address");
        lua_setfield(state, -2, each.name);
      }
    }
  }

  static void export_layouts(lua_State* state) {
    lua_newtable(state);
    int count = 0;
    for (const Placement& each : shared_layouts()) {
      lua_newtable(state);
      lua_pushstring(state, each.type);
      lua_setfield(state, -2, "type");
      lua_pushstring(state, each.member);
      lua_setfield(state, -2, "member");
      lua_pushnumber(state, static_cast<double>(each.offset));
      lua_setfield(state, -2, "offset");
      lua_pushnumber(state, static_cast<double>(each.size));
      lua_setfield(state, -2, "size");
      lua_rawseti(state, -2, ++count);
    }
  }

  // Returns the entries.
  static int boot(lua_State* state) {
    luaL_openlibs(state);
    lua_getglobal(state, "package");
    lua_getfield(state, -1, "loaded");
    export_natives(state);
    lua_setfield(state, -2, "natives");
    export_layouts(state);
    lua_setfield(state, -2, "layouts");
    lua_newtable(state);
    lua_pushcfunction(state, place_error<false>);
    lua_setfield(state, -2, "locate");
    lua_pushcfunction(state, place_error<true>);
    lua_setfield(state, -2, "blame");
    lua_setfield(state, -2, "handlers");

    lua_getfield(state, -2, "preload");
    for (const EmbeddedFile& file : lua_runtime_files()) {
      const std::string name(file.path.substr(0, file.path.rfind('.')));
      const std::string chunk_name = fmt::format("={}{}", kRuntimeMark, name);
      if (luaL_loadbuffer(state, file.content.data(), file.content.size(), chunk_name.c_str()) != 0)
        lua_error(state);
      lua_setfield(state, -2, name.c_str());
    }
    lua_getfield(state, -1, "boot");
    lua_call(state, 0, LUA_MULTRET);
    return static_cast<int>(Entry::kCheckMemory) + 1;
  }
};

Vm::Vm(const Limits& vm_limits) {
  limits = vm_limits;
  open();
}

Vm::~Vm() { close(); }

void Vm::open() {
  state_ = luaL_newstate();
  if (!state_) throw std::bad_alloc();
  // LuaJIT's own allocator is faster than malloc, so it is only counted, not replaced.
  bytes_ = 1024ULL * lua_gc(state_, LUA_GCCOUNT, 0) + lua_gc(state_, LUA_GCCOUNTB, 0);
  allocator_ = lua_getallocf(state_, &allocator_state_);
  lua_setallocf(state_, VmCallbacks::allocate, this);

  current = this;
  lua_pushcfunction(state_, VmCallbacks::place_error<true>);
  lua_pushcfunction(state_, VmCallbacks::boot);
  if (const int status = lua_pcall(state_, 0, LUA_MULTRET, 0); status != 0) {
    const std::string problem(string_at(state_, -1));
    close();
    if (status == LUA_ERRMEM) throw std::bad_alloc();
    throw std::runtime_error("the Lua runtime cannot start: " + problem);
  }
}

void Vm::close() {
  if (!state_) return;
  // Otherwise lua_close would not free that allocator's arena.
  lua_setallocf(state_, allocator_, allocator_state_);
  lua_close(std::exchange(state_, nullptr));
  bytes_ = bytes_before_tick_ = 0;
  published_bytes_.store(0, std::memory_order_relaxed);
}

// No brain state lives in Lua, so a VM can be made again by loading the scripts again. False if memory ran
// out.
bool Vm::restart() {
  auto calls = std::exchange(loading_calls_, {});
  ChunkRun* const batch_run = std::exchange(run, nullptr);
  const Frame batch_frame = std::exchange(frame, {});
  load_random = 0;
  bytes_after_collection_ = 0;
  bool loaded = true;
  try {
    open();
    for (const auto& [entry, argument] : calls) loaded = loaded && !call(entry, argument);
  } catch (const std::bad_alloc&) {
    loaded = false;
  }
  if (!loaded) close();
  declarations.clear();
  printed.clear();
  loading_calls_ = std::move(calls);
  run = batch_run;
  frame = batch_frame;
  return loaded;
}

bool Vm::is_over_cap(double coming) const {
  return static_cast<double>(bytes_) + coming > static_cast<double>(limits.script_bytes);
}

// Garbage must not count against the cap. But a nearly full VM must not collect at every check, so it has to
// have grown since the last collection.
bool Vm::wants_collection(double coming) const {
  const std::uint64_t worth_collecting = bytes_after_collection_ + limits.script_bytes / 64;
  return is_over_cap(coming) && static_cast<double>(bytes_) + coming > static_cast<double>(worth_collecting);
}

std::optional<Failure> Vm::call(Entry entry, const Value& argument, std::initializer_list<double> numbers) {
  if (!state_ && !restart()) {
    stop = Stop::kNoMemory;
    return take_failure(LUA_ERRMEM);
  }
  current = this;
  given = &argument;
  stop = Stop::kNone;
  least_kept_bytes_ = 0;
  int status = call_protected(entry, numbers);
  // Short calls never check the cap themselves.
  if (status == 0 && wants_collection(0)) status = call_protected(Entry::kCheckMemory, {});
  std::optional<Failure> failure;
  if (status != 0) {
    drop_values();
    if (thrown) std::rethrow_exception(std::exchange(thrown, nullptr));
    failure = take_failure(status);
    if (entry == Entry::kRunBatch) charge_failed_call(failure->stop);
  }
  if (entry != Entry::kRunBatch) {
    loading_calls_.emplace_back(entry, argument);
    bytes_after_loading_ = bytes_;
  } else if (failure && state_ && (failure->stop == Stop::kMemory || wants_collection(0))) {
    recover_memory();
  }
  published_bytes_.store(bytes_, std::memory_order_relaxed);
  return failure;
}

std::optional<Failure> Vm::call_task(const Definition& task, const Value& argument,
                                     std::initializer_list<double> numbers) {
  note_tick();
  std::uint64_t spent = 0;
  for (const Fill& fill : fills_) spent += fill.world == &run->world && fill.task == &task ? fill.work : 0;
  if (spent >= world_work_limit(limits)) {
    return Failure{Stop::kMemory, "",
                   fmt::format("was not run, as it passed the limit script_bytes ({}) earlier in this tick",
                               limits.script_bytes)};
  }
  const std::uint64_t bytes_before = bytes_;
  bytes_when_discarded_ = 0;
  std::optional<Failure> failure = call(Entry::kRunBatch, argument, numbers);
  if (failure && (failure->stop == Stop::kMemory || bytes_when_discarded_ != 0)) {
    if (fills_.size() == kFillsRemembered) fills_.erase(fills_.begin());
    // Only this call's growth counts, so that a task which just took the last of the memory is not blamed.
    const std::uint64_t growth = bytes_when_discarded_ - std::min(bytes_when_discarded_, bytes_before);
    fills_.push_back({&run->world, run->world.tick, &task, limits.script_bytes + kPriceOfAKeptByte * growth});
  }
  return failure;
}

// Where the stack or the heap runs out may differ between VMs, so such a call costs all that it could have
// spent.
void Vm::charge_failed_call(Stop reason) {
  // Filling a VM and collecting it takes far longer than the steps that did it.
  if (reason == Stop::kMemory) run->charge_tree(limits.script_bytes);
  const bool in_full = reason != Stop::kNone && reason != Stop::kRefused;
  if (in_full || !state_) {
    Agent(*run, *node, static_cast<Row>(frame.row)).charge(limits.script_steps);
  } else if (call_protected(Entry::kChargeFailedCall, {}) != 0) {
    close();
  }
}

void Vm::note_tick() {
  const std::pair now(&run->world, run->world.tick);
  if (std::exchange(tick_, now) == now) return;
  bytes_before_tick_ = bytes_;
  // Another world's tick may only have been interrupted, so its fills stay.
  std::erase_if(fills_, [&](const Fill& fill) { return fill.world == now.first && fill.tick != now.second; });
}

// Discards the VM if the scripts' own state fills it. Only this tick's growth is charged, so a tree that
// fills it at once is cut short, and one that leaks slowly is not.
void Vm::recover_memory() {
  const std::uint64_t most_kept = bytes_after_loading_ / 2 + limits.script_bytes / 2;
  // An earlier collection in the call could not free what the call itself still held.
  const bool could_help =
      least_kept_bytes_ <= most_kept && bytes_ > bytes_after_loading_ + limits.script_bytes / 64;
  if (could_help && call_protected(Entry::kCollect, {}) != 0) return close();
  bytes_after_collection_ = bytes_;
  if (bytes_ <= most_kept) return;
  bytes_when_discarded_ = bytes_;
  run->charge_tree(kPriceOfAKeptByte * (bytes_ - std::min(bytes_, bytes_before_tick_)));
  run->world.vm_was_filled.store(true, std::memory_order_relaxed);
  close();
}

int Vm::call_protected(Entry entry, std::initializer_list<double> numbers) {
  lua_pushvalue(state_, kFirstEntryIndex + static_cast<int>(entry));
  for (const double number : numbers) lua_pushnumber(state_, number);
  if (setjmp(way_out) != 0) {  // NOLINT(cert-err52-cpp): see leave_lua().
    in_call_ = false;
    close();
    return LUA_ERRMEM;
  }
  in_call_ = true;
  const int status = lua_pcall(state_, static_cast<int>(numbers.size()), 0, kHandlerIndex);
  in_call_ = false;
  return status;
}

Failure Vm::take_failure(int status) {
  const bool has_message = state_ && lua_type(state_, -1) == LUA_TSTRING;
  const std::string message(has_message ? string_at(state_, -1) : "unknown error");
  if (state_) lua_pop(state_, 1);
  if (status == LUA_ERRMEM) stop_for(Stop::kNoMemory);
  VmCallbacks::note_error(message.data(), static_cast<std::int32_t>(message.size()));
  Failure failure{stop, std::exchange(stop_place_, {}), {}};
  switch (stop) {
    case Stop::kNone: {
      const std::size_t length = place_length(message);
      failure.place = fit_to_send(message.substr(0, length));
      failure.cause = reworded(fit_to_send(message.substr(length == 0 ? 0 : length + 2)));
      break;
    }
    case Stop::kSteps:
      failure.cause = fmt::format("passed the limit script_steps ({}) in one call", limits.script_steps);
      break;
    case Stop::kStack:
      // Compiled code overflows at another line than interpreted code, and a reply must not depend on which
      // ran.
      if (run) failure.place.clear();
      failure.cause = "recursed until Lua's stack overflowed";
      break;
    case Stop::kMemory:
      failure.cause = fmt::format("passed the limit script_bytes ({})", limits.script_bytes);
      break;
    case Stop::kNoMemory:
      failure.cause = "the server has no memory left for this script";
      break;
    case Stop::kRefused:
      break;
  }
  return failure;
}

}  // namespace brainyard::lua

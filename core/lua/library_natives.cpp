// What the sandbox's library and the loading of scripts need from C++.
#include <algorithm>
#include <cmath>

#include "core/engine/budget.hpp"
#include "core/lua/context.hpp"
#include "core/lua/native.hpp"
#include "core/lua/pattern.hpp"
#include "core/lua/rewrite.hpp"
#include "core/maths/maths.hpp"

namespace brainyard::lua {
namespace {

Frame* frame_address() noexcept { return &current->frame; }
double byte_limit() noexcept { return static_cast<double>(current->limits.script_bytes); }
double step_limit() noexcept { return static_cast<double>(current->limits.script_steps); }
// Commands beyond these are charged, so the engine must see each.
double free_commands() noexcept {
  return static_cast<double>(std::min<std::uint64_t>(current->limits.agent_commands, kFreeCommands));
}
double depth_limit() noexcept { return static_cast<double>(current->limits.value_depth); }

// The sign and payload of a NaN from the C library could read as one of LuaJIT's tags.
double float_remainder(double dividend, double divisor) noexcept {
  return raw_of(Value::number(std::fmod(dividend, divisor)));
}

std::int32_t match_pattern(const char* subject, std::int32_t subject_size, const char* pattern,
                           std::int32_t pattern_size, std::int32_t from, std::int32_t search, double budget,
                           Match* match) {
  return find_match(std::string_view(subject, subject_size), std::string_view(pattern, pattern_size), from,
                    static_cast<Search>(search), budget, *match);
}

// Leaves the code, or else the error, in Context::returned.
std::int32_t rewrite_text(const char* source, std::int32_t size) {
  const Rewritten rewritten = rewrite(std::string_view(source, size));
  if (!rewritten.code.empty()) {
    current->give(Value::string(rewritten.code));
    return 1;
  }
  const Diagnostic& error = rewritten.diagnostics.front();
  current->give(Value::string("(load):" + std::to_string(error.position.line) + ": " + error.message));
  return 0;
}

void declare(Raw declaration) { current->declarations.push_back(current->take(declaration)); }

}  // namespace

std::vector<Native> library_natives() {
  std::vector<Native> natives{native("frame_address", frame_address),
                              native("byte_limit", byte_limit),
                              native("step_limit", step_limit),
                              native("free_commands", free_commands),
                              native("depth_limit", depth_limit),
                              native("pow", maths::pow),
                              native("atan2", maths::atan2),
                              native("fmod", float_remainder),
                              native<match_pattern>("find_match"),
                              native<rewrite_text>("rewrite"),
                              native<declare>("declare")};
  for (const maths::Function& function : maths::functions())
    natives.push_back(native(function.name, function.apply));
  return natives;
}

}  // namespace brainyard::lua

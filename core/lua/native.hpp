// A C++ function that the Lua runtime calls through the FFI. Its C declaration comes from its type.
#pragma once

#include <cstdint>
#include <exception>
#include <string>
#include <type_traits>
#include <vector>

#include "core/lua/context.hpp"

namespace brainyard::lua {

struct Native {
  const char* name;
  std::string signature;
  void* address;
};

template <class T>
constexpr const char* c_type_name() {
  if constexpr (std::is_same_v<T, const char*>) {
    return "const char*";
  } else if constexpr (std::is_pointer_v<T>) {
    return "void*";
  } else if constexpr (std::is_void_v<T>) {
    return "void";
  } else if constexpr (std::is_same_v<T, double>) {
    return "double";
  } else {
    static_assert(std::is_same_v<T, std::int32_t>, "other types are slow to pass");
    return "int32_t";
  }
}

// For a function that cannot throw.
template <class Result, class... Parameters>
Native native(const char* name, Result (*function)(Parameters...) noexcept) {
  std::string parameters;
  ((parameters += parameters.empty() ? "" : ",", parameters += c_type_name<Parameters>()), ...);
  return {name, std::string(c_type_name<Result>()) + "(*)(" + parameters + ")",
          reinterpret_cast<void*>(function)};
}

// No exception can pass through the FFI's frames, so one is carried round them, and Vm::call throws it again.
template <auto kFunction, class Result, class... Parameters>
Result guarded(Parameters... arguments) noexcept {
  try {
    return kFunction(arguments...);
  } catch (...) {
    current->thrown = std::current_exception();
  }
  current->leave_lua();
}

template <auto kFunction, class Result, class... Parameters>
auto guard_of(Result (*)(Parameters...)) {
  return guarded<kFunction, Result, Parameters...>;
}

// For one that can, as any that allocates does.
template <auto kFunction>
Native native(const char* name) {
  return native(name, guard_of<kFunction>(kFunction));
}

std::vector<Native> value_natives();
std::vector<Native> library_natives();
std::vector<Native> agent_natives();

}  // namespace brainyard::lua

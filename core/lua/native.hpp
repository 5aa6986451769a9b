// A C++ function that the Lua runtime calls through the FFI. Its C declaration comes from its type.
#pragma once

#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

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

// It must not throw: there are no unwind tables for the FFI's own frames.
template <class Result, class... Parameters>
Native native(const char* name, Result (*function)(Parameters...) noexcept) {
  std::string parameters;
  ((parameters += parameters.empty() ? "" : ",", parameters += c_type_name<Parameters>()), ...);
  return {name, std::string(c_type_name<Result>()) + "(*)(" + parameters + ")",
          reinterpret_cast<void*>(function)};
}

std::vector<Native> value_natives();
std::vector<Native> library_natives();
std::vector<Native> agent_natives();

}  // namespace brainyard::lua

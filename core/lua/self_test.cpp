#include "core/lua/self_test.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <lua.hpp>
#include <memory>
#include <new>

#include "core/lua/runtime_files.hpp"

namespace brainyard::lua {
namespace {

std::string run_self_test() {
  const std::unique_ptr<lua_State, void (*)(lua_State*)> state(luaL_newstate(), lua_close);
  if (!state) throw std::bad_alloc();
  const int status = lua_cpcall(
      state.get(),
      [](lua_State* inner) {
        const std::span<const EmbeddedFile> files = lua_runtime_files();
        const std::string_view code = std::find_if(files.begin(), files.end(), [](const EmbeddedFile& file) {
                                        return file.path == "self_test.lua";
                                      })->content;
        luaL_openlibs(inner);
        if (luaL_loadbuffer(inner, code.data(), code.size(), "=self-test") != 0) lua_error(inner);
        lua_call(inner, 0, 0);
        return 0;
      },
      nullptr);
  if (status == 0) return {};
  if (status == LUA_ERRMEM) throw std::bad_alloc();
  return fmt::format(
      "the LuaJIT library on this machine fails brainyard's self-test: {}. Install one of 2023 or "
      "later, such as Debian's libluajit2-5.1-2",
      lua_tostring(state.get(), -1));
}

}  // namespace

const std::string& luajit_fault() {
  static const std::string kFault = run_self_test();
  return kFault;
}

}  // namespace brainyard::lua

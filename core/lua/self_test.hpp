// Checks that the LuaJIT library which this process has loaded compiles code correctly.
#pragma once

#include <string>

namespace brainyard::lua {

// What is wrong with the library and what to install, or empty. The test runs only once.
const std::string& luajit_fault();

}  // namespace brainyard::lua

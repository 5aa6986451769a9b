// Follows a script's variables while it is parsed, to warn of state that would outlive a task's call,
// and to find the tables that cannot.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/lua/lexer.hpp"

namespace brainyard::lua {

// A variable, or something reached from one by indexing: `a`, `a.b`, `a[i].c`.
struct Path {
  std::string_view root;  // Empty for any other expression.
  std::string_view first_field;
  bool indexed = false;
};

class Scopes {
 public:
  void open_block() { block_starts_.push_back(visible_.size()); }
  void close_block();
  // `name` is the local variable that holds the function, if one does. `registered` is for one that is
  // plainly a task's, whatever its parameters are called.
  void open_function(std::string_view name, std::span<const std::string_view> parameters, bool registered);
  void close_function();

  // `value` is what the variable starts as, since a write through an alias is a write all the same.
  void declare(std::string_view name, const Path& value = {});
  bool in_function() const { return !functions_.empty(); }
  bool is_global(std::string_view name) const { return find(name) == kNone; }
  void note_use(std::string_view name, bool called);
  // The use just noted is `#name`, `name[i]` or a loop over `ipairs(name)`.
  void note_look_inside(std::string_view name);
  void note_write(const Path& target);
  // Whether the innermost function looks inside that parameter, and neither changes it nor lets it out.
  bool only_looks_inside(std::size_t parameter) const;

  std::vector<Remark> warnings() const;

 private:
  static constexpr std::size_t kNone = ~std::size_t{0};

  enum class Holds : std::uint8_t { kOwnValue, kArguments, kSharedTable };

  struct Variable {
    std::string_view name;
    std::size_t depth = 0;  // Of functions around it.
    Holds holds = Holds::kOwnValue;
    bool used_after_load = false;
    bool looked_inside = false;
    std::size_t other_uses = 0;
  };

  struct Function {
    std::size_t variable = kNone;
    bool is_task = false;
    std::size_t first_parameter = 0;
    std::size_t parameter_count = 0;
  };

  struct Write {
    Remark remark;
    std::size_t helper = kNone;  // The file-level function that it is in, which may run only at load.
  };

  std::size_t find(std::string_view name) const;
  bool outlives_call(std::size_t variable) const;
  Holds table_behind(const Path& path) const;

  std::vector<Variable> variables_;
  std::vector<std::size_t> visible_;
  std::vector<std::size_t> block_starts_;
  std::vector<Function> functions_;
  std::vector<Write> writes_;
};

}  // namespace brainyard::lua

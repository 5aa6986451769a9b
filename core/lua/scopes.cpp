#include "core/lua/scopes.hpp"

#include <algorithm>

namespace brainyard::lua {
namespace {

// Lua's own limit is 200 a function; this one keeps the search for a name short.
constexpr std::size_t kMaxVisibleVariables = 2000;

}  // namespace

void Scopes::close_block() {
  visible_.resize(block_starts_.back());
  block_starts_.pop_back();
}

void Scopes::open_function(std::string_view name, std::span<const std::string_view> parameters,
                           bool registered) {
  const bool takes_blackboard = !parameters.empty() && parameters[0] == "bb";
  const bool is_module = parameters.size() > 1 && parameters[1] == "env";
  functions_.push_back({name.empty() ? kNone : find(name), takes_blackboard || is_module || registered,
                        variables_.size(), parameters.size()});
  open_block();
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    declare(parameters[i]);
    if (i == 1 && ((registered && !is_module) || parameters[i] == "args"))
      variables_.back().holds = Holds::kArguments;
  }
}

void Scopes::close_function() {
  close_block();
  functions_.pop_back();
}

void Scopes::declare(std::string_view name, const Path& value) {
  if (visible_.size() == kMaxVisibleVariables) throw Remark{name, "too many local variables"};
  const Holds holds = value.root.empty() ? Holds::kOwnValue : table_behind(value);
  visible_.push_back(variables_.size());
  variables_.push_back({name, functions_.size(), holds});
}

void Scopes::note_use(std::string_view name, bool called) {
  const std::size_t variable = find(name);
  if (variable == kNone) return;
  ++variables_[variable].other_uses;
  const bool call_at_load = called && (functions_.empty() || functions_.front().variable == variable);
  if (!call_at_load) variables_[variable].used_after_load = true;
}

void Scopes::note_look_inside(std::string_view name) {
  const std::size_t variable = find(name);
  // An inner function could outlive the call.
  if (variable == kNone || variables_[variable].depth != functions_.size()) return;
  variables_[variable].looked_inside = true;
  --variables_[variable].other_uses;
}

bool Scopes::only_looks_inside(std::size_t parameter) const {
  if (parameter >= functions_.back().parameter_count) return false;
  const Variable& variable = variables_[functions_.back().first_parameter + parameter];
  return variable.looked_inside && variable.other_uses == 0;
}

void Scopes::note_write(const Path& target) {
  if (functions_.empty() || target.root.empty()) return;
  if (!is_global(target.root)) ++variables_[find(target.root)].other_uses;
  const std::string name = "'" + std::string(target.root) + "'";
  const Holds table = target.indexed ? table_behind(target) : Holds::kOwnValue;
  std::string what;
  if (table == Holds::kArguments) {
    what = "the node's arguments (through " + name + ")";
  } else if (table == Holds::kSharedTable) {
    what = "a file-level table (through " + name + ")";
  } else if (!is_global(target.root) && outlives_call(find(target.root))) {
    what = "the file-level local " + name;
  } else {
    return;
  }
  const bool in_task =
      std::any_of(functions_.begin(), functions_.end(), [](const Function& each) { return each.is_task; });
  writes_.push_back({{target.root, "this writes to " + what +
                                       ", which agents share and which is not saved or replayed; keep state "
                                       "in bb:memory() or the blackboard"},
                     in_task ? kNone : functions_.front().variable});
}

std::vector<Remark> Scopes::warnings() const {
  std::vector<Remark> remarks;
  for (const Write& write : writes_) {
    if (write.helper == kNone || variables_[write.helper].used_after_load) remarks.push_back(write.remark);
  }
  return remarks;
}

std::size_t Scopes::find(std::string_view name) const {
  for (auto each = visible_.rbegin(); each != visible_.rend(); ++each) {
    if (variables_[*each].name == name) return *each;
  }
  return kNone;
}

// True at file level, and in a function that makes tasks.
bool Scopes::outlives_call(std::size_t variable) const {
  const std::size_t depth = variables_[variable].depth;
  for (std::size_t level = 0; level < functions_.size(); ++level) {
    if (functions_[level].is_task) return depth <= level;
  }
  return depth == 0;
}

Scopes::Holds Scopes::table_behind(const Path& path) const {
  const std::size_t variable = find(path.root);
  if (variable == kNone || outlives_call(variable)) return Holds::kSharedTable;
  if (path.root == "node" && path.first_field == "args") return Holds::kArguments;
  return variables_[variable].holds;
}

}  // namespace brainyard::lua

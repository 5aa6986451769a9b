// The nodes that run scripts: tasks, composites, behavior3lua modules and watchers.
#pragma once

#include <deque>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "core/compile/node_builder.hpp"
#include "core/lua/definition.hpp"
#include "core/lua/vm.hpp"

namespace brainyard::lua {

// What the scripted nodes of one version share.
struct Scripts {
  std::vector<std::unique_ptr<Vm>> vms;  // By thread.
  std::deque<Definition> definitions;
  std::set<std::string, std::less<>> key_arguments;  // As in Rewritten.
  std::uint32_t site_count = 0;
  bool has_inner_variables = false;  // Some module remembers things until its tree is interrupted.
};

std::unique_ptr<Behavior> make_script_node(Scripts& scripts, const Definition& definition,
                                           NodeBuilder& builder);

// A background node that every tree needs if Scripts::has_inner_variables.
NodeKind interrupt_counter_kind();

}  // namespace brainyard::lua

#include "core/compile/node_hash.hpp"

#include <xxhash.h>

#include <algorithm>

#include "core/value/text.hpp"

namespace brainyard {
namespace {

std::uint64_t hash_on(std::uint64_t seed, std::string_view text) {
  return XXH64(text.data(), text.size(), seed);
}

// The game's own leaves share their kinds, and differ by name.
std::uint64_t kind_hash_of(const NodeSource& source) {
  return hash_on(source.spec->scripted, source.spec->hidden ? source.name : source.spec->name);
}

}  // namespace

std::uint64_t own_hash_of(const NodeSource& source) {
  std::string content = to_json(source.args);
  for (const auto* names : {&source.input, &source.output, &source.callee_input, &source.callee_output}) {
    // Editors add and drop unused slots at the end.
    const auto end =
        std::find_if(names->rbegin(), names->rend(), [](const auto& name) { return !name.empty(); }).base();
    std::for_each(names->begin(), end, [&](const std::string& name) { append_json_string(content, name); });
    content += ';';
  }
  return hash_on(kind_hash_of(source), content);
}

void hash_node(Node& node, const NodeSource& source) {
  node.kind_hash = kind_hash_of(source);
  node.subtree_hash = node.own_hash = own_hash_of(source);
  for (const Node* child : node.children)
    node.subtree_hash = hash_on(node.subtree_hash, std::to_string(child->subtree_hash));
}

}  // namespace brainyard

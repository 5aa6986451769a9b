// Decides what one node is, from its name and what the project defines.
#pragma once

#include "core/load/catalog.hpp"
#include "core/load/reporter.hpp"
#include "core/load/tree_source.hpp"
#include "core/load/written_tree.hpp"

namespace brainyard {

struct ResolveContext {
  const Catalog& catalog;
  const LoadOptions& options;
  Reporter& reporter;
};

// Fills in all of `node` but its children; `fields` are the written node's own, after overrides. The spec
// stays null, with an error reported, if nothing defines the node.
void resolve_node(const WrittenNode& written, NodeFields fields, const WrittenTree& tree,
                  const ResolveContext& context, NodeSource& node);

}  // namespace brainyard

// Turns a project's files into a version that worlds can run, all or nothing.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/load/diagnostic.hpp"
#include "core/load/node_spec.hpp"
#include "core/load/project.hpp"

namespace brainyard {

struct CompiledProject;
struct Library;

struct LoadResult {
  std::shared_ptr<const Library> library;  // Null if any diagnostic is an error.
  Diagnostics diagnostics;
  std::string version;          // The files' content hash, whether or not they loaded.
  std::vector<NodeSpec> nodes;  // Every node that a tree may name, scripted ones included.
};

using ProjectVisitor = std::function<void(const CompiledProject&)>;

// If the project loads, any `visit` is called once, for a tool that needs to see what its nodes use.
LoadResult load_library(const ProjectFiles& files, const LoadOptions& options,
                        const ProjectVisitor& visit = {});

// The hash that load_library would give, without loading. The order of the files does not matter.
std::string version_hash(const ProjectFiles& files, const LoadOptions& options);

const std::string& version_of(const Library& library);
std::vector<std::string> tree_names(const Library& library);  // Sorted.
std::uint64_t script_memory_bytes(const Library& library);    // In all its VMs. Any thread may ask.

}  // namespace brainyard

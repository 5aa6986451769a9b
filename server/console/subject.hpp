// Finds what a request is about. What is not there is an HttpError.
#pragma once

#include <functional>

#include "core/debug/tree_plan.hpp"
#include "core/engine/world.hpp"
#include "server/console/console.hpp"

namespace brainyard::console {

// Calls `look` with the request's `world`, between two ticks, or with its `recording` at its `tick`.
void look_at_world(const ConsoleView& view, const HttpRequest& request,
                   const std::function<void(const World&, const std::string& name)>& look);
bool names_a_world(const HttpRequest& request);

const Program& program_named(const Library& library, std::string_view tree);
// The request's `node`.
const Node& node_parameter(const HttpRequest& request, const Program& program);
std::size_t limit_parameter(const HttpRequest& request, std::size_t usual, std::size_t most);

}  // namespace brainyard::console

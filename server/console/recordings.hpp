// Opens the request's `recording` for the routes that also take a live world.
#pragma once

#include <functional>

#include "core/engine/world.hpp"
#include "server/console/console.hpp"

namespace brainyard::console {

// At the request's `tick`, or the last if it has no more. Without one, at the first tick that has agents.
void look_at_recording(const ConsoleView& view, const HttpRequest& request,
                       const std::function<void(const World&, const std::string& name)>& look);
std::shared_ptr<const Library> recorded_version(const ConsoleView& view, const HttpRequest& request,
                                                const std::string& hash);

}  // namespace brainyard::console

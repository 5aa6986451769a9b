// The admin routes that look into worlds while they run.
#pragma once

#include "core/value/ids.hpp"
#include "server/admin/routes.hpp"

namespace brainyard {

class HostedWorld;

// Between two of its ticks. Throws an HttpError if there is no such world.
void visit_world(const AdminView& view, const std::string& world,
                 const std::function<void(HostedWorld&)>& visit);
HttpError no_such_agent(const std::string& world, AgentId agent);

// Their names.
std::vector<std::string> stuck_worlds(const AdminView& view);

HttpResponse answer_worlds(const AdminView& view, const HttpRequest& request);
HttpResponse answer_inspect(const AdminView& view, const HttpRequest& request);
HttpResponse answer_trace(const AdminView& view, const HttpRequest& request);
HttpResponse answer_profile(const AdminView& view, const HttpRequest& request);

}  // namespace brainyard

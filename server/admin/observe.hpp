// The admin routes that look into worlds while they run.
#pragma once

#include "server/admin/routes.hpp"

namespace brainyard {

HttpResponse answer_worlds(const AdminView& view, const HttpRequest& request);
HttpResponse answer_inspect(const AdminView& view, const HttpRequest& request);
HttpResponse answer_trace(const AdminView& view, const HttpRequest& request);
HttpResponse answer_profile(const AdminView& view, const HttpRequest& request);

}  // namespace brainyard

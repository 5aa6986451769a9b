// The admin port's answers about the past: who changed what, and how two versions differ.
#pragma once

#include "server/admin/routes.hpp"
#include "server/storage/version_history.hpp"

namespace brainyard {

// From the request's token, `commit` and `note`. Throws UsageError if one is too long.
ChangeCause cause_of(const HttpRequest& request, std::string_view via = "admin");

HttpResponse answer_history(const AdminView& view, const HttpRequest& request);
HttpResponse answer_diff(const AdminView& view, const HttpRequest& request);

}  // namespace brainyard

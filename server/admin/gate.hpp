// Who may do what on the admin port.
#pragma once

#include <optional>

#include "server/net/credentials.hpp"
#include "server/net/http.hpp"

namespace brainyard {

enum class Right : std::uint8_t { kNone, kRead, kWrite };

bool may_write(const HttpRequest& request, const Credentials& credentials);

// Empty unless the request has a good token with a name.
std::string user_of(const HttpRequest& request, const Credentials& credentials);

// The refusal, if the request lacks the right, or may come from a web page of another origin.
std::optional<HttpResponse> refuse_entry(const HttpRequest& request, Right needed,
                                         const Credentials& credentials,
                                         const std::vector<std::string>& own_names);

}  // namespace brainyard

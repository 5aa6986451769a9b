// HTTP requests and responses, as far as the admin port needs them.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

#include "base/net/url.hpp"
#include "core/value/value.hpp"
#include "server/net/conversation.hpp"

namespace brainyard {

struct HttpRequest {
  std::string method;
  std::string path;
  QueryParameters query;
  std::map<std::string, std::string, std::less<>> headers;  // By name in lower case.
  std::string body;
  std::string peer;
  std::string user;  // The name of its token, if that has one.

  // Empty if it is absent.
  std::string_view header(std::string_view name) const;
  std::string_view parameter(std::string_view name) const;
};

struct HttpResponse {
  int status = 200;
  std::string content_type = "text/plain; charset=utf-8";
  std::string body;
  std::string extra_headers;  // Whole lines.
};

// A route may throw it, for error_response(status, what(), details).
struct HttpError : std::runtime_error {
  HttpError(int status, const std::string& message, Value details = {})
      : std::runtime_error(message), status(status), details(std::move(details)) {}

  int status;
  Value details;
};

HttpResponse json_text_response(int status, std::string json);
HttpResponse json_response(int status, const Value& json);
// {"error": message}, with the fields of the map `details`.
HttpResponse error_response(int status, std::string_view message, const Value& details = {});

// The handler must call `respond` once, at any time and on any thread.
using HttpResponder = std::function<void(const HttpResponse&)>;
using HttpHandler = std::function<void(HttpRequest, HttpResponder respond)>;

// How many bytes of body may follow a request's head, if more than the usual few.
using HttpBodyLimit = std::function<std::uint64_t(const HttpRequest& head)>;

// Answers one request and ends, so that no idle peer can sit on one of the few admin connections.
std::shared_ptr<Conversation> make_http_conversation(HttpHandler handler, HttpBodyLimit body_limit = {});

}  // namespace brainyard

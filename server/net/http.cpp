#include "server/net/http.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <mutex>

#include "core/value/text.hpp"

namespace brainyard {
namespace {

namespace http = boost::beast::http;

constexpr std::uint32_t kHttpHeadBytes = 16 << 10;
constexpr std::uint64_t kHttpBodyBytes = 64 << 10;

HttpRequest request_of(const http::request_header<>& head) {
  const std::string_view target = head.target();
  HttpRequest request{std::string(head.method_string()), std::string(target.substr(0, target.find('?')))};
  request.query = parse_query(target.substr(std::min(request.path.size() + 1, target.size())));
  for (const auto& field : head) {
    std::string& joined = request.headers[boost::to_lower_copy(std::string(field.name_string()))];
    joined.append(joined.empty() ? "" : ", ").append(field.value());
  }
  return request;
}

std::string serialized(const HttpResponse& response, bool with_body) {
  const std::string reason(
      http::obsolete_reason(http::int_to_status(static_cast<unsigned>(response.status))));
  return fmt::format(
      "HTTP/1.1 {} {}\r\nContent-Type: {}\r\nContent-Length: {}\r\nConnection: close\r\nCache-Control: "
      "no-store\r\n"
      "X-Content-Type-Options: nosniff\r\nX-Frame-Options: DENY\r\nCross-Origin-Resource-Policy: "
      "same-origin\r\n"
      "Content-Security-Policy: default-src 'self'; base-uri 'none'; form-action 'none'; object-src 'none'; "
      "frame-ancestors 'none'\r\nCross-Origin-Opener-Policy: same-origin\r\nReferrer-Policy: same-origin\r\n"
      "{}\r\n{}",
      response.status, reason, response.content_type, response.body.size(), response.extra_headers,
      with_body ? std::string_view(response.body) : "");
}

class HttpConversation final : public Conversation, public std::enable_shared_from_this<HttpConversation> {
 public:
  HttpConversation(HttpHandler handler, HttpBodyLimit body_limit)
      : handler_(std::move(handler)), larger_limit_(std::move(body_limit)) {
    parser_.header_limit(kHttpHeadBytes);
    parser_.body_limit(UINT64_MAX);  // Until the head has come.
  }

  void start(std::function<void()> wake) override { wake_ = std::move(wake); }
  std::span<char> prepare() override { return room_; }
  void commit(std::size_t bytes) override { unparsed_.append(room_.data(), bytes); }
  void finish() override { no_more_input_ = true; }
  void wind_up() override { no_more_input_ = true; }
  bool established() const override { return asked_; }

  Next advance() override {
    if (!asked_) parse();
    if (!asked_) return no_more_input_ ? Next::kEnd : Next::kRead;
    return working() ? Next::kWait : Next::kEnd;
  }

  bool take_output(std::string& buffer) override {
    const std::lock_guard lock(mutex_);
    buffer = std::exchange(output_, {});
    return !buffer.empty();
  }

  void close() override {
    const std::lock_guard lock(mutex_);
    wake_ = nullptr;
  }

  bool working() const override {
    const std::lock_guard lock(mutex_);
    return asked_ && !answered_;
  }

 private:
  // A chunked body has at least its ending still to come, and Beast 1.81 asserts that it is given as much.
  bool has_enough_to_parse() const {
    constexpr std::string_view kLastChunk = "0\r\n\r\n";
    return unparsed_.size() >= (parser_.is_header_done() && parser_.chunked() ? kLastChunk.size() : 1);
  }

  void take_head(boost::beast::error_code& error) {
    request_ = request_of(parser_.get());
    const std::uint64_t most = std::max(kHttpBodyBytes, larger_limit_ ? larger_limit_(request_) : 0);
    parser_.body_limit(most);
    if (parser_.content_length().value_or(0) > most) error = http::error::body_limit;
  }

  void parse() {
    boost::beast::error_code error;
    while (has_enough_to_parse() && !parser_.is_done() && !error) {
      unparsed_.erase(0, parser_.put(boost::asio::const_buffer(unparsed_.data(), unparsed_.size()), error));
      if (!error && parser_.is_header_done() && request_.method.empty()) take_head(error);
    }
    if (error == http::error::need_more && unparsed_.size() > kHttpHeadBytes)
      error = http::error::header_limit;
    if (error && error != http::error::need_more) {
      asked_ = true;
      const int status = error == http::error::header_limit ? 431
                         : error == http::error::body_limit ? 413
                                                            : 400;
      respond(error_response(
                  status, "this is brainyard's admin port, and the HTTP request is bad: " + error.message()),
              true);
    } else if (parser_.is_done()) {
      asked_ = true;
      const bool with_body = request_.method != "HEAD";
      if (!with_body) request_.method = "GET";
      request_.body = std::move(parser_.get().body());
      handler_(std::move(request_), [self = shared_from_this(), with_body](const HttpResponse& response) {
        self->respond(response, with_body);
      });
    }
  }

  void respond(const HttpResponse& response, bool with_body) {
    std::string bytes = serialized(response, with_body);
    const std::lock_guard lock(mutex_);
    output_ = std::move(bytes);
    answered_ = true;
    if (wake_) wake_();
  }

  const HttpHandler handler_;
  const HttpBodyLimit larger_limit_;
  http::request_parser<http::string_body> parser_;
  HttpRequest request_;
  std::array<char, 4096> room_{};
  std::string unparsed_;
  bool asked_ = false;
  bool no_more_input_ = false;

  mutable std::mutex mutex_;
  std::function<void()> wake_;
  std::string output_;
  bool answered_ = false;
};

}  // namespace

std::string_view HttpRequest::header(std::string_view name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? std::string_view() : found->second;
}

std::string_view HttpRequest::parameter(std::string_view name) const {
  const auto found = query.find(name);
  return found == query.end() ? std::string_view() : found->second;
}

HttpResponse json_text_response(int status, std::string json) {
  return {status, "application/json", std::move(json) + "\n"};
}

HttpResponse json_response(int status, const Value& json) {
  return json_text_response(status, to_json(json));
}

HttpResponse error_response(int status, std::string_view message, const Value& details) {
  return json_response(status, details.with_field(Value::string("error"), Value::string(message)));
}

std::shared_ptr<Conversation> make_http_conversation(HttpHandler handler, HttpBodyLimit body_limit) {
  return std::make_shared<HttpConversation>(std::move(handler), std::move(body_limit));
}

}  // namespace brainyard

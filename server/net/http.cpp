#include "server/net/http.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/status.hpp>
#include <cctype>
#include <charconv>
#include <mutex>

#include "base/text/json_fields.hpp"
#include "core/value/text.hpp"

namespace brainyard {
namespace {

namespace http = boost::beast::http;

constexpr std::uint32_t kHttpHeadBytes = 16 << 10;
constexpr std::uint64_t kHttpBodyBytes = 64 << 10;

std::string query_decoded(std::string_view text) {
  std::string spaced(text);
  std::replace(spaced.begin(), spaced.end(), '+', ' ');
  return percent_decoded(spaced);
}

void read_target(std::string_view target, HttpRequest& request) {
  request.path = target.substr(0, target.find('?'));
  target.remove_prefix(std::min(request.path.size() + 1, target.size()));
  while (!target.empty()) {
    const std::string_view pair = target.substr(0, target.find('&'));
    const std::string_view name = pair.substr(0, pair.find('='));
    const std::string_view value = pair.substr(std::min(name.size() + 1, pair.size()));
    if (!pair.empty()) request.query.emplace(query_decoded(name), query_decoded(value));
    target.remove_prefix(std::min(pair.size() + 1, target.size()));
  }
}

class RequestParser final : public http::basic_parser<true> {
 public:
  explicit RequestParser(HttpBodyLimit larger_limit) : larger_limit_(std::move(larger_limit)) {
    header_limit(kHttpHeadBytes);
    body_limit(UINT64_MAX);
    eager(true);
  }

  HttpRequest request;

 private:
  using Text = boost::beast::string_view;
  using Error = boost::beast::error_code;

  void on_request_impl(http::verb, Text method, Text target, int, Error&) override {
    request.method = std::string(method);
    read_target(std::string(target), request);
  }
  void on_field_impl(http::field, Text name, Text value, Error&) override {
    std::string key(name);
    for (char& letter : key) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    std::string& joined = request.headers[key];
    joined.append(joined.empty() ? "" : ", ").append(value.data(), value.size());
  }
  std::size_t on_body_impl(Text body, Error& error) override {
    if (request.body.size() + body.size() > most_body_bytes_) {
      error = http::error::body_limit;
      return 0;
    }
    request.body.append(body.data(), body.size());
    return body.size();
  }
  std::size_t on_chunk_body_impl(std::uint64_t, Text body, Error& error) override {
    return on_body_impl(body, error);
  }
  void on_header_impl(Error& error) override {
    if (larger_limit_) most_body_bytes_ = std::max(most_body_bytes_, larger_limit_(request));
    if (content_length().value_or(0) > most_body_bytes_) error = http::error::body_limit;
  }
  void on_response_impl(int, Text, int, Error&) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>&, Error&) override {}
  void on_chunk_header_impl(std::uint64_t, Text, Error&) override {}
  void on_finish_impl(Error&) override {}

  const HttpBodyLimit larger_limit_;
  std::uint64_t most_body_bytes_ = kHttpBodyBytes;
};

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
      : handler_(std::move(handler)), parser_(std::move(body_limit)) {}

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

  void parse() {
    boost::beast::error_code error;
    while (has_enough_to_parse() && !parser_.is_done() && !error) {
      unparsed_.erase(0, parser_.put(boost::asio::const_buffer(unparsed_.data(), unparsed_.size()), error));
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
      const bool with_body = parser_.request.method != "HEAD";
      if (!with_body) parser_.request.method = "GET";
      handler_(std::move(parser_.request),
               [self = shared_from_this(), with_body](const HttpResponse& response) {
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
  RequestParser parser_;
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

HttpResponse error_response(int status, std::string_view message) {
  return json_response(status, json_object({{"error", message}}));
}

std::string percent_decoded(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char* digits = text.data() + at + 1;
    unsigned code = 0;
    if (text[at] == '%' && at + 2 < text.size() &&
        std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2) {
      plain += static_cast<char>(code);
      at += 2;
    } else {
      plain += text[at];
    }
  }
  return plain;
}

std::string percent_encoded(std::string_view text) {
  std::string encoded;
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    const bool plain = std::isalnum(code) || letter == '-' || letter == '_' || letter == '.';
    encoded += plain ? std::string(1, letter) : fmt::format("%{:02X}", code);
  }
  return encoded;
}

std::shared_ptr<Conversation> make_http_conversation(HttpHandler handler, HttpBodyLimit body_limit) {
  return std::make_shared<HttpConversation>(std::move(handler), std::move(body_limit));
}

}  // namespace brainyard

// HTTP/1.1 and HTTPS: Beast's serializer and parser on a stream connection, which reads all the time and so
// notices when an idle one is closed.
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <sstream>

#include "tools/bots/net/transports.hpp"

namespace brainyard::swarm {
namespace {

namespace http = boost::beast::http;

class HttpConnection final : public Connection, private ConnectionEvents {
 public:
  HttpConnection(EventLoop& loop, ConnectionEvents& events, ConnectionId id, const Destination& destination)
      : Connection(id, events),
        authority_(destination.url.authority()),
        limit_(destination.limit),
        stream_(open_stream(loop, *this, id, destination)) {}

  void send(std::string_view /*bytes*/, const SendOptions& /*options*/) override {
    throw std::runtime_error("HTTP carries no packets");
  }

  void ask(const HttpQuestion& question) override {
    http::request<http::string_body> request;
    request.method_string(question.method);
    request.target(question.path.empty() ? "/" : question.path);
    request.set(http::field::host, authority_);
    request.set(http::field::user_agent, "brainyard-swarm");
    for (const auto& [name, value] : question.headers) request.set(name, value);
    request.body() = question.body;
    if (request.method() == http::verb::trace) request.body().clear();  // Beast would throw.
    request.prepare_payload();
    expect_answer(request.method() == http::verb::head);
    std::ostringstream bytes;
    bytes << request;
    stream_->send(bytes.str(), {});
  }

  bool has_reached_server() const override { return stream_->has_reached_server(); }

 private:
  using Parser = http::response_parser<http::string_body>;
  static constexpr std::uint32_t kMostHeaderBytes = 60 << 10;  // Beast throws for a field of 64 KiB.

  void expect_answer(bool head_only) {
    parser_ = std::make_unique<Parser>();
    parser_->skip(head_only);
    parser_->header_limit(kMostHeaderBytes);
    parser_->body_limit(limit_);
  }

  void opened(ConnectionId /*id*/) override {
    const auto self = shared_from_this();
    report_open();
  }

  void received(ConnectionId /*id*/, std::string_view bytes, unsigned /*channel*/) override {
    const auto self = shared_from_this();
    report_bytes(bytes);
    unread_ += bytes;
    std::size_t used = 0;
    while (used < unread_.size() && !is_closed()) {
      if (!parser_) return end({kMalformedFrame, "HTTP: the server sent bytes that nobody had asked for"});
      NetError error;
      used += parser_->put(asio::buffer(unread_) + used, error);
      if (error == http::error::need_more) break;
      if (error == http::error::body_limit) return end(over_limit(limit_));
      if (error) return end({kMalformedFrame, "HTTP: " + error.message()});
      if (parser_->is_done()) deliver();
    }
    unread_.erase(0, used);
    if (unread_.size() > kMostHeaderBytes) end({kMalformedFrame, "HTTP: a line does not end"});
  }

  // An answer without a length ends with its connection.
  void ended(ConnectionId /*id*/, const NetFault& fault) override {
    const auto self = shared_from_this();
    if (fault.kind == kDisconnected && parser_ && parser_->is_header_done()) {
      NetError error;
      parser_->put_eof(error);
      if (!error) deliver();
    }
    end(fault);
  }

  void deliver() {
    const std::unique_ptr<Parser> parser = std::move(parser_);
    http::response<http::string_body>& response = parser->get();
    if (response.result_int() / 100 == 1) return expect_answer(parser->skip());
    HttpAnswer answer{response.result_int(), {}, std::move(response.body()), parser->keep_alive()};
    for (const auto& field : response) answer.headers.emplace_back(field.name_string(), field.value());
    report_answer(answer);
  }

  void hang_up() override { drop(); }
  void drop() override { stream_->close(); }

  std::string authority_;
  std::size_t limit_;
  std::shared_ptr<Connection> stream_;
  std::unique_ptr<Parser> parser_;  // While an answer is owed.
  std::string unread_;
};

}  // namespace

std::shared_ptr<Connection> open_http(EventLoop& loop, ConnectionEvents& events, ConnectionId id,
                                      const Destination& destination) {
  return std::make_shared<HttpConnection>(loop, events, id, destination);
}

}  // namespace brainyard::swarm

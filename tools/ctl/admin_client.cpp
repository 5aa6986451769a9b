#include "tools/ctl/admin_client.hpp"

#include <fmt/core.h>

#include <array>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <sstream>

#include "base/net/link.hpp"
#include "base/text/json_fields.hpp"
#include "core/load/json.hpp"

namespace brainyard {
namespace {

namespace http = boost::beast::http;

constexpr std::size_t kAnswerBytes = 256 << 20;

void send_call(OutboundLink& link, const Address& address, const AdminCall& call) {
  // To version 1.0, any server or proxy ends its answer by closing the connection.
  http::request<http::string_body> request(http::string_to_verb(call.method), call.target, 10);
  request.set(http::field::host, to_string(address));
  if (!call.token.empty()) request.set(http::field::authorization, "Bearer " + call.token);
  request.content_length(0);
  link.send((std::ostringstream() << request).str());
}

http::response<http::string_body> receive_answer(OutboundLink& link) {
  std::string bytes;
  std::array<char, 16384> room{};
  while (const std::size_t got = link.receive(room)) {
    bytes.append(room.data(), got);
    if (bytes.size() > kAnswerBytes) throw std::runtime_error("the answer is too long");
  }
  http::response_parser<http::string_body> parser;
  parser.body_limit(kAnswerBytes);
  parser.eager(true);
  boost::beast::error_code error;
  parser.put(boost::asio::buffer(bytes), error);
  if (!parser.is_header_done())
    throw std::runtime_error("the answer is not HTTP; is this the admin port, and does it need --tls?");
  return parser.release();
}

}  // namespace

AdminAnswer call_admin(const Address& address, const AdminCall& call) {
  try {
    OutboundLink link(address, call.tls, call.timeout);
    send_call(link, address, call);
    const auto answer = receive_answer(link);
    const auto status = static_cast<int>(answer.result_int());
    Diagnostics ignored;
    const Value json = parse_json_value(answer.body(), "", ignored).value_or(Value());
    if (!json.is_map())
      throw std::runtime_error(fmt::format("the answer (HTTP {}) is not brainyard's", status));
    return {address, status, json};
  } catch (const std::runtime_error& error) {
    return {address, 0, json_object({{"error", error.what()}})};
  }
}

}  // namespace brainyard

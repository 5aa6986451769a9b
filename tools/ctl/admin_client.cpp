#include "tools/ctl/admin_client.hpp"

#include <fmt/core.h>

#include <array>

#include "base/net/link.hpp"
#include "base/text/json_fields.hpp"
#include "core/load/json.hpp"

namespace brainyard {
namespace {

constexpr std::size_t kAnswerBytes = 256 << 20;

std::string receive_all(OutboundLink& link) {
  std::string bytes;
  std::array<char, 16384> room{};
  while (const std::size_t got = link.receive(room)) {
    bytes.append(room.data(), got);
    if (bytes.size() > kAnswerBytes) throw std::runtime_error("the answer is too long");
  }
  return bytes;
}

AdminAnswer parse_answer(const Address& from, std::string_view bytes) {
  constexpr std::string_view kHeadEnd = "\r\n\r\n";
  const std::size_t head = bytes.find(kHeadEnd);
  if (!bytes.starts_with("HTTP/1.") || head == std::string_view::npos || head < 12) {
    throw std::runtime_error("the answer is not HTTP; is this the admin port, and does it need --tls?");
  }
  const int status = std::atoi(std::string(bytes.substr(9, 3)).c_str());
  Diagnostics ignored;
  const Value json = parse_json_value(bytes.substr(head + kHeadEnd.size()), "", ignored).value_or(Value());
  if (!json.is_map())
    throw std::runtime_error(fmt::format("the answer (HTTP {}) is not brainyard's", status));
  return {from, status, json};
}

}  // namespace

AdminAnswer call_admin(const Address& address, const AdminCall& call) {
  try {
    OutboundLink link(address, call.tls, call.timeout);
    const std::string authorization =
        call.token.empty() ? "" : "Authorization: Bearer " + call.token + "\r\n";
    // To version 1.0 no proxy may answer in chunks, so the body is simply the rest of the stream.
    link.send(fmt::format("{} {} HTTP/1.0\r\nHost: {}\r\n{}Content-Length: 0\r\n\r\n", call.method,
                          call.target, to_string(address), authorization));
    return parse_answer(address, receive_all(link));
  } catch (const std::runtime_error& error) {
    return {address, 0, json_object({{"error", error.what()}})};
  }
}

}  // namespace brainyard

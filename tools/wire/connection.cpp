#include "tools/wire/connection.hpp"

#include <fmt/core.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "proto/messages/request_rules.hpp"

namespace brainyard::client {
namespace {

// Protobuf's own limit on a message. The server's frame limit is the one that counts.
constexpr std::uint64_t kLargestReplyFrame = INT32_MAX;

std::string describe_errno(int error) { return std::generic_category().message(error); }

// False if the time passed first.
bool wait_until_ready(std::span<pollfd> sockets, std::chrono::milliseconds patience) {
  int ready = 0;
  do {
    ready = poll(sockets.data(), sockets.size(), static_cast<int>(patience.count()));
  } while (ready < 0 && errno == EINTR);
  if (ready < 0) throw ConnectionError("cannot wait for the server: " + describe_errno(errno));
  return ready > 0;
}

// 0, or why it failed.
int connect_in_time(int socket, const addrinfo& address, std::chrono::milliseconds patience) {
  if (connect(socket, address.ai_addr, address.ai_addrlen) == 0) return 0;
  if (errno != EINPROGRESS) return errno;
  pollfd writable{socket, POLLOUT, 0};
  if (!wait_until_ready({&writable, 1}, patience)) return ETIMEDOUT;
  int error = 0;
  socklen_t size = sizeof error;
  return getsockopt(socket, SOL_SOCKET, SO_ERROR, &error, &size) == 0 ? error : errno;
}

}  // namespace

RequestRefused::RequestRefused(const Refusal& refusal)
    : std::runtime_error(
          fmt::format("the server refused a request: {}: {}", name_of(refusal.code), refusal.message)),
      code(refusal.code) {}

Connection::Connection(const std::string& host, std::uint16_t port, Encoding encoding,
                       std::chrono::milliseconds patience)
    : peer_(fmt::format("{}:{}", host, port)),
      encoding_(encoding),
      patience_(patience),
      frames_(kLargestReplyFrame, encoding) {
  addrinfo wanted{};
  wanted.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(host.c_str(), std::to_string(port).c_str(), &wanted, &found)) {
    throw ConnectionError(fmt::format("cannot connect to {}: {}", peer_, gai_strerror(error)));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> addresses(found, freeaddrinfo);
  int error = 0;
  for (const addrinfo* address = found; address && socket_ < 0; address = address->ai_next) {
    socket_ = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    error = socket_ < 0 ? errno : connect_in_time(socket_, *address, patience);
    if (error != 0 && socket_ >= 0) close(std::exchange(socket_, -1));
  }
  if (socket_ < 0)
    throw ConnectionError(fmt::format("cannot connect to {}: {}", peer_, describe_errno(error)));

  // Otherwise a request sent before the last one's reply waits some 40 ms for a delayed ACK.
  const int on = 1;
  setsockopt(socket_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  if (encoding == Encoding::kProtobuf) unsent_ = kProtobufPreamble;
}

Connection::Connection(Connection&& other) noexcept
    : peer_(std::move(other.peer_)),
      encoding_(other.encoding_),
      patience_(other.patience_),
      socket_(std::exchange(other.socket_, -1)),
      unsent_(std::move(other.unsent_)),
      written_(other.written_),
      frames_(std::move(other.frames_)),
      answer_(std::move(other.answer_)),
      bytes_sent_(other.bytes_sent_),
      bytes_received_(other.bytes_received_) {}

Connection::~Connection() {
  if (socket_ >= 0) close(socket_);
}

void Connection::queue(const Request& request) {
  // A caller that is always ahead never empties the queue.
  if (written_ > unsent_.size() / 2) unsent_.erase(0, std::exchange(written_, 0));
  encode_request(encoding_, request, unsent_);
}

void Connection::flush() {
  while (written_ < unsent_.size()) {
    const ssize_t sent = send(socket_, unsent_.data() + written_, unsent_.size() - written_, MSG_NOSIGNAL);
    if (sent < 0 && (errno == EAGAIN || errno == EINTR)) return;
    // Reading reports the failure, after any reply in which the server gave its reason.
    if (sent < 0) break;
    written_ += sent;
    bytes_sent_ += sent;
  }
  unsent_.clear();
  written_ = 0;
}

void Connection::read() {
  const std::span<char> room = frames_.prepare();
  const ssize_t got = recv(socket_, room.data(), room.size(), 0);
  if (got < 0 && (errno == EAGAIN || errno == EINTR)) return;
  if (got < 0)
    throw ConnectionError(fmt::format("lost the connection to {}: {}", peer_, describe_errno(errno)));
  if (got == 0) throw ConnectionError(fmt::format("{} closed the connection", peer_));
  frames_.commit(got);
  bytes_received_ += got;
}

const Answer* Connection::take() {
  try {
    while (const std::optional<std::string_view> frame = frames_.next()) {
      decode_reply(encoding_, *frame, answer_);
      if (!answer_.more) return &answer_;
    }
    if (frames_.failure()) throw DecodeError(frames_.failure()->message);
  } catch (const DecodeError& error) {
    throw ConnectionError(fmt::format("cannot read the reply from {}: {}", peer_, error.what()));
  }
  return nullptr;
}

void Connection::wait_for_any(std::span<Connection> connections) {
  std::vector<pollfd> sockets;
  sockets.reserve(connections.size());
  for (Connection& connection : connections) {
    connection.flush();
    sockets.push_back(
        {connection.socket_, static_cast<short>(connection.unsent_.empty() ? POLLIN : POLLIN | POLLOUT), 0});
  }
  const Connection& first = connections.front();
  if (!wait_until_ready(sockets, first.patience_)) {
    throw ConnectionError(fmt::format("{} has not answered for {} s", first.peer_,
                                      std::chrono::duration<double>(first.patience_).count()));
  }
  for (std::size_t index = 0; index < sockets.size(); ++index) {
    if (sockets[index].revents & ~POLLOUT) connections[index].read();
  }
}

const Answer& Connection::receive() {
  for (;;) {
    if (const Answer* answer = take()) return *answer;
    wait_for_any({this, 1});
  }
}

std::string_view Connection::receive_frame() {
  for (;;) {
    if (const std::optional<std::string_view> frame = frames_.next()) return *frame;
    wait_for_any({this, 1});
  }
}

const Answer& Connection::ask(const Request& request) {
  queue(request);
  const Answer& answer = receive();
  if (const auto* refusal = answer.as<Refusal>()) throw RequestRefused(*refusal);
  return answer;
}

}  // namespace brainyard::client

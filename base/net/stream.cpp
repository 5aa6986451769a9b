#include "base/net/stream.hpp"

#include <fmt/core.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include <array>
#include <cerrno>
#include <cstring>

namespace brainyard::sockets {

Endpoint resolve(const Address& address) {
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  if (const int code =
          getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &hints, &found))
    throw std::runtime_error(fmt::format("cannot find {}: {}", address.host, gai_strerror(code)));
  const addrinfo* chosen = found;
  while (chosen && chosen->ai_family != AF_INET) chosen = chosen->ai_next;
  if (!chosen) chosen = found;
  Endpoint endpoint;
  endpoint.size = chosen->ai_addrlen;
  std::memcpy(&endpoint.address, chosen->ai_addr, chosen->ai_addrlen);
  freeaddrinfo(found);
  return endpoint;
}

bool Stream::start_connecting(const Endpoint& peer, Poller& poller, std::uint64_t tag) {
  socket_.reset(::socket(peer.address.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!socket_) return fail();
  const auto* address = reinterpret_cast<const sockaddr*>(&peer.address);
  if (::connect(socket_.get(), address, peer.size) != 0 && errno != EINPROGRESS) return fail();
  watch(poller, tag, true);
  return true;
}

bool Stream::finish_connecting() {
  socklen_t size = sizeof error_;
  if (getsockopt(socket_.get(), SOL_SOCKET, SO_ERROR, &error_, &size) != 0) return fail();
  return error_ == 0;
}

void Stream::adopt(int descriptor, Poller& poller, std::uint64_t tag) {
  socket_.reset(descriptor);
  watch(poller, tag, false);
}

void Stream::watch(Poller& poller, std::uint64_t tag, bool writes) {
  const int on = 1;
  setsockopt(socket_.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  poller_ = &poller;
  tag_ = tag;
  watches_writes_ = writes;
  poller.watch(socket_.get(), tag, true, writes);
}

std::optional<std::string_view> Stream::read() {
  thread_local std::array<char, 64 << 10> buffer;
  const ssize_t count = ::recv(socket_.get(), buffer.data(), buffer.size(), 0);
  if (count > 0) return std::string_view(buffer.data(), count);
  if (count < 0 && (errno == EAGAIN || errno == EINTR)) return std::string_view();
  error_ = count < 0 ? errno : 0;
  return std::nullopt;
}

bool Stream::flush() {
  if (!unsent_.empty()) {
    const ssize_t count = ::send(socket_.get(), unsent_.data(), unsent_.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EAGAIN && errno != EINTR) return fail();
    if (count > 0) unsent_.erase(0, count);
  }
  if (watches_writes_ == unsent_.empty()) {
    watches_writes_ = !watches_writes_;
    poller_->change(socket_.get(), tag_, true, watches_writes_);
  }
  return true;
}

void Stream::close() {
  socket_.reset();
  std::string().swap(unsent_);
}

bool Stream::fail() {
  error_ = errno;
  return false;
}

}  // namespace brainyard::sockets

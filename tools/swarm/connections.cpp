#include "tools/swarm/connections.hpp"

#include <fmt/core.h>

#include <boost/asio/connect.hpp>
#include <deque>
#include <stdexcept>

#include "base/net/sockets.hpp"
#include "proto/frame_reader.hpp"

namespace brainyard::swarm {

struct Connections::State {
  struct Peer {
    Tcp::socket socket;
    FrameReader frames;
    std::string queued;
    std::string writing;  // Empty unless a write is under way.
  };

  void run_one() {
    if (context.stopped()) context.restart();
    if (context.run_one_for(patience) != 0) return;
    throw std::runtime_error(fmt::format("{} has not answered for {} s", server, seconds_in(patience)));
  }

  void connect(Peer& peer, const Address& address) {
    NetError error;
    const auto places = Tcp::resolver(context).resolve(address.host, std::to_string(address.port), error);
    if (!error) asio::async_connect(peer.socket, places, [&](NetError outcome, auto) { error = outcome; });
    if (!error) error = asio::error::in_progress;
    while (error == asio::error::in_progress) run_one();
    if (error) throw std::runtime_error(fmt::format("cannot connect to {}: {}", server, error.message()));
    // Otherwise a request sent before the last one's reply waits some 40 ms for a delayed ACK.
    peer.socket.set_option(Tcp::no_delay(true));
  }

  void write(Peer& peer, std::size_t written) {
    if (written == peer.writing.size()) {
      peer.writing.clear();
      peer.writing.swap(peer.queued);
      written = 0;
    }
    if (peer.writing.empty()) return;
    // Reading reports a failure, after any reply in which the server gave its reason.
    peer.socket.async_write_some(asio::buffer(peer.writing) + written,
                                 [this, &peer, written](NetError error, std::size_t size) {
                                   owner.bytes_sent += size;
                                   if (!error) write(peer, written + size);
                                 });
  }

  void read(Peer& peer) {
    const std::span<char> room = peer.frames.prepare();
    peer.socket.async_read_some(asio::buffer(room.data(), room.size()),
                                [this, &peer](NetError error, std::size_t size) {
                                  owner.bytes_received += size;
                                  peer.frames.commit(size);
                                  have_read.emplace_back(&peer, error);
                                });
  }

  Connections& owner;
  std::string server;
  std::chrono::milliseconds patience;
  asio::io_context context{1};
  std::deque<Peer> peers;
  std::vector<Peer*> unflushed;
  std::deque<std::pair<Peer*, NetError>> have_read;
};

Connections::Connections(const Address& server, Encoding encoding, std::size_t count,
                         std::chrono::milliseconds patience)
    : state_(new State{*this, to_string(server), patience}) {
  for (std::size_t index = 0; index < count; ++index) {
    state_->peers.push_back({Tcp::socket(state_->context), FrameReader(INT32_MAX, encoding)});
    state_->connect(state_->peers.back(), server);
    if (encoding == Encoding::kProtobuf) queue(index, kProtobufPreamble);
  }
  for (State::Peer& peer : state_->peers) state_->read(peer);
}

Connections::~Connections() = default;

void Connections::queue(std::size_t connection, std::string_view frames) {
  State::Peer& peer = state_->peers.at(connection);
  if (peer.queued.empty()) state_->unflushed.push_back(&peer);
  peer.queued += frames;
}

void Connections::flush() {
  for (State::Peer* peer : state_->unflushed) {
    if (peer->writing.empty()) state_->write(*peer, 0);
  }
  state_->unflushed.clear();
}

std::string_view Connections::receive() {
  flush();
  for (;; state_->have_read.pop_front()) {
    while (state_->have_read.empty()) state_->run_one();
    const auto& [peer, error] = state_->have_read.front();
    if (const std::optional<std::string_view> frame = peer->frames.next()) return *frame;
    if (error || peer->frames.failure()) {
      throw std::runtime_error(fmt::format("lost the connection to {}: {}", state_->server,
                                           error ? error.message() : peer->frames.failure()->message));
    }
    state_->read(*peer);
  }
}

}  // namespace brainyard::swarm

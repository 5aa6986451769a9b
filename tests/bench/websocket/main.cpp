// Bare Beast on loopback, for tests/bench/bot_costs to measure bots against.
//
//   bench_websocket serve                    Sends each message back. Prints its port, and then for each line
//                                            of input its connections and its messages so far.
//   bench_websocket play PORT CLIENTS RAMP   The clients join over RAMP seconds, and each sends a message a
//   second.
//
// Both end when their input does.
#include <atomic>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>
#include <cstdlib>
#include <deque>
#include <iostream>
#include <string>
#include <thread>

#include "base/files/files.hpp"

namespace {

namespace asio = boost::asio;
using Error = boost::system::error_code;
using Tcp = asio::ip::tcp;
using Socket = Tcp::socket::rebind_executor<asio::io_context::executor_type>::other;

std::atomic<std::uint64_t> connections = 0, messages = 0;

struct Peer {
  explicit Peer(asio::io_context& io) : stream(io.get_executor()) { stream.binary(true); }

  void read() {
    buffer.clear();
    stream.async_read(buffer, [this](Error error, std::size_t) {
      if (error) return stop();
      ++messages;
      echoes ? write(buffer.data()) : read();
    });
  }

  void write(asio::const_buffer bytes) {
    is_writing = true;
    stream.async_write(bytes, [this](Error error, std::size_t) {
      is_writing = static_cast<bool>(error);
      if (echoes) error ? stop() : read();
    });
  }

  void start(Error error) {
    if (error) return;
    stream.next_layer().set_option(Tcp::no_delay(true));
    is_writing = false;
    ++connections;
    read();
  }

  void stop() {
    Error ignored;
    stream.next_layer().close(ignored);
    --connections;
  }

  boost::beast::websocket::stream<Socket, false> stream;
  boost::beast::flat_buffer buffer;
  bool echoes = false;
  bool is_writing = true;  // Until it has opened.
};

struct EchoServer {
  explicit EchoServer(asio::io_context& io) : io(io), acceptor(io, {asio::ip::address_v4::loopback(), 0}) {
    std::cout << acceptor.local_endpoint().port() << std::endl;
    accept();
  }

  void accept() {
    Peer& peer = peers.emplace_back(io);
    peer.echoes = true;
    acceptor.async_accept(peer.stream.next_layer(), [this, &peer](Error error) {
      if (error) throw boost::system::system_error(error);
      peer.stream.async_accept([&peer](Error refusal) { peer.start(refusal); });
      accept();
    });
  }

  asio::io_context& io;
  Tcp::acceptor acceptor;
  std::deque<Peer> peers;
};

// Like a swarm, it spreads its clients over 200 phases of a second.
struct Clients {
  static constexpr std::size_t kPhases = 200;

  void tick() {
    const double share = std::min(static_cast<double>(ticks) / kPhases / ramp, 1.0);
    while (static_cast<double>(peers.size()) < share * static_cast<double>(count)) join();
    for (std::size_t index = ticks++ % kPhases; index < peers.size(); index += kPhases) {
      if (!peers[index].is_writing) peers[index].write(asio::buffer(message));
    }
    timer.expires_at(timer.expiry() + std::chrono::microseconds(1000000 / kPhases));
    timer.async_wait([this](Error) { tick(); });
  }

  void join() {
    Peer& peer = peers.emplace_back(io);
    peer.stream.next_layer().async_connect({asio::ip::address_v4::loopback(), port}, [&peer](Error error) {
      if (!error)
        peer.stream.async_handshake("127.0.0.1", "/", [&peer](Error refusal) { peer.start(refusal); });
    });
  }

  asio::io_context& io;
  std::uint16_t port;
  std::size_t count;
  double ramp;
  asio::steady_timer timer{io, std::chrono::steady_clock::now()};
  std::string message = std::string(32, 'x');
  std::deque<Peer> peers;
  std::size_t ticks = 0;
};

void run_until_input_ends(asio::io_context& io) {
  std::thread loop([&io] { io.run(); });
  for (std::string line; std::getline(std::cin, line);)
    std::cout << connections << ' ' << messages << std::endl;
  io.stop();
  loop.join();
}

}  // namespace

int main(int count, char** words) {
  brainyard::raise_descriptor_limit();
  asio::io_context io(1);
  if (count == 2 && std::string(words[1]) == "serve") {
    EchoServer server(io);
    run_until_input_ends(io);
  } else if (count == 5 && std::string(words[1]) == "play") {
    Clients clients{io, static_cast<std::uint16_t>(std::stoul(words[2])), std::stoul(words[3]),
                    std::stod(words[4])};
    clients.tick();
    run_until_input_ends(io);
  } else {
    std::cerr << "usage: bench_websocket serve | play PORT CLIENTS RAMP\n";
    return 2;
  }
}

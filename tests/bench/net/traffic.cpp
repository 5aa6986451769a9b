#include "tests/bench/net/traffic.hpp"

#include <fmt/core.h>
#include <poll.h>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/write.hpp>
#include <deque>
#include <thread>

#include "proto/frame_reader.hpp"
#include "tests/bench/net/remote_world.hpp"

namespace brainyard::bench {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

constexpr double kPatience = 30e9;

// Sends back whatever it reads, on a thread of its own.
class Echo {
 public:
  Echo() {
    accept();
    thread_ = std::thread([this] { context_.run(); });
  }
  ~Echo() {
    context_.stop();
    thread_.join();
  }

  std::uint16_t port() const { return port_; }

 private:
  struct Peer {
    tcp::socket socket;
    std::string buffer = std::string(65536, '\0');
  };

  void accept() {
    acceptor_.async_accept([this](const error_code& error, tcp::socket socket) {
      if (error) return;
      socket.set_option(tcp::no_delay(true));
      repeat(peers_.emplace_back(Peer{std::move(socket)}));
      accept();
    });
  }

  static void repeat(Peer& peer) {
    peer.socket.async_read_some(asio::buffer(peer.buffer),
                                [&peer](const error_code& error, std::size_t size) {
                                  if (error) return;
                                  asio::async_write(peer.socket, asio::buffer(peer.buffer, size),
                                                    [&peer](const error_code& failure, std::size_t) {
                                                      if (!failure) repeat(peer);
                                                    });
                                });
  }

  asio::io_context context_{1};
  tcp::acceptor acceptor_{context_, {asio::ip::address_v4::loopback(), 0}};
  std::uint16_t port_ = acceptor_.local_endpoint().port();
  std::deque<Peer> peers_;
  std::thread thread_;
};

asio::io_context& client_context() {
  static asio::io_context context;
  return context;
}

}  // namespace

// Takes each frame that arrives as the reply to its oldest open request.
class Traffic::Link {
 public:
  explicit Link(std::uint16_t port) : socket_(client_context()) {
    socket_.connect({asio::ip::address_v4::loopback(), port});
    socket_.set_option(tcp::no_delay(true));
    socket_.non_blocking(true);
  }

  // `bytes` must outlast the link.
  void send(std::string_view bytes, std::size_t requests) {
    sent_at_.insert(sent_at_.end(), requests, nanoseconds_on(CLOCK_MONOTONIC));
    if (!bytes.empty()) unsent_.push_back(bytes);
    write();
  }

  // Reads and writes on all links, for one wait of at most `nanoseconds`. False if nothing happened.
  static bool pump(std::vector<Link>& links, double nanoseconds) {
    std::vector<pollfd> sockets;
    sockets.reserve(links.size());
    for (Link& link : links) {
      const auto events = static_cast<short>(link.unsent_.empty() ? POLLIN : POLLIN | POLLOUT);
      sockets.push_back({link.socket_.native_handle(), events, 0});
    }
    const auto whole = static_cast<long>(std::max(nanoseconds, 0.0));
    const timespec timeout{whole / 1000000000, whole % 1000000000};
    if (ppoll(sockets.data(), sockets.size(), &timeout, nullptr) == 0) return false;
    for (std::size_t index = 0; index < links.size(); ++index) {
      if (sockets[index].revents & POLLOUT) links[index].write();
      if (sockets[index].revents & ~POLLOUT) links[index].read();
    }
    return true;
  }

  static void await_all_replies(std::vector<Link>& links) {
    for (const Link& link : links) {
      while (link.round_trips_.size() < link.sent_at_.size()) {
        if (!pump(links, kPatience)) throw std::runtime_error("the server has stopped answering");
      }
    }
  }

  // Call when every request has its reply.
  std::vector<double> take_round_trips() {
    sent_at_.clear();
    return std::exchange(round_trips_, {});
  }

  // Counts the commands of every tick but the one that spawns.
  void count_replies(Counts& counts) const {
    std::size_t start = 0;
    for (const std::size_t end : frame_ends_) {
      const std::string_view frame = std::string_view(received_).substr(start, end - start);
      if (swarm::read_reply(Encoding::kProtobuf, frame).tick > 1)
        swarm::read_reply(Encoding::kProtobuf, frame, counting_into(counts));
      start = end;
    }
  }

  // Touches the memory now, so that no page fault falls in a round trip.
  void make_room(std::size_t bytes) {
    received_.resize(bytes);
    received_.clear();
  }

 private:
  void write() {
    while (!unsent_.empty()) {
      error_code error;
      unsent_.front().remove_prefix(socket_.write_some(asio::buffer(unsent_.front()), error));
      if (error == asio::error::would_block) return;
      if (error) throw boost::system::system_error(error, "cannot write to the server");
      if (unsent_.front().empty()) unsent_.pop_front();
    }
  }

  void read() {
    const std::span<char> room = frames_.prepare();
    error_code error;
    frames_.commit(socket_.read_some(asio::buffer(room.data(), room.size()), error));
    if (error && error != asio::error::would_block) {
      throw boost::system::system_error(error, "cannot read from the server");
    }
    const double now = nanoseconds_on(CLOCK_MONOTONIC);
    while (const std::optional<std::string_view> frame = frames_.next()) {
      round_trips_.push_back(now - sent_at_.at(round_trips_.size()));
      received_ += *frame;
      frame_ends_.push_back(received_.size());
    }
  }

  tcp::socket socket_;
  FrameReader frames_{INT32_MAX, Encoding::kProtobuf};
  std::deque<std::string_view> unsent_;
  std::vector<double> sent_at_;
  std::vector<double> round_trips_;
  std::string received_;
  std::vector<std::size_t> frame_ends_;
};

Traffic::Traffic(const TrafficShape& shape)
    : shape_(shape), skirmish_(shape.agents_each, shape.ticks), scripts_(shape.connections) {
  for (std::size_t connection = 0; connection < shape.connections; ++connection) {
    const auto for_every_world = [&](Request request, std::string& bytes) {
      for (std::size_t world = 0; world < shape.worlds_each; ++world) {
        request.world = fmt::format("match-{}-{}", connection, world);
        bytes += test::protobuf_request(request);
      }
    };
    Script& script = scripts_[connection];
    TickNumber tick = 1;
    for_every_world({.op = Op::kOpen, .fresh = true}, script.opening);
    for_every_world(
        {.op = Op::kTick, .tick = tick, .changes = skirmish_spawn_input(shape.agents_each, "skirmish")},
        script.opening);
    for (const TickInput& input : skirmish_.inputs()) {
      for_every_world({.op = Op::kTick, .tick = ++tick, .changes = input}, script.ticks.emplace_back());
    }
    for_every_world({.op = Op::kClose}, script.closing);
  }
}

std::vector<double> Traffic::play_against_server(std::uint16_t port) const {
  std::vector<Link> links;
  std::vector<double> round_trips = play(port, kProtobufPreamble, links);
  Counts counts, right = skirmish_.right_answer();
  for (const Link& link : links) link.count_replies(counts);
  for (auto& [action, count] : right) count *= shape_.connections * shape_.worlds_each;
  expect_counts("the server", counts, right);
  return round_trips;
}

std::vector<double> Traffic::play_against_echo() const {
  const Echo echo;
  std::vector<Link> links;
  return play(echo.port(), "", links);
}

std::vector<double> Traffic::play(std::uint16_t port, std::string_view greeting,
                                  std::vector<Link>& links) const {
  links.reserve(scripts_.size());
  for (const Script& script : scripts_) {
    Link& link = links.emplace_back(port);
    link.make_room(script.opening.size() + script.ticks.front().size() * shape_.ticks);
    link.send(greeting, 0);
    link.send(script.opening, 2 * shape_.worlds_each);
  }
  Link::await_all_replies(links);
  for (Link& link : links) link.take_round_trips();

  const double interval = 1e9 / shape_.hz / static_cast<double>(links.size());
  double due = nanoseconds_on(CLOCK_MONOTONIC);
  for (std::size_t tick = 0; tick < shape_.ticks; ++tick) {
    for (std::size_t index = 0; index < links.size(); ++index) {
      links[index].send(scripts_[index].ticks[tick], shape_.worlds_each);
      due += interval;
      do {
        Link::pump(links, due - nanoseconds_on(CLOCK_MONOTONIC));
      } while (nanoseconds_on(CLOCK_MONOTONIC) < due);
    }
  }
  Link::await_all_replies(links);

  std::vector<double> round_trips;
  for (std::size_t index = 0; index < links.size(); ++index) {
    const std::vector<double> own = links[index].take_round_trips();
    round_trips.insert(round_trips.end(), own.begin(), own.end());
    links[index].send(scripts_[index].closing, shape_.worlds_each);
  }
  Link::await_all_replies(links);
  return round_trips;
}

}  // namespace brainyard::bench

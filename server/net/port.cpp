#include "server/net/port.hpp"

#include <algorithm>
#include <boost/asio/executor_work_guard.hpp>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <unordered_map>

#include "base/threads/thread_role.hpp"
#include "server/net/socket_driver.hpp"

namespace brainyard {

// One thread and the connections that it drives.
struct PortLane {
  asio::io_context events{1};
  asio::executor_work_guard<NetExecutor> keeps_running{events.get_executor()};
  std::unordered_map<const SocketDriver*, std::shared_ptr<SocketDriver>> drivers;
  std::atomic<std::size_t> load = 0;
  std::thread thread;
};

struct PortState {
  explicit PortState(PortSetup given)
      : commons{std::move(given)},
        lanes(commons.setup.threads),
        acceptor(lanes[0].events.get_executor()),
        pause(lanes[0].events.get_executor()) {}

  void listen();
  void accept();
  void accept_later();
  void welcome(NetSocket socket, PortLane& lane);
  void note_closed(PortLane& lane, bool served);
  void for_each_driver(void (SocketDriver::*step)());

  PortCommons commons;
  std::vector<PortLane> lanes;
  NetAcceptor acceptor;  // On the first lane.
  NetTimer pause;
  Address address;
  bool started = false;

  std::mutex mutex;
  std::condition_variable one_closed;
  std::uint64_t served = 0;
  PortCounts counts;
};

namespace {

template <int Name>
using TcpOption = asio::detail::socket_option::integer<IPPROTO_TCP, Name>;

void tune(NetSocket& socket) {
  NetError ignored;
  socket.set_option(Tcp::no_delay(true), ignored);
  // A peer whose machine has vanished is noticed after about a minute.
  socket.set_option(asio::socket_base::keep_alive(true), ignored);
  socket.set_option(TcpOption<TCP_KEEPIDLE>(30), ignored);
  socket.set_option(TcpOption<TCP_KEEPINTVL>(10), ignored);
  socket.set_option(TcpOption<TCP_KEEPCNT>(3), ignored);
}

void run_lane(PortLane& lane, PortCommons& commons) {
  set_thread_role(commons.setup.name, ThreadRole::kPrompt);
  while (!lane.events.stopped()) {
    try {
      lane.events.run();
    } catch (const std::exception& error) {
      commons.log.write(LogLevel::kError, error.what(), {{"port", commons.setup.name}});
    }
  }
}

}  // namespace

void PortState::listen() {
  const PortSetup& setup = commons.setup;
  try {
    const Tcp::endpoint endpoint = endpoint_of(setup.address, acceptor.get_executor());
    if (!setup.loopback_only.empty() && !endpoint.address().is_loopback())
      throw UsageError(setup.loopback_only);
    address = listen_on(acceptor, endpoint);
  } catch (const boost::system::system_error& error) {
    const std::string message =
        fmt::format("cannot listen on {}: {}", to_string(setup.address), error.code().message());
    if (error.code() == asio::error::address_in_use) throw AddressTaken(message);
    throw std::runtime_error(message);
  }
}

void PortState::accept() {
  if (!acceptor.is_open()) return;
  if (const std::lock_guard lock(mutex); counts.open >= commons.setup.most_open) return accept_later();
  PortLane& lane = *std::min_element(lanes.begin(), lanes.end(),
                                     [](const PortLane& a, const PortLane& b) { return a.load < b.load; });
  acceptor.async_accept(lane.events.get_executor(), [this, &lane](const NetError& error, NetSocket socket) {
    if (!acceptor.is_open()) return;
    if (!error) {
      asio::post(acceptor.get_executor(), [this] { accept(); });
      return welcome(std::move(socket), lane);
    }
    commons.log.write(LogLevel::kError, "cannot accept connections: " + error.message(),
                      {{"port", commons.setup.name}});
    accept_later();
    const std::lock_guard lock(mutex);
    ++counts.failed_accepts;
  });
}

void PortState::accept_later() {
  pause.expires_after(kAcceptPause);
  pause.async_wait([this](const NetError&) { accept(); });
}

void PortState::welcome(NetSocket socket, PortLane& lane) {
  tune(socket);
  NetError ignored;
  Arrival arrival{static_cast<std::size_t>(&lane - lanes.data()),
                  to_string(address_of(socket.remote_endpoint(ignored)))};
  {
    const std::lock_guard lock(mutex);
    arrival.has_room = served < commons.setup.most_served;
    ++(arrival.has_room ? served : counts.turned_away);
    ++counts.accepted;
    ++counts.open;
  }
  ++lane.load;
  if (!arrival.has_room) {
    commons.log.write(LogLevel::kWarn,
                      fmt::format("at the limit of {} connections", commons.setup.most_served),
                      {{"port", commons.setup.name}, {"peer", arrival.peer}});
  }
  const auto closed = [this, &lane, served = arrival.has_room](SocketDriver& driver) {
    lane.drivers.erase(&driver);
    note_closed(lane, served);
  };
  auto driver = std::make_shared<SocketDriver>(std::move(socket), arrival, commons, closed);
  asio::post(lane.events, [&lane, driver = std::move(driver)] {
    lane.drivers.emplace(driver.get(), driver);
    driver->start();
  });
}

void PortState::note_closed(PortLane& lane, bool was_served) {
  --lane.load;
  const std::lock_guard lock(mutex);
  if (was_served) --served;
  --counts.open;
  one_closed.notify_all();
}

// By way of the first lane, so that it reaches every connection that has been accepted.
void PortState::for_each_driver(void (SocketDriver::*step)()) {
  asio::post(lanes[0].events, [this, step] {
    NetError ignored;
    acceptor.close(ignored);
    for (PortLane& lane : lanes) {
      asio::post(lane.events, [&lane, step] {
        const auto drivers = lane.drivers;  // A step may remove its driver.
        for (const auto& entry : drivers) (*entry.second.*step)();
        if (step == &SocketDriver::close) lane.keeps_running.reset();
      });
    }
  });
}

Port::Port(PortSetup setup) : state_(std::make_unique<PortState>(std::move(setup))) {
  if (!state_->commons.setup.address.host.empty()) state_->listen();
}

Port::~Port() { stop(); }

void Port::start() {
  PortState& port = *state_;
  port.accept();
  port.started = true;
  for (PortLane& lane : port.lanes)
    lane.thread = std::thread([&lane, &port] { run_lane(lane, port.commons); });
}

void Port::stop() {
  PortState& port = *state_;
  if (!std::exchange(port.started, false)) return;
  port.for_each_driver(&SocketDriver::wind_up);
  {
    std::unique_lock lock(port.mutex);
    port.one_closed.wait_for(lock, duration_of(port.commons.setup.shutdown_timeout),
                             [&port] { return port.counts.open == 0; });
  }
  port.for_each_driver(&SocketDriver::close);
  for (PortLane& lane : port.lanes) {
    if (lane.thread.joinable()) lane.thread.join();
  }
}

Address Port::address() const { return state_->address; }

PortCounts Port::counts() const {
  const std::lock_guard lock(state_->mutex);
  PortCounts counts = state_->counts;
  counts.timed_out = state_->commons.timed_out;
  counts.failed_handshakes = state_->commons.failed_handshakes;
  return counts;
}

}  // namespace brainyard

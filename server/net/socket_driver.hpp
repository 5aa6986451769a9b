// Drives one conversation over one socket. Only port.cpp includes this.
#pragma once

#include <atomic>
#include <boost/asio/post.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <optional>

#include "base/log/log.hpp"
#include "base/net/sockets.hpp"
#include "server/net/port.hpp"

namespace brainyard {

// What the connections of a port share.
struct PortCommons {
  PortSetup setup;
  LimitedLog log{1, 10};
  std::atomic<std::uint64_t> timed_out = 0;
  std::atomic<std::uint64_t> failed_handshakes = 0;
};

// Everything but wake() runs on the socket's one thread.
class SocketDriver : public std::enable_shared_from_this<SocketDriver> {
 public:
  SocketDriver(NetSocket socket, Arrival arrival, PortCommons& port,
               std::function<void(SocketDriver&)> closed)
      : socket_(std::move(socket)),
        executor_(socket_.get_executor()),
        timer_(executor_),
        arrival_(std::move(arrival)),
        port_(port),
        closed_(std::move(closed)) {}

  void start() {
    guarded([this] {
      conversation_ = port_.setup.converse(arrival_);
      conversation_->start([this] { wake(); });
      watch_deadline();
      const std::shared_ptr<ssl_ctx_st> context = port_.setup.tls ? port_.setup.tls() : nullptr;
      if (context) return shake_hands(*context);
      stage_ = Stage::kTalking;
      pump();
    });
  }

  void wind_up() {
    if (stage_ == Stage::kShakingHands) return close();
    winding_up_ = true;
    if (stage_ == Stage::kTalking) conversation_->wind_up();
    guarded([this] { pump(); });
  }

  void close() {
    if (std::exchange(stage_, Stage::kClosed) == Stage::kClosed) return;
    const auto self = shared_from_this();
    if (conversation_) conversation_->close();
    NetError ignored;
    socket_.close(ignored);
    timer_.cancel();
    closed_(*this);
  }

 private:
  enum class Stage : std::uint8_t { kShakingHands, kTalking, kFlushing, kParting, kClosed };

  // One system call copies no more than this, so that a bulky connection cannot hold up its neighbours.
  static constexpr std::size_t kMostAtOnce = 128 << 10;
  static constexpr Duration kPartingTime = std::chrono::seconds(2);
  static constexpr Duration kBriefWait = std::chrono::milliseconds(250);

  template <class Step>
  void guarded(const Step& step) {
    try {
      step();
    } catch (const std::exception& error) {
      report(std::string("closing a connection: ") + error.what());
      close();
    }
  }

  // A completion handler that keeps this alive, and does nothing once it has closed.
  template <class... Results>
  auto then(void (SocketDriver::*step)(Results...)) {
    return [self = shared_from_this(), step](Results... results) {
      if (self->stage_ != Stage::kClosed) self->guarded([&] { (*self.*step)(results...); });
    };
  }

  void wake() {
    if (!woken_.exchange(true)) asio::post(executor_, then(&SocketDriver::on_woken));
  }

  void on_woken() {
    woken_ = false;
    pump();
  }

  void shake_hands(ssl_ctx_st& context) {
    SSL* session = SSL_new(&context);
    if (!session) throw std::bad_alloc();
    tls_.emplace(socket_, session);
    tls_->async_handshake(asio::ssl::stream_base::server, then(&SocketDriver::on_handshake));
  }

  void on_handshake(const NetError& error) {
    if (!error) {
      stage_ = Stage::kTalking;
      return pump();
    }
    // A load balancer's probe connects and leaves.
    if (!is_end(error)) {
      ++port_.failed_handshakes;
      report("a TLS handshake failed: " + error.message());
    }
    close();
  }

  void pump() {
    using Next = Conversation::Next;
    if (stage_ != Stage::kTalking && stage_ != Stage::kFlushing) return;
    const bool may_advance =
        stage_ == Stage::kTalking && (!reading_ || winding_up_ || conversation_->hanging_up());
    const Next next = may_advance ? conversation_->advance() : Next::kWait;
    if (!writing_ && conversation_->take_output(output_)) {
      sent_ = 0;
      write();
    }
    if (next == Next::kRead) read();
    if (next == Next::kAgain) wake();
    if (next == Next::kEnd) stage_ = Stage::kFlushing;
    if (stage_ == Stage::kFlushing && !writing_) part();
  }

  void read() {
    reading_ = true;
    const std::span<char> room = conversation_->prepare();
    const auto buffer = asio::buffer(room.data(), std::min(room.size(), kMostAtOnce));
    if (tls_) return tls_->async_read_some(buffer, then(&SocketDriver::on_read));
    socket_.async_read_some(buffer, then(&SocketDriver::on_read));
  }

  void on_read(const NetError& error, std::size_t bytes) {
    reading_ = false;
    if (stage_ == Stage::kParting) return discard_input(error, bytes);
    if (error && !is_end(error)) return close();
    last_active_ = SteadyClock::now();
    if (error) {
      conversation_->finish();
    } else {
      conversation_->commit(bytes);
    }
    pump();
  }

  void write() {
    writing_ = true;
    const auto buffer = asio::buffer(output_.data() + sent_, std::min(output_.size() - sent_, kMostAtOnce));
    if (tls_) return tls_->async_write_some(buffer, then(&SocketDriver::on_written));
    socket_.async_write_some(buffer, then(&SocketDriver::on_written));
  }

  void on_written(const NetError& error, std::size_t bytes) {
    if (error) return close();
    last_active_ = SteadyClock::now();
    sent_ += bytes;
    if (sent_ < output_.size()) return write();
    writing_ = false;
    pump();
  }

  // Closing a socket that has unread input resets it, and the peer may then lose the last reply. So this
  // says that it has finished, and reads on for a while.
  void part() {
    stage_ = Stage::kParting;
    last_active_ = SteadyClock::now();
    watch_deadline();
    if (!tls_) return on_goodbye_sent({});
    SSL_set_shutdown(tls_->native_handle(), SSL_RECEIVED_SHUTDOWN);  // Do not wait for the peer's goodbye.
    tls_->async_shutdown(then(&SocketDriver::on_goodbye_sent));
  }

  void on_goodbye_sent(const NetError& /*error*/) {
    NetError error;
    socket_.shutdown(NetSocket::shutdown_send, error);
    discard_input(error, 0);
  }

  void discard_input(const NetError& error, std::size_t /*bytes*/) {
    if (error) return close();
    if (std::exchange(reading_, true)) return;
    output_.resize(kMostAtOnce / 8);
    socket_.async_read_some(asio::buffer(output_), then(&SocketDriver::on_read));
  }

  bool on_probation() const {
    return stage_ == Stage::kShakingHands ||
           (stage_ == Stage::kTalking && !winding_up_ && !conversation_->established());
  }

  Instant deadline() const {
    const PortSetup& setup = port_.setup;
    if (stage_ == Stage::kParting)
      return last_active_ + (winding_up_ || !arrival_.has_room ? kBriefWait : kPartingTime);
    if (on_probation())
      return began_ + (arrival_.has_room ? duration_of(setup.handshake_timeout) : kBriefWait);
    return setup.idle_timeout > 0 ? last_active_ + duration_of(setup.idle_timeout) : Instant::max();
  }

  // Traffic only moves `last_active_`; the timer finds that out when it fires, which is far cheaper.
  void watch_deadline() {
    Instant next = deadline();
    if (port_.setup.idle_timeout > 0)
      next = std::min(next, SteadyClock::now() + duration_of(port_.setup.idle_timeout));
    timer_.expires_at(next);
    timer_.async_wait(then(&SocketDriver::on_timer));
  }

  void on_timer(const NetError& error) {
    if (error) return;
    if (stage_ == Stage::kTalking && conversation_->working()) last_active_ = SteadyClock::now();
    if (SteadyClock::now() < deadline()) return watch_deadline();
    if (stage_ == Stage::kParting) return close();
    const bool unproven = on_probation();
    if (arrival_.has_room) {
      ++port_.timed_out;
      report(unproven ? "closing a connection that passed --handshake-timeout"
                      : "closing a connection that passed --idle-timeout");
    }
    if (!unproven) return close();
    wind_up();
    if (stage_ != Stage::kClosed) watch_deadline();
  }

  static bool is_end(const NetError& error) {
    return error == asio::error::eof || error == asio::ssl::error::stream_truncated;
  }

  void report(const std::string& message) {
    port_.log.write(LogLevel::kWarn, message, {{"port", port_.setup.name}, {"peer", arrival_.peer}});
  }

  NetSocket socket_;
  const NetExecutor executor_;
  NetTimer timer_;
  std::optional<asio::ssl::stream<NetSocket&>> tls_;
  const Arrival arrival_;
  PortCommons& port_;
  const std::function<void(SocketDriver&)> closed_;
  std::shared_ptr<Conversation> conversation_;

  std::string output_;
  std::size_t sent_ = 0;
  const Instant began_ = SteadyClock::now();
  Instant last_active_ = began_;
  Stage stage_ = Stage::kShakingHands;
  bool reading_ = false;
  bool writing_ = false;
  bool winding_up_ = false;
  std::atomic<bool> woken_ = false;
};

}  // namespace brainyard

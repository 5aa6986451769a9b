// One game's connection, apart from its socket: it cuts bytes into requests, hands them to their worlds,
// gathers the replies, and stops taking requests while the game is not reading.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <set>

#include "proto/codec.hpp"
#include "proto/frame_reader.hpp"
#include "server/net/conversation.hpp"
#include "server/session/outbox.hpp"
#include "server/session/world_order.hpp"
#include "server/worlds/game_connection.hpp"

namespace brainyard {

class Mailboxes;
class WorkerPool;
class WorldHost;
struct HostSetup;

struct SessionOptions {
  std::string peer;  // For the log.
  // Judges the token of a `hello`. Without it, no `hello` is needed.
  std::function<bool(std::string_view)> accepts_token;
  std::optional<Encoding> encoding;
  // The one reply of a session that the server has no room for.
  std::optional<Refusal> turned_away;
};

class Session final : public Conversation, public GameConnection {
 public:
  // `driver` is the context of the network thread that will call the Conversation methods.
  Session(WorldHost& host, ThreadContext& driver, SessionOptions options);

  void start(std::function<void()> wake) override;
  std::span<char> prepare() override { return reader_.prepare(); }
  void commit(std::size_t bytes) override;
  void finish() override;
  void wind_up() override { input_ended_ = true; }
  bool hanging_up() const override { return hanging_up_; }
  Next advance() override;
  bool take_output(std::string& buffer) override;
  void close() override;
  bool established() const override { return authorized_; }
  bool working() const override;

  void reply(const Reply& reply, ThreadContext& context) override;
  std::size_t reply(const CommandsReply& reply, ThreadContext& context) override;
  void work_done(QueuedWork& work, ThreadContext& context) override;
  bool listening() const override;
  bool stalls(const std::string& world) override;
  void hang_up() override;
  const std::string& peer() const override { return options_.peer; }

  std::uint64_t refusals() const { return refusals_; }

 private:
  using Lock = std::unique_lock<std::mutex>;

  Next advance_without_frame();
  Next advance_to_end();
  bool may_take_request();
  void take_on_worker(std::string_view frame);
  void take(std::string_view frame, bool may_answer_inline, ThreadContext& context);
  std::optional<Refusal> decode(std::string_view frame, Request& request) const;
  bool answer_inline(Request& request, std::size_t bytes);
  void greet(const Request& hello, ThreadContext& context);
  void queue(QueuedWork work, ThreadContext& context);
  void end_with(Reply farewell);
  std::string blank_buffer();
  void send(std::string frames, const ThreadContext& context);
  bool congested() const;
  void wake_if_waiting();

  const HostSetup& setup_;
  Mailboxes& mailboxes_;
  WorkerPool& workers_;
  ThreadContext& driver_;
  const SessionOptions options_;
  std::atomic<Encoding> encoding_ = Encoding::kJson;
  std::atomic<bool> authorized_;
  std::atomic<bool> ending_ = false;
  std::atomic<bool> hanging_up_ = false;
  std::atomic<std::uint64_t> refusals_ = 0;

  WorldOrder world_order_;  // The driver's alone.
  // The driver's, but lent to a worker while `decoding_`.
  FrameReader reader_;
  std::unique_ptr<Request> request_;
  bool input_ended_ = false;

  mutable std::mutex mutex_;
  std::function<void()> wake_;
  Outbox outbox_;
  std::unique_ptr<Request> spare_request_;
  std::optional<Reply> farewell_;
  std::set<std::string> stalled_;  // Worlds whose queues wait for the game to read.
  std::uint64_t queued_requests_ = 0;
  std::uint64_t queued_bytes_ = 0;
  bool decoding_ = false;
  bool waiting_ = false;  // The driver was told to wait.
  bool ended_ = false;
  bool closed_ = false;
};

}  // namespace brainyard

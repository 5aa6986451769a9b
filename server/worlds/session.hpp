// One game's connection, apart from its socket: it cuts bytes into requests, hands them to their worlds,
// gathers the replies, and stops taking requests while the game is not reading.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <set>

#include "proto/codec.hpp"
#include "proto/frame_reader.hpp"
#include "server/net/conversation.hpp"
#include "server/worlds/outbox.hpp"
#include "server/worlds/worker_pool.hpp"
#include "server/worlds/world_order.hpp"

namespace brainyard {

class WorldHost;
struct QueuedWork;

struct SessionOptions {
  std::string peer;  // For the log.
  // Judges the token of a `hello`. Without it, no `hello` is needed.
  std::function<bool(std::string_view)> accepts_token;
  std::optional<Encoding> encoding;
  // The one reply of a session that the server has no room for.
  std::optional<Refusal> turned_away;
};

class Session final : public Conversation, public Task, public std::enable_shared_from_this<Session> {
 public:
  // `driver` is the context of the thread that will drive it.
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

  // The rest is for worlds, on any thread.
  void reply(const Reply& reply, ThreadContext& context);
  // Gives the encoded size.
  std::size_t reply(const CommandsReply& reply, ThreadContext& context);
  // Decodes one of this session's frames.
  std::optional<Refusal> decode(std::string_view frame, Request& request) const;
  // A request that went to a world's queue has been answered.
  void work_done(QueuedWork& work, ThreadContext& context);

  // On its driver: whether that thread serves no other connection, and this one only one world.
  bool has_driver_to_itself() const;
  // Whether more output would be read soon.
  bool listening() const;
  // True if too much output waits. The world's queue is then resumed when that has changed.
  bool stalls(const std::string& world);
  // The worlds that it holds are told when it closes. False if it already has.
  bool hold(const std::string& world);
  void let_go(const std::string& world);
  // The server has stopped serving a world that this held. Until it is opened again, its requests get `why`.
  void give_up(const std::string& world, Refusal why);
  Refusal why_absent(const std::string& world, Refusal otherwise) const;
  // Answers the requests in hand, and closes.
  void hang_up();

  const std::string& peer() const { return options_.peer; }
  std::uint64_t refusals() const { return refusals_; }

 private:
  using Lock = std::unique_lock<std::mutex>;

  // Decodes the large frame, on a worker.
  void run(ThreadContext& context) noexcept override;

  Next advance_without_frame();
  Next advance_to_end();
  bool may_take_request();
  bool hand_over_undecoded(std::string_view frame);
  void take(std::string_view frame, ThreadContext& context);
  bool answer_here(Request& request, std::size_t bytes);
  void greet(const Request& hello, ThreadContext& context);
  void post(const Route& route, QueuedWork& work, ThreadContext& context);
  void end_with(Reply farewell);
  std::string blank_buffer();
  void send(std::string frames, const ThreadContext& context);
  bool congested() const;
  void wake_if_waiting();

  WorldHost& host_;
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
  std::string_view large_frame_;
  std::unique_ptr<Request> request_;
  bool input_ended_ = false;

  mutable std::mutex mutex_;
  std::function<void()> wake_;
  Outbox outbox_;
  std::unique_ptr<Request> spare_request_;
  std::optional<Reply> farewell_;
  std::set<std::string> held_;
  std::map<std::string, Refusal> given_up_;
  std::set<std::string> stalled_;
  std::uint64_t queued_requests_ = 0;
  std::uint64_t queued_bytes_ = 0;
  bool decoding_ = false;
  bool waiting_ = false;  // The driver was told to wait.
  bool ended_ = false;
  bool closed_ = false;
};

}  // namespace brainyard

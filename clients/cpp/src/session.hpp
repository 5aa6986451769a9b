// Keeps one world open on a server: connects again, follows `moved`, and resends what the server lacks.
#pragma once

#include <random>

#include "clients/cpp/src/backend.hpp"
#include "clients/cpp/src/socket.hpp"

namespace brainyard::game {

class Session : public Backend {
 public:
  Session(std::string_view world, const Options& options);

  void send_tick(TickToSend tick) override;
  void send_request(std::uint64_t ref, std::string op) override;
  void begin_poll() override;
  Reply* next() override;
  void wait(std::chrono::milliseconds longest) override;
  void close() override;

 private:
  using Clock = std::chrono::steady_clock;

  struct Request {
    std::uint64_t ref;
    std::uint64_t after_tick;
    std::string op;
    bool sent = false;
  };

  template <class Work>
  void guarded(Work work);
  void connect();
  void hang_up();
  void retry(const std::string& cause);
  void fail(Notice cause);

  template <class Write>
  void add_frame(Write write);
  void add_greeting();
  void add_opening();
  bool add_next_frame();
  void flush();
  std::optional<std::string_view> next_frame();
  bool is_owed_a_reply() const;

  // Each tells whether the reply is for the game.
  bool accept();
  bool accept_commands(const ReplyPart& part);
  bool accept_refusal(const ReplyPart& part);
  bool accept_answer(std::uint64_t ref);
  void accept_opened(const ReplyPart& part);
  void trim_kept();

  std::string world_;
  Options options_;
  bool closed_ = false;

  // Finding a server.
  std::size_t turn_ = 0;
  std::string address_;
  std::string moved_to_;
  bool following_ = false;  // This connection is to an address from `moved`.
  // Whether such an address must have a certificate for its own host, and not for the one that led to it.
  bool moved_has_own_name_ = false;
  bool outage_reported_ = false;
  std::chrono::milliseconds pause_{0};
  Clock::time_point retry_at_;
  std::minstd_rand jitter_;

  // One connection.
  std::optional<Socket> socket_;
  bool greeted_ = false;
  bool cannot_write_ = false;
  bool bulk_forms_ = false;
  Clock::time_point heard_at_;
  std::size_t replies_owed_ = 0;
  std::string out_;
  std::size_t written_ = 0;
  std::string in_;
  std::size_t in_begin_ = 0;
  std::size_t in_end_ = 0;
  std::size_t read_in_poll_ = 0;
  std::size_t written_in_poll_ = 0;
  std::uint64_t next_to_write_ = 0;
  Reply reply_;

  // The world.
  std::optional<std::uint64_t> epoch_;
  std::deque<TickToSend> kept_;  // Up to last_tick, with no gaps.
  std::size_t answered_bytes_ = 0;
  std::uint64_t answered_ = 0;
  std::uint64_t durable_ = 0;
  std::uint64_t dropped_too_soon_ = 0;  // The last such tick, until it is durable.
  std::deque<Request> requests_;
};

}  // namespace brainyard::game

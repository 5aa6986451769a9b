#include "server/session/session.hpp"

#include <fmt/core.h>

#include "base/settings/program_version.hpp"
#include "server/worlds/mailbox.hpp"
#include "server/worlds/world_host.hpp"

namespace brainyard {
namespace {

// How long one session may keep its driver from the others.
constexpr Duration kDriverTurn = std::chrono::microseconds(250);
// With this much still unread at the end of a turn, requests are queued, so that all workers share them.
constexpr std::size_t kBacklogBytes = 16 << 10;
// A larger frame is decoded on a worker. This holds a tick of skirmish for 10,000 agents, which runs inline.
constexpr std::size_t kInlineFrameBytes = 256 << 10;
// A larger request, if it is queued, is a long task.
constexpr std::size_t kSmallFrameBytes = 32 << 10;
// What a peer may send before it has shown a token.
constexpr std::size_t kStrangerBytes = 16 << 10;

Refusal unauthorized(std::string message) { return {RefusalCode::kUnauthorized, std::move(message)}; }
Refusal hello_needed() { return unauthorized("this server needs a hello with its token first"); }

Welcome welcome(const HostSetup& setup) {
  const HostOptions& own = setup.options;
  const Limits& engine = setup.limits;
  return {kProtocolVersion,
          fmt::format("brainyard {}", program_version()),
          {{"frame_bytes", own.frame_bytes},
           {"value_depth", engine.value_depth},
           {"blackboard_bytes", engine.blackboard_bytes},
           {"agent_commands", engine.agent_commands},
           {"agent_events", engine.agent_events},
           {"agent_steps", engine.agent_steps},
           {"reply_errors", engine.reply_errors},
           {"shared_bytes", engine.shared_bytes},
           {"entities", engine.entities},
           {"agents", own.agents},
           {"worlds", own.worlds},
           {"connections", setup.connections},
           {"kept_replies", own.kept_replies},
           {"kept_bytes", own.kept_bytes},
           {"export_bytes", own.export_bytes},
           {"update_bytes", own.update_bytes}}};
}

}  // namespace

Session::Session(WorldHost& host, ThreadContext& driver, SessionOptions options)
    : setup_(host.setup()),
      mailboxes_(host.mailboxes()),
      workers_(host.threads().workers),
      driver_(driver),
      options_(std::move(options)),
      authorized_(!options_.accepts_token && !options_.turned_away),
      reader_(setup_.options.frame_bytes, options_.encoding) {
  if (options_.turned_away) farewell_ = Reply{{}, "", *options_.turned_away};
}

void Session::start(std::function<void()> wake) {
  const Lock lock(mutex_);
  wake_ = std::move(wake);
}

void Session::commit(std::size_t bytes) {
  reader_.commit(bytes);
  driver_.counters.add(Count::kBytesReceived, static_cast<std::int64_t>(bytes));
}

void Session::finish() {
  reader_.finish();
  input_ended_ = true;
}

Conversation::Next Session::advance() {
  const Instant turn_ends = SteadyClock::now() + kDriverTurn;
  bool backlog = false;
  while (!ending_) {
    if (!may_take_request()) return Next::kWait;
    if (ending_) break;  // A worker may have ended it, with the frame that it was decoding.
    const std::optional<std::string_view> frame = reader_.next();
    encoding_.store(reader_.encoding(), std::memory_order_relaxed);
    if (!frame) return advance_without_frame();
    if (options_.turned_away) break;

    if (frame->size() > kInlineFrameBytes) {
      take_on_worker(*frame);
      continue;
    }
    take(*frame, !backlog, driver_);
    if (!backlog && reader_.buffered() > 0 && SteadyClock::now() > turn_ends) {
      backlog = authorized_ && workers_.size() > 1 && reader_.buffered() >= kBacklogBytes;
      if (!backlog) return Next::kAgain;
    }
  }
  ending_ = true;
  return advance_to_end();
}

Conversation::Next Session::advance_without_frame() {
  if (reader_.failure()) {
    end_with({{}, "", *reader_.failure()});
  } else if (!authorized_ && reader_.buffered() > kStrangerBytes) {
    end_with({{}, "", hello_needed()});
  } else if (!input_ended_) {
    return Next::kRead;
  }
  ending_ = true;
  return advance_to_end();
}

Conversation::Next Session::advance_to_end() {
  Lock lock(mutex_);
  if (decoding_ || queued_requests_ > 0) {
    waiting_ = true;
    return Next::kWait;
  }
  ended_ = true;
  const std::optional<Reply> farewell = std::exchange(farewell_, std::nullopt);
  lock.unlock();
  if (farewell) reply(*farewell, driver_);
  return Next::kEnd;
}

bool Session::may_take_request() {
  const HostOptions& limits = setup_.options;
  const Lock lock(mutex_);
  waiting_ = decoding_ || congested() || queued_requests_ >= limits.queued_requests ||
             (queued_requests_ > 1 && queued_bytes_ >= limits.queued_bytes);
  return !waiting_;
}

void Session::take_on_worker(std::string_view frame) {
  const auto task = [this, alive = shared_from_this(), frame](Worker& worker) {
    try {
      take(frame, false, ThreadContext::of(worker));
    } catch (const std::exception& error) {
      end_with({{}, "", Refusal{RefusalCode::kUnavailable, error.what()}});
    }
    const Lock lock(mutex_);
    decoding_ = false;
    wake_if_waiting();
  };
  {
    const Lock lock(mutex_);
    decoding_ = true;
  }
  workers_.submit(task, TaskLength::kLong);
}

std::optional<Refusal> Session::decode(std::string_view frame, Request& request) const {
  try {
    return decode_request(encoding_.load(std::memory_order_relaxed), frame, setup_.wire_limits(), request);
  } catch (const std::bad_alloc&) {
    request = {};
    return Refusal{RefusalCode::kLimit, "the server has too little memory for this request"};
  }
}

void Session::take(std::string_view frame, bool may_answer_inline, ThreadContext& context) {
  if (!request_) {
    const Lock lock(mutex_);
    request_ = spare_request_ ? std::move(spare_request_) : std::make_unique<Request>();
  }
  Request& request = *request_;
  std::optional<Refusal> refusal = decode(frame, request);
  if (!refusal && request.op == Op::kHello) return greet(request, context);
  if (!authorized_) return end_with({request.ref, "", hello_needed()});
  if (!refusal && request.op == Op::kPing) return reply({request.ref, "", Pong{}}, context);

  if (!refusal && may_answer_inline && answer_inline(request, frame.size())) return;
  // A refusal queues too, so that it does not overtake the world's earlier replies.
  queue({.from = shared_from_this(),
         .request = std::move(request_),
         .refusal = std::move(refusal),
         .bytes = frame.size(),
         .brief = frame.size() <= kSmallFrameBytes},
        context);
}

bool Session::answer_inline(Request& request, std::size_t bytes) {
  if (request.op != Op::kTick) {
    const std::shared_ptr<Mailbox> mailbox = mailboxes_.find(request.world, request.op == Op::kOpen);
    return mailbox && mailbox->answer_inline(*this, request, bytes, driver_);
  }
  WorldOrder::Turn& turn = world_order_.begin_turn(request.world);
  if (turn.mailbox && turn.mailbox->answer_inline(*this, request, bytes, driver_)) return true;

  // The world is busy or heavy; or it is new here, or was closed and made again.
  const std::shared_ptr<Mailbox> before = std::exchange(turn.mailbox, mailboxes_.find(request.world));
  const bool answered =
      turn.mailbox && turn.mailbox != before && turn.mailbox->answer_inline(*this, request, bytes, driver_);
  if (world_order_.size() > 2 * held.size()) world_order_.clear();  // Most of its worlds have gone.
  return answered;
}

void Session::greet(const Request& hello, ThreadContext& context) {
  if (options_.accepts_token && !options_.accepts_token(hello.token)) {
    return end_with({hello.ref, "", unauthorized("the token is missing or wrong")});
  }
  if (hello.v != kProtocolVersion) {
    const std::string message =
        fmt::format("this server speaks version {}, not {}", kProtocolVersion, hello.v);
    return reply({hello.ref, "", Refusal{RefusalCode::kBadMessage, message}}, context);
  }
  authorized_ = true;
  reply({hello.ref, "", welcome(setup_)}, context);
}

void Session::queue(QueuedWork work, ThreadContext& context) {
  {
    const Lock lock(mutex_);
    ++queued_requests_;
    queued_bytes_ += work.bytes;
  }
  context.counters.add(Count::kRequestsQueued);
  const Request& request = *work.request;
  if (mailboxes_.post(request.world, work, !work.refusal && request.op == Op::kOpen)) return;
  reply({request.ref, request.world,
         work.refusal.value_or(held.why_absent(request.world, unknown_world(request.world)))},
        context);
  work_done(work, context);
}

void Session::work_done(QueuedWork& work, ThreadContext& context) {
  context.counters.add(Count::kRequestsQueued, -1);
  const Lock lock(mutex_);
  --queued_requests_;
  queued_bytes_ -= work.bytes;
  if (!spare_request_) spare_request_ = std::move(work.request);
  wake_if_waiting();
}

void Session::end_with(Reply farewell) {
  const Refusal& refusal = std::get<Refusal>(farewell.body);
  static LimitedLog log(1, 10);
  log.write(LogLevel::kWarn, "closing a connection: " + refusal.message, {{"peer", peer()}});
  const Lock lock(mutex_);
  if (!farewell_) farewell_ = std::move(farewell);
  ending_ = true;
}

void Session::reply(const Reply& reply, ThreadContext& context) {
  if (const auto* refusal = std::get_if<Refusal>(&reply.body)) {
    context.counters.add_refusal(refusal->code);
    ++refusals_;
  }
  std::string frames = blank_buffer();
  encode_reply(encoding_.load(std::memory_order_relaxed), reply, setup_.wire_limits(), frames);
  send(std::move(frames), context);
}

std::size_t Session::reply(const CommandsReply& reply, ThreadContext& context) {
  std::string frames = blank_buffer();
  encode_commands(encoding_.load(std::memory_order_relaxed), reply, setup_.wire_limits(), frames);
  const std::size_t bytes = frames.size();
  send(std::move(frames), context);
  return bytes;
}

std::string Session::blank_buffer() {
  const Lock lock(mutex_);
  return outbox_.blank();
}

void Session::send(std::string frames, const ThreadContext& context) {
  const Lock lock(mutex_);
  if (closed_) return;
  const bool first = outbox_.bytes() == 0;
  outbox_.push(std::move(frames));
  // The driver looks for output after each advance, and after each write.
  if (first && &context != &driver_) wake_();
}

bool Session::take_output(std::string& buffer) {
  Lock lock(mutex_);
  if (!outbox_.pop(buffer)) return false;
  driver_.counters.add(Count::kBytesSent, static_cast<std::int64_t>(buffer.size()));
  if (congested()) return true;
  wake_if_waiting();
  const std::set<std::string> stalled = std::exchange(stalled_, {});
  lock.unlock();
  for (const std::string& world : stalled) mailboxes_.resume(world);
  return true;
}

void Session::close() {
  world_order_.clear();
  Lock lock(mutex_);
  closed_ = true;
  wake_ = nullptr;
  outbox_ = {};
  const std::set<std::string> stalled = std::exchange(stalled_, {});
  lock.unlock();
  for (const std::string& world : stalled) mailboxes_.resume(world);
  for (const std::string& world : held.close()) mailboxes_.holder_left(world, shared_from_this());
}

bool Session::working() const {
  const Lock lock(mutex_);
  return decoding_ || (queued_requests_ > 0 && !congested());
}

bool Session::listening() const {
  const Lock lock(mutex_);
  return !closed_ && !ended_ && !congested();
}

bool Session::stalls(const std::string& world) {
  const Lock lock(mutex_);
  if (congested()) stalled_.insert(world);
  return congested();
}

void Session::hang_up() {
  const Lock lock(mutex_);
  ending_ = true;
  hanging_up_ = true;
  if (!closed_) wake_();
}

bool Session::congested() const { return outbox_.bytes() > setup_.options.unsent_bytes; }

void Session::wake_if_waiting() {
  if (std::exchange(waiting_, false) && !closed_) wake_();
}

}  // namespace brainyard

#include "server/worlds/session.hpp"

#include <fmt/core.h>

#include "server/worlds/mailbox.hpp"
#include "server/worlds/world_host.hpp"

namespace brainyard {
namespace {

// How long one session may keep its driver from the others.
constexpr Duration kDriverTurn = std::chrono::microseconds(250);
// With this much still to do at the end of a turn, it is worth waking the workers.
constexpr std::size_t kBacklogBytes = 16 << 10;
// The largest frame that a driver decodes itself when nobody else is waiting for it.
constexpr std::size_t kUnsharedFrameBytes = 256 << 10;
// What a peer may send before it has shown a token.
constexpr std::size_t kStrangerBytes = 16 << 10;

Refusal unauthorized(std::string message) { return {RefusalCode::kUnauthorized, std::move(message)}; }
Refusal hello_needed() { return unauthorized("this server needs a hello with its token first"); }

}  // namespace

Session::Session(WorldHost& host, ThreadContext& driver, SessionOptions options)
    : host_(host),
      driver_(driver),
      options_(std::move(options)),
      authorized_(!options_.accepts_token && !options_.turned_away),
      reader_(host.options().frame_bytes, options_.encoding) {
  if (options_.turned_away) farewell_ = Reply{{}, "", *options_.turned_away};
}

void Session::start(std::function<void()> wake) {
  const Lock lock(mutex_);
  wake_ = std::move(wake);
  ++driver_.sessions;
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
  bool handing_over = false;
  while (!ending_) {
    if (!may_take_request()) return Next::kWait;
    if (ending_) break;  // A worker may have ended it, with the frame that it was decoding.
    const std::optional<std::string_view> frame = reader_.next();
    encoding_.store(reader_.encoding(), std::memory_order_relaxed);
    if (!frame) return advance_without_frame();
    if (options_.turned_away) break;

    if (frame->size() > kSmallFrameBytes &&
        !(frame->size() <= kUnsharedFrameBytes && has_driver_to_itself())) {
      large_frame_ = *frame;
      Lock lock(mutex_);
      decoding_ = true;
      lock.unlock();
      host_.pool().submit(shared_from_this(), TaskLength::kLong);
      continue;
    }
    if (handing_over && hand_over_undecoded(*frame)) continue;
    take(*frame, driver_);
    if (!handing_over && reader_.buffered() > 0 && SteadyClock::now() > turn_ends) {
      handing_over = authorized_ && host_.pool().size() > 1 && reader_.buffered() >= kBacklogBytes;
      if (!handing_over) return Next::kAgain;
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
  const HostOptions& limits = host_.options();
  const Lock lock(mutex_);
  waiting_ = decoding_ || congested() || queued_requests_ >= limits.queued_requests ||
             (queued_requests_ > 1 && queued_bytes_ >= limits.queued_bytes);
  return !waiting_;
}

void Session::run(ThreadContext& context) noexcept {
  try {
    take(large_frame_, context);
  } catch (const std::exception& error) {
    end_with({{}, "", Refusal{RefusalCode::kUnavailable, error.what()}});
  }
  const Lock lock(mutex_);
  decoding_ = false;
  wake_if_waiting();
}

std::optional<Refusal> Session::decode(std::string_view frame, Request& request) const {
  try {
    return decode_request(encoding_.load(std::memory_order_relaxed), frame, host_.wire_limits(), request);
  } catch (const std::bad_alloc&) {
    request = {};
    return Refusal{RefusalCode::kLimit, "the server has too little memory for this request"};
  }
}

bool Session::hand_over_undecoded(std::string_view frame) {
  const std::optional<Route> route = peek_route(reader_.encoding(), frame);
  if (!route || (route->op != Op::kTick && route->op != Op::kUpdate)) return false;
  const std::shared_ptr<Mailbox> mailbox = host_.find(route->world);
  if (!mailbox) return false;
  QueuedWork work{.bytes = frame.size(), .frame = std::string(frame)};
  post(*route, work, driver_);
  return true;
}

void Session::take(std::string_view frame, ThreadContext& context) {
  if (!request_) {
    const Lock lock(mutex_);
    request_ = spare_request_ ? std::move(spare_request_) : std::make_unique<Request>();
  }
  Request& request = *request_;
  std::optional<Refusal> refusal = decode(frame, request);
  if (!refusal && request.op == Op::kHello) return greet(request, context);
  if (!authorized_) return end_with({request.ref, "", hello_needed()});
  if (!refusal && request.op == Op::kPing) return reply({request.ref, "", Pong{}}, context);

  if (!refusal && &context == &driver_ && answer_here(request, frame.size())) return;
  // A refusal queues too, so that it does not overtake the world's earlier replies.
  const Route route{refusal ? Op::kPing : request.op, request.world};
  QueuedWork work{.bytes = frame.size(), .request = std::move(request_), .refusal = std::move(refusal)};
  post(route, work, context);
}

bool Session::answer_here(Request& request, std::size_t bytes) {
  if (request.op != Op::kTick) {
    const std::shared_ptr<Mailbox> mailbox = host_.find(request.world, request.op == Op::kOpen);
    return mailbox && mailbox->answer_here(*this, request, bytes, driver_);
  }
  WorldOrder::Turn& turn = world_order_.begin_turn(request.world);
  if (turn.mailbox && turn.mailbox->answer_here(*this, request, bytes, driver_, &turn.memory)) return true;

  // The world is busy or heavy; or it is new here, or was closed and made again.
  const std::shared_ptr<Mailbox> before = std::exchange(turn.mailbox, host_.find(request.world));
  const bool answered = turn.mailbox && turn.mailbox != before &&
                        turn.mailbox->answer_here(*this, request, bytes, driver_, &turn.memory);
  const Lock lock(mutex_);
  if (world_order_.size() > 2 * held_.size())
    world_order_.clear();  // Most are worlds that have come and gone.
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
  reply({hello.ref, "", host_.welcome()}, context);
}

void Session::post(const Route& route, QueuedWork& work, ThreadContext& context) {
  work.from = shared_from_this();
  {
    const Lock lock(mutex_);
    ++queued_requests_;
    queued_bytes_ += work.bytes;
  }
  context.counters.add(Count::kRequestsQueued);
  if (host_.post(route.world, work, route.op == Op::kOpen)) return;

  if (!work.request) {
    work.request = std::make_unique<Request>();
    work.refusal = decode(work.frame, *work.request);
  }
  const Request& request = *work.request;
  reply({request.ref, request.world,
         work.refusal.value_or(why_absent(request.world, unknown_world(request.world)))},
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
  host_.connection_log().write(LogLevel::kWarn, "closing a connection: " + refusal.message,
                               {{"peer", peer()}});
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
  encode_reply(encoding_.load(std::memory_order_relaxed), reply, host_.wire_limits(), frames);
  send(std::move(frames), context);
}

std::size_t Session::reply(const CommandsReply& reply, ThreadContext& context) {
  std::string frames = blank_buffer();
  encode_commands(encoding_.load(std::memory_order_relaxed), reply, host_.wire_limits(), frames);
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
  for (const std::string& world : stalled) host_.resume(world);
  return true;
}

void Session::close() {
  world_order_.clear();
  Lock lock(mutex_);
  if (wake_) --driver_.sessions;
  closed_ = true;
  wake_ = nullptr;
  outbox_ = {};
  const std::set<std::string> stalled = std::exchange(stalled_, {});
  const std::set<std::string> held = std::exchange(held_, {});
  lock.unlock();
  for (const std::string& world : stalled) host_.resume(world);
  for (const std::string& world : held) host_.holder_left(world, shared_from_this());
}

bool Session::working() const {
  const Lock lock(mutex_);
  return decoding_ || (queued_requests_ > 0 && !congested());
}

bool Session::has_driver_to_itself() const {
  const Lock lock(mutex_);
  return driver_.sessions == 1 && held_.size() == 1;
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

bool Session::hold(const std::string& world) {
  const Lock lock(mutex_);
  if (!closed_) held_.insert(world);
  given_up_.erase(world);
  return !closed_;
}

void Session::let_go(const std::string& world) {
  const Lock lock(mutex_);
  held_.erase(world);
}

void Session::give_up(const std::string& world, Refusal why) {
  const Lock lock(mutex_);
  given_up_[world] = std::move(why);
}

Refusal Session::why_absent(const std::string& world, Refusal otherwise) const {
  const Lock lock(mutex_);
  if (const auto found = given_up_.find(world); found != given_up_.end()) return found->second;
  return otherwise;
}

void Session::hang_up() {
  const Lock lock(mutex_);
  ending_ = true;
  hanging_up_ = true;
  if (!closed_) wake_();
}

bool Session::congested() const { return outbox_.bytes() > host_.options().unsent_bytes; }

void Session::wake_if_waiting() {
  if (std::exchange(waiting_, false) && !closed_) wake_();
}

}  // namespace brainyard

#include "clients/cpp/src/session.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <sstream>
#include <thread>

namespace brainyard::game {
namespace {

constexpr std::chrono::milliseconds kShortestPause(50), kLongestPause(2000);
constexpr std::size_t kBytesInOnePoll = std::size_t{8} << 20;
constexpr std::size_t kLeastReadRoom = std::size_t{16} << 10;
constexpr std::size_t kLongestReply = std::size_t{1} << 30;  // Also tells a JSON or HTTP peer from a frame.

std::vector<std::string> default_addresses() {
  const char* const variable = std::getenv("BRAINYARD_ADDRESS");
  std::string text = variable ? variable : "";
  std::replace(text.begin(), text.end(), ',', ' ');
  std::istringstream words(text);
  std::vector<std::string> addresses;
  for (std::string word; words >> word;) addresses.push_back(word);
  return addresses.empty() ? std::vector<std::string>{"127.0.0.1:7400"} : addresses;
}

std::size_t cost_of(const TickToSend& tick) {
  std::size_t bytes = tick.changes.fields.size() + sizeof tick;
  for (const Block& block : tick.changes.blocks) bytes += sizeof block + block.bytes();
  return bytes;
}

}  // namespace

Session::Session(std::string_view world, const Options& options)
    : world_(world), options_(options), jitter_(std::random_device()()) {
  check_text(world, "a world's name");
  check_text(options.token, "the token");
  if (world.empty() || world.size() > 256) throw std::invalid_argument("a world's name takes 1 to 256 bytes");
  if (options.max_in_flight == 0) throw std::invalid_argument("max_in_flight must be at least 1");
  if (!(options.timeout.count() > 0)) throw std::invalid_argument("the timeout must be above 0");
  if (options_.addresses.empty()) options_.addresses = default_addresses();
  for (const std::string& address : options_.addresses) split_address(address);
  guarded([this] { connect(); });
}

template <class Work>
void Session::guarded(Work work) {
  try {
    work();
  } catch (const TlsRefused& error) {
    if (!following_) return fail({"tls", address_ + ": " + error.what()});
    moved_has_own_name_ = !moved_has_own_name_;
    retry(error.what());
  } catch (const LinkBroken& error) {
    retry(error.what());
  } catch (const BadReply& error) {
    retry(error.what());
  }
}

void Session::connect() {
  following_ = !moved_to_.empty();
  address_ =
      following_ ? std::exchange(moved_to_, {}) : options_.addresses[turn_++ % options_.addresses.size()];
  heard_at_ = Clock::now();
  std::optional<Tls> tls = options_.tls;
  if (tls && tls->server_name.empty() && following_ && !moved_has_own_name_)
    tls->server_name = split_address(options_.addresses[(turn_ - 1) % options_.addresses.size()]).host;
  try {
    socket_.emplace(split_address(address_), tls);
  } catch (const std::invalid_argument& error) {
    throw LinkBroken(error.what());
  }
}

void Session::hang_up() {
  socket_.reset();
  connected = greeted_ = cannot_write_ = false;
  out_.clear();
  written_ = in_begin_ = in_end_ = replies_owed_ = 0;
  for (Request& request : requests_) request.sent = false;
}

void Session::retry(const std::string& cause) {
  const bool was_connected = connected;
  hang_up();
  reply_.clear();
  retry_at_ = Clock::now();
  if (!moved_to_.empty() && !was_connected) return;
  if (!std::exchange(outage_reported_, true)) notices.push_back({"disconnected", address_ + ": " + cause});
  if (!moved_to_.empty()) return;
  // At random, so that the games of a server that has failed do not all come back at once.
  pause_ = std::clamp(2 * pause_, kShortestPause, kLongestPause);
  retry_at_ +=
      std::max(kShortestPause, std::chrono::milliseconds(pause_.count() - jitter_() % (pause_.count() / 2)));
}

void Session::fail(Notice cause) {
  close();
  notices.push_back(cause);
  failure = std::move(cause);
}

void Session::close() {
  hang_up();
  closed_ = true;
  kept_.clear();
  requests_.clear();
}

void Session::send_tick(TickToSend tick) {
  kept_.push_back(std::move(tick));
  written_in_poll_ = 0;
  flush();
}

void Session::send_request(std::uint64_t ref, std::string op) {
  requests_.push_back({ref, last_tick, std::move(op)});
  if (connected) flush();
}

template <class Write>
void Session::add_frame(Write write) {
  const std::size_t start = out_.append(kLengthBytes, '\0').size();
  write();
  for (std::size_t byte = 0; byte < kLengthBytes; ++byte)
    out_[start - 1 - byte] = static_cast<char>((out_.size() - start) >> 8 * byte);
  if (replies_owed_++ == 0) heard_at_ = Clock::now();
}

void Session::add_greeting() {
  out_ = "BRNY";
  add_frame([&] { write_hello(out_, options_.token); });
}

// Only after the welcome: a stalled server must not find an `open` on a connection that was given up.
void Session::add_opening() {
  using enum protobuf::RequestField;
  add_frame([&] {
    put_bytes(out_, kWorld, world_);
    put_nested(out_, kOpen, [&] {
      using enum protobuf::OpenField;
      put_uint64(out_, kSeed, options_.seed);
      if (!epoch_) return put_uint64(out_, kFresh, !options_.resume);
      put_uint64(out_, kEpoch, *epoch_);
      put_uint64(out_, kMinTick, last_tick - kept_.size());
    });
  });
}

bool Session::add_next_frame() {
  using enum protobuf::RequestField;
  if (!connected) return false;
  const auto request =
      std::find_if(requests_.begin(), requests_.end(), [](const Request& r) { return !r.sent; });
  if (request != requests_.end() && request->after_tick < next_to_write_) {
    request->sent = true;
    add_frame([&] {
      write_value(out_, kRef, request->ref);
      put_bytes(out_, kWorld, world_);
      out_ += request->op;
    });
    return true;
  }
  if (next_to_write_ > last_tick) return false;
  const TickToSend& tick = kept_[kept_.size() - 1 - (last_tick - next_to_write_++)];
  add_frame([&] {
    put_bytes(out_, kWorld, world_);
    write_tick(out_, tick, std::min(answered_, tick.number - 1), bulk_forms_);
  });
  return true;
}

void Session::flush() {
  while (!cannot_write_ && written_in_poll_ < kBytesInOnePoll) {
    const bool resuming = written_ < out_.size();
    if (!resuming) {
      out_.clear();
      written_ = 0;
      if (!add_next_frame()) return;
    }
    try {
      const std::size_t taken = socket_->write(std::string_view(out_).substr(written_));
      if (taken == 0) return;
      // A server cannot answer before it has the whole request.
      if (resuming && replies_owed_ == 1) heard_at_ = Clock::now();
      written_ += taken;
      written_in_poll_ += taken;
    } catch (const LinkBroken&) {
      cannot_write_ = true;  // The server's last words may still be there to read.
    }
  }
}

std::optional<std::string_view> Session::next_frame() {
  while (true) {
    const std::string_view held(in_.data() + in_begin_, in_end_ - in_begin_);
    if (held.size() >= kLengthBytes) {
      const std::size_t length = frame_length(held);
      if (length > kLongestReply) throw BadReply("the answer is not in brainyard's protocol");
      if (held.size() - kLengthBytes >= length) {
        in_begin_ += kLengthBytes + length;
        return held.substr(kLengthBytes, length);
      }
    }
    if (read_in_poll_ >= kBytesInOnePoll) return std::nullopt;
    if (in_begin_ > 0) std::memmove(in_.data(), held.data(), held.size());
    in_begin_ = 0;
    in_end_ = held.size();
    if (in_.size() - in_end_ < kLeastReadRoom) in_.resize(2 * in_end_ + kLeastReadRoom);
    const std::size_t got = socket_->read(in_.data() + in_end_, in_.size() - in_end_);
    if (got == 0) return std::nullopt;
    in_end_ += got;
    read_in_poll_ += got;
    heard_at_ = Clock::now();
  }
}

void Session::begin_poll() { read_in_poll_ = written_in_poll_ = 0; }

bool Session::is_owed_a_reply() const { return !connected || replies_owed_ > 0; }

Reply* Session::next() {
  bool found = false;
  guarded([&] {
    if (!socket_ && !closed_ && Clock::now() >= retry_at_) connect();
    if (socket_ && !greeted_ && socket_->connected()) {
      greeted_ = true;
      add_greeting();
    }
    while (greeted_ && !found) {
      flush();
      const std::optional<std::string_view> frame = next_frame();
      if (!frame) break;
      found = reply_.add(*frame) && accept();
    }
    if (found || !socket_ || read_in_poll_ >= kBytesInOnePoll) return;
    if (cannot_write_) throw LinkBroken("the server closed the connection");
    if (is_owed_a_reply() && Clock::now() - heard_at_ > options_.timeout)
      throw LinkBroken("no answer in time");
  });
  return found ? &reply_ : nullptr;
}

bool Session::accept() {
  using enum protobuf::ReplyField;
  const ReplyPart& part = reply_[0];
  if (replies_owed_ > 0) --replies_owed_;
  if (part.op == kError) return accept_refusal(part);
  if (part.op == kCommands) return accept_commands(part);
  if (part.op == kWelcome && !connected) add_opening();
  if (part.op == kOpened && !connected) accept_opened(part);
  return accept_answer(part.ref);
}

void Session::accept_opened(const ReplyPart& part) {
  if (!epoch_) {
    last_tick = answered_ = durable_ = part.tick;
    last_time = part.time;
  } else if (part.tick < last_tick - kept_.size()) {
    throw BadReply("the server opened the world before min_tick");
  }
  epoch_ = part.epoch;
  bulk_forms_ = part.bulk_forms;
  next_to_write_ = std::min(part.tick, answered_) + 1;
  connected = true;
  outage_reported_ = false;
  notices.push_back({"connected", address_});
}

bool Session::accept_commands(const ReplyPart& part) {
  if (!connected || part.tick > answered_ + 1 || part.tick >= next_to_write_)
    throw BadReply("the server answered a tick out of turn");
  pause_ = {};
  durable_ = std::max(durable_, part.durable);
  const bool is_new = part.tick > answered_;
  if (is_new) {
    TickToSend& tick = kept_[kept_.size() - 1 - (last_tick - ++answered_)];
    tick.version = part.version;
    answered_bytes_ += cost_of(tick);
  }
  trim_kept();
  return is_new;
}

void Session::trim_kept() {
  while (!kept_.empty() && kept_.front().number <= std::min(answered_, next_to_write_ - 1)) {
    const std::uint64_t oldest = kept_.front().number;
    if (oldest > durable_) {
      if (answered_bytes_ <= options_.buffer_bytes) break;
      if (std::exchange(dropped_too_soon_, oldest) == 0)
        notices.push_back({"resume_lost", "the ticks kept for resending passed buffer_bytes"});
    }
    answered_bytes_ -= cost_of(kept_.front());
    kept_.pop_front();
  }
  if (dropped_too_soon_ != 0 && durable_ >= dropped_too_soon_) {
    dropped_too_soon_ = 0;
    notices.push_back({"resume_restored", "the server has stored every tick that was dropped"});
  }
}

bool Session::accept_refusal(const ReplyPart& part) {
  const std::string& code = part.refusal.code;
  // Only the answer to an `open` can tell whether another game has the world.
  if (code == "moved" || code == "draining" || code == "unavailable" || code == "unknown_world" ||
      code == (connected ? "not_owner" : "limit")) {
    if (code == "moved" && (connected || !following_)) moved_to_ = part.address;
    retry(code + ": " + part.refusal.message);
    return false;
  }
  if (accept_answer(part.ref)) return true;
  fail(part.refusal);
  return false;
}

bool Session::accept_answer(std::uint64_t ref) {
  return ref != 0 &&
         std::erase_if(requests_, [ref](const Request& request) { return request.ref == ref; }) > 0;
}

void Session::wait(std::chrono::milliseconds longest) {
  if (socket_) {
    const bool more_to_write = written_ < out_.size() || written_in_poll_ >= kBytesInOnePoll;
    return socket_->wait(more_to_write, longest);
  }
  std::this_thread::sleep_until(std::min(retry_at_, Clock::now() + longest));
}

}  // namespace brainyard::game

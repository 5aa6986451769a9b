#include "clients/cpp/engine/local_world.hpp"

#include "core/library/load_library.hpp"
#include "proto/codec.hpp"

namespace brainyard::game {
namespace {

// The client's half has already checked what the server's limits would.
constexpr WireLimits kLocalLimits{.frame_bytes = 1 << 30};

}  // namespace

LocalWorld::LocalWorld(std::shared_ptr<Engine::Shared> engine, std::shared_ptr<const LoadedVersion> version,
                       brainyard::World world)
    : engine_(std::move(engine)), version_(std::move(version)), world_(std::move(world)) {
  connected = true;
  last_tick = world_->tick_number();
  last_time = seconds_from_micros(world_->time());
  engine_->worlds.insert(this);
}

void LocalWorld::send_tick(TickToSend tick) {
  frame_.clear();
  put_bytes(frame_, protobuf::RequestField::kWorld, "local");
  write_tick(frame_, tick, tick.number - 1, true);
  try {
    if (const auto refusal = decode_request(Encoding::kProtobuf, frame_, kLocalLimits, request_))
      throw std::runtime_error(refusal->message);
    follow_live_version();
    engine_->team.tick(*world_, request_.changes, output_);
    encode_commands(Encoding::kProtobuf, {.output = output_, .tables = true}, kLocalLimits, replies_);
  } catch (const std::exception& error) {
    // Memory ran out in mid-tick, so the world's state is not to be trusted.
    close();
    failure = notices.emplace_back(Notice{"state_lost", error.what()});
    return;
  }
  log_report();
}

void LocalWorld::follow_live_version() {
  const std::shared_ptr<const LoadedVersion>& live = engine_->live;
  if (version_ == live) return;
  if (world_->adopt(live->library)) {
    version_ = live;
  } else if (std::exchange(refused_, live).lock() != live) {
    const std::string text = "a world stays on version " + version_of(*version_->library) + ", as " +
                             version_of(*live->library) + " lacks a tree that it uses";
    engine_->options.log({"warn", {}, text});
  }
}

void LocalWorld::log_report() const {
  constexpr std::string_view kLevels[] = {"debug", "info", "warn", "error"};
  for (const LogLine& line : output_.report.log)
    engine_->options.log({kLevels[static_cast<std::size_t>(line.level)], line.agent, line.text});
  if (const std::uint64_t count = output_.report.log_lines_left_out)
    engine_->options.log({"info", {}, std::to_string(count) + " more lines in this tick"});
}

void LocalWorld::send_request(std::uint64_t ref, std::string op) {
  put_bytes(op, protobuf::RequestField::kWorld, "local");
  const auto refusal = decode_request(Encoding::kProtobuf, op, kLocalLimits, request_);
  encode_reply(Encoding::kProtobuf,
               {brainyard::Value::unsigned_integer(ref), "", refusal ? *refusal : answer()}, kLocalLimits,
               replies_);
}

ReplyBody LocalWorld::answer() const {
  if (request_.op == Op::kList) return AgentList{world_->list()};
  if (request_.op == Op::kClose) return Closed{};
  Exported exported{world_->tick_number()};
  for (const AgentId agent : request_.agents)
    exported.brains.push_back(world_->export_brain(agent).value_or(""));
  return exported;
}

Reply* LocalWorld::next() {
  while (replies_taken_ < replies_.size()) {
    const std::string_view rest = std::string_view(replies_).substr(replies_taken_);
    const std::string_view frame = rest.substr(kLengthBytes, frame_length(rest));
    replies_taken_ += kLengthBytes + frame.size();
    const bool whole = reply_.add(frame);
    if (replies_taken_ == replies_.size()) replies_.erase(0, std::exchange(replies_taken_, 0));
    if (whole) return &reply_;
  }
  return nullptr;
}

void LocalWorld::close() {
  connected = false;
  engine_->worlds.erase(this);
  world_.reset();
  replies_.clear();
  replies_taken_ = 0;
}

}  // namespace brainyard::game

// What is stored of a world, and its bytes: a line that names the kind of record and its format, Protobuf
// fields, and the SHA-256 of both. Later formats must keep that frame, so that this code can name them.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace brainyard {

// Among the versions that a world needs: which ones is not known, so none may go.
constexpr std::string_view kAnyVersion = "*";

// Written when a world is opened and when it leaves memory. It is also all that there is to know at tick 0.
struct Claim {
  std::string world;
  std::uint64_t epoch = 0;
  std::uint64_t seed = 0;
  double hz = 0;                      // 0 unless it is free-running.
  std::uint64_t left_at = 0;          // Unix milliseconds; 0 while it is in memory.
  std::vector<std::string> versions;  // Those that resuming it may need.
};

struct Checkpoint {
  std::uint64_t sequence = 0;  // Higher in the newer of a world's two.
  std::uint64_t epoch = 0;
  std::uint64_t tick = 0;
  std::string version;
  std::string snapshot;              // From save_world.
  std::vector<std::string> replies;  // From save_output: those not yet acknowledged, oldest first.

  // Of a free-running world.
  double hz = 0;
  std::optional<std::uint64_t> applied_seq;
  bool acknowledges = false;
};

// A sound record that a later brainyard wrote.
class NewerFormat : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

std::string encode_claim(const Claim& claim);
std::string encode_checkpoint(Checkpoint checkpoint);
std::string encode_last_epoch(std::uint64_t epoch);

// Stands in a checkpoint's place when its bytes are stored in parts. A server that knows nothing of parts
// takes it for a newer format, and so leaves the world alone.
const std::string& checkpoint_in_parts_marker();

// These give nothing for damaged bytes, and throw NewerFormat.
std::optional<Claim> decode_claim(std::string_view bytes);
std::optional<Checkpoint> decode_checkpoint(std::string bytes);
std::optional<std::uint64_t> decode_last_epoch(std::string_view bytes);

// 32 hexadecimal digits that stand for a world's name, which may be any text.
std::string world_key(std::string_view name);
bool is_world_key(std::string_view text);

}  // namespace brainyard

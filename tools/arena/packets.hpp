// The player protocol's packets, as docs/reference/arena.md gives them: a 2-byte length, a type, and
// big-endian fields.
#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

namespace brainyard::arena {

constexpr std::uint8_t kProtocolVersion = 1;

enum class Ask : std::uint8_t { kJoin = 1, kMove, kAttack, kStop, kPing };
enum class Tell : std::uint8_t { kAnswer = 128, kWelcome, kEnded, kView, kHit, kDied, kRespawned, kGoodbye };

class Packet {
 public:
  explicit Packet(Tell type) { u8(static_cast<std::uint8_t>(type)); }

  Packet& u8(std::uint64_t number) { return add(number, 1); }
  Packet& u16(std::uint64_t number) { return add(number, 2); }
  Packet& u32(std::uint64_t number) { return add(number, 4); }
  Packet& f32(double number) { return add(std::bit_cast<std::uint32_t>(static_cast<float>(number)), 4); }
  Packet& text(std::string_view text) {
    bytes_ += text;
    return *this;
  }

  std::string_view framed() {
    bytes_[0] = static_cast<char>((bytes_.size() - 2) >> 8);
    bytes_[1] = static_cast<char>(bytes_.size() - 2);
    return bytes_;
  }

 private:
  Packet& add(std::uint64_t number, int size) {
    while (size-- > 0) bytes_ += static_cast<char>(number >> 8 * size);
    return *this;
  }

  std::string bytes_ = std::string(2, '\0');
};

// The caller has checked the length.
class PacketReader {
 public:
  explicit PacketReader(std::string_view bytes) : rest_(bytes) {}

  std::uint32_t u8() { return take(1); }
  std::uint32_t u16() { return take(2); }
  std::uint32_t u32() { return take(4); }
  double f32() { return std::bit_cast<float>(take(4)); }

 private:
  std::uint32_t take(std::size_t size) {
    std::uint32_t number = 0;
    for (const char byte : rest_.substr(0, size)) number = number << 8 | static_cast<std::uint8_t>(byte);
    rest_.remove_prefix(size);
    return number;
  }

  std::string_view rest_;
};

}  // namespace brainyard::arena

#include <fmt/core.h>

#include <cctype>
#include <protozero/buffer_string.hpp>
#include <protozero/varint.hpp>

#include "core/value/text.hpp"
#include "tools/bots/codecs/codecs.hpp"

namespace brainyard::swarm {
namespace {

struct PackField {
  enum class Kind : std::uint8_t {
    kSigned,
    kUnsigned,
    kVarint,
    kFloat,
    kCounted,
    kFixed,
    kTerminated,
    kPadding
  };

  Kind kind = Kind::kPadding;
  std::size_t size = 0;
  bool big_endian = false;
};

class PackFormat {
 public:
  explicit PackFormat(std::string_view text) : rest_(text) {}

  std::optional<PackField> next() {
    using enum PackField::Kind;
    while (!rest_.empty()) {
      const char letter = rest_.front();
      rest_.remove_prefix(1);
      const PackField::Kind integer = std::islower(static_cast<unsigned char>(letter)) ? kSigned : kUnsigned;
      // clang-format off
      switch (letter) {
        case ' ': continue;
        case '<': case '=': case '>': big_endian_ = letter == '>'; continue;
        case 'b': case 'B': return field(integer, 1);
        case 'h': case 'H': return field(integer, 2);
        case 'i': case 'I': return field(integer, size(letter, 4, 8));
        case 'l': case 'L': case 'j': case 'J': return field(integer, 8);
        case 'v': return field(kVarint, 8);
        case 'f': return field(kFloat, 4);
        case 'd': case 'n': return field(kFloat, 8);
        case 's': return field(kCounted, size(letter, 8, 8));
        case 'c': return field(kFixed, size(letter, 0, 1 << 24));
        case 'z': return field(kTerminated, 0);
        case 'x': return field(kPadding, 1);
        default: throw std::runtime_error(fmt::format("the format has an unknown letter, '{}'", letter));
      }
      // clang-format on
    }
    return std::nullopt;
  }

 private:
  PackField field(PackField::Kind kind, std::size_t size) const { return {kind, size, big_endian_}; }

  std::size_t size(char letter, std::size_t usual, std::size_t most) {
    const std::size_t digits = std::min(rest_.find_first_not_of("0123456789"), rest_.size());
    std::size_t size = digits == 0 ? usual : 0;
    for (const char digit : rest_.substr(0, digits)) size = std::min(size * 10 + (digit - '0'), most + 1);
    rest_.remove_prefix(digits);
    if (size == 0 || size > most)
      throw std::runtime_error(fmt::format("the format's '{}' needs a size from 1 to {}", letter, most));
    return size;
  }

  std::string_view rest_;
  bool big_endian_ = false;
};

void append_bits(std::string& out, const PackField& field, std::uint64_t bits) {
  for (std::size_t byte = 0; byte < field.size; ++byte)
    out += static_cast<char>(bits >> 8 * (field.big_endian ? field.size - 1 - byte : byte));
}

// A varint takes negative numbers too, as Protobuf's int64 does.
std::uint64_t integer_bits(const Value& value, const PackField& field) {
  if (!value.is_integer() && value.as_number() != 0) {
    throw std::runtime_error(
        fmt::format("expected an integer, got {}",
                    value.is_number() ? to_text(value) : std::string(describe_type(value))));
  }
  const __int128 integer = value.is_integer() ? value.as_integer() : 0;
  const __int128 range = static_cast<__int128>(1) << 8 * field.size;
  const __int128 least = field.kind == PackField::Kind::kSigned ? -range / 2 : 0;
  if (field.kind != PackField::Kind::kVarint && (integer < least || integer >= least + range))
    throw std::runtime_error(fmt::format("{} does not fit in {} bits", to_text(value), 8 * field.size));
  return static_cast<std::uint64_t>(integer);
}

void append_field(std::string& out, const PackField& field, lua_State* state, int index) {
  using enum PackField::Kind;
  if (field.kind == kSigned || field.kind == kUnsigned)
    return append_bits(out, field, integer_bits(value_at(state, index), field));
  if (field.kind == kVarint)
    return protozero::add_varint_to_buffer(&out, integer_bits(value_at(state, index), field));
  if (field.kind == kFloat) {
    const Value value = value_at(state, index);
    if (!value.is_number() && !value.is_big_int())
      throw std::runtime_error(fmt::format("expected a number, got {}", luaL_typename(state, index)));
    const double number = value.to_double();
    return append_bits(out, field,
                       field.size == 8 ? std::bit_cast<std::uint64_t>(number)
                                       : std::bit_cast<std::uint32_t>(static_cast<float>(number)));
  }
  const std::string_view text = bytes_at(state, index);
  if (field.kind == kCounted)
    append_bits(out, field, integer_bits(Value::unsigned_integer(text.size()), field));
  if (field.kind == kFixed && text.size() > field.size)
    throw std::runtime_error(fmt::format("the string is longer than {} bytes", field.size));
  if (field.kind == kTerminated && text.find('\0') != std::string_view::npos)
    throw std::runtime_error("the string holds a zero byte");
  out += text;
  out.append(field.kind == kFixed ? field.size - text.size() : field.kind == kTerminated, '\0');
}

class Unpacker {
 public:
  explicit Unpacker(std::string_view bytes) : rest_(bytes) {}

  std::size_t left() const { return rest_.size(); }

  Value read(const PackField& field) {
    using enum PackField::Kind;
    switch (field.kind) {
      case kSigned: {
        const std::size_t spare = 64 - 8 * field.size;
        return Value::integer(static_cast<std::int64_t>(bits(field) << spare) >> spare);
      }
      case kUnsigned:
        return Value::unsigned_integer(bits(field));
      case kVarint:
        return Value::unsigned_integer(varint());
      case kFloat:
        return Value::number(field.size == 8 ? std::bit_cast<double>(bits(field))
                                             : std::bit_cast<float>(static_cast<std::uint32_t>(bits(field))));
      case kCounted:
        return Value::string(take(bits(field)));
      case kTerminated: {
        const std::string_view text = take(rest_.find('\0'));
        take(1);
        return Value::string(text);
      }
      default:
        return Value::string(take(field.size));
    }
  }

 private:
  std::string_view take(std::uint64_t count) {
    if (count > rest_.size()) throw std::runtime_error("unpack: the data ends too soon");
    return std::exchange(rest_, rest_.substr(count)).substr(0, count);
  }

  std::uint64_t bits(const PackField& field) {
    const std::string_view bytes = take(field.size);
    std::uint64_t bits = 0;
    for (std::size_t byte = 0; byte < field.size; ++byte)
      bits = bits << 8 | static_cast<std::uint8_t>(bytes[field.big_endian ? byte : field.size - 1 - byte]);
    return bits;
  }

  std::uint64_t varint() {
    std::uint64_t bits = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const std::uint64_t byte = static_cast<std::uint8_t>(take(1).front());
      bits |= (byte & 0x7F) << shift;
      if (byte < 0x80) return bits;
    }
    throw std::runtime_error("unpack: a varint is longer than 10 bytes");
  }

  std::string_view rest_;
};

int pack_values(lua_State* state) {
  PackFormat format(bytes_at(state, 1));
  std::string out;
  int index = 1;
  while (const std::optional<PackField> field = format.next()) {
    if (field->kind == PackField::Kind::kPadding) {
      out += '\0';
      continue;
    }
    try {
      append_field(out, *field, state, ++index);
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(fmt::format("pack: value {}: {}", index - 1, error.what()));
    }
  }
  if (index < lua_gettop(state))
    throw std::runtime_error(
        fmt::format("pack: the format takes {} values, not {}", index - 1, lua_gettop(state) - 1));
  push_bytes(state, out);
  return 1;
}

int unpack_values(lua_State* state) {
  PackFormat format(bytes_at(state, 1));
  const std::string_view bytes = bytes_at(state, 2);
  const double position = lua_isnoneornil(state, 3) ? 1 : lua_tonumber(state, 3);
  const bool inside = position >= 1 && position <= static_cast<double>(bytes.size()) + 1;
  if (!inside) throw std::runtime_error("unpack: the position is outside the data");
  Unpacker unpacker(bytes.substr(static_cast<std::size_t>(position) - 1));
  const int arguments = lua_gettop(state);
  while (const std::optional<PackField> field = format.next()) {
    const Value value = unpacker.read(*field);
    if (field->kind != PackField::Kind::kPadding) push_value(state, value);
  }
  lua_pushnumber(state, static_cast<double>(bytes.size() - unpacker.left() + 1));
  return lua_gettop(state) - arguments;
}

}  // namespace

const luaL_Reg kPackFunctions[] = {
    {"pack", guarded<pack_values>}, {"unpack", guarded<unpack_values>}, {nullptr, nullptr}};

}  // namespace brainyard::swarm

// Compression and checksums, by zlib.
#include <fmt/core.h>
#include <zlib.h>

#include <memory>

#include "tools/bots/codecs/codecs.hpp"

namespace brainyard::swarm {
namespace {

constexpr std::size_t kMostInflatedBytes = 64 << 20;

using ZlibGuard = std::unique_ptr<z_stream, int (*)(z_stream*)>;

// zlib chooses the format by an offset to the window's size.
int window_bits_at(lua_State* state, int index) {
  const std::string_view format = optional_bytes_at(state, index, "zlib");
  if (format == "zlib") return MAX_WBITS;
  if (format == "gzip") return MAX_WBITS + 16;
  if (format == "raw") return -MAX_WBITS;
  throw std::runtime_error(fmt::format("the format must be zlib, gzip or raw, not '{}'", format));
}

z_stream zlib_reading(std::string_view bytes) {
  z_stream stream{};
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
  stream.avail_in = bytes.size();
  return stream;
}

void make_room(z_stream& stream, std::string& out, std::size_t size) {
  out.resize(size);
  stream.next_out = reinterpret_cast<Bytef*>(out.data() + stream.total_out);
  stream.avail_out = size - stream.total_out;
}

int deflate_bytes(lua_State* state) {
  z_stream stream = zlib_reading(bytes_at(state, 1));
  const int window = window_bits_at(state, 2);
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, window, 8, Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
  const ZlibGuard guard(&stream, deflateEnd);
  std::string out;
  make_room(stream, out, deflateBound(&stream, stream.avail_in));
  deflate(&stream, Z_FINISH);
  return push_bytes(state, {out.data(), stream.total_out});
}

int inflate_bytes(lua_State* state) {
  z_stream stream = zlib_reading(bytes_at(state, 1));
  const int window = window_bits_at(state, 2);
  if (inflateInit2(&stream, window) != Z_OK) throw std::bad_alloc();
  const ZlibGuard guard(&stream, inflateEnd);
  std::string out;
  for (int status = Z_OK; status != Z_STREAM_END;) {
    make_room(stream, out, std::min(2 * out.size() + 1024, kMostInflatedBytes + 1));
    status = inflate(&stream, Z_NO_FLUSH);
    if (stream.total_out > kMostInflatedBytes) throw std::runtime_error("inflate: the result passes 64 MiB");
    if (status != Z_OK && status != Z_STREAM_END)
      throw std::runtime_error(
          fmt::format("inflate: {}", stream.msg ? stream.msg : "the data ends too soon"));
  }
  return push_bytes(state, {out.data(), stream.total_out});
}

int crc32_of(lua_State* state) {
  const std::string_view bytes = bytes_at(state, 1);
  lua_pushnumber(state,
                 static_cast<double>(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size())));
  return 1;
}

}  // namespace

const luaL_Reg kZlibFunctions[] = {{"deflate", guarded<deflate_bytes>},
                                   {"inflate", guarded<inflate_bytes>},
                                   {"crc32", guarded<crc32_of>},
                                   {nullptr, nullptr}};

}  // namespace brainyard::swarm

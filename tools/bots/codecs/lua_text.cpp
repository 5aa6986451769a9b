// Bytes as text: base 64, hexadecimal, and the escapes of URLs.
#include <openssl/evp.h>

#include <algorithm>
#include <boost/algorithm/hex.hpp>

#include "base/net/url.hpp"
#include "tools/bots/codecs/codecs.hpp"

namespace brainyard::swarm {
namespace {

// With "url", it uses the alphabet for URLs, and no padding.
int encode_base64(lua_State* state) {
  const std::string_view bytes = bytes_at(state, 1), alphabet = optional_bytes_at(state, 2);
  if (!alphabet.empty() && alphabet != "url") throw std::runtime_error("the alphabet must be \"url\" or nil");
  std::string text(bytes.size() / 3 * 4 + 5, '\0');
  text.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                              reinterpret_cast<const unsigned char*>(bytes.data()),
                              static_cast<int>(bytes.size())));
  if (alphabet == "url") {
    std::ranges::replace(text, '+', '-');
    std::ranges::replace(text, '/', '_');
    std::erase(text, '=');
  }
  return push_bytes(state, text);
}

// It takes either alphabet, with or without padding and line breaks.
int decode_base64(lua_State* state) {
  std::string text(bytes_at(state, 1));
  std::erase_if(
      text, [](char letter) { return std::string_view(" \t\r\n").find(letter) != std::string_view::npos; });
  text.erase(text.find_last_not_of('=') + 1);
  std::ranges::replace(text, '-', '+');
  std::ranges::replace(text, '_', '/');
  const std::size_t size = text.size() * 3 / 4;
  const bool is_whole = text.size() % 4 != 1 && text.find('=') == std::string::npos;
  text.resize((text.size() + 3) / 4 * 4, '=');
  std::string bytes(text.size(), '\0');
  if (!is_whole || EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                                   reinterpret_cast<const unsigned char*>(text.data()),
                                   static_cast<int>(text.size())) < 0) {
    throw std::runtime_error("from_base64: the text is not base 64");
  }
  return push_bytes(state, {bytes.data(), size});
}

int encode_hex(lua_State* state) {
  return push_bytes(state, boost::algorithm::hex_lower(std::string(bytes_at(state, 1))));
}

int decode_hex(lua_State* state) {
  try {
    return push_bytes(state, boost::algorithm::unhex(std::string(bytes_at(state, 1))));
  } catch (const boost::algorithm::hex_decode_error&) {
    throw std::runtime_error("from_hex: the text is not pairs of hexadecimal digits");
  }
}

int encode_for_url(lua_State* state) { return push_bytes(state, percent_encoded(bytes_at(state, 1))); }

}  // namespace

const luaL_Reg kTextFunctions[] = {
    {"to_base64", guarded<encode_base64>},   {"from_base64", guarded<decode_base64>},
    {"to_hex", guarded<encode_hex>},         {"from_hex", guarded<decode_hex>},
    {"url_encode", guarded<encode_for_url>}, {nullptr, nullptr}};

}  // namespace brainyard::swarm

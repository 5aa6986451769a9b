// Hashes, HMAC and ciphers, by OpenSSL and under its names.
#include <fmt/core.h>
#include <openssl/decoder.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/provider.h>
#include <openssl/rand.h>
#include <openssl/rsa.h>

#include <memory>

#include "tools/bots/codecs/codecs.hpp"

namespace brainyard::swarm {
namespace {

template <class Thing>
using OpenSslOwned = std::unique_ptr<Thing, void (*)(Thing*)>;

// Games still use RC4, DES and Blowfish. A context of its own keeps them away from TLS. It is never freed.
OSSL_LIB_CTX* game_algorithms() {
  static OSSL_LIB_CTX* const context = [] {
    OSSL_LIB_CTX* made = OSSL_LIB_CTX_new();
    for (const char* provider : {"default", "legacy"}) OSSL_PROVIDER_load(made, provider);
    return made;
  }();
  return context;
}

const unsigned char* unsigned_bytes(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

unsigned char* unsigned_room(std::string& bytes) { return reinterpret_cast<unsigned char*>(bytes.data()); }

[[noreturn]] void refuse_algorithm(std::string_view kind, std::string_view name, std::string_view examples) {
  ERR_clear_error();
  throw std::runtime_error(
      fmt::format("there is no {} '{}'. Names are OpenSSL's, such as {}", kind, name, examples));
}

void check_crypto(int result, std::string_view what) {
  if (result > 0) return;
  const char* reason = ERR_reason_error_string(ERR_get_error());
  ERR_clear_error();
  throw std::runtime_error(fmt::format("{}: {}", what, reason ? reason : "OpenSSL gives no reason"));
}

int hash_bytes(lua_State* state) {
  const std::string_view name = bytes_at(state, 1), bytes = bytes_at(state, 2);
  std::string digest(EVP_MAX_MD_SIZE, '\0');
  std::size_t size = 0;
  if (!EVP_Q_digest(game_algorithms(), name.data(), nullptr, bytes.data(), bytes.size(),
                    unsigned_room(digest), &size))
    refuse_algorithm("hash", name, "md5, sha1 and sha256");
  return push_bytes(state, {digest.data(), size});
}

int hmac_bytes(lua_State* state) {
  const std::string_view name = bytes_at(state, 1), key = bytes_at(state, 2), bytes = bytes_at(state, 3);
  std::string digest(EVP_MAX_MD_SIZE, '\0');
  std::size_t size = 0;
  if (!EVP_Q_mac(game_algorithms(), "HMAC", nullptr, name.data(), nullptr, key.data(), key.size(),
                 unsigned_bytes(bytes), bytes.size(), unsigned_room(digest), digest.size(), &size)) {
    refuse_algorithm("hash", name, "md5, sha1 and sha256");
  }
  return push_bytes(state, {digest.data(), size});
}

class Cipher {
 public:
  static constexpr const char* kLuaName = "swarm.cipher";
  static constexpr std::size_t kTagBytes = 16;

  // From the first three arguments: its name, the key and any IV.
  void start(lua_State* state, bool encrypts) {
    const std::string_view name = bytes_at(state, 1), key = bytes_at(state, 2),
                           iv = optional_bytes_at(state, 3);
    const OpenSslOwned<EVP_CIPHER> kind(EVP_CIPHER_fetch(game_algorithms(), name.data(), nullptr),
                                        EVP_CIPHER_free);
    if (!kind) refuse_algorithm("cipher", name, "aes-128-cbc, aes-256-gcm and rc4");
    EVP_CIPHER_CTX* context = context_.get();
    check_crypto(EVP_CipherInit_ex2(context, kind.get(), nullptr, nullptr, encrypts, nullptr), name);
    has_tag_ = (EVP_CIPHER_get_flags(kind.get()) & EVP_CIPH_FLAG_AEAD_CIPHER) != 0;
    if (!key.empty()) EVP_CIPHER_CTX_set_key_length(context, static_cast<int>(key.size()));
    if (EVP_CIPHER_get_mode(kind.get()) == EVP_CIPH_GCM_MODE && !iv.empty())
      check_crypto(
          EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_IVLEN, static_cast<int>(iv.size()), nullptr), name);
    ERR_clear_error();
    expect_size(name, "a key", EVP_CIPHER_CTX_get_key_length(context), key);
    expect_size(name, "an IV", EVP_CIPHER_CTX_get_iv_length(context), iv);
    check_crypto(EVP_CipherInit_ex2(context, nullptr, unsigned_bytes(key),
                                    iv.empty() ? nullptr : unsigned_bytes(iv), encrypts, nullptr),
                 name);
  }

  bool has_tag() const { return has_tag_; }
  EVP_CIPHER_CTX* context() const { return context_.get(); }

  void authenticate(std::string_view bytes) const {
    int size = 0;
    if (!has_tag_) throw std::runtime_error("only a cipher with a tag, such as aes-128-gcm, takes 'aad'");
    check_crypto(
        EVP_CipherUpdate(context(), nullptr, &size, unsigned_bytes(bytes), static_cast<int>(bytes.size())),
        "aad");
  }

  std::string update(std::string_view bytes) const {
    std::string out(bytes.size() + EVP_MAX_BLOCK_LENGTH, '\0');
    int size = 0;
    check_crypto(EVP_CipherUpdate(context(), unsigned_room(out), &size, unsigned_bytes(bytes),
                                  static_cast<int>(bytes.size())),
                 "the cipher failed");
    out.resize(size);
    return out;
  }

  bool finish(std::string& out) const {
    std::string last(EVP_MAX_BLOCK_LENGTH, '\0');
    int size = 0;
    const bool fits = EVP_CipherFinal_ex(context(), unsigned_room(last), &size) == 1;
    ERR_clear_error();
    if (fits) out.append(last, 0, size);
    return fits;
  }

 private:
  static void expect_size(std::string_view name, std::string_view what, int wanted, std::string_view given) {
    if (static_cast<std::size_t>(wanted) != given.size())
      throw std::runtime_error(
          fmt::format("{} needs {} of {} bytes, not {}", name, what, wanted, given.size()));
  }

  OpenSslOwned<EVP_CIPHER_CTX> context_{EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free};
  bool has_tag_ = false;
};

// The fifth argument may hold `aad`, and `padding = false`.
void apply_cipher_options(lua_State* state, const Cipher& cipher) {
  const Value options = value_at(state, 5);
  for (const MapEntry& option : options.as_map()) {
    if (option.key.as_string() == "aad" && option.value.is_string()) {
      cipher.authenticate(option.value.as_string());
    } else if (option.key.as_string() == "padding" && option.value.is_bool()) {
      EVP_CIPHER_CTX_set_padding(cipher.context(), option.value.is_true());
    } else {
      throw std::runtime_error("a cipher's options are 'aad', a string, and 'padding', true or false");
    }
  }
}

int encrypt_bytes(lua_State* state) {
  Cipher cipher;
  cipher.start(state, true);
  apply_cipher_options(state, cipher);
  std::string out = cipher.update(bytes_at(state, 4));
  if (!cipher.finish(out)) throw std::runtime_error("without padding, the bytes must be whole blocks");
  std::string tag(cipher.has_tag() ? Cipher::kTagBytes : 0, '\0');
  if (cipher.has_tag())
    check_crypto(EVP_CIPHER_CTX_ctrl(cipher.context(), EVP_CTRL_AEAD_GET_TAG, Cipher::kTagBytes, tag.data()),
                 "the tag");
  return push_bytes(state, out + tag);
}

int decrypt_bytes(lua_State* state) {
  Cipher cipher;
  cipher.start(state, false);
  apply_cipher_options(state, cipher);
  std::string_view bytes = bytes_at(state, 4);
  if (cipher.has_tag()) {
    if (bytes.size() < Cipher::kTagBytes)
      throw std::runtime_error("decrypt: the data is shorter than its tag");
    std::string tag(bytes.substr(bytes.size() - Cipher::kTagBytes));
    bytes.remove_suffix(tag.size());
    check_crypto(EVP_CIPHER_CTX_ctrl(cipher.context(), EVP_CTRL_AEAD_SET_TAG, Cipher::kTagBytes, tag.data()),
                 "the tag");
  }
  std::string out = cipher.update(bytes);
  if (!cipher.finish(out)) throw std::runtime_error("decrypt: the data is damaged, or has another key");
  return push_bytes(state, out);
}

int update_cipher(lua_State* state) {
  return push_bytes(state, self_of<Cipher>(state).update(bytes_at(state, 2)));
}

template <bool kEncrypts>
int start_cipher(lua_State* state) {
  const luaL_Reg methods[] = {{"update", guarded<update_cipher>}, {nullptr, nullptr}};
  lua_settop(state, 3);
  auto& cipher = push_object<Cipher>(state, methods);
  cipher.start(state, kEncrypts);
  if (cipher.has_tag())
    throw std::runtime_error("a cipher with a tag takes whole messages: use swarm.encrypt");
  EVP_CIPHER_CTX_set_padding(cipher.context(), 0);
  return 1;
}

// Reading a key is far slower than using it, and every bot's login has the same one, so the last is kept.
EVP_PKEY* rsa_key_in(std::string_view text) {
  thread_local std::string last_text;
  thread_local OpenSslOwned<EVP_PKEY> last(nullptr, EVP_PKEY_free);
  if (last && text == last_text) return last.get();
  EVP_PKEY* decoded = nullptr;
  const OpenSslOwned<OSSL_DECODER_CTX> decoder(
      OSSL_DECODER_CTX_new_for_pkey(&decoded, nullptr, nullptr, "RSA", EVP_PKEY_PUBLIC_KEY, nullptr, nullptr),
      OSSL_DECODER_CTX_free);
  const unsigned char* at = unsigned_bytes(text);
  std::size_t size = text.size();
  check_crypto(OSSL_DECODER_from_data(decoder.get(), &at, &size), "that is no RSA public key");
  last.reset(decoded);
  last_text = text;
  return decoded;
}

// Takes a public key as PEM or DER, the bytes, and the padding.
int encrypt_with_rsa(lua_State* state) {
  const std::string_view text = bytes_at(state, 1), bytes = bytes_at(state, 2);
  const std::string_view padding = optional_bytes_at(state, 3, "pkcs1");
  if (padding != "pkcs1" && padding != "oaep") throw std::runtime_error("the padding must be pkcs1 or oaep");
  EVP_PKEY* const key = rsa_key_in(text);
  const OpenSslOwned<EVP_PKEY_CTX> context(EVP_PKEY_CTX_new(key, nullptr), EVP_PKEY_CTX_free);
  check_crypto(EVP_PKEY_encrypt_init(context.get()), "RSA");
  check_crypto(EVP_PKEY_CTX_set_rsa_padding(context.get(),
                                            padding == "oaep" ? RSA_PKCS1_OAEP_PADDING : RSA_PKCS1_PADDING),
               "RSA");
  std::string out(EVP_PKEY_get_size(key), '\0');
  std::size_t size = out.size();
  check_crypto(
      EVP_PKEY_encrypt(context.get(), unsigned_room(out), &size, unsigned_bytes(bytes), bytes.size()), "RSA");
  return push_bytes(state, {out.data(), size});
}

int random_bytes(lua_State* state) {
  const std::optional<std::uint64_t> count = value_at(state, 1).to_unsigned();
  if (!count || *count > 1 << 20)
    throw std::runtime_error("random_bytes: expected a count from 0 to 1048576");
  std::string bytes(*count, '\0');
  check_crypto(RAND_bytes(unsigned_room(bytes), static_cast<int>(bytes.size())), "random_bytes");
  return push_bytes(state, bytes);
}

}  // namespace

const luaL_Reg kCryptoFunctions[] = {{"hash", guarded<hash_bytes>},
                                     {"hmac", guarded<hmac_bytes>},
                                     {"encrypt", guarded<encrypt_bytes>},
                                     {"decrypt", guarded<decrypt_bytes>},
                                     {"encryptor", guarded<start_cipher<true>>},
                                     {"decryptor", guarded<start_cipher<false>>},
                                     {"rsa_encrypt", guarded<encrypt_with_rsa>},
                                     {"random_bytes", guarded<random_bytes>},
                                     {nullptr, nullptr}};

}  // namespace brainyard::swarm

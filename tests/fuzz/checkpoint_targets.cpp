// What a store gives back, and the URL that names one. Records get a right checksum here.
#include <fmt/core.h>
#include <openssl/sha.h>
#include <xxhash.h>

#include "proto/codec.hpp"
#include "server/storage/records.hpp"
#include "server/storage/redis/redis_url.hpp"
#include "server/storage/version_store.hpp"
#include "tests/fuzz/examples.hpp"

namespace brainyard::fuzz {
namespace {

std::string sealed_record(std::string_view bytes) {
  unsigned char digest[SHA256_DIGEST_LENGTH];
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest);
  return std::string(bytes).append(reinterpret_cast<const char*>(digest), sizeof digest);
}

// True if the bytes were read.
template <class Decode, class Encode>
bool check_record(const std::string& bytes, const Decode& decode, const Encode& encode) {
  const auto record = decode(bytes);
  if (!record) return false;
  const std::string written = encode(*record);
  const auto again = decode(written);
  expect(again && encode(*again) == written, "a record that was read can be written and read again");
  return true;
}

bool read_records(std::string_view input) {
  const std::string bytes = sealed_record(input);
  try {
    expect(!decode_checkpoint(bytes.substr(0, bytes.size() - 1)), "a torn record is refused");
    for (const std::string& reply : decode_checkpoint(bytes).value_or(Checkpoint()).replies)
      restore_output(reply);
    return check_record(bytes, decode_claim, encode_claim) ||
           check_record(bytes, decode_checkpoint, encode_checkpoint) ||
           check_record(bytes, decode_last_epoch, encode_last_epoch);
  } catch (const NewerFormat& error) {
    expect(std::string_view(error.what()).find("format") != std::string_view::npos,
           "a newer format is named");
    return false;
  }
}

void fuzz_records(std::string_view input) {
  read_records(input);
  const std::string pack =
      fmt::format("brainyard version 1 {:016x}\n{}", XXH3_64bits(input.data(), input.size()), input);
  check_record(pack, unpack_version, pack_version);
}

Seeds record_seeds() {
  const std::string world = "tests/fixtures/state-1/worlds/" + world_key("w");
  Seeds seeds = {checkout_file(world + "/claim"), checkout_file(world + "/checkpoint-b"),
                 encode_last_epoch(7), encode_claim({"森", 3, 4, 2.5, 6, {"*", "abc"}}),
                 encode_checkpoint({.snapshot = "x", .hz = 10, .applied_seq = 5, .acknowledges = true})};
  for (std::string& seed : seeds) {
    seed.resize(seed.size() - SHA256_DIGEST_LENGTH);
    expect(read_records(seed), "inputs get the checksum that the readers want");
  }
  std::string pack = pack_version({{{"t.json", "{}"}}, {{"a.lua", "return"}}});
  seeds.push_back(pack.substr(pack.find('\n') + 1));
  seeds.emplace_back("brainyard claim 2\n");
  return seeds;
}

// Only parses: nothing is connected to.
void fuzz_redis_url(std::string_view input) {
  try {
    const RedisUrl url = parse_redis_url(input);
    expect(!url.address.host.empty() && url.address.host.find('@') == std::string::npos,
           "the host, which is logged, holds nothing of the credentials");
  } catch (const UsageError& error) {
    expect(std::string_view(error.what()).find("sesame") == std::string_view::npos,
           "an error quotes no password");
  }
}

Seeds redis_url_seeds() {
  return {"redis://store.test", "rediss://ai:sesame%40@[::1]:6380/3", "redis://:a@b/c@store.test/",
          "redis:/:sesame@x", "redis://x/0?password=sesame"};
}

}  // namespace

std::vector<Target> checkpoint_targets() {
  return {{"checkpoint", fuzz_records, record_seeds, 300},
          {"redis-url", fuzz_redis_url, redis_url_seeds, 300}};
}

}  // namespace brainyard::fuzz

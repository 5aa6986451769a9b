#include "server/storage/records.hpp"

#include <fmt/core.h>
#include <openssl/evp.h>
#include <openssl/sha.h>

#include <boost/algorithm/hex.hpp>
#include <charconv>
#include <cstring>
#include <functional>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

#include "core/value/yield_point.hpp"

namespace brainyard {
namespace {

constexpr std::uint64_t kRecordFormat = 1;
constexpr std::size_t kKeyDigits = 32;

// One numbering for all kinds of record.
enum RecordField : protozero::pbf_tag_type {
  kWorldField = 1,
  kEpochField,
  kSeedField,
  kHzField,
  kLeftAtField,
  kVersionField,
  kSequenceField,
  kTickField,
  kSnapshotField,
  kReplyField,
  kAppliedSeqField,
  kAcknowledgesField,
};

constexpr std::uint32_t number_field(RecordField field) {
  return protozero::tag_and_type(field, protozero::pbf_wire_type::varint);
}
constexpr std::uint32_t double_field(RecordField field) {
  return protozero::tag_and_type(field, protozero::pbf_wire_type::fixed64);
}
constexpr std::uint32_t text_field(RecordField field) {
  return protozero::tag_and_type(field, protozero::pbf_wire_type::length_delimited);
}

std::string sha256_of(std::string_view bytes) {
  constexpr std::size_t kPieceBytes = 64 << 10;
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> hash(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  bool works = hash && EVP_DigestInit_ex(hash.get(), EVP_sha256(), nullptr);
  for (std::size_t at = 0; works && at < bytes.size(); at += kPieceBytes) {
    works = EVP_DigestUpdate(hash.get(), bytes.data() + at, std::min(kPieceBytes, bytes.size() - at));
    yield_point();
  }
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  if (!works || !EVP_DigestFinal_ex(hash.get(), reinterpret_cast<unsigned char*>(digest.data()), nullptr))
    throw std::runtime_error("OpenSSL cannot compute SHA-256");
  return digest;
}

using FieldWriter = std::function<void(protozero::pbf_writer&)>;

std::string unsealed_record(std::string_view kind, const FieldWriter& write_fields) {
  std::string bytes = fmt::format("brainyard {} {}\n", kind, kRecordFormat);
  protozero::pbf_writer writer(bytes);
  write_fields(writer);
  return bytes;
}

std::string sealed(std::string bytes) {
  bytes += sha256_of(bytes);
  return bytes;
}

std::string write_record(std::string_view kind, const FieldWriter& write_fields) {
  return sealed(unsealed_record(kind, write_fields));
}

// `read_field` gives false for a field that does not belong.
bool read_record(std::string_view kind, std::string_view bytes,
                 const std::function<bool(protozero::pbf_reader&)>& read_field) {
  const std::string opening = fmt::format("brainyard {} ", kind);
  if (!bytes.starts_with(opening) || bytes.size() < opening.size() + SHA256_DIGEST_LENGTH) return false;
  const std::string_view covered = bytes.substr(0, bytes.size() - SHA256_DIGEST_LENGTH);
  if (!bytes.ends_with(sha256_of(covered))) return false;

  const char* const end = covered.data() + covered.size();
  std::uint64_t format = 0;
  const char* const line_end = std::from_chars(covered.data() + opening.size(), end, format).ptr;
  if (format > kRecordFormat) {
    throw NewerFormat(fmt::format("its {} is in format {}, and this brainyard reads only format {}", kind,
                                  format, kRecordFormat));
  }
  if (format != kRecordFormat || line_end == end) return false;
  try {
    for (protozero::pbf_reader reader(line_end + 1, static_cast<std::size_t>(end - line_end - 1));
         reader.next();) {
      if (!read_field(reader)) return false;
    }
  } catch (const protozero::exception&) {
    return false;
  }
  return true;
}

bool read_claim_field(protozero::pbf_reader& reader, Claim& claim) {
  switch (reader.tag_and_type()) {
    case text_field(kWorldField):
      claim.world = reader.get_string();
      return true;
    case number_field(kEpochField):
      claim.epoch = reader.get_uint64();
      return true;
    case number_field(kSeedField):
      claim.seed = reader.get_uint64();
      return true;
    case double_field(kHzField):
      claim.hz = reader.get_double();
      return true;
    case number_field(kLeftAtField):
      claim.left_at = reader.get_uint64();
      return true;
    case text_field(kVersionField):
      claim.versions.push_back(reader.get_string());
      return true;
    default:
      return false;
  }
}

bool read_checkpoint_field(protozero::pbf_reader& reader, Checkpoint& checkpoint,
                           std::vector<protozero::data_view>& pieces) {
  switch (reader.tag_and_type()) {
    case number_field(kSequenceField):
      checkpoint.sequence = reader.get_uint64();
      return true;
    case number_field(kEpochField):
      checkpoint.epoch = reader.get_uint64();
      return true;
    case number_field(kTickField):
      checkpoint.tick = reader.get_uint64();
      return true;
    case text_field(kVersionField):
      checkpoint.version = reader.get_string();
      return true;
    case text_field(kSnapshotField):
      pieces.push_back(reader.get_view());
      return true;
    case text_field(kReplyField):
      checkpoint.replies.push_back(reader.get_string());
      return true;
    case double_field(kHzField):
      checkpoint.hz = reader.get_double();
      return true;
    case number_field(kAppliedSeqField):
      checkpoint.applied_seq = reader.get_uint64();
      return true;
    case number_field(kAcknowledgesField):
      checkpoint.acknowledges = reader.get_uint64() != 0;
      return true;
    default:
      return false;
  }
}

}  // namespace

std::string encode_claim(const Claim& claim) {
  return write_record("claim", [&claim](protozero::pbf_writer& writer) {
    writer.add_string(kWorldField, claim.world);
    writer.add_uint64(kEpochField, claim.epoch);
    writer.add_uint64(kSeedField, claim.seed);
    writer.add_double(kHzField, claim.hz);
    writer.add_uint64(kLeftAtField, claim.left_at);
    for (const std::string& version : claim.versions) writer.add_string(kVersionField, version);
  });
}

// Touching new memory costs more than all else here, so the record is built around the snapshot where it
// lies.
std::string encode_checkpoint(Checkpoint checkpoint) {
  // It goes in pieces, since a field's length has 32 bits.
  constexpr std::size_t kPieceBytes = 1 << 30;
  std::string& snapshot = checkpoint.snapshot;
  const std::size_t last_piece = snapshot.size() / kPieceBytes * kPieceBytes;
  std::string head = unsealed_record("checkpoint", [&](protozero::pbf_writer& writer) {
    writer.add_uint64(kSequenceField, checkpoint.sequence);
    writer.add_uint64(kEpochField, checkpoint.epoch);
    writer.add_uint64(kTickField, checkpoint.tick);
    writer.add_string(kVersionField, checkpoint.version);
    writer.add_double(kHzField, checkpoint.hz);
    if (checkpoint.applied_seq) writer.add_uint64(kAppliedSeqField, *checkpoint.applied_seq);
    writer.add_bool(kAcknowledgesField, checkpoint.acknowledges);
    for (const std::string& reply : checkpoint.replies) writer.add_bytes(kReplyField, reply);
    for (std::size_t at = 0; at < last_piece; at += kPieceBytes)
      writer.add_bytes(kSnapshotField, snapshot.data() + at, kPieceBytes);
  });
  protozero::add_varint_to_buffer(&head, text_field(kSnapshotField));
  protozero::add_varint_to_buffer(&head, snapshot.size() - last_piece);
  snapshot.replace(0, last_piece, head);
  return sealed(std::move(snapshot));
}

const std::string& checkpoint_in_parts_marker() {
  static const std::string marker = sealed("brainyard checkpoint 1000\n");
  return marker;
}

std::string encode_last_epoch(std::uint64_t epoch) {
  return write_record("last-epoch",
                      [epoch](protozero::pbf_writer& writer) { writer.add_uint64(kEpochField, epoch); });
}

std::optional<Claim> decode_claim(std::string_view bytes) {
  Claim claim;
  const auto read = [&claim](protozero::pbf_reader& reader) { return read_claim_field(reader, claim); };
  if (!read_record("claim", bytes, read)) return std::nullopt;
  return claim;
}

// The snapshot takes over the record's memory, for the same reason.
std::optional<Checkpoint> decode_checkpoint(std::string bytes) {
  Checkpoint checkpoint;
  std::vector<protozero::data_view> pieces;
  const auto read = [&](protozero::pbf_reader& reader) {
    return read_checkpoint_field(reader, checkpoint, pieces);
  };
  if (!read_record("checkpoint", bytes, read)) return std::nullopt;
  std::size_t size = 0;
  for (const protozero::data_view& piece : pieces) {
    std::memmove(bytes.data() + size, piece.data(), piece.size());
    size += piece.size();
  }
  bytes.resize(size);
  checkpoint.snapshot = std::move(bytes);
  return checkpoint;
}

std::optional<std::uint64_t> decode_last_epoch(std::string_view bytes) {
  std::uint64_t epoch = 0;
  const auto read = [&epoch](protozero::pbf_reader& reader) {
    if (reader.tag_and_type() != number_field(kEpochField)) return false;
    epoch = reader.get_uint64();
    return true;
  };
  if (!read_record("last-epoch", bytes, read)) return std::nullopt;
  return epoch;
}

std::string world_key(std::string_view name) {
  return boost::algorithm::hex_lower(sha256_of(name).substr(0, kKeyDigits / 2));
}

bool is_world_key(std::string_view text) {
  return text.size() == kKeyDigits && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

}  // namespace brainyard

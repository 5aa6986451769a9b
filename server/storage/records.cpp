#include "server/storage/records.hpp"

#include <fmt/core.h>
#include <openssl/evp.h>
#include <openssl/sha.h>

#include <boost/algorithm/hex.hpp>
#include <charconv>
#include <cstring>
#include <map>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>
#include <set>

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

std::string first_line(std::string_view kind) {
  return fmt::format("brainyard {} {}\n", kind, kRecordFormat);
}

std::string sealed(std::string bytes) {
  bytes += sha256_of(bytes);
  return bytes;
}

// What a record holds. The texts lie in its bytes.
struct RecordFields {
  std::string last_text(RecordField field) {
    return texts[field].empty() ? "" : std::string(texts[field].back());
  }
  std::vector<std::string> all_texts(RecordField field) { return {texts[field].begin(), texts[field].end()}; }

  std::map<protozero::pbf_tag_type, std::uint64_t> numbers;
  std::map<protozero::pbf_tag_type, double> doubles;
  std::map<protozero::pbf_tag_type, std::vector<std::string_view>> texts;
};

// False if it is damaged, or has a field that is not `known`.
bool read_record(std::string_view kind, std::string_view bytes, const std::set<std::uint32_t>& known,
                 RecordFields& fields) {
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
      if (!known.contains(reader.tag_and_type())) return false;
      const protozero::pbf_tag_type field = reader.tag();
      if (reader.wire_type() == protozero::pbf_wire_type::varint) {
        fields.numbers[field] = reader.get_uint64();
      } else if (reader.wire_type() == protozero::pbf_wire_type::fixed64) {
        fields.doubles[field] = reader.get_double();
      } else {
        const protozero::data_view text = reader.get_view();
        fields.texts[field].emplace_back(text.data(), text.size());
      }
    }
  } catch (const protozero::exception&) {
    return false;
  }
  return true;
}

}  // namespace

std::string encode_claim(const Claim& claim) {
  std::string bytes = first_line("claim");
  protozero::pbf_writer writer(bytes);
  writer.add_string(kWorldField, claim.world);
  writer.add_uint64(kEpochField, claim.epoch);
  writer.add_uint64(kSeedField, claim.seed);
  writer.add_double(kHzField, claim.hz);
  writer.add_uint64(kLeftAtField, claim.left_at);
  for (const std::string& version : claim.versions) writer.add_string(kVersionField, version);
  return sealed(std::move(bytes));
}

// Touching new memory costs more than all else here, so the record is built around the snapshot where it
// lies.
std::string encode_checkpoint(Checkpoint checkpoint) {
  // It goes in pieces, since a field's length has 32 bits.
  constexpr std::size_t kPieceBytes = 1 << 30;
  std::string& snapshot = checkpoint.snapshot;
  const std::size_t last_piece = snapshot.size() / kPieceBytes * kPieceBytes;
  std::string head = first_line("checkpoint");
  protozero::pbf_writer writer(head);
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
  std::string bytes = first_line("last-epoch");
  protozero::pbf_writer(bytes).add_uint64(kEpochField, epoch);
  return sealed(std::move(bytes));
}

std::optional<Claim> decode_claim(std::string_view bytes) {
  const std::set known = {text_field(kWorldField), number_field(kEpochField),  number_field(kSeedField),
                          double_field(kHzField),  number_field(kLeftAtField), text_field(kVersionField)};
  RecordFields fields;
  if (!read_record("claim", bytes, known, fields)) return std::nullopt;
  return Claim{.world = fields.last_text(kWorldField),
               .epoch = fields.numbers[kEpochField],
               .seed = fields.numbers[kSeedField],
               .hz = fields.doubles[kHzField],
               .left_at = fields.numbers[kLeftAtField],
               .versions = fields.all_texts(kVersionField)};
}

// The snapshot takes over the record's memory, for the same reason.
std::optional<Checkpoint> decode_checkpoint(std::string bytes) {
  const std::set known = {
      number_field(kSequenceField), number_field(kEpochField),      number_field(kTickField),
      text_field(kVersionField),    text_field(kSnapshotField),     text_field(kReplyField),
      double_field(kHzField),       number_field(kAppliedSeqField), number_field(kAcknowledgesField)};
  RecordFields fields;
  if (!read_record("checkpoint", bytes, known, fields)) return std::nullopt;
  Checkpoint checkpoint{.sequence = fields.numbers[kSequenceField],
                        .epoch = fields.numbers[kEpochField],
                        .tick = fields.numbers[kTickField],
                        .version = fields.last_text(kVersionField),
                        .replies = fields.all_texts(kReplyField),
                        .hz = fields.doubles[kHzField],
                        .acknowledges = fields.numbers[kAcknowledgesField] != 0};
  if (fields.numbers.contains(kAppliedSeqField)) checkpoint.applied_seq = fields.numbers[kAppliedSeqField];
  std::size_t size = 0;
  for (const std::string_view piece : fields.texts[kSnapshotField]) {
    std::memmove(bytes.data() + size, piece.data(), piece.size());
    size += piece.size();
  }
  bytes.resize(size);
  checkpoint.snapshot = std::move(bytes);
  return checkpoint;
}

std::optional<std::uint64_t> decode_last_epoch(std::string_view bytes) {
  RecordFields fields;
  if (!read_record("last-epoch", bytes, {number_field(kEpochField)}, fields)) return std::nullopt;
  return fields.numbers[kEpochField];
}

std::string world_key(std::string_view name) {
  return boost::algorithm::hex_lower(sha256_of(name).substr(0, kKeyDigits / 2));
}

bool is_world_key(std::string_view text) {
  return text.size() == kKeyDigits && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

}  // namespace brainyard

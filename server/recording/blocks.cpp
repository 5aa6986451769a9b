#include "server/recording/blocks.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>
#include <zstd.h>

#include <cerrno>
#include <memory>

#include "core/engine/snapshot_bytes.hpp"
#include "core/value/text.hpp"

namespace brainyard {
namespace {

constexpr std::string_view kBeforeFormatNumber = "brainyard recording ";
constexpr std::size_t kWordBytes = 8;
constexpr int kCompressionLevel = 1;
// Zstandard needs four bytes for 128 KiB of one byte, so a frame that claims more than this is bad.
constexpr std::uint64_t kBestCompression = 32768;

std::uint64_t block_checksum(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

bool is_compressed(BlockKind kind) {
  return kind == BlockKind::kSources || kind == BlockKind::kCheckpoint || kind == BlockKind::kTicks;
}

std::string compressed(std::string_view body) {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                                  ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  const std::size_t room = ZSTD_compressBound(body.size());
  // Not cleared, as most of it is never used.
  const std::unique_ptr<char[]> bytes(new char[room]);
  const std::size_t size =
      ZSTD_compressCCtx(context.get(), bytes.get(), room, body.data(), body.size(), kCompressionLevel);
  if (ZSTD_isError(size)) throw std::runtime_error(ZSTD_getErrorName(size));
  return {bytes.get(), size};
}

std::optional<std::string> expanded(std::string_view stored) {
  // An error, or an unknown size, is a number near 2^64.
  const std::uint64_t size = ZSTD_getFrameContentSize(stored.data(), stored.size());
  if (size / kBestCompression > stored.size()) return std::nullopt;
  std::string body(size, '\0');
  if (ZSTD_decompress(body.data(), body.size(), stored.data(), stored.size()) != size) return std::nullopt;
  return body;
}

std::optional<RecordingHeading> decode_heading(const BlockHead& head, std::string_view body) {
  ByteReader in(body, "heading");
  RecordingHeading heading{.checkpoint_tick = head.tick, .checkpoint_time = head.time};
  heading.world = in.text();
  heading.program = in.text();
  heading.started_at = in.number();
  heading.run = in.number();
  heading.epoch = in.number();
  heading.seed = in.number();
  heading.hz = std::bit_cast<double>(in.fixed());
  heading.cause = static_cast<RecordingCause>(in.number_below(static_cast<int>(RecordingCause::kGap) + 1));
  heading.agents = in.number();
  for (std::size_t left = in.count(2); left > 0 && in.ok(); --left) {
    const std::string name(in.text());
    heading.settings[name] = in.text();
  }
  return in.ok() ? std::optional(std::move(heading)) : std::nullopt;
}

}  // namespace

RecordingError damage_at(std::uint64_t offset) {
  return RecordingError(fmt::format("the recording is damaged at byte {}", offset));
}

void append_block(std::string& out, const BlockLabel& label, std::string_view body) {
  const std::string smaller = is_compressed(label.kind) ? compressed(body) : "";
  const std::string_view stored = is_compressed(label.kind) ? smaller : body;
  ByteWriter fields;
  fields.fixed(static_cast<std::uint64_t>(label.kind));
  fields.fixed(label.tick);
  fields.fixed(static_cast<std::uint64_t>(label.time));
  fields.fixed(stored.size());
  fields.fixed(block_checksum(stored));
  const std::string checked = fields.take();
  ByteWriter checksum;
  checksum.fixed(block_checksum(checked));
  out.append(checked).append(checksum.take()).append(stored);
}

std::string encode_heading(const RecordingHeading& heading) {
  ByteWriter out;
  out.text(heading.world);
  out.text(heading.program);
  out.number(heading.started_at);
  out.number(heading.run);
  out.number(heading.epoch);
  out.number(heading.seed);
  out.fixed(std::bit_cast<std::uint64_t>(heading.hz));
  out.number(static_cast<std::uint64_t>(heading.cause));
  out.number(heading.agents);
  out.number(heading.settings.size());
  for (const auto& [name, value] : heading.settings) {
    out.text(name);
    out.text(value);
  }
  return out.take();
}

std::string encode_ending(const std::vector<RecordedVersion>& versions) {
  ByteWriter list;
  list.number(versions.size());
  for (const RecordedVersion& version : versions) {
    list.text(version.hash);
    list.number(version.from_tick);
  }
  list.fixed(kBlockHeadBytes + list.size() + kWordBytes);
  return list.take();
}

// It must not wait for a pipe's writer.
BlockFile::BlockFile(const std::string& path)
    : file_(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  if (!file_) throw RecordingError("the file cannot be read: " + last_system_error());
  check_first_line();
  const std::optional<BlockHead> head = head_at(kRecordingFirstLine.size());
  if (!head) throw RecordingError("the recording ends before its checkpoint");
  std::optional<RecordingHeading> heading;
  if (head->kind == BlockKind::kHeading) heading = decode_heading(*head, body_of(*head));
  if (!heading) throw damage_at(head->offset);
  heading_ = std::move(*heading);
  after_heading_ = head->end();
}

void BlockFile::check_first_line() const {
  const std::string start = read(0, 64);
  if (start.starts_with(kRecordingFirstLine)) return;
  if (start.empty()) throw RecordingError("the file is empty");
  const std::size_t name = start.find(kBeforeFormatNumber);
  if (name == std::string::npos) throw RecordingError("this is not a recording");
  const std::string rest = start.substr(name + kBeforeFormatNumber.size());
  const std::optional<Value> format = parse_plain_integer(rest.substr(0, rest.find_first_of("\r\n")));
  if (format && format->to_double() > 1) {
    throw RecordingError(
        fmt::format("the recording is in format {}, from a newer brainyard; this one reads up to format 1",
                    to_text(*format)));
  }
  if (!format || format->to_double() < 1) throw RecordingError("this is not a recording");
  throw RecordingError("the recording was changed as if it were text; copy it again, as binary");
}

std::uint64_t BlockFile::size() const {
  struct stat status {};
  if (::fstat(file_.get(), &status) != 0)
    throw RecordingError("the file cannot be read: " + last_system_error());
  return static_cast<std::uint64_t>(status.st_size);
}

// Fewer bytes at the end of the file.
std::string BlockFile::read(std::uint64_t offset, std::uint64_t count) const {
  std::string bytes(count, '\0');
  std::size_t size = 0;
  while (size < count) {
    const ssize_t got =
        ::pread(file_.get(), bytes.data() + size, count - size, static_cast<off_t>(offset + size));
    if (got == 0) break;
    if (got < 0 && errno == ESPIPE) throw RecordingError("a recording must be a file, not a pipe");
    if (got < 0 && errno != EINTR) throw RecordingError("the file cannot be read: " + last_system_error());
    if (got > 0) size += static_cast<std::size_t>(got);
  }
  bytes.resize(size);
  return bytes;
}

std::optional<BlockHead> BlockFile::head_at(std::uint64_t offset) const {
  const std::string bytes = read(offset, kBlockHeadBytes);
  if (bytes.size() < kBlockHeadBytes) return std::nullopt;
  ByteReader in(bytes, "block");
  const std::uint64_t kind = in.fixed();
  BlockHead head;
  head.kind = static_cast<BlockKind>(kind);
  head.tick = in.fixed();
  head.time = static_cast<Micros>(in.fixed());
  head.offset = offset;
  head.size = in.fixed();
  head.checksum = in.fixed();
  const bool sound = in.fixed() == block_checksum({bytes.data(), kBlockHeadBytes - kWordBytes});
  if (!sound || kind == 0 || kind > static_cast<std::uint64_t>(BlockKind::kEnd)) throw damage_at(offset);
  const std::uint64_t whole = size();
  return head.size <= whole && head.end() <= whole ? std::optional(head) : std::nullopt;
}

std::string BlockFile::body_of(const BlockHead& head) const {
  std::string stored = read(head.offset + kBlockHeadBytes, head.size);
  if (block_checksum(stored) != head.checksum) throw damage_at(head.offset);
  if (!is_compressed(head.kind)) return stored;
  std::optional<std::string> body = expanded(stored);
  if (!body) throw damage_at(head.offset);
  return std::move(*body);
}

bool BlockFile::read_ending(RecordingSummary& summary) const try {
  const std::uint64_t whole = size();
  const std::string last_word = read(whole - kWordBytes, kWordBytes);
  const std::uint64_t length = ByteReader(last_word, "ending").fixed();
  if (length > whole) return false;
  const std::optional<BlockHead> head = head_at(whole - length);
  if (!head || head->kind != BlockKind::kEnd || head->end() != whole) return false;
  const std::string body = body_of(*head);
  ByteReader in(body, "ending");
  std::vector<RecordedVersion> versions;
  for (std::size_t left = in.count(2); left > 0 && in.ok(); --left)
    versions.push_back({std::string(in.text()), in.number()});
  if (!in.ok()) return false;
  summary.versions = std::move(versions);
  summary.last_tick = head->tick;
  summary.last_time = head->time;
  summary.finished = true;
  return true;
} catch (const RecordingError&) {
  return false;
}

}  // namespace brainyard

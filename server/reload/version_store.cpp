#include "server/reload/version_store.hpp"

#include <dirent.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <cctype>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>
#include <set>

#include "core/load/json.hpp"
#include "server/log/log.hpp"
#include "server/project/files.hpp"
#include "server/project/json_fields.hpp"
#include "server/store/records.hpp"

namespace brainyard {
namespace {

constexpr std::uint64_t kHistoryFormat = 1;
constexpr std::uint64_t kHistoryBytes = 16 << 20;
constexpr std::uint64_t kPackBytes = 2ULL << 30;
constexpr std::string_view kPackExtension = ".version";

// A pack is this line with the checksum of the rest, and then Protobuf fields. Each path precedes its bytes.
enum PackField : protozero::pbf_tag_type {
  kTreesFolderName = 1,
  kTreePath,
  kTreeBytes,
  kScriptPath,
  kScriptBytes
};

std::string pack_heading(std::string_view body) {
  return fmt::format("brainyard version 1 {:016x}\n", XXH3_64bits(body.data(), body.size()));
}

// A hash becomes a file name, so it must be nothing else.
bool is_hash(std::string_view text) {
  return !text.empty() &&
         std::all_of(text.begin(), text.end(), [](unsigned char code) { return std::isalnum(code); });
}

Value history_json(const VersionHistory& history) {
  std::vector<Value> versions;
  versions.reserve(history.versions.size());
  for (const PastVersion& past : history.versions) {
    versions.push_back(json_object(
        {{"version", past.hash}, {"live_since", past.live_since}, {"rolled_back", past.rolled_back}}));
  }
  return json_object({{"format", kHistoryFormat},
                      {"versions", versions},
                      {"canary", history.canary},
                      {"canary_worlds", history.canary_worlds},
                      {"held", history.held}});
}

VersionHistory history_from(const Value& json) {
  VersionHistory history;
  for (const Value& past : json.field("versions").as_list()) {
    const std::string hash(past.field("version").as_string());
    if (!is_hash(hash)) continue;
    history.versions.push_back(
        {hash, past.field("live_since").to_unsigned().value_or(0), past.field("rolled_back").is_true()});
  }
  if (is_hash(json.field("canary").as_string())) history.canary = json.field("canary").as_string();
  for (const Value& world : json.field("canary_worlds").as_list())
    history.canary_worlds.emplace_back(world.as_string());
  history.held = json.field("held").as_string();
  return history;
}

void remove_packs_but(const std::string& folder, const std::set<std::string>& kept) {
  DIR* stream = ::opendir(folder.c_str());
  if (!stream) return;
  while (const dirent* entry = ::readdir(stream)) {
    const std::string name = entry->d_name;
    if (name.ends_with(kPackExtension) &&
        !kept.contains(name.substr(0, name.size() - kPackExtension.size()))) {
      ::unlinkat(::dirfd(stream), entry->d_name, 0);
    }
  }
  ::closedir(stream);
}

}  // namespace

std::string pack_version(const ProjectFiles& files) {
  std::string body;
  protozero::pbf_writer writer(body);
  writer.add_string(kTreesFolderName, files.trees_folder_name);
  for (const SourceFile& file : files.trees) {
    writer.add_string(kTreePath, file.path);
    writer.add_bytes(kTreeBytes, file.bytes);
  }
  for (const SourceFile& file : files.scripts) {
    writer.add_string(kScriptPath, file.path);
    writer.add_bytes(kScriptBytes, file.bytes);
  }
  return pack_heading(body) + body;
}

std::optional<ProjectFiles> unpack_version(std::string_view bytes) {
  const std::string_view body = bytes.substr(std::min(pack_heading("").size(), bytes.size()));
  if (!bytes.starts_with(pack_heading(body))) return std::nullopt;
  ProjectFiles files;
  std::string path;
  try {
    for (protozero::pbf_reader reader(body.data(), body.size()); reader.next();) {
      if (reader.wire_type() != protozero::pbf_wire_type::length_delimited) return std::nullopt;
      const protozero::pbf_tag_type field = reader.tag();
      std::string text = reader.get_string();
      if (field == kTreesFolderName) {
        files.trees_folder_name = std::move(text);
      } else if (field == kTreePath || field == kScriptPath) {
        path = std::move(text);
      } else {
        (field == kTreeBytes ? files.trees : files.scripts).push_back({path, std::move(text)});
      }
    }
  } catch (const protozero::exception&) {
    return std::nullopt;
  }
  return files;
}

VersionHistory VersionStore::load_history() const {
  if (folder_.empty() || ::access(history_path().c_str(), F_OK) != 0) return {};
  const FileContent content = read_file(history_path(), kHistoryBytes);
  Diagnostics ignored;
  const Value json = parse_json_value(content.bytes, history_path(), ignored).value_or(Value());
  const std::uint64_t format = json.field("format").to_unsigned().value_or(0);
  if (format > kHistoryFormat) {
    throw std::runtime_error(fmt::format("{} is in format {}, and this brainyard reads only format {}",
                                         history_path(), format, kHistoryFormat));
  }
  if (format == kHistoryFormat) return history_from(json);
  log_error("{} {}; the history of versions starts afresh", history_path(),
            content.error.empty() ? "is damaged" : content.error);
  return {};
}

void VersionStore::save_history(const VersionHistory& history, std::set<std::string> needed) {
  const bool prune = !needed.contains(std::string(kAnyVersion));
  needed.insert(history.canary);
  for (const PastVersion& past : history.versions) needed.insert(past.hash);
  const std::lock_guard lock(mutex_);
  if (prune)
    std::erase_if(unwritten_, [&needed](const auto& entry) { return !needed.contains(entry.first); });
  if (folder_.empty()) return;
  try {
    write_packs();  // The stored history must never name a version that is not stored.
    write_file_atomically(history_path(), to_pretty_json(Json::from_value(history_json(history))));
    if (prune) remove_packs_but(versions_folder(), needed);
  } catch (const std::exception& error) {
    ++failed_writes_;
    log_error("{}; a restart will not know of this version (see --state)", error.what());
  }
}

void VersionStore::write_missed() {
  const std::lock_guard lock(mutex_);
  if (!folder_.empty()) write_packs();
}

void VersionStore::write_packs() {
  for (; !unwritten_.empty(); unwritten_.erase(unwritten_.begin())) {
    write_file_atomically(pack_path(unwritten_.begin()->first), unwritten_.begin()->second);
  }
}

void VersionStore::put(const std::string& hash, const ProjectFiles& files) {
  if (get(hash)) return;
  const std::lock_guard lock(mutex_);
  unwritten_[hash] = pack_version(files);
}

std::optional<ProjectFiles> VersionStore::get(const std::string& hash) const {
  const std::lock_guard lock(mutex_);
  if (const auto found = unwritten_.find(hash); found != unwritten_.end())
    return unpack_version(found->second);
  if (folder_.empty() || !is_hash(hash)) return std::nullopt;
  return unpack_version(read_file(pack_path(hash), kPackBytes).bytes);
}

std::string VersionStore::pack_path(const std::string& hash) const {
  return fmt::format("{}/{}{}", versions_folder(), hash, kPackExtension);
}

}  // namespace brainyard

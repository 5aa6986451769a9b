#include "server/storage/version_store.hpp"

#include <xxhash.h>

#include <algorithm>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>
#include <set>
#include <utility>

#include "base/log/log.hpp"
#include "core/load/json.hpp"
#include "server/storage/records.hpp"

namespace brainyard {
namespace {

constexpr std::size_t kMostTrials = 1000;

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
  const std::optional<std::string> bytes = version_files_ ? version_files_->read_history() : std::nullopt;
  if (!bytes) return {};
  const std::string name = version_files_->history_name();
  Diagnostics ignored;
  const Value json = parse_json_value(*bytes, name, ignored).value_or(Value());
  const std::uint64_t format = json.field("format").to_unsigned().value_or(0);
  if (format > kHistoryFormat) {
    throw std::runtime_error(fmt::format("{} is in format {}, and this brainyard reads only format {}", name,
                                         format, kHistoryFormat));
  }
  if (format == kHistoryFormat) return history_from(json);
  log_error("{} is damaged or unreadable; the history of versions starts afresh", name);
  return {};
}

// Adds the history's versions. False if any version may be needed.
bool VersionStore::complete_needs(std::set<std::string>& needed) const {
  if (!history_.canary.empty()) needed.insert(history_.canary);
  for (const PastVersion& past : history_.versions) needed.insert(past.hash);
  return needed.erase(std::string(kAnyVersion)) == 0;
}

void VersionStore::save_history(const VersionHistory& history, std::set<std::string> needed) {
  const std::lock_guard lock(mutex_);
  history_ = history;
  history_written_ = false;
  const bool prune = complete_needs(needed);
  if (prune) {
    std::erase_if(packs_, [&needed](const auto& entry) { return !needed.contains(entry.first); });
    std::erase_if(unwritten_, [&needed](const std::string& hash) { return !needed.contains(hash); });
  }
  if (!version_files_) return;
  try {
    write_history();
    version_files_->keep(needed, prune);
  } catch (const std::exception& error) {
    ++failed_writes_;
    log_error("{}; a restart will not know of this version (see --state)", error.what());
  }
}

TrialRecord VersionStore::trial_in(const VersionHistory& history) const {
  const auto found = history.trials.find(server_);
  return found == history.trials.end() ? TrialRecord{} : found->second;
}

void VersionStore::save_trial(const TrialRecord& trial) {
  const std::lock_guard lock(mutex_);
  if (std::exchange(trial_, trial) == trial || !version_files_) return;
  try {
    // Another server may have changed the history since this one did, and that must stand.
    VersionHistory stored = load_history();
    if (!stored.versions.empty()) write_with_trial(std::move(stored));
  } catch (const std::exception& error) {
    ++failed_writes_;
    log_error("{}; a restart will not know which version is on trial (see --state)", error.what());
  }
}

void VersionStore::write_with_trial(VersionHistory history) {
  history.trials.erase(server_);
  // Servers that were killed and never came back leave theirs behind.
  while (history.trials.size() >= kMostTrials) history.trials.erase(history.trials.begin());
  if (!trial_.version.empty()) history.trials[server_] = trial_;
  version_files_->write_history(to_pretty_json(Json::from_value(history_json(history))));
}

void VersionStore::refresh(std::set<std::string> needed) {
  std::unique_lock lock(mutex_);
  complete_needs(needed);
  lock.unlock();
  const std::vector<std::string> missing = version_files_->keep(needed, false);
  lock.lock();
  for (const std::string& hash : missing) {
    if (packs_.contains(hash)) unwritten_.insert(hash);
  }
  write_history();
}

void VersionStore::write_missed() {
  const std::lock_guard lock(mutex_);
  if (version_files_) write_packs();
}

void VersionStore::write_packs() {
  for (; !unwritten_.empty(); unwritten_.erase(unwritten_.begin())) {
    const std::string& hash = *unwritten_.begin();
    version_files_->write_pack(hash, packs_.at(hash));
    if (!shared()) packs_.erase(hash);
  }
}

void VersionStore::write_history() {
  write_packs();  // The stored history must never name a version that is not stored.
  if (history_written_) return;
  if (shared()) history_.trials = load_history().trials;
  write_with_trial(history_);
  history_written_ = true;
}

void VersionStore::put(const std::string& hash, const ProjectFiles& files) {
  if (!shared() && get(hash)) return;
  const std::lock_guard lock(mutex_);
  packs_[hash] = pack_version(files);
  unwritten_.insert(hash);
}

std::optional<ProjectFiles> VersionStore::get(const std::string& hash) const {
  const std::lock_guard lock(mutex_);
  if (const auto found = packs_.find(hash); found != packs_.end()) return unpack_version(found->second);
  if (!version_files_ || !is_hash(hash)) return std::nullopt;
  std::string pack = version_files_->read_pack(hash).value_or("");
  std::optional<ProjectFiles> files = unpack_version(pack);
  if (files && shared()) packs_[hash] = std::move(pack);
  return files;
}

}  // namespace brainyard

// A thread that compresses and writes some of the worlds' recordings.
#pragma once

#include <condition_variable>
#include <map>
#include <thread>

#include "base/log/log.hpp"
#include "server/recording/record_options.hpp"
#include "server/recording/recording_file.hpp"

namespace brainyard {

class TapeWriter {
 public:
  // The references must outlast it.
  TapeWriter(std::size_t number, const RecordOptions& options, RecordFolder& folder, RecordCounts& counts);
  // Writes all that it was given.
  ~TapeWriter();

  // These never wait for the disk.
  void add(const std::shared_ptr<Tape>& tape, TickStretch tick);
  void end(const std::shared_ptr<Tape>& tape);

 private:
  using Tapes = std::vector<std::shared_ptr<Tape>>;

  void list(const std::shared_ptr<Tape>& tape, bool urgent);
  void run();
  // `in_list` is the flag of the tape's that brought it here.
  void write(Tape& tape, bool& in_list);
  void write_start(Tape& tape, const TapeStart& start);
  void write_stretch(Tape& tape, const TickStretch& stretch);
  void add_version(std::string& out, const Tape& tape, const VersionSources& version, TickNumber from_tick);
  void append(Tape& tape, std::string_view bytes);
  template <class Work>
  bool attempt(Tape& tape, const Work& work);
  void finish(Tape& tape);

  const std::string draft_;
  const RecordOptions& options_;
  RecordFolder& folder_;
  RecordCounts& counts_;
  LimitedLog log_{0.1, 5};
  std::map<std::string, std::string> source_blocks_;  // By hash: every world's file repeats the same few.

  std::mutex mutex_;
  std::condition_variable wake_;
  Tapes due_at_flush_;
  Tapes due_now_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace brainyard

// The program's log, on standard error, as text or JSON lines. Any thread may write to it.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <initializer_list>
#include <mutex>
#include <string>
#include <string_view>

#include "core/engine/tick_output.hpp"

namespace brainyard {

enum class LogFormat : std::uint8_t { kText, kJson };

// Call before other threads start.
void configure_log(LogFormat format, LogLevel least);
LogLevel log_level_named(std::string_view name);
bool log_enabled(LogLevel level);

// While one exists, a thread of its own writes the log, so that a stalled reader of standard error stalls
// no tick. When its queue is full the oldest lines go. Make and destroy it while no other thread logs.
class BackgroundLog {
 public:
  BackgroundLog();
  ~BackgroundLog();
  BackgroundLog(const BackgroundLog&) = delete;
};

// With control characters escaped, so that a user's text can neither add a line nor steer a terminal.
std::string printable(std::string_view text);

struct LogField {
  std::string_view name;
  std::string value;
};

// One line, whatever the text holds: control characters are escaped.
void write_log(LogLevel level, std::string_view message, std::initializer_list<LogField> fields = {});

template <class... Args>
void log_at(LogLevel level, fmt::format_string<Args...> format, Args&&... args) {
  if (log_enabled(level)) write_log(level, fmt::format(format, std::forward<Args>(args)...));
}
template <class... Args>
void log_debug(fmt::format_string<Args...> format, Args&&... args) {
  log_at(LogLevel::kDebug, format, std::forward<Args>(args)...);
}
template <class... Args>
void log_info(fmt::format_string<Args...> format, Args&&... args) {
  log_at(LogLevel::kInfo, format, std::forward<Args>(args)...);
}
template <class... Args>
void log_warn(fmt::format_string<Args...> format, Args&&... args) {
  log_at(LogLevel::kWarn, format, std::forward<Args>(args)...);
}
template <class... Args>
void log_error(fmt::format_string<Args...> format, Args&&... args) {
  log_at(LogLevel::kError, format, std::forward<Args>(args)...);
}

// For lines that something outside can cause at any rate. The first line after a gap counts those left out.
class LimitedLog {
 public:
  explicit LimitedLog(double lines_a_second = 1, double burst = 5)
      : rate_(lines_a_second), burst_(burst), allowance_(burst) {}

  void write(LogLevel level, std::string_view message, std::initializer_list<LogField> fields = {});

 private:
  std::mutex mutex_;
  double rate_;
  double burst_;
  double allowance_;
  double last_seconds_ = 0;
  std::uint64_t left_out_ = 0;
};

}  // namespace brainyard

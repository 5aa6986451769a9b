// hiredis writes the commands and reads the replies. The socket is ours, since Debian's hiredis has no TLS.
#include "server/storage/redis/redis_caller.hpp"

#include <fmt/format.h>
#include <hiredis/hiredis.h>
#include <openssl/sha.h>

#include <array>
#include <mutex>

#include "base/files/files.hpp"
#include "base/net/link.hpp"
#include "server/storage/store.hpp"

namespace brainyard {
namespace {

// Redis's own default limit on a value. hiredis counts a command's bytes in an int.
constexpr std::size_t kLargestRedisValue = 512 << 20;
constexpr std::size_t kPasswordFileBytes = 64 << 10;

struct FreeRedisReply {
  void operator()(redisReply* reply) const { freeReplyObject(reply); }
};

class RedisConnection {
 public:
  using Reply = std::unique_ptr<redisReply, FreeRedisReply>;

  RedisConnection(const Address& address, const TlsContext& tls, double timeout)
      : link_(address, tls, timeout) {
    if (!reader_) throw std::bad_alloc();
  }

  Reply ask(const ScriptCaller::Words& words) {
    send(words);
    std::array<char, 65536> room;
    void* reply = nullptr;
    while (!reply) {
      const std::size_t got = link_.receive(room);
      if (got == 0) throw std::runtime_error("the connection was closed");
      if (redisReaderFeed(reader_.get(), room.data(), got) != REDIS_OK ||
          redisReaderGetReply(reader_.get(), &reply) != REDIS_OK) {
        throw std::runtime_error(fmt::format("the answer cannot be read: {}", reader_->errstr));
      }
    }
    return Reply(static_cast<redisReply*>(reply));
  }

  bool usable() { return link_.quiet(); }

 private:
  void send(const ScriptCaller::Words& words) {
    std::vector<const char*> starts;
    std::vector<std::size_t> sizes;
    for (const std::string_view word : words) {
      if (word.size() > kLargestRedisValue)
        throw std::runtime_error(fmt::format("a value of {} bytes is too large for it", word.size()));
      starts.push_back(word.empty() ? "" : word.data());
      sizes.push_back(word.size());
    }
    char* bytes = nullptr;
    const auto size =
        redisFormatCommandArgv(&bytes, static_cast<int>(words.size()), starts.data(), sizes.data());
    if (size < 0) throw std::bad_alloc();
    const std::unique_ptr<char, void (*)(char*)> owned(bytes, redisFreeCommand);
    link_.send({bytes, static_cast<std::size_t>(size)});
  }

  OutboundLink link_;
  std::unique_ptr<redisReader, void (*)(redisReader*)> reader_{redisReaderCreate(), redisReaderFree};
};

std::string_view redis_error(const redisReply& reply) {
  return reply.type == REDIS_REPLY_ERROR ? std::string_view(reply.str, reply.len) : "";
}

// The name by which Redis remembers a script.
std::string script_digest(std::string_view script) {
  std::array<unsigned char, SHA_DIGEST_LENGTH> digest{};
  SHA1(reinterpret_cast<const unsigned char*>(script.data()), script.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

std::string read_redis_password(const std::string& path) {
  const std::string bytes = file_bytes(path, kPasswordFileBytes);
  std::string_view text = bytes;
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  text = text.substr(0, text.find_first_of("\r\n"));
  if (text.empty()) throw std::runtime_error(path + " holds no password on its first line");
  return std::string(text);
}

class RedisCaller final : public ScriptCaller {
 public:
  RedisCaller(RedisUrl url, ClusterOptions options) : url_(std::move(url)), options_(std::move(options)) {}

 private:
  Answer run(const Words& words) override {
    try {
      std::unique_ptr<RedisConnection> connection = take_connection();
      Answer answer = evaluate(*connection, words);
      const std::lock_guard lock(mutex_);
      idle_.push_back(std::move(connection));
      return answer;
    } catch (const std::runtime_error& error) {
      // The others probably lead to the same dead or demoted Redis, and each would cost a call to find out.
      const std::lock_guard lock(mutex_);
      idle_.clear();
      throw StoreAway(fmt::format("Redis at {}: {}", to_string(url_.address), error.what()));
    }
  }

  Answer evaluate(RedisConnection& connection, const Words& words) const {
    Words command = {"EVALSHA", digest_, "1", options_.prefix};
    command.insert(command.end(), words.begin(), words.end());
    RedisConnection::Reply reply = connection.ask(command);
    if (redis_error(*reply).starts_with("NOSCRIPT")) {
      command[0] = "EVAL";
      command[1] = store_script();
      reply = connection.ask(command);
    }
    if (reply->type == REDIS_REPLY_ERROR) throw std::runtime_error(std::string(redis_error(*reply)));
    Answer answer;
    for (const redisReply* item : std::span(reply->element, reply->elements)) {
      if (item->type != REDIS_REPLY_STRING) throw std::runtime_error("the answer is not a list of strings");
      answer.emplace_back(item->str, item->len);
    }
    return answer;
  }

  std::unique_ptr<RedisConnection> take_connection() {
    for (const std::lock_guard lock(mutex_); !idle_.empty(); idle_.pop_back()) {
      if (!idle_.back()->usable()) continue;
      std::unique_ptr<RedisConnection> connection = std::move(idle_.back());
      idle_.pop_back();
      return connection;
    }
    return connect();
  }

  // The files are read each time, so that they can be rotated.
  std::unique_ptr<RedisConnection> connect() const {
    const TlsContext tls = url_.tls ? make_client_tls(options_.ca, options_.cert, options_.key) : nullptr;
    // A renewal that goes unanswered leaves time for another.
    auto connection = std::make_unique<RedisConnection>(url_.address, tls, std::max(options_.lease / 3, 1.0));
    log_in(*connection);
    if (url_.database == 0) return connection;
    const std::string database = std::to_string(url_.database);
    if (const auto reply = connection->ask({"SELECT", database}); reply->type == REDIS_REPLY_ERROR)
      throw std::runtime_error(fmt::format("database {}: {}", database, redis_error(*reply)));
    return connection;
  }

  void log_in(RedisConnection& connection) const {
    const std::string password =
        options_.password_file.empty() ? url_.password : read_redis_password(options_.password_file);
    if (password.empty()) return;
    const auto reply =
        connection.ask(url_.user.empty() ? Words{"AUTH", password} : Words{"AUTH", url_.user, password});
    const std::string_view error = redis_error(*reply);
    if (error.empty()) return;
    // Only the code: some errors repeat the command's arguments.
    throw std::runtime_error(
        fmt::format("the user or the password was refused ({})", error.substr(0, error.find(' '))));
  }

  const RedisUrl url_;
  const ClusterOptions options_;
  const std::string digest_ = script_digest(store_script());
  std::mutex mutex_;
  std::vector<std::unique_ptr<RedisConnection>> idle_;
};

}  // namespace

std::unique_ptr<ScriptCaller> make_redis_caller(RedisUrl url, const ClusterOptions& options) {
  if (options.cert.empty() != options.key.empty())
    throw UsageError("--redis-cert and --redis-key go together");
  if (!url.tls && (!options.ca.empty() || !options.cert.empty()))
    throw UsageError("--redis-ca and --redis-cert need a --state that starts with rediss://");
  if (!url.password.empty() && !options.password_file.empty())
    throw UsageError("give the password in --state or in --redis-password-file, not in both");
  if (!url.user.empty() && url.password.empty() && options.password_file.empty())
    throw UsageError("--state names a user but no password; a password alone follows a colon");
  return std::make_unique<RedisCaller>(std::move(url), options);
}

}  // namespace brainyard

#include "server/net/credentials.hpp"

#include <openssl/crypto.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <utility>

#include "base/files/files.hpp"
#include "base/log/log.hpp"

namespace brainyard {
namespace {

constexpr std::uint64_t kCredentialBytes = 4 << 20;

std::string read_credential(const std::string& path) { return file_bytes(path, kCredentialBytes); }

std::string_view without_blanks(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(" \t\r") + 1);
  return text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
}

// A name is a comment, so that programs that know nothing of names can read the same file.
std::string_view name_in_comment(std::string_view comment) {
  constexpr std::string_view kLabel = "name:";
  comment = without_blanks(comment.substr(1));
  return boost::istarts_with(comment, kLabel) ? without_blanks(comment.substr(kLabel.size())) : "";
}

std::vector<NamedToken> read_named_tokens(const std::string& path) {
  const std::string bytes = read_credential(path);
  std::string_view text = bytes;
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::vector<NamedToken> tokens;
  std::string_view name;
  for (std::size_t number = 1; !text.empty(); ++number) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    line = without_blanks(line);
    const std::string_view name_above =
        std::exchange(name, line.starts_with('#') ? name_in_comment(line) : "");
    if (line.empty() || line.starts_with('#')) continue;
    if (std::any_of(line.begin(), line.end(), [](unsigned char code) { return code < ' ' || code > '~'; })) {
      throw std::runtime_error(fmt::format("{}:{}: a token must be printable ASCII", path, number));
    }
    tokens.push_back({std::string(line), std::string(name_above)});
  }
  if (tokens.empty()) throw std::runtime_error(path + " holds no token");
  return tokens;
}

}  // namespace

std::vector<std::string> read_tokens(const std::string& path) {
  std::vector<std::string> secrets;
  for (NamedToken& token : read_named_tokens(path)) secrets.push_back(std::move(token.secret));
  return secrets;
}

Credentials::Credentials(AccessOptions options)
    : options_(std::move(options)),
      tokens_{{{options_.token_file}, {options_.admin_token_file}, {options_.admin_read_token_file}}} {
  if (options_.tls_cert.empty() != options_.tls_key.empty())
    throw UsageError("--tls-cert and --tls-key go together");
  if (!options_.tls_client_ca.empty() && options_.tls_cert.empty()) {
    throw UsageError("--tls-client-ca needs --tls-cert and --tls-key");
  }
  for (TokenFile& file : tokens_) load_tokens(file);
  load_tls();
}

// These two give whether anything changed.
bool Credentials::load_tokens(TokenFile& file) {
  if (file.path.empty()) return false;
  std::vector<NamedToken> tokens = read_named_tokens(file.path);
  const std::lock_guard lock(mutex_);
  file.tokens.swap(tokens);
  return tokens != file.tokens;
}

bool Credentials::load_tls() {
  if (options_.tls_cert.empty()) return false;
  std::string bytes = read_credential(options_.tls_cert) + read_credential(options_.tls_key);
  if (!options_.tls_client_ca.empty()) bytes += read_credential(options_.tls_client_ca);
  if (tls_ && bytes == tls_bytes_) return false;
  TlsContext context = make_server_tls(options_.tls_cert, options_.tls_key, options_.tls_client_ca);
  tls_bytes_ = std::move(bytes);
  const std::lock_guard lock(mutex_);
  tls_.swap(context);
  return true;
}

template <class Load>
void Credentials::try_loading(const std::string& path, std::string& problem, const Load& load) {
  std::string found;
  try {
    if (load()) log_info("took up the new {}", path);
  } catch (const std::exception& error) {
    found = error.what();
    if (found != problem) log_error("{}; what was there before stays in force", found);
  }
  const std::lock_guard lock(mutex_);
  problem = found;
}

void Credentials::refresh() {
  const std::lock_guard lock(refreshing_);
  for (TokenFile& file : tokens_) try_loading(file.path, file.problem, [&] { return load_tokens(file); });
  try_loading(options_.tls_cert, tls_problem_, [this] { return load_tls(); });
}

std::optional<std::string> Credentials::name_of(TokenKind kind, std::string_view token) const {
  const std::lock_guard lock(mutex_);
  for (const auto& [secret, name] : tokens_[static_cast<std::size_t>(kind)].tokens) {
    if (secret.size() == token.size() && CRYPTO_memcmp(secret.data(), token.data(), token.size()) == 0)
      return name;
  }
  return std::nullopt;
}

TlsContext Credentials::tls() const {
  const std::lock_guard lock(mutex_);
  return tls_;
}

std::size_t Credentials::problems() const {
  const std::lock_guard lock(mutex_);
  std::size_t count = tls_problem_.empty() ? 0 : 1;
  for (const TokenFile& file : tokens_) count += file.problem.empty() ? 0 : 1;
  return count;
}

}  // namespace brainyard

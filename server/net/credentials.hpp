// The tokens and certificates in force. They follow their files, so they can be changed without a restart.
#pragma once

#include <array>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/net/tls.hpp"
#include "server/net/access_options.hpp"

namespace brainyard {

struct NamedToken {
  std::string secret;
  std::string name;  // From a line "# name: NAME" just above it, or else empty.

  bool operator==(const NamedToken&) const = default;
};

// One to a line, without blanks around it; "#" starts a comment line. Throws if there is none.
std::vector<std::string> read_tokens(const std::string& path);

enum class TokenKind : std::uint8_t { kGame, kAdmin, kAdminReader };

class Credentials {
 public:
  // Throws if a file cannot be used.
  explicit Credentials(AccessOptions options);

  // Takes up files that have changed. One that cannot be used is logged, and what it held stays in force.
  void refresh();

  bool has(TokenKind kind) const { return !tokens_[static_cast<std::size_t>(kind)].path.empty(); }
  bool has_admin_tokens() const { return has(TokenKind::kAdmin) || has(TokenKind::kAdminReader); }
  // Nothing if the token is wrong.
  std::optional<std::string> name_of(TokenKind kind, std::string_view token) const;
  bool accepts(TokenKind kind, std::string_view token) const { return name_of(kind, token).has_value(); }
  // Null without TLS.
  TlsContext tls() const;
  // How many of the files are not in force, because they cannot be used.
  std::size_t problems() const;

 private:
  struct TokenFile {
    std::string path;
    std::vector<NamedToken> tokens;
    std::string problem;
  };

  bool load_tokens(TokenFile& file);
  bool load_tls();
  template <class Load>
  void try_loading(const std::string& path, std::string& problem, const Load& load);

  const AccessOptions options_;
  std::mutex refreshing_;
  std::string tls_bytes_;

  mutable std::mutex mutex_;  // Never held while a file is read.
  std::array<TokenFile, 3> tokens_;
  TlsContext tls_;
  std::string tls_problem_;
};

}  // namespace brainyard

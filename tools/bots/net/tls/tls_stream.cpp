// A ByteStream under TLS.
#include <sys/socket.h>

#include <boost/asio/bind_executor.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/ssl/error.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/write.hpp>

#include "tools/bots/net/byte_stream.hpp"

namespace brainyard::swarm {
namespace {

namespace ssl = asio::ssl;

// 0 for an error that is not OpenSSL's.
int tls_reason_of(NetError error) {
  return error.category() == asio::error::get_ssl_category() ? ERR_GET_REASON(error.value()) : 0;
}

class TlsStream final : public ByteStream {
 public:
  TlsStream(EventLoop& loop, const Destination& destination)
      : ByteStream(loop), stream_(socket_, new_client_session(destination.tls, destination.server_name)) {}

  void read_some(asio::mutable_buffer buffer, Transferred done) override {
    ++reads_;
    stream_.async_read_some(buffer, std::move(done));
  }

  void write_all(asio::const_buffer buffer, Transferred done) override {
    asio::async_write(stream_, buffer, std::move(done));
  }

  void finish_sending(const std::function<void()>& done) override {
    stream_.async_shutdown([done](NetError) { done(); });
  }

  // The socket is then not this thread's to close. Shutting it down makes the handshake end, and hand it
  // back.
  void close() override {
    if (!handshake_) return ByteStream::close();
    handshake_->is_cancelled = true;
    ::shutdown(handshake_->descriptor, SHUT_RDWR);
  }

  // Under TLS 1.3, a server that refuses the client's certificate says so in place of its first bytes.
  NetFault fault_of(NetError error) const override {
    const int reason = tls_reason_of(error);
    if (reason == 0 || reason == SSL_R_UNEXPECTED_EOF_WHILE_READING) return {kDisconnected, describe(error)};
    if (reason < SSL_AD_REASON_OFFSET) return {kMalformedFrame, describe(error)};
    return {reads_ == 1 ? kHandshakeRefused : kDisconnected, describe(error)};
  }

 private:
  // While there is one, only the handshake thread touches `stream_` and `socket_`.
  struct Handshake {
    int descriptor;
    asio::executor_work_guard<asio::io_context::executor_type> keeps_loop_running;
    bool is_cancelled = false;
  };

  static std::string describe(NetError error) {
    if (error == ssl::error::stream_truncated) error = asio::error::eof;
    return (tls_reason_of(error) == 0 ? "" : "TLS: ") + describe_socket_error(error);
  }

  void shake_hands(const Connected& connected) override {
    handshake_.emplace(Handshake{socket_.native_handle(), asio::make_work_guard(loop_.io())});
    const auto elsewhere = loop_.handshake_thread().get_executor();
    // `connected` keeps a connection alive that only the loop's thread may destroy, so it is moved, not
    // copied.
    auto come_back = [this, connected = connected](NetError error) mutable {
      asio::post(loop_.io(), [this, error, connected = std::exchange(connected, nullptr)] {
        connected(end_handshake(error));
      });
    };
    asio::post(elsewhere, [this, elsewhere, come_back = std::move(come_back)]() mutable {
      stream_.async_handshake(ssl::stream_base::client, asio::bind_executor(elsewhere, std::move(come_back)));
    });
  }

  std::optional<NetFault> end_handshake(NetError error) {
    const bool is_cancelled = handshake_->is_cancelled;
    handshake_.reset();
    if (is_cancelled) {
      close();
      error = asio::error::operation_aborted;
    }
    if (!error) return std::nullopt;
    if (tls_reason_of(error) != SSL_R_CERTIFICATE_VERIFY_FAILED)
      return NetFault{kHandshakeRefused, describe(error)};
    return NetFault{kBadCertificate,
                    X509_verify_cert_error_string(SSL_get_verify_result(stream_.native_handle()))};
  }

  ssl::stream<Tcp::socket&> stream_;
  std::optional<Handshake> handshake_;
  std::uint64_t reads_ = 0;
};

}  // namespace

std::unique_ptr<ByteStream> make_tls_stream(EventLoop& loop, const Destination& destination) {
  return std::make_unique<TlsStream>(loop, destination);
}

}  // namespace brainyard::swarm

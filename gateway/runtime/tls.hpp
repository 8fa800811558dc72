// TLS 1.2 and 1.3 as a filter of bytes, for either end of a channel.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "codec/error.hpp"
#include "codec/text.hpp"

struct ssl_ctx_st;
struct ssl_st;

namespace psgate::gateway::tls {

// In PEM. The key may be in the certificate's file.
struct Files {
  std::filesystem::path certificate, key;
  std::filesystem::path authorities;  // That vouch for the other end. A client with none uses the system's.
  std::string cipher_spec;            // What a client offers, as in SSLCIPH. Empty for all that it has.
};

// The parts of a distinguished name, such as CN and O, the most specific first.
using Name = std::vector<std::pair<std::string, std::string>>;

struct Agreement {
  bool is_tls13 = false;
  std::string cipher;
  Name subject;               // Of the other end's certificate, which has been verified. Empty if it gave none.
  std::string serial_number;  // Of that certificate, as in 0A:1B.
  Name issuer;
};

// What one of MQ's CipherSpecs, or a cipher's standard name, asks for.
struct CipherSpec {
  bool allows_tls12 = true, allows_tls13 = true;
  std::string cipher;  // As an Agreement names it. Empty for any.
};
// Nothing for a cipher that is not among OpenSSL's defaults.
[[nodiscard]] std::optional<CipherSpec> find_cipher_spec(std::string_view name);
// Fails, and says what the name may be, unless it is empty or can be found.
[[nodiscard]] codec::Status check_cipher_spec(std::string_view name);

class Context {
 public:
  [[nodiscard]] static codec::Result<Context> for_server(const Files& files);
  [[nodiscard]] static codec::Result<Context> for_client(const Files& files);

 private:
  friend class Session;
  [[nodiscard]] static codec::Result<Context> load(const Files& files, bool is_server);

  std::shared_ptr<ssl_ctx_st> context_;
};

class Session {
 public:
  // A client names the host that it expects, which the server is told too. Its first output comes after receive({}).
  // One that does not check the host must check the subject of the agreement itself.
  explicit Session(const Context& context, const std::string& host = {}, bool checks_host = true);

  // Gives the plain bytes that have become whole.
  [[nodiscard]] codec::Result<codec::Bytes> receive(codec::ByteView bytes);
  // Not before the handshake is over.
  [[nodiscard]] codec::Status send(codec::ByteView plain);
  void say_goodbye();
  [[nodiscard]] std::size_t output_size() const;
  [[nodiscard]] codec::Bytes take_output();

  [[nodiscard]] bool established() const;
  [[nodiscard]] Agreement agreement() const;

 private:
  std::unique_ptr<ssl_st, void (*)(ssl_st*)> ssl_;
};

// Whether a connection's first bytes begin a handshake, and not a channel's segment.
[[nodiscard]] inline bool is_hello(codec::ByteView bytes) { return bytes.starts_with('\x16'); }

}  // namespace psgate::gateway::tls

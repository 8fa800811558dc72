#include "gateway/security/passwords.hpp"

#include <sodium.h>

#include <array>
#include <stdexcept>

#include "codec/text.hpp"

namespace psgate::gateway::passwords {
namespace {

void initialize() {
  if (sodium_init() < 0) throw std::runtime_error("libsodium cannot start");
}

std::uint32_t parameter_of(std::string_view hash, std::string_view name) {
  const std::size_t start = hash.find(name) + name.size();
  return codec::parse_number<std::uint32_t>(hash.substr(start, hash.find(',', start) - start)).value_or(UINT32_MAX);
}

}  // namespace

std::string hash(std::string_view password) {
  initialize();
  std::array<char, crypto_pwhash_argon2id_STRBYTES> text{};
  if (crypto_pwhash_argon2id_str(text.data(), password.data(), password.size(),
                                 crypto_pwhash_argon2id_OPSLIMIT_INTERACTIVE,
                                 crypto_pwhash_argon2id_MEMLIMIT_INTERACTIVE) != 0) {
    throw std::bad_alloc();
  }
  return text.data();
}

bool verify(const std::string& hash, std::string_view password) {
  initialize();
  return crypto_pwhash_argon2id_str_verify(hash.c_str(), password.data(), password.size()) == 0;
}

bool is_hash(const std::string& text) {
  constexpr std::uint32_t most_kibibytes = 256 << 10, most_passes = 10;
  initialize();
  const bool is_well_formed = crypto_pwhash_argon2id_str_needs_rehash(text.c_str(), 1, 8192) >= 0;
  return is_well_formed && parameter_of(text, "$m=") <= most_kibibytes && parameter_of(text, ",t=") <= most_passes;
}

std::string fingerprint(const std::string& hash, std::string_view password) {
  static const auto key = [] {
    initialize();
    std::array<unsigned char, crypto_auth_KEYBYTES> fresh{};
    crypto_auth_keygen(fresh.data());
    return fresh;
  }();
  const std::string input = hash + '\0' + std::string(password);
  codec::ByteArray<crypto_auth_BYTES> mark{};
  crypto_auth(mark.data(), reinterpret_cast<const unsigned char*>(input.data()), input.size(), key.data());
  return std::string(codec::view_of(mark));
}

}  // namespace psgate::gateway::passwords

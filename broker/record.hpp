// The compact form in which values are stored: each number as a base-128 varint, each string after its length.
// A structure takes part by listing its members in `static void fields(auto& self, auto& io)`.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "broker/scheduler.hpp"
#include "broker/shared.hpp"

namespace psgate::broker {

template <class T>
concept Number = std::is_integral_v<T> || std::is_enum_v<T>;

class Packer {
 public:
  Packer() { bytes_.reserve(usual_size); }

  void operator()(const auto&... values) { (pack(values), ...); }
  [[nodiscard]] std::string finish() { return std::move(bytes_); }

 private:
  static constexpr std::size_t usual_size = 120;

  void pack(Number auto value) {
    // The sign moves to the lowest bit, so that small negative numbers stay short.
    const auto wide = static_cast<std::int64_t>(value);
    auto rest = (static_cast<std::uint64_t>(wide) << 1) ^ static_cast<std::uint64_t>(wide >> 63);
    for (; rest >= 0x80; rest >>= 7) bytes_ += static_cast<char>(rest | 0x80);
    bytes_ += static_cast<char>(rest);
  }
  void pack(WallTime time) { pack(time == never ? -1 : time.time_since_epoch().count()); }
  void pack(std::string_view text) {
    pack(text.size());
    if (!text.empty()) bytes_ += text;
  }
  template <std::size_t Size>
  void pack(const std::array<std::uint8_t, Size>& bytes) {
    const std::string_view all(reinterpret_cast<const char*>(bytes.data()), Size);
    const bool is_unset = bytes == std::array<std::uint8_t, Size>();
    pack(all.substr(0, is_unset ? 0 : all.find_last_not_of('\0') + 1));
  }
  template <class T>
  void pack(const std::vector<T>& values) {
    pack(values.size());
    for (const T& value : values) pack(value);
  }
  template <class Pointer>
    requires requires { typename Pointer::element_type; }
  void pack(const Pointer& value) {
    pack(value != nullptr);
    if (value) pack(*value);
  }
  template <class T>
    requires requires(const T& value, Packer& io) { T::fields(value, io); }
  void pack(const T& value) {
    T::fields(value, *this);
  }

  std::string bytes_;
};

// Safe on damaged bytes: the first fault sticks.
class Unpacker {
 public:
  // An item of a list can take far more memory than its bytes, so bytes from outside come with a limit on those.
  explicit Unpacker(std::string_view bytes, std::size_t most_items = SIZE_MAX)
      : rest_(bytes), items_left_(most_items) {}

  void operator()(auto&... values) { (unpack(values), ...); }
  [[nodiscard]] bool read_whole() const { return ok_ && rest_.empty(); }

 private:
  std::string_view take(std::size_t size) {
    ok_ = ok_ && size <= rest_.size();
    if (!ok_) return {};
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }
  std::int64_t number() {
    if (!ok_ || rest_.empty() || (rest_.front() & 0x80) != 0) return long_number();
    const std::int64_t value = rest_.front() & 0x7F;
    rest_.remove_prefix(1);
    return (value >> 1) ^ -(value & 1);
  }
  std::int64_t long_number() {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const std::string_view byte = take(1);
      if (!ok_) break;
      value |= (static_cast<std::uint64_t>(byte[0]) & 0x7F) << shift;
      if ((byte[0] & 0x80) == 0) return static_cast<std::int64_t>((value >> 1) ^ (0 - (value & 1)));
    }
    ok_ = false;
    return 0;
  }
  std::string_view text() { return take(static_cast<std::size_t>(number())); }

  template <Number T>
  void unpack(T& value) {
    value = static_cast<T>(number());
  }
  void unpack(WallTime& time) {
    const std::int64_t milliseconds = number();
    time = milliseconds < 0 ? never : WallTime(Duration(milliseconds));
  }
  void unpack(std::string& value) {
    value.clear();
    if (const std::string_view stored = text(); !stored.empty()) value.append(stored);
  }
  template <std::size_t Size>
  void unpack(std::array<std::uint8_t, Size>& bytes) {
    bytes = {};
    std::ranges::copy(text().substr(0, Size), bytes.begin());
  }
  template <class T>
  void unpack(std::vector<T>& values) {
    for (std::int64_t left = number(); left > 0 && ok_; --left) {
      ok_ = items_left_-- > 0;
      unpack(values.emplace_back());
    }
  }
  template <class T>
  void unpack(std::shared_ptr<const T>& value) {
    if (number() == 0) return;
    auto fresh = std::make_shared<T>();
    unpack(*fresh);
    value = std::move(fresh);
  }
  template <class T>
  void unpack(Shared<T>& value) {
    if (number() == 0) return;
    T fresh;
    unpack(fresh);
    value = share(std::move(fresh));
  }
  template <class T>
    requires requires(T& value, Unpacker& io) { T::fields(value, io); }
  void unpack(T& value) {
    T::fields(value, *this);
  }

  std::string_view rest_;
  std::size_t items_left_;
  bool ok_ = true;
};

[[nodiscard]] std::string pack(const auto& value) {
  Packer packer;
  packer(value);
  return packer.finish();
}

[[nodiscard]] bool unpack(std::string_view bytes, auto& value, std::size_t most_items = SIZE_MAX) {
  Unpacker unpacker(bytes, most_items);
  unpacker(value);
  return unpacker.read_whole();
}

}  // namespace psgate::broker

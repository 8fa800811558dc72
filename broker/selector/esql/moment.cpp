#include "broker/selector/esql/moment.hpp"

#include <fmt/format.h>

namespace psgate::broker::esql {
namespace {

using Micros = std::chrono::microseconds;

// The first fault sticks.
class MomentScanner {
 public:
  explicit MomentScanner(std::string_view text) : rest_(text) {}

  Micros date() {
    const int year = number(4, 9999);
    const bool has_dashes = accept("-");
    const auto month = static_cast<unsigned>(number(2, 12));
    is_sound_ = is_sound_ && accept("-") == has_dashes;
    const auto day = static_cast<unsigned>(number(2, 31));
    const auto date = std::chrono::year(year) / std::chrono::month(month) / std::chrono::day(day);
    is_sound_ = is_sound_ && date.ok();
    return is_sound_ ? std::chrono::sys_days(date).time_since_epoch() : Micros();
  }

  Micros time() {
    Micros time = std::chrono::hours(number(2, 23));
    const bool has_colons = accept(":");
    time += std::chrono::minutes(number(2, 59));
    is_sound_ = is_sound_ && accept(":") == has_colons;
    time += std::chrono::seconds(number(2, 59));
    if (accept(".") || !has_colons) {
      for (Micros unit(100'000); has_digit(); unit /= 10) time += unit * number(1, 9);
    }
    return time - zone();
  }

  bool accept(std::string_view one_of) {
    const bool is_there = !rest_.empty() && one_of.find(rest_.front()) != std::string_view::npos;
    if (is_there) rest_.remove_prefix(1);
    return is_there;
  }
  [[nodiscard]] bool has_read_all() const { return is_sound_ && rest_.empty(); }

 private:
  Micros zone() {
    const bool is_west = rest_.starts_with('-');
    if (accept("Z") || !accept("+-")) return {};
    Micros offset = std::chrono::hours(number(2, 14));
    accept(":");
    offset += std::chrono::minutes(number(2, 59));
    return is_west ? -offset : offset;
  }

  [[nodiscard]] bool has_digit() const { return !rest_.empty() && rest_.front() >= '0' && rest_.front() <= '9'; }
  int number(int digits, int highest) {
    int value = 0;
    for (; digits > 0 && has_digit(); --digits, rest_.remove_prefix(1)) value = value * 10 + (rest_.front() - '0');
    is_sound_ = is_sound_ && digits == 0 && value <= highest;
    return value;
  }

  std::string_view rest_;
  bool is_sound_ = true;
};

}  // namespace

std::optional<Moment> Moment::parse(std::string_view text, Kind kind) {
  MomentScanner scanner(text);
  Micros since_epoch = kind == Kind::time ? scanner.time() : scanner.date();
  if (kind != Kind::time && scanner.accept("T ")) since_epoch += scanner.time();
  return scanner.has_read_all() ? Moment{Kind::timestamp, since_epoch}.as(kind) : std::nullopt;
}

std::optional<Moment> Moment::as(Kind other) const {
  if (kind != other && kind != Kind::timestamp && (kind == Kind::time || other == Kind::time)) return std::nullopt;
  const Micros midnight = std::chrono::floor<std::chrono::days>(since_epoch);
  return Moment{other, other == Kind::date ? midnight : other == Kind::time ? since_epoch - midnight : since_epoch};
}

std::string Moment::to_string() const {
  const auto midnight = std::chrono::floor<std::chrono::days>(since_epoch);
  const std::chrono::year_month_day day{std::chrono::sys_days(midnight)};
  const std::chrono::hh_mm_ss clock(since_epoch - midnight);
  std::string date = fmt::format("{:04}-{:02}-{:02}", int{day.year()}, unsigned{day.month()}, unsigned{day.day()});
  std::string time =
      fmt::format("{:02}:{:02}:{:02}", clock.hours().count(), clock.minutes().count(), clock.seconds().count());
  if (clock.subseconds().count() != 0) time += fmt::format(".{:06}", clock.subseconds().count());
  if (kind == Kind::date) return date;
  if (kind == Kind::time) return time;
  return date + " " + time;
}

}  // namespace psgate::broker::esql

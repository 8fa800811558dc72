// Converting text between code pages, against iconv.
#include <fmt/core.h>
#include <iconv.h>

#include <array>
#include <system_error>

#include "bench/speed/contests.hpp"
#include "ccsid/convert.hpp"

namespace psgate::bench {
namespace {

constexpr std::string_view latin_sample = "Bestellung 4711: 12 Käse, 3 Crème brûlée, 7 jalapeños; ";
constexpr std::string_view japanese_sample =
    R"(<order id="4711"><customer>株式会社山田商事</customer>)"
    R"(<address>東京都千代田区丸の内1丁目9番2号</address>)"
    R"(<item code="A-1029" count="12">ノートパソコン用バッテリー</item>)"
    "<note>いつもお世話になっております。3月15日の午前中に配達をお願いします。</note></order>\n";

class Iconv {
 public:
  Iconv(const char* from, const char* to) : handle_(::iconv_open(to, from)) {
    if (reinterpret_cast<std::intptr_t>(handle_) == -1) throw std::system_error(errno, std::generic_category(), from);
  }
  Iconv(const Iconv&) = delete;
  ~Iconv() { ::iconv_close(handle_); }

  // The view lasts until the next call.
  std::string_view convert(std::string& text) {
    char *from = text.data(), *to = output_.data();
    std::size_t left = text.size(), room = output_.size();
    ::iconv(handle_, &from, &left, &to, &room);
    ::iconv(handle_, nullptr, nullptr, &to, &room);  // Closes a double-byte run.
    return {output_.data(), output_.size() - room};
  }

 private:
  iconv_t handle_;
  std::array<char, 4096> output_{};
};

struct Page {
  std::int32_t ccsid;
  const char* iconv_name;
};

constexpr Page utf8_page{1208, "UTF-8"};

// It is 1 KiB when it is in UTF-8.
std::string text_of(std::string_view sample, Page page) {
  constexpr std::size_t size = 1024;
  std::string text;
  while (text.size() < size) text += sample;
  text = ccsid::cut(text, ccsid::utf8, size);
  return std::string(Iconv(utf8_page.iconv_name, page.iconv_name).convert(text));
}

double rate_of_converting(double seconds, std::string_view expected, const auto& convert) {
  constexpr std::size_t between_looks = 1000;
  const Stopwatch stopwatch;
  std::size_t count = 0;
  for (; count % between_looks != 0 || stopwatch.seconds() < seconds; ++count) {
    if (convert() != expected) throw std::runtime_error("a conversion is wrong");
  }
  return stopwatch.rate_of(count);
}

void compare_pages(std::string_view sample, Page from, Page to, const Effort& effort, Scorecard& scorecard) {
  std::string text = text_of(sample, from);
  Iconv iconv(from.iconv_name, to.iconv_name);
  const std::string expected(iconv.convert(text));
  const double seconds = effort.seconds / 8;
  Samples ours, theirs;
  for (int round = 0; round < effort.rounds; ++round) {
    ours.push_back(
        rate_of_converting(seconds, expected, [&] { return ccsid::convert(text, {from.ccsid}, {to.ccsid}); }));
    theirs.push_back(rate_of_converting(seconds, expected, [&] { return iconv.convert(text); }));
  }
  scorecard.note(fmt::format("CCSID {} to {}: psgate", from.ccsid, to.ccsid), ours, units::per_second);
  scorecard.note("  iconv", theirs, units::per_second);
  scorecard.at_least(3, "  ratio", ratios(ours, theirs), units::times);
}

}  // namespace

void code_pages(const Effort& effort, Scorecard& scorecard) {
  scorecard.heading("Converting text between single-byte code pages");
  constexpr Page latin1{819, "ISO-8859-1"}, international{500, "IBM500"}, us{37, "IBM037"}, windows{1252, "CP1252"};
  compare_pages(latin_sample, international, latin1, effort, scorecard);
  compare_pages(latin_sample, latin1, international, effort, scorecard);
  compare_pages(latin_sample, windows, us, effort, scorecard);

  scorecard.heading("Converting text to and from UTF-8");
  const auto compare_both_ways = [&](std::string_view sample, Page page) {
    compare_pages(sample, utf8_page, page, effort, scorecard);
    compare_pages(sample, page, utf8_page, effort, scorecard);
  };
  compare_both_ways(japanese_sample, {1399, "IBM1399"});
  compare_both_ways(japanese_sample, {939, "IBM939"});
  compare_both_ways(japanese_sample, {943, "IBM943"});
  compare_both_ways(japanese_sample, {1200, "UTF-16BE"});
  compare_both_ways(latin_sample, us);
}

}  // namespace psgate::bench

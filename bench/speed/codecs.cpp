// Decoding commands, against IBM's header classes; and converting code pages, against iconv.
#include <iconv.h>

#include "bench/load.hpp"
#include "bench/speed/contests.hpp"
#include "bench/speed/java.hpp"
#include "codec/pubsub/command_message.hpp"

namespace psgate::bench {
namespace {

constexpr const char* topic = "Prices/Fruit/Apple";

// `work` says whether its result was right.
double rate_of_repeating(double seconds, const auto& work) {
  constexpr std::size_t between_looks = 1000;
  const Stopwatch stopwatch;
  std::size_t count = 0;
  for (; count % between_looks != 0 || stopwatch.seconds() < seconds; ++count) {
    if (!work()) throw std::runtime_error("a result is wrong");
  }
  return stopwatch.rate_of(count);
}

codec::Spliced publish_in(codec::Dialect dialect, codec::ByteView text) {
  return must(codec::encode_command({.dialect = dialect,
                                     .command = {.topics = {topic}, .pub_options = codec::pub_options::retain},
                                     .body = {{std::string(codec::formats::string)}, text}},
                                    {}));
}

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

void compare_pages(Page from, Page to, const Effort& effort, Scorecard& scorecard) {
  std::string latin1;
  while (latin1.size() < 1024)
    latin1 +=
        "Bestellung 4711: 12 K\xE4se, 3 Cr\xE8me br\xFBl\xE9"
        "e, 7 jalape\xF1os; ";
  latin1.resize(1024);
  std::string text(Iconv("ISO-8859-1", from.iconv_name).convert(latin1));
  Iconv iconv(from.iconv_name, to.iconv_name);
  const std::string expected(iconv.convert(text));
  Samples ours, theirs;
  for (int round = 0; round < effort.rounds; ++round) {
    ours.push_back(rate_of_repeating(effort.seconds / 4,
                                     [&] { return ccsid::convert(text, {from.ccsid}, {to.ccsid}) == expected; }));
    theirs.push_back(rate_of_repeating(effort.seconds / 4, [&] { return iconv.convert(text) == expected; }));
  }
  scorecard.note(fmt::format("CCSID {} to {}: psgate", from.ccsid, to.ccsid), ours, units::per_second);
  scorecard.note("  iconv", theirs, units::per_second);
  scorecard.at_least(2, "  ratio", ratios(ours, theirs), units::times);
}

}  // namespace

void decoding(const Effort& effort, Scorecard& scorecard) {
  scorecard.heading("Decoding a Publish command");
  const std::string text(1024, 'x');
  for (const codec::Dialect dialect : {codec::Dialect::rfh1, codec::Dialect::rfh2, codec::Dialect::pcf}) {
    const codec::Spliced command = publish_in(dialect, text);
    const codec::Bytes bytes = command.joined();
    const std::string name(codec::name_of(dialect));
    Samples ours, theirs;
    for (int round = 0; round < effort.rounds; ++round) {
      ours.push_back(rate_of_repeating(effort.seconds / 2, [&] {
        const auto decoded = codec::decode_command({command.label, bytes});
        return decoded && decoded->command.verb == codec::Verb::publish && decoded->command.topics.at(0) == topic &&
               decoded->command.pub_options == codec::pub_options::retain;
      }));
      const Figures java =
          run_java({"Decoding", name, codec::to_hex(bytes), topic, std::to_string(effort.seconds / 2)});
      theirs.push_back(java.at("rate").front());
    }
    scorecard.note(name + ": psgate", ours, units::per_second);
    scorecard.note("  IBM's classes", theirs, units::per_second);
    scorecard.at_least(10, "  ratio", ratios(ours, theirs), units::times);
  }
}

void code_pages(const Effort& effort, Scorecard& scorecard) {
  scorecard.heading("Converting text between single-byte code pages");
  constexpr Page latin1{819, "ISO-8859-1"}, international{500, "IBM500"}, us{37, "IBM037"}, windows{1252, "CP1252"};
  compare_pages(international, latin1, effort, scorecard);
  compare_pages(latin1, international, effort, scorecard);
  compare_pages(windows, us, effort, scorecard);
}

}  // namespace psgate::bench

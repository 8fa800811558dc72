// Decoding commands, against IBM's header classes.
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

}  // namespace psgate::bench

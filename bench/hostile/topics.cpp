// Many topics in a command, levels in a topic, wildcards in a pattern and subscriptions: past each limit, and at it.
#include "bench/hostile/trial.hpp"

namespace psgate::bench::hostile {
namespace {

using codec::Command;
using codec::Dialect;
using codec::Verb;
using Topics = std::vector<std::string>;

constexpr std::size_t most_topics = 256, most_levels = 256, most_wildcards = 64, most_subscriptions = 1'000'000;
constexpr std::size_t most_patterns =
    1024 / most_wildcards;  // In a command, with all the wildcards that each may have.

Command reg_sub(Topics topics) { return {.verb = Verb::reg_sub, .topics = std::move(topics), .q_name = "SUB"}; }

Command with_filter(Command command) {
  command.filter = "p <> '" + std::string(10'000, 'f') + "'";
  return command;
}

Command with_user_data(Command command) {
  command.sub_user_data = std::string(10'000, 'u');
  return command;
}

void measure_command(Trial& trial, const Goal& goal, const Command& command, Dialect dialect = Dialect::rfh2) {
  trial.start();
  Caller caller = trial.connect();
  trial.measure(goal, [&] { return caller.command(command, dialect); });
}

void publish_to_everything(Trial& trial, const Goal& goal, const Command& command) {
  trial.start();
  Caller caller = trial.connect();
  must(caller.command(reg_sub({"#"})));
  const Queue queue = must(caller.open("SUB"));
  trial.measure(goal, [&]() -> Status {
    PSGATE_CHECK(caller.command(command, Dialect::rfh2, "body"));
    return caller.drain(queue, most_topics);
  });
}

void display_deep_topics(Trial& trial, const Goal& goal, const Topics& topics) {
  trial.start();
  Caller caller = trial.connect();
  trial.measure(goal, [&]() -> Status {
    for (const std::string& topic : topics) PSGATE_CHECK(caller.retain(topic, {}));
    return caller.mqsc("DISPLAY TPSTATUS('#')", topics.size());
  });
}

// Each has all the wildcards that it may, and stays in the running to the end of a topic in which a and b alternate.
Topics near_misses(std::size_t count, std::string_view wildcard, std::string_view separator) {
  Topics patterns(count);
  for (std::size_t number = 0; number < count; ++number) {
    for (std::size_t place = 0; place < most_wildcards; ++place)
      patterns[number] += fmt::format("{0}{1}{2}{1}", wildcard, separator, (number >> place & 1) != 0 ? 'a' : 'b');
    patterns[number] += 'z';
  }
  return patterns;
}

void match(Trial& trial, Dialect dialect, const Topics& patterns, const Topics& topics) {
  trial.start();
  Caller caller = trial.connect();
  trial.measure({}, [&]() -> Status {
    for (auto some = patterns.begin(); some != patterns.end(); some += most_patterns)
      PSGATE_CHECK(caller.command(reg_sub({some, some + most_patterns}), dialect));
    return caller.command({.topics = topics});
  });
}

// They end together when their temporary queue does.
void subscriptions(Trial& trial) {
  trial.start();
  trial.measure({.memory = most_subscriptions * kibibyte * 3 / 5, .time_limit = std::chrono::seconds(60)},
                [&]() -> Status {
                  Caller caller = trial.connect();
                  for (std::size_t number = 0; number < most_subscriptions / most_topics; ++number) {
                    const Topics topics = numbered(std::to_string(number) + "/{0}", most_topics);
                    PSGATE_CHECK(caller.command({.verb = Verb::reg_sub, .topics = topics}));
                  }
                  return caller->disconnect();
                });
}

}  // namespace

Cases topics_cases() {
  return {
      {"regsub-filter", "a RegSub of 10,000 topics with a filter of 10 KB",
       [](Trial& trial) { measure_command(trial, past_a_limit, with_filter(reg_sub(numbered("{0}", 10'000)))); }},
      {"regsub-user-data", "the same with user data",
       [](Trial& trial) { measure_command(trial, past_a_limit, with_user_data(reg_sub(numbered("{0}", 10'000)))); }},
      {"regsub-wildcard-levels", "a RegSub of 400 patterns of 5,000 + levels",
       [](Trial& trial) {
         measure_command(trial, past_a_limit, reg_sub(numbered("{0}" + repeated("/+", 5000), 400)));
       }},
      {"regsub-wildcard-characters", "an RFH1 RegSub of 400 patterns with 5,000 * each",
       [](Trial& trial) {
         measure_command(trial, past_a_limit, reg_sub(numbered("{0}" + repeated("*a", 5000), 400)), Dialect::rfh1);
       }},
      {"publish-topics", "a Publish of 8,000 topics, which a subscriber to # gets",
       [](Trial& trial) { publish_to_everything(trial, past_a_limit, {.topics = numbered("t/{0}", 8000)}); }},
      {"deep-topics", "40 topics of 5,000 levels, then DISPLAY TPSTATUS",
       [](Trial& trial) { display_deep_topics(trial, past_a_limit, numbered("{0}" + repeated("/a", 4999), 40)); }},

      {"limit-regsub", "a RegSub of 256 topics, with user data of 1 KiB",
       [](Trial& trial) {
         Command command = reg_sub(numbered("{0}", most_topics));
         command.sub_user_data = std::string(kibibyte, 'u');
         measure_command(trial, {}, command);
       }},
      {"limit-publish", "a retained Publish of 256 topics in 16 KB of headers, which a subscriber to # gets",
       [](Trial& trial) {
         publish_to_everything(
             trial, {},
             {.topics = numbered("{0}" + repeated("/a", 22), most_topics), .pub_options = codec::pub_options::retain});
       }},
      {"limit-levels", "256 topics of 256 short levels, then DISPLAY TPSTATUS",
       [](Trial& trial) {
         display_deep_topics(trial, {.time_limit = std::chrono::seconds(60)},
                             numbered("{0}" + repeated("/a", most_levels - 1), most_topics));
       }},
      {"limit-pattern-levels", "a RegSub of 16 patterns of 256 levels, of which 64 are +",
       [](Trial& trial) {
         const std::string levels = repeated("/+", most_wildcards) + repeated("/a", most_levels - most_wildcards - 1);
         measure_command(trial, {}, reg_sub(numbered("{0}" + levels, most_patterns)));
       }},
      {"limit-pattern-characters", "an RFH1 RegSub of 16 patterns of 4 KB with 64 * each",
       [](Trial& trial) {
         const std::string pieces = repeated("*" + std::string(62, 'a'), most_wildcards);
         measure_command(trial, {}, reg_sub(numbered("{0}" + pieces, most_patterns)), Dialect::rfh1);
       }},
      {"limit-match-levels", "256 patterns with 64 # each, which nearly match a Publish's 64 topics of 256 levels",
       [](Trial& trial) {
         match(trial, Dialect::rfh2, near_misses(256, "#", "/"),
               numbered(repeated("a/b/", most_levels / 2 - 1) + "a/{0}", 64));
       }},
      {"limit-match-characters", "256 patterns with 64 * each, which nearly match a topic of 10 KB",
       [](Trial& trial) { match(trial, Dialect::rfh1, near_misses(256, "*", ""), {repeated("ab", 5120)}); }},
      {"limit-subscriptions", "999,936 subscriptions, which then end at once; 0.6 KiB for each", subscriptions},
  };
}

}  // namespace psgate::bench::hostile

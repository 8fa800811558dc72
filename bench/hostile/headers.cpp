// Headers and PCF commands that are made of as many parts as will fit.
#include "bench/hostile/trial.hpp"

namespace psgate::bench::hostile {
namespace {

constexpr std::size_t most_elements = 4096, most_folders = 256;
constexpr std::size_t nearly_a_message = 4 * mebibyte - 4 * kibibyte;

// It has three elements.
const std::string psc = "<psc><Command>Publish</Command><Topic>t</Topic></psc>";
constexpr std::size_t elements_left = most_elements - 3;

// Each subscriber needs the headers parsed, and another rendering of them.
void publish(Trial& trial, const Goal& goal, const Message& command) {
  const std::string styles[] = {"NONE", "COMPAT", "RFH2", "MSGPROP"};
  std::string mqsc;
  for (const std::string& style : styles)
    mqsc += fmt::format("DEFINE SUB({0}) TOPICSTR('t') DEST(Q) PSPROP({0}) SELECTOR('absent IS NULL')\n", style);
  trial.start(mqsc);
  Caller caller = trial.connect();
  const Queue queue = must(caller.open("Q"));
  trial.measure(goal, [&]() -> Status {
    PSGATE_CHECK(caller.command(tests::default_stream, command));
    return caller.drain(queue, std::size(styles), wire::get_options::properties_force_rfh2);
  });
}

void put_and_select(Trial& trial, const Message& message) {
  trial.start();
  Caller caller = trial.connect();
  const Queue queue = must(caller.open("Q", wire::open_options::input_shared, "absent IS NULL"));
  trial.measure(past_a_limit, [&]() -> Status {
    PSGATE_CHECK(caller.put("Q", message));
    return status_of(caller->get(queue, {.options = wire::get_options::no_properties}));
  });
}

std::string usr(const std::string& content) { return "<usr>" + content + "</usr>"; }
std::string empty_elements() { return usr(repeated("<a/>", nearly_a_message / 4)); }

Message with_pairs(std::size_t count, const std::string& value) {
  codec::Command command{.topics = {"t"}};
  for (std::string& name : numbered("p{0}", count)) command.user_pairs.push_back({std::move(name), value});
  return encoded({.dialect = codec::Dialect::rfh1, .command = std::move(command)});
}

Message pcf(std::string_view format, std::int32_t command, std::vector<codec::PcfParameter> parameters) {
  return {{.next = {std::string(format)}, .persistence = mqper_not_persistent},
          must(codec::write_pcf({{.command = command}, std::move(parameters)}, {}))};
}

std::vector<codec::PcfParameter> integers() {
  constexpr std::size_t size_of_one = 16;
  return {nearly_a_message / size_of_one, codec::PcfParameter::of(9999, 1)};
}

void inquire_queue(Trial& trial, std::vector<codec::PcfParameter> parameters) {
  constexpr std::int32_t inquire_q = 13;
  const Message command = pcf(codec::formats::admin, inquire_q, std::move(parameters));
  trial.start();
  Caller caller = trial.connect();
  trial.measure(past_a_limit, [&]() -> Status {
    PSGATE_TRY(const auto reply, caller.exchange("SYSTEM.ADMIN.COMMAND.QUEUE", command));
    PSGATE_TRY(const codec::Pcf response, codec::read_pcf(reply.data, reply.md.next.coding));
    const Reason reason = response.header.reason_code;
    return reason == Reason::none ? Status() : codec::fail(reason, "the command failed");
  });
}

void publish_pcf(Trial& trial) {
  std::vector<codec::PcfParameter> parameters = integers();
  parameters.front() = codec::PcfParameter::of(mqcacf_topic, "t", codec::ccsids::utf8);
  publish(trial, past_a_limit, pcf(codec::formats::pcf, static_cast<std::int32_t>(codec::Verb::publish), parameters));
}

}  // namespace

Cases headers_cases() {
  return {
      {"elements-put", "an MQRFH2 of 4 MiB of empty elements, got with a selector",
       [](Trial& trial) { put_and_select(trial, with_folders({empty_elements()})); }},
      {"elements-publish", "the same, published under each PSPROP",
       [](Trial& trial) { publish(trial, past_a_limit, with_folders({psc, empty_elements()})); }},
      {"attributes", "one element with 400,000 attributes",
       [](Trial& trial) {
         publish(trial, past_a_limit, with_folders({psc, usr("<a" + joined(numbered(" a{0:x}=''", 400'000)) + "/>")}));
       }},
      {"folders", "300,000 empty folders",
       [](Trial& trial) {
         std::vector<std::string> folders(300'000, "<f/>");
         folders.front() = psc;
         publish(trial, past_a_limit, with_folders(folders));
       }},
      {"pairs", "an MQRFH with 400,000 pairs",
       [](Trial& trial) { publish(trial, past_a_limit, with_pairs(400'000, "1")); }},
      {"pcf-parameters", "an administrative command of 260,000 integers",
       [](Trial& trial) { inquire_queue(trial, integers()); }},
      {"pcf-string-list", "one with a list of four million strings",
       [](Trial& trial) {
         inquire_queue(trial, {{.type = codec::PcfType::string_list,
                                .id = mqca_names,
                                .strings = std::vector<Bytes>(nearly_a_message, "a")}});
       }},
      {"pcf-publish", "a Publish of 260,000 integers", publish_pcf},

      {"limit-elements", "4,096 elements that fill 1 MB with escapes",
       [](Trial& trial) {
         const std::string element = "<p{0}>" + repeated("&lt;", 58) + "</p{0}>";
         publish(trial, {}, with_folders({psc, usr(joined(numbered(element, elements_left - 1)))}));
       }},
      {"limit-pairs", "an MQRFH with 4,090 pairs that fill 1 MB with what XML must escape",
       [](Trial& trial) { publish(trial, {}, with_pairs(most_elements - 6, std::string(245, '&'))); }},
      {"limit-folders", "256 folders with 4,083 elements and attributes, in 1 MB",
       [](Trial& trial) {
         const std::string element = "<p{0}>" + std::string(250, 'v') + "</p{0}>";
         const std::string content = joined(numbered(element, elements_left / (most_folders - 1) - 2));
         std::vector<std::string> folders = numbered("<f{0} content='properties'>" + content + "</f{0}>", most_folders);
         folders.front() = psc;
         publish(trial, {}, with_folders(folders));
       }},
  };
}

}  // namespace psgate::bench::hostile

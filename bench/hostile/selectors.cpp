// Selectors that are slow to evaluate, or that have much to look through.
#include <thread>

#include "bench/hostile/trial.hpp"

namespace psgate::bench::hostile {
namespace {

constexpr std::size_t large_property = 1'000'000;
constexpr Reason no_match = Reason::no_msg_available;

// The property is all a, and the selector does not match it.
void select(Trial& trial, std::optional<Reason> answer, const std::string& selector, std::size_t property_size) {
  trial.start();
  Caller caller = trial.connect();
  const Message message = with_folders({"<usr><p>" + std::string(property_size, 'a') + "</p></usr>"});
  trial.measure({.answer = answer}, [&]() -> Status {
    PSGATE_TRY(const Queue queue, caller.open("Q", wire::open_options::input_shared, selector));
    PSGATE_CHECK(caller.put("Q", message));
    return status_of(caller->get(queue, {}));
  });
}

std::string like(const std::string& pattern) { return "p LIKE '" + pattern + "'"; }

void scan_beside_back_outs(Trial& trial) {
  constexpr std::size_t depth = 50'000;
  trial.start();
  Caller caller = trial.connect(), rival = trial.connect();
  const Queue all = must(rival.open("Q")), some = must(caller.open("Q", wire::open_options::input_shared, "p = 2"));
  const Message message = with_folders({"<usr><p dt='i4'>1</p></usr>"});
  must(rival.fill(all, depth, [&](std::size_t) -> const Message& { return message; }));
  const auto back_one_out = [&] {
    return rival->get(all, {.options = wire::get_options::syncpoint}) && rival->back_out();
  };
  trial.measure({.answer = no_match, .memory = memory_noise}, [&] {
    const std::jthread backing_out([&](const std::stop_token& stop) {
      while (!stop.stop_requested() && back_one_out()) {
      }
    });
    return status_of(caller->get(some, {}));
  });
}

// The publication is not persistent, so it goes through whether or not the filters can judge it.
void filter(Trial& trial, const std::string& condition, std::size_t subscribers, std::string body) {
  const std::string definition = "DEFINE SUB(S{0}) TOPICSTR('t') DEST(SUB) SELECTOR('" + condition + "')\n";
  trial.start(joined(numbered(definition, subscribers)));
  Caller caller = trial.connect();
  const Message message{.md = {.next = {"MQSTR"}, .persistence = mqper_not_persistent}, .data = std::move(body)};
  trial.measure({}, [&]() -> Status {
    PSGATE_TRY(const Queue topic, caller->open_topic("t"));
    return status_of(caller->put(topic, message.md, message.data));
  });
}

}  // namespace

Cases selectors_cases() {
  return {
      {"like", "LIKE '%aaa...ab' of 5 KB against 100 KB",
       [](Trial& trial) { select(trial, no_match, like("%" + std::string(5000, 'a') + "b"), 100'000); }},
      {"like-underscores", "LIKE '%a_a_...b%' of 10 KB against 1 MB",
       [](Trial& trial) { select(trial, any_answer, like("%" + repeated("a_", 5000) + "b%"), large_property); }},
      {"scan-beside-back-outs", "a get with a selector over 50,000 messages, while another keeps backing one out",
       scan_beside_back_outs},
      {"limit-like", "LIKE '%aaa...ab%' of 10 KB against 1 MB",
       [](Trial& trial) { select(trial, no_match, like("%" + std::string(10'220, 'a') + "b%"), large_property); }},
      {"limit-like-underscores", "LIKE '%a_a_...b%' of 256 characters against 1 MB",
       [](Trial& trial) { select(trial, no_match, like("%" + repeated("a_", 127) + "ab%"), large_property); }},
      {"limit-many-likes", "32 LIKEs against 1 MB",
       [](Trial& trial) { select(trial, no_match, joined(numbered(like("%a_a{0}%"), 32), " OR "), large_property); }},
      {"limit-filter-xml", "1,000 filters that each walk 199,999 XML elements",
       [](Trial& trial) {
         filter(trial, "FOR ANY Body.a.b[] AS b (b / 7.0 = {0})", 1000,
                "<a>" + repeated("<b>1234567.89</b>\n  ", 199'999) + "</a>");
       }},
      {"limit-filter-json", "1,000 filters that each change the case of 4 MB of JSON text",
       [](Trial& trial) {
         filter(trial, "UPPER(Body.a) = ''{0}''", 1000, "{\"a\": \"" + repeated("é", 2'000'000) + "\"}");
       }},
  };
}

}  // namespace psgate::bench::hostile

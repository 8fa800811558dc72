#include "gateway/nats/streams.hpp"

#include <fmt/core.h>

#include <boost/json/value.hpp>

#include "gateway/nats/subjects.hpp"

namespace psgate::gateway::nats {
namespace {

namespace json = boost::json;

constexpr std::int64_t stream_not_found = 10059, replicas_need_a_cluster = 10074;

void conclude(const Answer& answer, const Opened& done) {
  done(answer.error, {answer.text("/config/metadata/psgate-id"), answer.number("/state/first_seq"),
                      answer.number("/state/last_seq")});
}

void create(Bus& bus, json::object config, int replicas, const Opened& done) {
  config["num_replicas"] = replicas != 0 ? replicas : 3;
  config["metadata"] = json::object{{"psgate-id", std::to_string(bus.scheduler.now().time_since_epoch().count())}};
  bus.ask("STREAM.CREATE." + std::string(config.at("name").as_string()), config,
          [&bus, config, replicas, done](const Answer& answer) {
            if (answer.error_code == replicas_need_a_cluster && replicas == 0) return create(bus, config, 1, done);
            conclude(answer, done);
          });
}

void open(Bus& bus, const json::object& wanted, int replicas, const Opened& done) {
  const std::string name(wanted.at("name").as_string());
  bus.ask("STREAM.INFO." + name, {}, [=, &bus](const Answer& answer) {
    if (answer.error_code == stream_not_found) return create(bus, wanted, replicas, done);
    json::error_code ignored;
    json::value body = answer.body;
    json::value* subjects = body.find_pointer("/config/subjects", ignored);
    if (subjects == nullptr || !subjects->is_array()) return conclude(answer, done);
    json::array& list = subjects->get_array();
    const std::size_t before = list.size();
    for (const json::value& subject : wanted.at("subjects").as_array()) {
      if (std::ranges::find(list, subject) == list.end()) list.push_back(subject);
    }
    if (list.size() == before) return conclude(answer, done);
    bus.ask("STREAM.UPDATE." + name, body.at("config").as_object(),
            [done](const Answer& updated) { conclude(updated, done); });
  });
}

}  // namespace

// When it is full it refuses what is new: nothing that a gateway has yet to read may go.
void open_publications(Bus& bus, const Options& options, const std::set<std::string>& clusters, const Opened& done) {
  const std::vector<std::string> subjects = stream_subjects(clusters);
  open(bus,
       {{"name", publications_stream},
        {"subjects", json::array(subjects.begin(), subjects.end())},
        {"storage", "file"},
        {"discard", "new"},
        {"max_bytes", options.stream_size}},
       options.replicas, done);
}

// Likewise: a gateway whose record had been pushed out would not be waited for.
void open_members(Bus& bus, const Options& options, const Opened& done) {
  constexpr std::int64_t size = std::int64_t{64} << 20;
  open(bus,
       {{"name", members_stream},
        {"subjects", json::array{fmt::format("{}.member.>", own_subjects)}},
        {"storage", "file"},
        {"discard", "new"},
        {"max_msgs_per_subject", 1},
        {"max_bytes", size}},
       options.replicas, done);
}

}  // namespace psgate::gateway::nats

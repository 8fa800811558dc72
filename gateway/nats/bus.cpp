#include "gateway/nats/bus.hpp"

#include <boost/algorithm/string.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "codec/text.hpp"

namespace psgate::gateway::nats {
namespace {

namespace json = boost::json;

constexpr std::string_view connecting = "connecting";
constexpr const char *not_connected = "not connected", *not_jet_stream = "the answer is not JetStream's";
constexpr broker::Duration patience = std::chrono::seconds(3);

Answer answer_in(const Message& message) {
  if (!message.status.empty()) return {.error = "JetStream does not answer; is it enabled, and has it a quorum?"};
  json::error_code ignored;
  json::value parsed = json::parse(message.data, ignored);
  if (!parsed.is_object()) return {.error = not_jet_stream};
  Answer answer{.body = std::move(parsed)};
  answer.error = answer.text("/error/description");
  answer.error_code = static_cast<std::int64_t>(answer.number("/error/err_code"));
  if (answer.error.empty() && answer.body.get_object().contains("error")) answer.error = "JetStream refused";
  return answer;
}

}  // namespace

std::uint64_t Answer::number(std::string_view pointer) const {
  json::error_code ignored;
  const json::value* found = body.find_pointer(pointer, ignored);
  return found != nullptr ? found->to_number<std::uint64_t>(ignored) : 0;
}

std::string Answer::text(std::string_view pointer) const {
  json::error_code ignored;
  const json::value* found = body.find_pointer(pointer, ignored);
  return found != nullptr && found->is_string() ? std::string(found->get_string()) : "";
}

// Later servers put a domain and an account after the second token, and may add more at the end.
std::optional<Receipt> Receipt::of(const Message& message) {
  if (!message.reply.starts_with("$JS.ACK.")) return std::nullopt;
  std::vector<std::string> tokens;
  boost::split(tokens, message.reply, boost::is_any_of("."));
  if (tokens.size() >= 11) tokens.erase(tokens.begin() + 2, tokens.begin() + 4);
  if (tokens.size() < 9) return std::nullopt;
  const auto number = [&](std::size_t index) { return codec::parse_number<std::uint64_t>(tokens[index]).value_or(0); };
  return Receipt{tokens[3], number(5), number(6), number(8)};
}

Bus::Bus(broker::Scheduler& scheduler, const Options& options, const std::string& name, Post post)
    : scheduler(scheduler),
      connection_(options, name, std::move(post),
                  {lifeline_.guard([this](std::size_t max_payload) {
                     if (std::exchange(max_payload_, max_payload) == 0) log::info("NATS: connected");
                     problems_.erase(std::string(connecting));
                   }),
                   lifeline_.guard([this](std::string cause) {
                     max_payload_ = 0;
                     report(connecting, std::move(cause));
                     for (auto& [token, request] : std::exchange(requests_, {}))
                       request.replied(codec::fail(codec::Reason::connection_broken, "{}", not_connected));
                   }),
                   lifeline_.guard([this](const Message& message) { on_message(message); }),
                   lifeline_.guard([this](const std::string& what) {
                     denials_.write(log::Level::warning, fmt::format("NATS: {}; see this user's permissions", what));
                   })}) {}

void Bus::publish(const Message& message, std::span<const std::string> subjects) {
  // The server would close the connection.
  if (connected() && message.size() <= max_payload_) connection_.publish(message, subjects);
}

void Bus::send(Message message, broker::Duration wait, std::string if_silent, Replied replied) {
  using enum codec::Reason;
  const std::string token = std::to_string(++tokens_);
  Request& request = requests_[token] = {std::move(replied), std::make_unique<broker::Timer>(scheduler)};
  const auto fail_after = [&](broker::Duration delay, codec::Error error) {
    request.deadline->start(delay,
                            [this, token, error = std::move(error)] { finish(token, tl::make_unexpected(error)); });
  };
  if (!connected()) return fail_after(broker::Duration(1), {connection_broken, not_connected});
  if (message.size() > max_payload_) {
    return fail_after(broker::Duration(1),
                      {msg_too_big_for_channel, fmt::format("a message of {} bytes exceeds NATS's max_payload of {}",
                                                            message.size(), max_payload_)});
  }
  fail_after(wait, {host_not_available, std::move(if_silent)});
  message.reply = reply_to(token);
  publish(message);
}

void Bus::request(Message message, Answered answered) {
  send(std::move(message), patience, "no answer came; check NATS's quorum, and this user's permissions",
       [answered = std::move(answered)](const codec::Result<Message>& reply) {
         answered(reply ? answer_in(*reply) : Answer{.error = reply.error().detail});
       });
}

void Bus::call(Message message, broker::Duration wait, Replied replied) {
  send(std::move(message), wait, fmt::format("no reply came within {} ms", wait.count()),
       [replied = std::move(replied)](codec::Result<Message> reply) {
         if (!reply || reply->status.empty()) return replied(std::move(reply));
         replied(codec::fail(codec::Reason::host_not_available, "{}",
                             reply->status.starts_with("503") ? "no service listens on that subject" : reply->status));
       });
}

void Bus::store(const std::string& stream, Message message, Answered answered) {
  request(std::move(message), [stream, answered = std::move(answered)](const Answer& answer) {
    const bool is_stored = answer.text("/stream") == stream && answer.number("/seq") > 0;
    if (is_stored || !answer.error.empty()) return answered(answer);
    answered({.error = fmt::format("the answer does not say that stream {} has stored the message", stream)});
  });
}

void Bus::ask(std::string_view api, const json::object& question, Answered answered) {
  request({.subject = fmt::format("$JS.API.{}", api), .data = question.empty() ? "" : json::serialize(question)},
          [answered = std::move(answered)](const Answer& answer) {
            const bool is_genuine = !answer.error.empty() || answer.text("/type").starts_with("io.nats.jetstream.");
            is_genuine ? answered(answer) : answered({.error = not_jet_stream});
          });
}

std::string Bus::listen(Heard heard) {
  std::string name = fmt::format(
      "{}-{}", boost::erase_all_copy(connection_.inbox().substr(connection_.inbox().find('.')), "."), ++tokens_);
  listeners_.emplace(name, std::move(heard));
  return name;
}

void Bus::on_message(const Message& message) {
  const auto receipt = Receipt::of(message);
  const std::string token = receipt ? receipt->consumer : message.subject.substr(message.subject.rfind('.') + 1);
  if (const auto listener = listeners_.find(token); listener != listeners_.end()) {
    return Heard(listener->second)(message);  // A copy, since it may be forgotten meanwhile.
  }
  if (requests_.contains(token)) finish(token, message);
}

void Bus::finish(const std::string& token, codec::Result<Message> reply) {
  if (auto request = requests_.extract(token)) request.mapped().replied(std::move(reply));
}

void Bus::report(std::string_view activity, std::string problem) {
  const auto known = problems_.find(activity);
  if (problem == not_connected) return;  // That is reported once, as what it is.
  if (problem.empty()) {
    if (known == problems_.end()) return;
    log::info("NATS: {} works again", activity);
    problems_.erase(known);
  } else if ((connected() || activity == connecting) && (known == problems_.end() || known->second != problem)) {
    log::warning("NATS: {}: {}", activity, problem);
    problems_[std::string(activity)] = std::move(problem);
  }
}

std::vector<std::string> Bus::problems() const {
  std::vector<std::string> lines;
  lines.reserve(problems_.size());
  for (const auto& [activity, problem] : problems_) lines.push_back(fmt::format("{}: {}", activity, problem));
  return lines;
}

}  // namespace psgate::gateway::nats

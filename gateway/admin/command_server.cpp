#include "gateway/admin/command_server.hpp"

#include "broker/group/group.hpp"
#include "broker/transaction.hpp"
#include "gateway/admin/pcf_exchange.hpp"
#include "gateway/messages/descriptor.hpp"

namespace psgate::gateway::admin {
namespace {

using namespace std::chrono_literals;

// Each holds the names of all that it lists.
constexpr std::size_t most_responders = 64;

Status check_fit(const broker::Broker& broker, const broker::Entry& command, const codec::Md& md) {
  if (md.next.format != codec::formats::admin && md.next.format != codec::formats::pcf) {
    return fail(Reason::md_format_error, "its Format is {}, not MQADMIN", codec::quoted(md.next.format));
  }
  return broker.authorities().check_destination(command.content().provenance.principal,
                                                {md.reply_to_q, md.reply_to_q_mgr});
}

}  // namespace

class CommandServer::Responder {
 public:
  Responder(Context& gateway, const broker::Entry& command, codec::Md md, broker::Task on_change)
      : broker_(gateway.broker),
        provenance_(command.content().provenance),
        md_(std::move(md)),
        exchange_(gateway,
                  {.principal = provenance_.principal,
                   .session = provenance_.session,
                   .deed = {.origin = events::Origin::message, .message = std::make_shared<codec::Md>(md_)}},
                  command.content().data, md_.next.coding),
        on_change_(std::move(on_change)),
        pause_(broker_.scheduler()) {}

  void start() {
    broker_.when_stored(lifeline_.guard([this] { proceed(); }));
  }
  [[nodiscard]] bool is_done() const { return !on_change_; }
  // How long its reply queue has been full.
  [[nodiscard]] broker::Duration waited() const { return waited_; }
  [[nodiscard]] const std::optional<Error>& failure() const { return exchange_.failure(); }

 private:
  void proceed() {
    constexpr int steps_per_turn = 256;
    constexpr auto patience = 30s;
    for (broker::Turn turn(broker_.scheduler(), steps_per_turn); !exchange_.is_over();) {
      const codec::Pcf* response = exchange_.ready();
      if (response == nullptr) {
        exchange_.advance();
        if (Awaited* awaited = exchange_.awaited()) return void(awaited->then = lifeline_.guard([this] { proceed(); }));
      } else if (const Status sent = send(*response)) {
        exchange_.pop();
        waited_ = 0ms;
      } else if (sent.error().reason == Reason::q_full && waited_ < patience) {
        if (waited_ == 0ms) on_change_();  // It may now have to make way for another.
        waited_ += 20ms;
        return pause_.start(20ms, [this] { proceed(); });
      } else {
        broker_.warn("the responses to an administrator's command were discarded", sent.error());
        return std::exchange(on_change_, nullptr)();
      }
      if (turn.is_over()) break;
    }
    if (exchange_.is_over()) return std::exchange(on_change_, nullptr)();
    broker_.scheduler().soon(lifeline_.guard([this] { proceed(); }));
  }

  Status send(const codec::Pcf& response) {
    if (md_.reply_to_q.empty()) return {};
    const broker::WallTime now = broker_.scheduler().now();
    const std::string& q_mgr = broker_.catalog().queue_manager().name;
    codec::Md md = answering(md_, codec::msg_types::reply);
    md.next = {md_.next.format, {md_.next.coding.encoding, codec::ccsids::utf8}};
    md.expiry = md_.expiry;
    md.reply_to_q_mgr = q_mgr;
    md.put = put_context(codec::appl_types::queue_manager, q_mgr, now);
    auto data = codec::write_pcf(response, md.next.coding);
    if (!data) return fail(data.error().reason, "{}", data.error().detail);
    broker::Transaction transaction(broker_);
    return transaction
        .accept({draft_of(md, std::move(*data), provenance_, now), broker::Address{md_.reply_to_q, md_.reply_to_q_mgr},
                 provenance_.principal, broker::Source::broker})
        .map([&](std::size_t) { transaction.commit(); });
  }

  broker::Broker& broker_;
  broker::Provenance provenance_;
  codec::Md md_;
  PcfExchange exchange_;
  broker::Task on_change_;
  broker::Duration waited_{0};
  broker::Timer pause_;
  broker::Lifeline lifeline_;
};

CommandServer::CommandServer(Context& gateway)
    : gateway_(gateway),
      consumer_(gateway.broker, gateway.broker.catalog().queue(broker::names::admin_queue),
                {.choose = [this] { return choose(); },
                 .is_ready_for = [this](broker::Consumer::Found) { return has_the_group(); },
                 .on_batch = [this](broker::Consumer::Batch one) { serve(one.front().position); }}) {
  std::ignore = consumer_.open_exclusively();
  consumer_.request_later({});
}

CommandServer::~CommandServer() = default;

// Callers who do not read their responses must not keep an administrator waiting.
bool CommandServer::make_room() {
  if (responders_.size() < most_responders) return true;
  const auto slowest = std::ranges::max_element(responders_, {}, &Responder::waited);
  if (slowest->waited() == 0ms) return false;
  gateway_.broker.warn("the responses to an administrator's command were discarded",
                       {Reason::q_full, "their queue is full, and other commands are waiting"});
  responders_.erase(slowest);
  return true;
}

// GET(DISABLED) is not heeded, since no command could then undo it.
broker::Consumer::Choice CommandServer::choose() {
  responders_.remove_if([](const Responder& responder) { return responder.is_done(); });
  const auto next = consumer_.entries().first();
  return {next && make_room() ? next : broker::EntryList::Found()};
}

// Any command may concern a shared queue or a prepared branch.
bool CommandServer::has_the_group() {
  broker::Group* group = gateway_.broker.group();
  if (group == nullptr || group->is_in_turnstile()) return true;
  group->in_turnstile(consumer_.resumption());
  return false;
}

// What the command changes is stored in the same group as its removal.
void CommandServer::serve(broker::Position position) {
  broker::Broker& broker = gateway_.broker;
  std::optional<broker::Entry> to_run;
  codec::Md md;
  std::ignore = consumer_.consume(position, [&](broker::Transaction& transaction, const broker::Entry& command) {
    md = descriptor_of(command, broker.scheduler().now());
    if (const Status fit = check_fit(broker, command, md); !fit) {
      const auto kept = transaction.dead_letter(command, {consumer_.queue().name()}, fit.error());
      broker.warn(fmt::format("an administrator's command was {}", kept ? "dead-lettered" : "discarded"), fit.error());
    } else {
      to_run = command;
    }
    return Status();
  });
  if (to_run) run(*to_run, md);
  consumer_.request_later({});
}

void CommandServer::run(const broker::Entry& command, const codec::Md& md) {
  Responder& responder = responders_.emplace_back(gateway_, command, md, [this] { consumer_.reconsider(); });
  if (const auto& failure = responder.failure(); failure && failure->reason == Reason::not_authorized) {
    gateway_.log.write(log::Level::warning,
                       "an administrator's command was refused: " + describe(Error{failure->reason, failure->detail}));
  }
  responder.start();
}

}  // namespace psgate::gateway::admin

#include "gateway/admin/command_server.hpp"

#include "broker/transaction.hpp"
#include "gateway/admin/pcf_exchange.hpp"
#include "gateway/messages/descriptor.hpp"

namespace psgate::gateway::admin {
namespace {

using namespace std::chrono_literals;

// Each holds the names of all that it lists.
constexpr std::size_t most_responders = 64;

}  // namespace

class CommandServer::Responder {
 public:
  Responder(Clients& clients, const broker::Entry& command, codec::Md md, broker::Task on_change)
      : broker_(clients.broker),
        provenance_(command.content().provenance),
        md_(std::move(md)),
        exchange_(clients, {provenance_.principal, provenance_.session}, command.content().data, md_.next.coding),
        on_change_(std::move(on_change)),
        pause_(broker_.scheduler) {}

  void start() {
    broker_.committer.when_synced(broker_.committer.latest(), lifeline_.guard([this] { proceed(); }));
  }
  [[nodiscard]] bool is_done() const { return !on_change_; }
  // How long its reply queue has been full.
  [[nodiscard]] broker::Duration waited() const { return waited_; }
  [[nodiscard]] const std::optional<Error>& failure() const { return exchange_.failure(); }

 private:
  void proceed() {
    constexpr int steps_per_turn = 256;
    constexpr auto patience = 30s;
    for (broker::Turn turn(broker_.scheduler, steps_per_turn); !exchange_.is_over();) {
      const codec::Pcf* response = exchange_.ready();
      if (response == nullptr) {
        exchange_.advance();
      } else if (const broker::Status sent = send(*response)) {
        exchange_.pop();
        waited_ = 0ms;
      } else if (sent.error().reason == broker::Reason::q_full && waited_ < patience) {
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
    broker_.scheduler.soon(lifeline_.guard([this] { proceed(); }));
  }

  broker::Status send(const codec::Pcf& response) {
    if (md_.reply_to_q.empty()) return {};
    const broker::WallTime now = broker_.scheduler.now();
    const std::string& q_mgr = broker_.catalog.queue_manager().name;
    codec::Md md = answering(md_, codec::msg_types::reply);
    md.next = {md_.next.format, {md_.next.coding.encoding, codec::ccsids::utf8}};
    md.expiry = md_.expiry;
    md.reply_to_q_mgr = q_mgr;
    md.put = put_context(codec::appl_types::queue_manager, q_mgr, now);
    auto data = codec::write_pcf(response, md.next.coding);
    if (!data) return broker::refuse(static_cast<broker::Reason>(data.error().reason), "{}", data.error().detail);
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

CommandServer::CommandServer(Clients& clients)
    : clients_(clients),
      queue_(clients.broker.catalog.queue(broker::names::admin_queue)),
      watch_(queue_, {}, [this] { read(); }) {
  std::ignore = queue_->open_input(broker::InputMode::exclusive);
  queue_->wake_all();
}

CommandServer::~CommandServer() = default;

// Callers who do not read their responses must not keep an administrator waiting.
bool CommandServer::make_room() {
  if (responders_.size() < most_responders) return true;
  const auto slowest = std::ranges::max_element(responders_, {}, &Responder::waited);
  if (slowest->waited() == 0ms) return false;
  clients_.broker.warn("the responses to an administrator's command were discarded",
                       {broker::Reason::q_full, "their queue is full, and other commands are waiting"});
  responders_.erase(slowest);
  return true;
}

void CommandServer::read() {
  responders_.remove_if([](const Responder& responder) { return responder.is_done(); });
  const auto next = queue_->entries().first();
  if (!next || loading_ || !make_room()) return;
  broker::Broker& broker = clients_.broker;
  if (!next.entry->message->in_memory()) {
    loading_ = true;
    return queue_->load(next, lifeline_.guard([this] {
      loading_ = false;
      read();
    }));
  }

  // What the command changes is stored in the same group as its removal.
  broker::Transaction transaction(broker);
  const broker::Entry command = transaction.take(queue_, next.position);
  const codec::Md md = descriptor_of(command, broker.scheduler.now());
  broker::Status fit =
      broker.authorities.check_destination(command.content().provenance.principal, {md.reply_to_q, md.reply_to_q_mgr});
  if (md.next.format != codec::formats::admin && md.next.format != codec::formats::pcf) {
    fit = broker::refuse(static_cast<broker::Reason>(Reason::md_format_error), "its Format is {}, not MQADMIN",
                         codec::quoted(md.next.format));
  }
  if (!fit) {
    const auto kept = transaction.dead_letter(command, {queue_->name()}, fit.error().reason);
    broker.warn(fmt::format("an administrator's command was {}", kept ? "dead-lettered" : "discarded"), fit.error());
  }
  transaction.commit();
  if (fit) run(command, md);
  queue_->wake_all();
}

void CommandServer::run(const broker::Entry& command, const codec::Md& md) {
  Responder& responder = responders_.emplace_back(clients_, command, md, [this] { queue_->wake_all(); });
  if (const auto& failure = responder.failure(); failure && failure->reason == Reason::not_authorized) {
    clients_.log.write(log::Level::warning,
                       "an administrator's command was refused: " + describe(Error{failure->reason, failure->detail}));
  }
  responder.start();
}

}  // namespace psgate::gateway::admin

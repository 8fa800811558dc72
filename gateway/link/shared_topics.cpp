#include "gateway/link/shared_topics.hpp"

#include "broker/record.hpp"
#include "codec/folder.hpp"
#include "gateway/messages/descriptor.hpp"
#include "gateway/messages/rendering.hpp"

namespace psgate::gateway::link {
namespace {

constexpr std::size_t most_doubts = 1000;

std::string proxy_name(const std::string& link, const std::string& pattern) {
  return fmt::format("SYSTEM.LINK.{} {}", link, pattern);
}

// A publication as a subscriber has it, parted into its topics and what its publisher put.
struct Unpacked {
  std::vector<std::string> topics;
  codec::Md md;
  codec::Bytes data;
};

Result<Unpacked> unpack_publication(codec::Md md, codec::ByteView data) {
  codec::Payload rest{md.next, data};
  PSGATE_TRY(std::vector<codec::FolderText> folders, codec::take_folders(data, rest));
  std::vector<std::string> topics;
  for (const codec::FolderText& folder : folders) {
    if (codec::folder_name(folder) != "mqps") continue;
    PSGATE_TRY(const codec::Element facts, codec::parse_folder(folder));
    for (const codec::Element& fact : facts.children) {
      if (fact.name == "Top") topics.push_back(fact.value);
    }
  }
  if (topics.empty()) return fail(Reason::topic_string_error, "it is no publication, since it has no MQTopicString");
  std::erase_if(folders,
                [](const codec::FolderText& folder) { return codec::folder_name(folder).starts_with("mqps"); });
  PSGATE_TRY(const codec::Spliced bare, codec::prepend_folders(folders, md.next.coding, codec::Spliced::of(rest)));
  md.next = bare.label;
  return Unpacked{std::move(topics), std::move(md), bare.joined()};
}

}  // namespace

SharedTopics::SharedTopics(broker::Broker& broker, const broker::LinkDefinition& link)
    : broker_(broker), link_(link.name), queue_(own_queue_name(link.name, "*publications")), patterns_(link.topics) {}

void SharedTopics::drop_unwanted_subscriptions(broker::Broker& broker) {
  std::set<std::string> wanted;
  for (const auto& [name, link] : broker.catalog().all<broker::LinkDefinition>()) {
    for (const std::string& pattern : link.topics) wanted.insert(proxy_name(name, pattern));
  }
  std::vector<std::uint64_t> unwanted;
  broker.subscriptions().for_each([&](const broker::Subscription& one) {
    if (one.terms->is_proxy && !wanted.contains(one.name)) unwanted.push_back(one.number);
  });
  broker::Transaction transaction(broker);
  for (const std::uint64_t number : unwanted) transaction.unsubscribe(number);
  transaction.commit();
}

Status SharedTopics::subscribe() {
  if (!broker_.catalog().queue(queue_)) {
    PSGATE_CHECK(
        broker_.administration().define(broker::QueueDefinition{.name = queue_,
                                                                .description = "Publications that wait for a link",
                                                                .max_depth = 1'000'000,
                                                                .max_message_length = broker::greatest_message_length,
                                                                .fifo = true,
                                                                .npm_class = broker::NpmClass::high}));
  }
  for (const std::string& pattern : patterns_) {
    broker::SubscriptionDefinition proxy;
    proxy.name = proxy_name(link_, pattern);
    if (const broker::Subscription* made = broker_.subscriptions().find_by_name(proxy.name);
        made != nullptr && made->terms->is_proxy)
      continue;
    proxy.type = broker::SubscriptionType::api;  // It is the link's own, and no part of the configuration.
    proxy.owner = broker::Owner::fixed_user;
    proxy.topic_string = pattern;
    proxy.destination = queue_;
    proxy.is_proxy = proxy.passes_correl_id = proxy.grouped = true;  // Patterns that overlap give one copy.
    PSGATE_CHECK(broker_.administration().define(std::move(proxy)));
  }
  return {};
}

std::optional<OutboundTopic> SharedTopics::way_out(const broker::Entry& entry, const std::string& topic) const {
  using enum OutboundTopic::Retention;
  const auto* kept = broker_.retained().find(topic);
  const bool is_kept = kept != nullptr && kept->message == entry.message;
  if (!entry.delivery->retained) return OutboundTopic{topic, is_kept ? retained : none};
  const bool may_leave = is_kept && kept->delivery->sharing != broker::Sharing::none &&
                         broker_.topics().resolve(topic).pub_scope != broker::Scope::q_mgr;
  return may_leave ? std::optional(OutboundTopic{topic, offered}) : std::nullopt;
}

Result<OutboundMessage> SharedTopics::unwrap(broker::EntryList::Found found) const {
  const broker::Entry& entry = *found.entry;
  if (!entry.delivery) return fail(Reason::topic_string_error, "it is no publication");
  const Rendered rendered = render(broker_, entry, codec::PropertyControl::all);
  PSGATE_TRY(Unpacked bare, unpack_publication(rendered.md, rendered.message.joined()));
  OutboundMessage message{
      found.position, {queue_}, std::move(bare.md), std::move(bare.data), entry.content().provenance};
  for (const std::string& topic : entry.delivery->topics) {
    if (auto way = way_out(entry, topic)) message.topics.push_back(std::move(*way));
  }
  return message;
}

Status SharedTopics::publish(broker::Transaction& transaction, const broker::Entry& entry) {
  const broker::WallTime now = broker_.scheduler().now();
  const broker::Provenance& provenance = entry.content().provenance;
  PSGATE_TRY(Unpacked bare, unpack_publication(descriptor_of(entry, now), entry.content().data));
  const auto is_own = [this](const broker::Subscription& one) { return one.terms->destination == queue_; };
  PSGATE_CHECK(transaction.accept({.message = draft_of(bare.md, std::move(bare.data), provenance, now),
                                   .to = broker::ToTopics{bare.topics},
                                   .authority = provenance.principal,
                                   .publishing = {.is_own = is_own}}));
  if (doubts_.size() >= most_doubts) doubt_all();
  if (!doubts_all_) doubts_.insert(bare.topics.begin(), bare.topics.end());
  on_doubt();
  return {};
}

std::vector<std::string> SharedTopics::remote_subscriptions() const {
  std::vector<std::string> names;
  return broker::unpack(broker_.checkpoints().get(queue_), names) ? names : std::vector<std::string>();
}

void SharedTopics::set_remote_subscriptions(const std::vector<std::string>& names) {
  broker_.checkpoints().set(queue_, broker::pack(names));
}

std::vector<std::string> SharedTopics::take_doubts() {
  const std::set<std::string> topics = std::exchange(doubts_, {});
  return std::exchange(doubts_all_, false) ? patterns_ : std::vector(topics.begin(), topics.end());
}

void SharedTopics::adopt_retained(const client::Message& publication, const broker::Principal& who,
                                  const std::set<std::uint64_t>& yet_to_cross) {
  const Status adopted = unpack_publication(publication.md, publication.data).and_then([&](Unpacked bare) -> Status {
    const auto* kept = broker_.retained().find(bare.topics.front());
    if (kept != nullptr && yet_to_cross.contains(kept->message->number())) return {};
    broker::Transaction transaction(broker_);
    PSGATE_CHECK(
        transaction.accept({.message = draft_of(bare.md, std::move(bare.data), {who}, broker_.scheduler().now()),
                            .to = broker::ToTopics{bare.topics},
                            .authority = who,
                            .publishing = {.retain = true, .only_retain = true}}));
    transaction.commit();
    return {};
  });
  if (!adopted) broker_.warn(fmt::format("link {}: a retained publication was not copied", link_), adopted.error());
}

}  // namespace psgate::gateway::link

#include "broker/queues/entry_list.hpp"

#include <absl/container/btree_set.h>

#include <numeric>

namespace psgate::broker {
namespace {

// So few entries are searched faster than they are indexed by their ids.
constexpr std::size_t few_entries = 16;

struct Node {
  [[no_unique_address]] Entry entry;  // The next two go in its padding.
  std::int8_t lateness = 0;
  bool locked = false;

  [[nodiscard]] Position position() const { return {lateness, entry.sequence}; }
};

struct InOrder {
  using is_transparent = void;

  static Position key_of(Position position) { return position; }
  static Position key_of(const Node* node) { return node->position(); }
  bool operator()(const auto& one, const auto& other) const { return key_of(one) < key_of(other); }
};

template <class Id, Id Envelope::* Member>
struct ById {
  using is_transparent = void;
  using Key = std::pair<const Id&, Position>;

  static Key key_of(const Key& key) { return key; }
  static Key key_of(const Node* node) { return {node->entry.envelope.*Member, node->position()}; }
  bool operator()(const auto& one, const auto& other) const { return key_of(one) < key_of(other); }
};

EntryList::Found found(const Node* node) { return {&node->entry, node->position()}; }

// Walks an index for as long as `in_range` holds.
EntryList::Found scan(auto at, const auto& end, const auto& is_wanted, const auto& in_range) {
  for (; at != end && in_range((*at)->entry.envelope); ++at) {
    if (is_wanted(**at)) return found(*at);
  }
  return {};
}

using ByMsgId = ById<MsgId, &Envelope::msg_id>;
using ByCorrelId = ById<CorrelId, &Envelope::correl_id>;

}  // namespace

// In a B-tree an entry takes about nine bytes of each index.
struct EntryList::Indexes {
  absl::btree_set<Node*, InOrder> order;  // Owns the nodes.
  // Empty until there are more than a few entries, and then complete until there are none.
  absl::btree_set<Node*, ByMsgId> msg_ids;
  absl::btree_set<Node*, ByCorrelId> correl_ids;

  ~Indexes() { std::ranges::for_each(order, std::default_delete<Node>()); }
};

bool Match::accepts(const Entry& entry) const {
  const GroupPlace place = entry.grouping ? entry.grouping->place : GroupPlace();
  const auto agrees = [](const auto& wanted, const auto& actual) { return !wanted || *wanted == actual; };
  return agrees(msg_id, entry.envelope.msg_id) && agrees(correl_id, entry.envelope.correl_id) &&
         agrees(group_id, place.id) && agrees(group_sequence, place.sequence) && agrees(group_offset, place.offset);
}

EntryList::EntryList() : indexes_(std::make_unique<Indexes>()) {}

EntryList::EntryList(EntryList&& other) noexcept = default;
EntryList& EntryList::operator=(EntryList&& other) noexcept = default;
EntryList::~EntryList() = default;

void EntryList::insert(Entry entry, Position position) {
  if (entry.grouping) by_group_.insert({entry.grouping->place, entry.grouping->report_kind, position});
  if (entry.envelope.expires != never) by_expiry_.emplace(entry.envelope.expires, position);
  ++count_by_priority_.at(static_cast<std::size_t>(entry.envelope.priority));
  auto& [order, msg_ids, correl_ids] = *indexes_;
  Node* const node = *order.insert(order.end(), new Node{std::move(entry), position.lateness});
  if (!msg_ids.empty()) {
    msg_ids.insert(msg_ids.end(), node);
    correl_ids.insert(correl_ids.end(), node);
  } else if (order.size() > few_entries) {
    msg_ids.insert(order.begin(), order.end());
    correl_ids.insert(order.begin(), order.end());
  }
}

Entry EntryList::extract(Position position) {
  auto& [order, msg_ids, correl_ids] = *indexes_;
  const auto place = (*order.begin())->position() == position ? order.begin() : order.find(position);
  const std::unique_ptr<Node> node(*place);
  order.erase(place);
  if (!msg_ids.empty()) {
    msg_ids.erase(node.get());
    correl_ids.erase(node.get());
  }
  const Entry& entry = node->entry;
  if (entry.grouping) by_group_.erase({entry.grouping->place, entry.grouping->report_kind, position});
  by_expiry_.erase({entry.envelope.expires, position});
  --count_by_priority_.at(static_cast<std::size_t>(entry.envelope.priority));
  return std::move(node->entry);
}

void EntryList::set_locked(Position position, bool locked) {
  if (const auto node = indexes_->order.find(position); node != indexes_->order.end()) (*node)->locked = locked;
}

EntryList::Found EntryList::at(Position position) const {
  const auto node = indexes_->order.find(position);
  return node == indexes_->order.end() ? Found() : found(*node);
}

EntryList::Found EntryList::first(const Match& match, std::optional<Position> after) const {
  const auto& [order, msg_ids, correl_ids] = *indexes_;
  const Position start = after.value_or(Position());
  const auto is_wanted = [&](const Node& node) {
    return !node.locked && node.entry.envelope.expires > expired_by_ && match.accepts(node.entry);
  };
  const auto eligible = [&](Position position) {
    const auto node = indexes_->order.find(position);
    return node != indexes_->order.end() && position > start && is_wanted(**node);
  };
  if (match.position) return eligible(*match.position) ? at(*match.position) : Found();
  if (match.msg_id && !msg_ids.empty()) {
    return scan(msg_ids.upper_bound(ByMsgId::Key(*match.msg_id, start)), msg_ids.end(), is_wanted,
                [&](const Envelope& envelope) { return envelope.msg_id == *match.msg_id; });
  }
  if (match.correl_id && !correl_ids.empty()) {
    return scan(correl_ids.upper_bound(ByCorrelId::Key(*match.correl_id, start)), correl_ids.end(), is_wanted,
                [&](const Envelope& envelope) { return envelope.correl_id == *match.correl_id; });
  }
  if (!match.group_id) {
    return scan(after ? order.upper_bound(start) : order.begin(), order.end(), is_wanted,
                [](const Envelope&) { return true; });
  }

  std::optional<Position> earliest;
  for (auto piece = by_group_.lower_bound({{*match.group_id, match.group_sequence.value_or(0), 0}});
       piece != by_group_.end() && piece->place.id == *match.group_id; ++piece) {
    if (match.group_sequence && piece->place.sequence != *match.group_sequence) break;
    if ((!earliest || piece->position < *earliest) && eligible(piece->position)) earliest = piece->position;
  }
  return earliest ? at(*earliest) : Found();
}

EntryList::Found EntryList::first_in_any_state() const {
  return indexes_->order.empty() ? Found() : found(*indexes_->order.begin());
}

EntryList::Found EntryList::first_to_expire() const {
  return by_expiry_.empty() ? Found() : at(by_expiry_.begin()->second);
}

EntryList::Found EntryList::oldest() const {
  Found oldest;
  const auto& order = indexes_->order;
  for (auto head = order.begin(); head != order.end();
       head = order.upper_bound(Position{(*head)->lateness, UINT64_MAX})) {
    if (!oldest || (*head)->entry.sequence < oldest.position.sequence) oldest = found(*head);
  }
  return oldest;
}

EntryList::Found EntryList::lowest_correl_id() const {
  const auto& [order, msg_ids, correl_ids] = *indexes_;
  const Node* lowest = nullptr;
  if (!correl_ids.empty()) {
    const auto first = std::ranges::find(correl_ids, false, &Node::locked);
    if (first != correl_ids.end()) lowest = *first;
  } else {
    for (const Node* node : order) {
      if (!node->locked && (lowest == nullptr || ByCorrelId()(node, lowest))) lowest = node;
    }
  }
  return lowest != nullptr ? found(lowest) : Found();
}

EntryList::Found EntryList::piece_after(const Grouping& piece) const {
  const GroupPlace next = piece.next().value_or(GroupPlace());
  const auto following = by_group_.lower_bound({next, piece.report_kind});
  const bool is_there =
      following != by_group_.end() && following->place == next && following->report_kind == piece.report_kind;
  return is_there ? at(following->position) : Found();
}

bool EntryList::has_rest_of(const Entry& entry, bool whole_group) const {
  for (const Grouping* piece = entry.grouping.get(); piece != nullptr;) {
    if (!piece->next() || (!whole_group && piece->segment_length == 0)) break;
    const Found following = piece_after(*piece);
    if (!following) return false;
    piece = following.entry->grouping.get();
  }
  return true;
}

std::optional<std::vector<EntryList::Found>> EntryList::segments_after(const Entry& entry) const {
  std::vector<Found> segments;
  for (const Grouping* piece = entry.grouping.get(); piece != nullptr && piece->segment_length > 0;) {
    const Found following = piece_after(*piece);
    if (!following || !first({.position = following.position})) return std::nullopt;
    piece = segments.emplace_back(following).entry->grouping.get();
  }
  return segments;
}

std::size_t EntryList::size() const { return indexes_->order.size(); }

std::size_t EntryList::count_from_priority(std::int32_t lowest) const {
  return std::accumulate(count_by_priority_.begin() + lowest, count_by_priority_.end(), std::size_t{0});
}

}  // namespace psgate::broker

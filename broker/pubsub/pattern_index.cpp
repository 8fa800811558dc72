#include "broker/pubsub/pattern_index.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "broker/roomy.hpp"

namespace psgate::broker {
namespace {

// Plain text is unescaped and, between levels, has a slash after each of them.
struct PatternToken {
  enum class Kind { plain, any_one, any_run };

  Kind kind;
  std::string text;
};

// Where the level, with its slash, or the UTF-8 character that starts there ends.
std::size_t end_of_piece(std::string_view text, std::size_t at, Wildcards scheme) {
  if (scheme == Wildcards::levels) return std::min(text.find('/', at), text.size()) + 1;
  do {
    ++at;
  } while (at < text.size() && (text[at] & 0xC0) == 0x80);
  return at;
}

std::vector<PatternToken> tokens_of(const Pattern& pattern) {
  using enum PatternToken::Kind;
  const bool by_level = pattern.wildcards == Wildcards::levels;
  const std::size_t slash = by_level ? 1 : 0;
  std::vector<PatternToken> tokens;
  bool escaped = false;
  for (std::size_t at = 0, end = 0; at < pattern.text.size() + slash; at = end) {
    end = end_of_piece(pattern.text, at, pattern.wildcards);
    const std::string_view piece = pattern.text.substr(at, end - slash - at);
    const bool may_be_special = at >= pattern.prefix_size && !std::exchange(escaped, false) && piece.size() == 1;
    if (may_be_special && !by_level && piece[0] == '%') {
      escaped = true;
    } else if (may_be_special && piece[0] == (by_level ? '#' : '*')) {
      if (tokens.empty() || tokens.back().kind != any_run) tokens.push_back({any_run});
    } else if (may_be_special && piece[0] == (by_level ? '+' : '?')) {
      tokens.push_back({any_one});
    } else {
      if (tokens.empty() || tokens.back().kind != plain) tokens.push_back({plain});
      tokens.back().text.append(piece).append(slash, '/');
    }
  }
  return tokens;
}

}  // namespace

Pattern::Start Pattern::start() const {
  std::vector<PatternToken> tokens = tokens_of(*this);
  if (tokens.empty()) return {};
  Start start{std::move(tokens.front().text), tokens.size() == 1 && tokens.front().kind == PatternToken::Kind::plain};
  if (wildcards == Wildcards::levels && !start.text.empty()) start.text.pop_back();
  return start;
}

std::size_t Pattern::wildcard_count() const {
  const std::vector<PatternToken> tokens = tokens_of(*this);
  return tokens.size() -
         static_cast<std::size_t>(std::ranges::count(tokens, PatternToken::Kind::plain, &PatternToken::kind));
}

std::string Pattern::subtree() const {
  auto [plain, is_whole] = start();
  // `a/b*` also matches what lies beside a/b.
  if (!is_whole && wildcards == Wildcards::characters)
    plain.resize(plain.find('/') == plain.npos ? 0 : plain.rfind('/'));
  return plain;
}

void PatternIndex::Keys::insert(Key key) {
  if (key == least_) return;
  if (key < least_) std::swap(key, least_);
  if (key == none) return;
  if (!others_) others_ = std::make_unique<std::set<Key>>();
  others_->insert(key);
}

void PatternIndex::Keys::erase(Key key) {
  if (key == least_) key = least_ = others_ ? *others_->begin() : none;
  if (others_ && others_->erase(key) > 0 && others_->empty()) others_.reset();
}

void PatternIndex::Keys::append_to(std::vector<Key>& keys) const {
  if (!empty()) keys.push_back(least_);
  if (others_) keys.insert(keys.end(), others_->begin(), others_->end());
}

class PatternIndex::Trie {
 public:
  explicit Trie(Wildcards scheme) : scheme_(scheme) {}
  Trie(const Trie&) = delete;
  Trie& operator=(const Trie&) = delete;
  ~Trie() {
    // Not by recursion: a stored pattern can be thousands of nodes deep.
    for (std::vector<Node*> doomed = root_.children(); !doomed.empty();) {
      const std::unique_ptr<Node> node(doomed.back());
      doomed.pop_back();
      std::ranges::copy(node->children(), std::back_inserter(doomed));
    }
  }

  void insert(const std::vector<PatternToken>& tokens, Key key) {
    Node *node = &root_, *run = &root_;
    for (const PatternToken& token : tokens) {
      if (token.kind == PatternToken::Kind::plain) {
        for (std::string_view rest = token.text; !rest.empty(); rest.remove_prefix(node->text.size())) {
          node = node->child_for(rest);
        }
        continue;
      }
      Node*& child = node->wildcard(token.kind);
      const bool is_run = token.kind == PatternToken::Kind::any_run;
      if (child == nullptr) {
        child = new Node{.is_run = is_run};
        if (is_run) ++run->exits;
      }
      node = child;
      if (is_run) run = child;
    }
    if (node->keys.empty()) ++run->exits;
    node->keys.insert(key);
  }

  void erase(const std::vector<PatternToken>& tokens, Key key) {
    std::vector<Node*> path{&root_};
    for (const PatternToken& token : tokens) {
      if (token.kind != PatternToken::Kind::plain) path.push_back(path.back()->wildcard(token.kind));
      for (std::string_view rest = token.text; !rest.empty(); rest.remove_prefix(path.back()->text.size())) {
        path.push_back(path.back()->plain_child(rest.front()));
      }
    }
    const auto last_run = [&] { return *std::find_if(path.rbegin(), path.rend() - 1, std::mem_fn(&Node::is_run)); };
    path.back()->keys.erase(key);
    if (path.back()->keys.empty()) --last_run()->exits;
    while (path.size() > 1 && path.back()->is_unused()) {
      Node* unused = path.back();
      path.pop_back();
      if (unused->is_run) --last_run()->exits;
      path.back()->drop(unused);
    }
    path.back()->absorb_only_child();
  }

  void match(std::string_view topic, std::vector<Key>& keys) {
    if (root_.is_unused()) return;
    ++match_;
    topic_.assign(topic).append(scheme_ == Wildcards::levels ? 1 : 0, '/');
    find_piece_ends();
    for (to_try_.push_back({&root_, &root_, 0}); !to_try_.empty();) {
      const auto [node, run, at] = to_try_.back();
      const std::size_t next = piece_ends_[at];
      const bool goes_on = node->is_run && node->exits_left > 0 && at < topic_.size();
      goes_on ? void(to_try_.back().at = next) : to_try_.pop_back();
      if (at == topic_.size()) {
        node->keys.append_to(keys);
      } else {
        Node* child = node->plain_child(topic_[at]);
        if (child != nullptr && std::string_view(topic_).substr(at).starts_with(child->text)) {
          to_try_.push_back({child, run, at + child->text.size()});
        }
        if (node->any_one != nullptr) to_try_.push_back({node->any_one, run, next});
      }
      if (node->any_run != nullptr) reach(*node->any_run, *run, at);
    }
  }

 private:
  struct Node {
    std::string text;          // That leads here; empty after a wildcard.
    std::vector<Node*> plain;  // Their first bytes differ, and are in order.
    Node *any_one = nullptr, *any_run = nullptr;
    Keys keys;
    // The rest is for a run. Its exits are the runs, and the nodes with keys, that follow it with no run between.
    bool is_run = false;
    std::uint32_t exits = 0, exits_left = 0;
    std::uint64_t reached_in = 0;  // The number of a match.

    Node*& wildcard(PatternToken::Kind kind) { return kind == PatternToken::Kind::any_one ? any_one : any_run; }
    [[nodiscard]] auto place_of(char first) {
      return std::ranges::lower_bound(plain, first, {}, [](const Node* child) { return child->text.front(); });
    }
    [[nodiscard]] Node* plain_child(char first) {
      const auto place = place_of(first);
      return place != plain.end() && (*place)->text.front() == first ? *place : nullptr;
    }
    // The child whose text the wanted one starts with, made or split off if need be.
    Node* child_for(std::string_view wanted) {
      const auto place = place_of(wanted.front());
      if (plain_child(wanted.front()) == nullptr) return *plain.insert(place, new Node{std::string(wanted)});
      Node* child = *place;
      const auto common =
          static_cast<std::size_t>(std::ranges::mismatch(child->text, wanted).in1 - child->text.begin());
      if (common == child->text.size()) return child;
      child->text = child->text.substr(common);
      return *place = new Node{std::string(wanted.substr(0, common)), {child}};
    }
    void drop(Node* child) {
      std::erase(plain, child);
      if (any_one == child) any_one = nullptr;
      if (any_run == child) any_run = nullptr;
      delete child;
    }
    // Undoes a split that no pattern needs any longer.
    void absorb_only_child() {
      if (text.empty() || !keys.empty() || plain.size() != 1 || any_one != nullptr || any_run != nullptr) return;
      const std::unique_ptr<Node> child(plain.front());
      child->text.insert(0, text);
      *this = std::move(*child);
    }
    [[nodiscard]] bool is_leaf() const { return plain.empty() && any_one == nullptr && any_run == nullptr; }
    [[nodiscard]] bool is_unused() const { return keys.empty() && is_leaf(); }
    [[nodiscard]] std::vector<Node*> children() const {
      std::vector<Node*> all = plain;
      all.insert(all.end(), {any_one, any_run});
      std::erase(all, nullptr);
      return all;
    }
  };

  // The node is to be tried at this place in the topic. A run is tried at each later one too, while it has exits left.
  struct Attempt {
    Node *node, *run;
    std::size_t at;
  };

  // Many attempts may start at one place, and plain text may end at any.
  void find_piece_ends() {
    piece_ends_.clear();
    while (piece_ends_.size() < topic_.size()) {
      const std::size_t end = end_of_piece(topic_, piece_ends_.size(), scheme_);
      piece_ends_.resize(end, end);
    }
    piece_ends_.push_back(topic_.size() + 1);
  }

  // The first time is the earliest place, and so leaves most for the rest of the pattern.
  void reach(Node& run, Node& from, std::size_t at) {
    if (std::exchange(run.reached_in, match_) == match_) return;
    --from.exits_left;
    run.exits_left = run.exits;
    to_try_.push_back({&run, &run, run.is_leaf() ? topic_.size() : at});
  }

  Wildcards scheme_;
  Node root_;
  std::uint64_t match_ = 0;
  std::string topic_;
  std::vector<std::size_t> piece_ends_;  // For each place in it.
  std::vector<Attempt> to_try_;
};

PatternIndex::PatternIndex()
    : levels_(std::make_unique<Trie>(Wildcards::levels)), characters_(std::make_unique<Trie>(Wildcards::characters)) {}

PatternIndex::~PatternIndex() = default;

void PatternIndex::insert(const Pattern& pattern, Key key) {
  Pattern::Start start = pattern.start();
  if (!start.is_whole) return trie_for(pattern).insert(tokens_of(pattern), key);
  make_room(plain_);
  plain_[std::move(start.text)].insert(key);
}

void PatternIndex::erase(const Pattern& pattern, Key key) {
  const Pattern::Start start = pattern.start();
  if (!start.is_whole) return trie_for(pattern).erase(tokens_of(pattern), key);
  const auto found = plain_.find(start.text);
  found->second.erase(key);
  if (found->second.empty()) plain_.erase(found);
}

void PatternIndex::match(std::string_view topic, std::vector<Key>& keys) const {
  if (const auto found = plain_.find(std::string(topic)); found != plain_.end()) found->second.append_to(keys);
  levels_->match(topic, keys);
  characters_->match(topic, keys);
}

PatternIndex::Trie& PatternIndex::trie_for(const Pattern& pattern) const {
  return pattern.wildcards == Wildcards::levels ? *levels_ : *characters_;
}

}  // namespace psgate::broker

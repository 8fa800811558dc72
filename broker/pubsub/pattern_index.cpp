#include "broker/pubsub/pattern_index.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace psgate::broker {
namespace {

struct Token {
  enum class Kind { plain, any_one, any_run };

  Kind kind;
  std::string_view text;
};

// Calls `visit` with each level, or each UTF-8 character, and its offset, until it returns false.
void split(std::string_view text, Wildcards scheme, const auto& visit) {
  if (scheme == Wildcards::levels) {
    for (std::size_t at = 0, end = 0; end != std::string_view::npos; at = end + 1) {
      end = text.find('/', at);
      if (!visit(text.substr(at, end - at), at)) return;
    }
    return;
  }
  for (std::size_t at = 0, end = 1; at < text.size(); at = end++) {
    while (end < text.size() && (text[end] & 0xC0) == 0x80) ++end;
    if (!visit(text.substr(at, end - at), at)) return;
  }
}

std::vector<Token> tokens_of(const Pattern& pattern) {
  const bool by_level = pattern.wildcards == Wildcards::levels;
  std::vector<Token> tokens;
  bool escaped = false;
  split(pattern.text, pattern.wildcards, [&](std::string_view piece, std::size_t offset) {
    const bool may_be_special = offset >= pattern.prefix_size && !std::exchange(escaped, false);
    if (may_be_special && !by_level && piece == "%") {
      escaped = true;
    } else if (may_be_special && piece == (by_level ? "#" : "*")) {
      if (tokens.empty() || tokens.back().kind != Token::Kind::any_run) tokens.push_back({Token::Kind::any_run});
    } else {
      const bool any_one = may_be_special && piece == (by_level ? "+" : "?");
      tokens.push_back({any_one ? Token::Kind::any_one : Token::Kind::plain, piece});
    }
    return true;
  });
  return tokens;
}

}  // namespace

Pattern::Start Pattern::start() const {
  Start start;
  bool first = true;
  for (const Token& token : tokens_of(*this)) {
    start.is_whole = token.kind == Token::Kind::plain;
    if (!start.is_whole) break;
    if (wildcards == Wildcards::levels && !std::exchange(first, false)) start.text += '/';
    start.text += token.text;
  }
  return start;
}

std::string Pattern::subtree() const {
  auto [plain, is_whole] = start();
  // `a/b*` also matches what lies beside a/b.
  if (!is_whole && wildcards == Wildcards::characters)
    plain.resize(plain.find('/') == plain.npos ? 0 : plain.rfind('/'));
  return plain;
}

class PatternIndex::Trie {
 public:
  explicit Trie(Wildcards scheme) : scheme_(scheme) {}
  Trie(const Trie&) = delete;
  Trie& operator=(const Trie&) = delete;
  ~Trie() {
    // Not by recursion: a pattern can be thousands of nodes deep.
    for (std::vector<Node*> doomed = root_.children(); !doomed.empty();) {
      const std::unique_ptr<Node> node(doomed.back());
      doomed.pop_back();
      std::ranges::copy(node->children(), std::back_inserter(doomed));
    }
  }

  void insert(const std::vector<Token>& tokens, Key key) {
    Node* node = &root_;
    for (const Token& token : tokens) {
      Node*& child = node->edge(token);
      if (child == nullptr) child = new Node{.is_run = token.kind == Token::Kind::any_run};
      node = child;
    }
    node->keys.insert(key);
  }

  void erase(const std::vector<Token>& tokens, Key key) {
    std::vector<Node*> path{&root_};
    for (const Token& token : tokens) path.push_back(path.back()->edge(token));
    path.back()->keys.erase(key);
    for (std::size_t depth = tokens.size(); depth > 0 && path[depth]->is_unused(); --depth) {
      const Token& token = tokens[depth - 1];
      delete std::exchange(path[depth - 1]->edge(token), nullptr);
      if (token.kind == Token::Kind::plain) path[depth - 1]->plain.erase(std::string(token.text));
    }
  }

  void match(std::string_view topic, std::vector<Key>& keys) {
    if (root_.is_unused()) return;
    begin_step();
    reach(&root_);
    split(topic, scheme_, [this](std::string_view piece, std::size_t /*offset*/) {
      begin_step();
      for (Node* node : before_) {
        if (node->is_run) reach(node);
        reach(node->any_one);
        if (const auto next = node->plain.find(piece); next != node->plain.end()) reach(next->second);
      }
      return !live_.empty();
    });
    for (const Node* node : live_) keys.insert(keys.end(), node->keys.begin(), node->keys.end());
  }

 private:
  struct Node {
    bool is_run = false;
    std::uint64_t reached_in_step = 0;
    std::map<std::string, Node*, std::less<>> plain;
    Node *any_one = nullptr, *any_run = nullptr;
    std::set<Key> keys;

    Node*& edge(const Token& token) {
      if (token.kind == Token::Kind::plain) return plain[std::string(token.text)];
      return token.kind == Token::Kind::any_one ? any_one : any_run;
    }
    [[nodiscard]] bool is_unused() const {
      return keys.empty() && plain.empty() && any_one == nullptr && any_run == nullptr;
    }
    [[nodiscard]] std::vector<Node*> children() const {
      std::vector<Node*> all{any_one, any_run};
      for (const auto& [text, child] : plain) all.push_back(child);
      std::erase(all, nullptr);
      return all;
    }
  };

  void begin_step() {
    ++step_;
    before_.swap(live_);
    live_.clear();
  }

  // A run may be empty, so reaching a node reaches the run after it too.
  void reach(Node* node) {
    for (; node != nullptr && std::exchange(node->reached_in_step, step_) != step_; node = node->any_run) {
      live_.push_back(node);
    }
  }

  Wildcards scheme_;
  Node root_;
  std::uint64_t step_ = 0;
  std::vector<Node*> before_, live_;
};

PatternIndex::PatternIndex()
    : levels_(std::make_unique<Trie>(Wildcards::levels)), characters_(std::make_unique<Trie>(Wildcards::characters)) {}

PatternIndex::~PatternIndex() = default;

void PatternIndex::insert(const Pattern& pattern, Key key) {
  Pattern::Start start = pattern.start();
  if (!start.is_whole) return trie_for(pattern).insert(tokens_of(pattern), key);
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
  if (const auto found = plain_.find(std::string(topic)); found != plain_.end()) {
    keys.insert(keys.end(), found->second.begin(), found->second.end());
  }
  levels_->match(topic, keys);
  characters_->match(topic, keys);
}

PatternIndex::Trie& PatternIndex::trie_for(const Pattern& pattern) const {
  return pattern.wildcards == Wildcards::levels ? *levels_ : *characters_;
}

}  // namespace psgate::broker

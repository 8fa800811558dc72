// Finds the patterns that match a topic without looking at the others.
#pragma once

#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "broker/objects/definitions.hpp"

namespace psgate::broker {

struct Pattern {
  std::string_view text;
  Wildcards wildcards = Wildcards::levels;
  std::size_t prefix_size = 0;  // So many bytes at the start are plain, whatever they are.

  // The plain text before the first wildcard: all of it, unescaped, if there is none.
  struct Start {
    std::string text;
    bool is_whole = true;

    friend auto operator<=>(const Start&, const Start&) = default;
  };
  [[nodiscard]] Start start() const;
  // The lowest topic that is at or above all that it can match.
  [[nodiscard]] std::string subtree() const;
  [[nodiscard]] std::size_t wildcard_count() const;
};

// Plain topics are hashed. The others form a trie for each wildcard scheme, with a node for each wildcard and each run
// of plain text. A match never backtracks: it tries each wildcard that it reaches once at each place in the topic.
class PatternIndex {
 public:
  using Key = std::uint64_t;

  PatternIndex();
  ~PatternIndex();

  void insert(const Pattern& pattern, Key key);
  void erase(const Pattern& pattern, Key key);
  // Appends each key once.
  void match(std::string_view topic, std::vector<Key>& keys) const;

 private:
  class Trie;

  // Most patterns have one key, for which a std::set would take six times the room.
  class Keys {
   public:
    [[nodiscard]] bool empty() const { return least_ == none; }
    void insert(Key key);
    void erase(Key key);
    void append_to(std::vector<Key>& keys) const;

   private:
    static constexpr Key none = UINT64_MAX;

    Key least_ = none;
    std::unique_ptr<std::set<Key>> others_;  // Never empty.
  };

  [[nodiscard]] Trie& trie_for(const Pattern& pattern) const;

  std::unordered_map<std::string, Keys> plain_;
  std::unique_ptr<Trie> levels_, characters_;
};

// Matches topics against one pattern.
class TopicFilter {
 public:
  explicit TopicFilter(const Pattern& pattern) { index_.insert(pattern, 0); }

  [[nodiscard]] bool matches(std::string_view topic) const {
    std::vector<PatternIndex::Key> keys;
    index_.match(topic, keys);
    return !keys.empty();
  }

 private:
  PatternIndex index_;
};

}  // namespace psgate::broker

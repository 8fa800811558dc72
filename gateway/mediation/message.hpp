// A message while a mediation has it.
#pragma once

#include "codec/md.hpp"
#include "codec/result.hpp"

namespace psgate::gateway::mediation {

struct Message {
  codec::Md md;
  codec::Bytes data;
  std::string topic;  // If it came as a publication.

  [[nodiscard]] codec::Payload payload() const { return {md.next, data}; }
  // The new data may refer to the old.
  void replace(const codec::Spliced& with) {
    data = with.joined();
    md.next = with.label;
  }
};

// Where messages come from or go to.
struct End {
  std::string name;
  bool is_topic = false;

  [[nodiscard]] std::string to_string() const { return is_topic ? "topic " + codec::quoted(name) : "queue " + name; }
  friend bool operator==(const End&, const End&) = default;
};

}  // namespace psgate::gateway::mediation

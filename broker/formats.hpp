// What the broker needs from the one who can read and write messages.
#pragma once

#include "broker/message.hpp"
#include "broker/objects/definitions.hpp"
#include "broker/selector/esql/field_tree.hpp"
#include "broker/selector/selector.hpp"
#include "codec/result.hpp"

namespace psgate::broker {

// A new message. The broker gives it a MsgId if it has none.
struct Draft {
  Content content;
  Envelope envelope;
  Shared<Grouping> grouping;
};

struct AddressedDraft {
  Address to;
  Draft draft;
};

class Formats {
 public:
  virtual ~Formats() = default;

  // Whether a message from outside is sound in all that the broker cannot read itself, and within the limits.
  [[nodiscard]] virtual Status check(const Content& content) const = 0;

  // Valid for as long as the entry is. Reads nothing until it is called.
  [[nodiscard]] virtual PropertyLookup properties_of(const Entry& entry) const = 0;
  // Of a publication, for filters on content. Fails with `content_error` for a body that it cannot read.
  [[nodiscard]] virtual Result<esql::FieldTree> fields_of(const Entry& entry, esql::Part part) const = 0;
  // Whether the message, with the headers that a getter would receive, takes at most so many bytes.
  [[nodiscard]] virtual bool fits(const Entry& entry, std::size_t limit) const = 0;

  [[nodiscard]] virtual Draft dead_letter(const Entry& entry, const Address& destination, const Error& cause) const = 0;
  [[nodiscard]] virtual Draft transmission(const Entry& entry, const Address& destination) const = 0;
  [[nodiscard]] virtual AddressedDraft report(const Entry& entry, Report kind) const = 0;
  [[nodiscard]] virtual Draft trigger(const QueueDefinition& queue, const ProcessDefinition& process) const = 0;
};

}  // namespace psgate::broker

// The messages that the broker has built for it: dead letters, reports, and transmission and trigger messages.
#pragma once

#include "broker/broker.hpp"

namespace psgate::gateway {

// A report with any feedback code. `option` is the lowest bit of the report option that asked for it.
[[nodiscard]] broker::AddressedDraft make_report(const broker::Broker& broker, const broker::Entry& entry,
                                                 std::int32_t option, std::int32_t feedback);

class MqFormats final : public broker::Formats {
 public:
  explicit MqFormats(const broker::Broker& broker) : broker_(broker) {}

  [[nodiscard]] Status check(const broker::Content& content) const override;
  [[nodiscard]] broker::PropertyLookup properties_of(const broker::Entry& entry) const override;
  [[nodiscard]] Result<broker::esql::FieldTree> fields_of(const broker::Entry& entry,
                                                          broker::esql::Part part) const override;
  [[nodiscard]] bool fits(const broker::Entry& entry, std::size_t limit) const override;
  [[nodiscard]] broker::Draft dead_letter(const broker::Entry& entry, const broker::Address& destination,
                                          const Error& cause) const override;
  [[nodiscard]] broker::Draft transmission(const broker::Entry& entry,
                                           const broker::Address& destination) const override;
  [[nodiscard]] broker::AddressedDraft report(const broker::Entry& entry, broker::Report kind) const override;
  [[nodiscard]] broker::Draft trigger(const broker::QueueDefinition& queue,
                                      const broker::ProcessDefinition& process) const override;

 private:
  // What rendering one copy of a publication has shown, so that the other copies need not be rendered.
  struct Measure {
    broker::Style shape;  // With none of the texts that differ from copy to copy.
    std::size_t size, text_size;
  };

  const broker::Broker& broker_;
  mutable std::uint64_t measured_message_ = 0;
  mutable std::vector<Measure> measures_;
};

}  // namespace psgate::gateway

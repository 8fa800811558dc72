#include "gateway/nats/backbone.hpp"

#include "gateway/nats/exporter.hpp"
#include "gateway/nats/reader.hpp"

namespace psgate::gateway::nats {

struct Backbone::Parts {
  Parts(broker::Broker& broker, Options wanted, Post post)
      : options(std::move(wanted)),
        bus(broker.scheduler(), options, "psgate " + broker.catalog().queue_manager().name, std::move(post)),
        directory(broker, bus, options,
                  [this] {
                    exporter.on_topology();
                    reader.on_topology();
                  }),
        exporter(broker, bus, directory),
        reader(broker, bus, options, directory) {
    // PROXYSUB on a topic that is in no cluster changes the filters, and not the topology.
    broker.on_catalog_change(lifeline.guard([this] { reader.on_topology(); }));
  }

  const Options options;
  Bus bus;
  Directory directory;
  Exporter exporter;
  Reader reader;
  broker::Lifeline lifeline;
};

Backbone::Backbone(broker::Broker& broker, Options options, Post post)
    : parts_(std::make_unique<Parts>(broker, std::move(options), std::move(post))) {}

Backbone::~Backbone() = default;

Bus& Backbone::bus() { return parts_->bus; }

const Topology& Backbone::topology() const { return parts_->directory.topology(); }

Backbone::Status Backbone::status() const {
  return {parts_->bus.connected() && parts_->directory.has_joined(), parts_->exporter.backlog(),
          parts_->reader.backlog(), parts_->reader.filters(), parts_->bus.problems()};
}

std::uint64_t Backbone::lag_of(const std::string& member) const {
  std::uint64_t foremost = 0;
  for (const auto& [name, other] : topology().members())
    foremost = std::max(foremost, parts_->directory.place_of(name));
  return foremost - parts_->directory.place_of(member);
}

void Backbone::remove(const std::string& member) { parts_->directory.remove(member); }

}  // namespace psgate::gateway::nats

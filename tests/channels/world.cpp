#include "tests/channels/world.hpp"

#include "broker/transaction.hpp"
#include "codec/chain.hpp"
#include "gateway/admin/commands.hpp"
#include "gateway/admin/mqsc_text.hpp"
#include "gateway/admin/script.hpp"
#include "gateway/messages/descriptor.hpp"

namespace psgate::gateway {

Site::Site(World& world, std::string name) : name(std::move(name)), world_(world) { crash_and_restart(); }

void Site::crash_and_restart() {
  world_.cut_wires_of(*this);
  gateway_.reset();
  scheduler_.emplace(world_.clock, [] {});
  storage_.emplace(store);
  gateway_.emplace(*scheduler_, store, storage_->with(body_memory), name);
  gateway_->message_channels().serve(
      [this](const OutgoingCall& call) { scheduler_->soon([this, call] { world_.connect(*this, call); }); });
}

bool Site::run() {
  return scheduler_->run().value_or(broker::SteadyTime::max()) <= world_.clock.steady() || storage_->do_all_but_sync();
}

void Site::define(std::string_view script) {
  for (const auto& fault : admin::run_script(gateway_->administration(), script).faults) ADD_FAILURE() << fault.text;
  world_.settle();
}

std::string Site::mqsc(std::string_view command) {
  auto reply = admin::run_text(gateway_->administration(), {.principal = broker::Principal::queue_manager()}, command);
  if (!reply) return admin::text_of(reply.error());
  world_.settle();
  if (!reply->is_gathered()) return "no answer yet";
  std::string text = admin::preamble_of(*reply);
  for (std::size_t index = 0; index < reply->count; ++index) {
    const auto row = reply->row(index);
    if (!row) continue;
    reply->if_no_rows.reset();
    text += admin::text_of(*row, reply->heading) + "\n";
  }
  return reply->if_no_rows ? admin::text_of(*reply->if_no_rows) : text;
}

void Site::put(const broker::Address& to, std::string data, codec::Md md) {
  if (md.persistence == codec::persistence_as_queue) md.persistence = 1;
  if (md.next.format.empty()) md.next.format = "MQSTR";
  const auto who = broker::Principal::queue_manager();
  broker::Transaction transaction(broker());
  const auto put = transaction.accept({draft_of(md, std::move(data), {who}, scheduler_->now()), to, who});
  ASSERT_TRUE(put) << describe(put.error());
  transaction.commit();
}

std::vector<Letter> Site::drain(const std::string& queue) {
  std::vector<Letter> letters;
  broker::Consumer* reader = nullptr;
  broker::Consumer consumer(
      broker(), broker().catalog().queue(queue), {.on_batch = [&](broker::Consumer::Batch one) {
        letters.push_back({descriptor_of(*one.front().entry, scheduler_->now()), one.front().entry->content().data});
        const broker::Position position = one.front().position;
        reader->discard({&position, 1});
        reader->request({});
      }});
  reader = &consumer;
  consumer.request({});
  world_.settle();
  return letters;
}

Texts Site::bodies(const std::string& queue) {
  Texts texts;
  for (const Letter& letter : drain(queue))
    texts.emplace_back(codec::read_chain({letter.md.next, letter.data}).body.data);
  return texts;
}

std::vector<Reason> Site::dead_letter_reasons() {
  std::vector<Reason> reasons;
  for (const Letter& letter : drain(std::string(broker::names::dead_letter_queue))) {
    reasons.push_back(std::get<codec::Dlh>(codec::read_chain({letter.md.next, letter.data}).links.at(0).header).cause);
  }
  return reasons;
}

bool Wire::carry(std::size_t to, std::size_t most) {
  End &from = ends.at(1 - to), &end = ends.at(to);
  bool has_moved = false;
  if (from.channel) {
    const std::string output = from.channel->abandoned() ? "" : from.channel->take_output();
    end.inbox += output;
    from.is_gone = output.empty() && from.channel->ended();
    from.is_gone ? from.channel.reset() : from.channel->resume();
    has_moved = !output.empty() || from.is_gone || !from.channel->output().empty();
  }
  if (!end.channel || end.is_held) return has_moved;
  if (!end.inbox.empty() && end.channel->wants_input()) {
    const std::string bytes = end.inbox.substr(0, std::min(most, Buffers::allowance));
    end.inbox.erase(0, bytes.size());
    end.channel->receive(bytes);
    return true;
  }
  if (!from.is_gone || (!end.inbox.empty() && !end.channel->ended())) return has_moved;
  end.channel.reset();
  return end.is_gone = true;
}

World::World() { log::set_level(log::Level::error); }

void World::connect(Site& from, const OutgoingCall& call) {
  ++calls;
  const std::string& host = call.addresses.front().host;
  const auto to = std::ranges::find(sites, host, &Site::name);
  if (to == sites.end() && host != "far") return call.on_failure({Reason::connection_refused, "nobody is there"});
  Wire& wire = to != sites.end() ? this->call(*to) : wires.emplace_back();
  Wire::End& end = wire.ends[0] = {&from, std::make_unique<Channel>(from.gateway().channels(), Endpoint(), [] {})};
  auto agent = call.make_agent(*end.channel);
  agent ? end.channel->hand_over(std::move(agent)) : end.channel->close();
}

Wire& World::call(Site& to, const std::string& from) {
  Wire& wire = wires.emplace_back();
  wire.ends[1] = {&to, std::make_unique<Channel>(to.gateway().channels(), Endpoint{from}, [] {})};
  return wire;
}

void World::cut_wires_of(const Site& site) {
  for (Wire& wire : wires) {
    for (Wire::End& end : wire.ends) {
      if (end.site == &site) end.channel.reset(), end.is_gone = true;
    }
  }
}

void World::settle() {
  for (int quiet = 0; quiet < 2; ++quiet) {
    for (Site& site : sites) {
      if (site.run() || site.sync()) quiet = -1;
    }
    for (Wire& wire : wires) {
      if (wire.carry(0)) quiet = -1;
      if (wire.carry(1)) quiet = -1;
    }
  }
}

void World::advance(broker::Duration time) {
  for (; time > 0ms; time -= 500ms) {
    clock.advance(std::min(time, broker::Duration(500)));
    settle();
  }
}

Site& World::site(const std::string& name, std::string_view script) {
  Site& made = sites.emplace_back(*this, name);
  made.define(script);
  return made;
}

void World::pair(const std::string& at_sender, const std::string& at_receiver) {
  a = &site("A",
            "DEFINE QLOCAL(B) USAGE(XMITQ) MAXDEPTH(99999); DEFINE QLOCAL(IN)\nDEFINE CHANNEL(C) CHLTYPE(SDR) XMITQ(B) "
            "CONNAME(B) " +
                at_sender);
  b = &site("B", "DEFINE QLOCAL(IN) MAXDEPTH(99999)\nDEFINE CHANNEL(C) CHLTYPE(RCVR) " + at_receiver);
}

void World::run_pair(const std::string& at_sender, const std::string& at_receiver) {
  pair(at_sender, at_receiver);
  ASSERT_THAT(a->mqsc("START CHANNEL(C)"), HasSubstr("AMQ8018"));
}

void World::send(const Texts& bodies, const codec::Md& md) {
  for (const std::string& body : bodies) a->put({"IN", "B"}, body, md);
  settle();
}

}  // namespace psgate::gateway

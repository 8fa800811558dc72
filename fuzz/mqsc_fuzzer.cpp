// The input is a script or, if it starts with a NUL, a big-endian PCF command. It is run against a new queue manager.
#include <algorithm>

#include "broker/objects/attributes.hpp"
#include "fuzz/checks.hpp"
#include "fuzz/rig.hpp"
#include "gateway/admin/pcf_exchange.hpp"
#include "gateway/admin/script.hpp"

namespace psgate::fuzz {
namespace {

using broker::Definition;
namespace mqsc = gateway::admin;

// Every object, of any kind, that has a name which a command of the script acts on.
std::vector<Definition> objects_named(const broker::Catalog& catalog, std::string_view script) {
  std::set<std::string> names{catalog.queue_manager().name};
  for (const mqsc::Statement& statement : mqsc::split(script)) {
    const auto terms = mqsc::parse(statement.text);
    if (terms && terms->size() > 1 && (*terms)[1].values)
      names.insert((*terms)[1].values->begin(), (*terms)[1].values->end());
  }
  std::vector<Definition> objects;
  for (const std::string& name : names) {
    for (std::size_t kind = 0; kind < std::variant_size_v<Definition>; ++kind) {
      if (auto object = catalog.describe(broker::Kind{kind}, name)) objects.push_back(std::move(*object));
    }
  }
  return objects;
}

bool same_attributes(const Definition& one, const Definition& other) {
  return kind_of(one) == kind_of(other) &&
         std::ranges::all_of(attributes_of(kind_of(one)), [&](const broker::Attribute& attribute) {
           return attribute.access == broker::Access::status || !attribute.applies_to(one) ||
                  attribute.get(one) == attribute.get(other);
         });
}

void check_fault(const mqsc::Remark& fault, std::string_view script) {
  const auto breaks = std::ranges::count(script, '\n') + std::ranges::count(script, '\r');
  require(fault.place.line >= 1 && std::cmp_less_equal(fault.place.line, breaks + 1) && fault.place.column >= 1 &&
              fault.place.column <= script.size() + 1,
          "a fault lies inside the script");
  require(ccsid::is_valid_utf8(fault.text) && codec::printable(fault.text) == fault.text,
          "a fault is one line of text");
}

const MemoryStore& first_store() {
  static const MemoryStore store = Rig::store_with("DEFINE QLOCAL(Q); DEFINE SUB(S) TOPICSTR('a/b') DEST(Q)");
  return store;
}

void check_pcf(std::string_view command) {
  constexpr codec::Coding coding{codec::encodings::big_endian, codec::ccsids::utf8};
  Rig rig(first_store());
  int last_ones = 0;
  for (mqsc::PcfExchange exchange(rig.administration(), {broker::Principal::queue_manager()}, command, coding);
       !exchange.is_over();) {
    const codec::Pcf* response = exchange.ready();
    if (response == nullptr) {
      exchange.advance();
      continue;
    }
    require(last_ones == 0 && codec::write_pcf(*response, coding),
            "a response can be written, and none follows the last");
    last_ones += response->header.control;
    exchange.pop();
  }
  require(last_ones == 1, "a command has a last response");
  rig.check_recovery();
}

void check_script(std::string_view script) {
  Rig rig(first_store());
  for (const mqsc::Remark& fault : mqsc::run_script(rig.administration(), script).faults) check_fault(fault, script);
  for (const mqsc::Statement& statement : mqsc::split(script)) {  // Again, so that listings are made.
    std::ignore =
        mqsc::run_statement(rig.administration(), {broker::Principal::queue_manager()}, statement.text,
                            [](std::string_view lines) { require(ccsid::is_valid_utf8(lines), "a reply is text"); });
  }
  rig.settle();

  const std::vector<Definition> defined = objects_named(rig.broker().catalog(), script);
  for (const Definition& object : defined) {
    const auto again = broker::unpack_definition(noun_of(kind_of(object)), pack_definition(object));
    require(again && same_attributes(object, *again), "a definition survives being packed and unpacked");
  }
  rig.check_recovery();
  require(std::ranges::equal(defined, objects_named(rig.broker().catalog(), script), same_attributes),
          "what was defined survives a restart");
}

}  // namespace
}  // namespace psgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view input = psgate::fuzz::view_of(data, size);
  input.starts_with('\0') ? psgate::fuzz::check_pcf(input) : psgate::fuzz::check_script(input);
  return 0;
}

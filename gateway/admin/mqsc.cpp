#include "gateway/admin/mqsc.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "broker/objects/attributes.hpp"
#include "ccsid/convert.hpp"
#include "codec/text.hpp"
#include "gateway/errors.hpp"

namespace psgate::gateway::mqsc {
namespace {

using broker::Attribute;
using broker::Definition;
using broker::Kind;
using Form = broker::Syntax::Form;
template <class T>
using Outcome = tl::expected<T, Fault>;

struct ObjectType {
  std::string_view keyword, abbreviation;
  Kind kind;
  std::string_view defaults;  // The object that a new one is like.
};

constexpr ObjectType object_types[] = {
    {"QLOCAL", "QL", Kind::queue, "SYSTEM.DEFAULT.LOCAL.QUEUE"},
    {"QMODEL", "QM", Kind::queue, broker::names::default_model},
    {"QALIAS", "QA", Kind::queue, "SYSTEM.DEFAULT.ALIAS.QUEUE"},
    {"QREMOTE", "QR", Kind::queue, "SYSTEM.DEFAULT.REMOTE.QUEUE"},
    {"TOPIC", "TOPIC", Kind::topic, "SYSTEM.DEFAULT.TOPIC"},
    {"NAMELIST", "NL", Kind::namelist, "SYSTEM.DEFAULT.NAMELIST"},
    {"PROCESS", "PRO", Kind::process, "SYSTEM.DEFAULT.PROCESS"},
    {"CHANNEL", "CHL", Kind::channel, broker::names::default_channel},
    {"SUB", "SUB", Kind::subscription},
    {"QMGR", "QMGR", Kind::queue_manager},
};

template <class... Args>
tl::unexpected<Fault> fault(const Term& term, fmt::format_string<Args...> detail, Args&&... args) {
  return tl::make_unexpected(Fault{term.place, fmt::format(detail, std::forward<Args>(args)...)});
}

template <class T>
Outcome<T> at(const Term& term, broker::Result<T> result) {
  return std::move(result).map_error(
      [&](const broker::Refusal& refusal) { return Fault{term.place, describe(error_of(refusal))}; });
}

// Empty parentheses, or blanks in quotes, give an empty value.
Outcome<std::string> single_value(const Term& term) {
  if (!term.values || term.values->size() > 1) {
    return fault(term, "{} takes one value in parentheses; one that holds blanks or commas needs quotes", term.keyword);
  }
  const bool is_blank = term.values->empty() || term.values->front().find_first_not_of(' ') == std::string::npos;
  if (!is_blank && !ccsid::is_valid_utf8(term.values->front()))
    return fault(term, "the value is not UTF-8; save the file as that");
  return is_blank ? "" : term.values->front();
}

Outcome<broker::Value> value_of(const Attribute& attribute, const Term& term) {
  const broker::Syntax& syntax = attribute.syntax;
  if (syntax.form == Form::names && term.values) {
    std::vector<std::string> names = *term.values;
    std::erase_if(names, [](const std::string& name) { return codec::trim_padding(name).empty(); });
    return names;
  }
  PSGATE_TRY(std::string text, single_value(term));
  if (syntax.form == Form::text) return text;
  if (syntax.form == Form::name) return std::string(codec::trim_padding(text));
  if (syntax.form == Form::bytes) {
    if (auto bytes = codec::from_hex(text)) return std::move(*bytes);
    return fault(term, "{} takes pairs of hex digits", term.keyword);
  }
  if (const auto word = std::ranges::find(syntax.words, text, &broker::Word::text); word != syntax.words.end())
    return word->value;
  if (const auto number = codec::parse_number<std::int64_t>(text); number && syntax.form == Form::number)
    return *number;
  std::vector<std::string_view> choices;
  if (syntax.form == Form::number) choices.emplace_back("a number");
  for (const broker::Word& word : syntax.words) choices.push_back(word.text);
  return fault(term, "{} takes {}, not {}", term.keyword, fmt::join(choices, " or "), codec::quoted(text));
}

Outcome<void> check_ccsid(const Term& term, std::int64_t number) {
  if (number == 0 || ccsid::is_supported(static_cast<std::int32_t>(number))) return {};
  return fault(term, "CCSID {} is not supported", number);
}

// A subscription's life counts from when it is set.
Outcome<void> set_expiry(const broker::Broker& broker, broker::SubscriptionDefinition& subscription, const Term& term) {
  PSGATE_TRY(const std::string text, single_value(term));
  const auto tenths = codec::parse_number<std::uint32_t>(text);
  if (!tenths && text != "UNLIMITED") return fault(term, "EXPIRY takes tenths of a second, or UNLIMITED");
  subscription.expires = tenths ? broker.scheduler.now() + broker::Duration(*tenths) * 100 : broker::never;
  return {};
}

Outcome<void> apply(const broker::Broker& broker, Definition& definition, const Term& term) {
  if (auto* subscription = std::get_if<broker::SubscriptionDefinition>(&definition);
      subscription != nullptr && term.keyword == "EXPIRY") {
    return set_expiry(broker, *subscription, term);
  }
  const std::string_view keyword = term.keyword == "TARGQ" ? "TARGET" : std::string_view(term.keyword);
  for (const Attribute& attribute : broker::attributes_of(kind_of(definition))) {
    if (attribute.access == broker::Access::internal || !attribute.applies_to(definition)) continue;
    broker::Value value;
    if (attribute.syntax.form == Form::flag) {
      const auto word = std::ranges::find(attribute.syntax.words, keyword, &broker::Word::text);
      if (word == attribute.syntax.words.end()) continue;
      if (term.values) return fault(term, "{} takes no value", keyword);
      value = word->value;
    } else {
      if (attribute.keyword != keyword) continue;
      PSGATE_TRY(value, value_of(attribute, term));
    }
    if (keyword.ends_with("CCSID")) PSGATE_CHECK(check_ccsid(term, std::get<std::int64_t>(value)));
    if (attribute.access <= broker::Access::at_creation) return at(term, attribute.set(definition, std::move(value)));
    if (attribute.get(definition) == value) return {};
    return fault(term, "{} cannot be changed", keyword);
  }
  return fault(term, "{} is not an attribute that psgate knows for this type of object",
               codec::printable(term.keyword));
}

class Command {
 public:
  Command(broker::Broker& broker, const Statement& terms) : broker_(broker), terms_(terms) {}

  Outcome<void> run() {
    const Term& verb = terms_.front();
    const bool defines = verb.keyword == "DEFINE" || verb.keyword == "DEF";
    if (!defines && verb.keyword != "ALTER" && verb.keyword != "ALT") {
      return fault(verb, "expected DEFINE or ALTER, or * to start a comment, but found {}",
                   codec::quoted(verb.keyword));
    }
    PSGATE_CHECK(read_object());
    const auto existing = broker_.catalog.describe(type_->kind, name_);
    if (existing) PSGATE_CHECK(check_type(*existing, object()));
    PSGATE_TRY(Definition definition, defines ? blank() : at(object(), existing));
    for (const Term& term : std::span(terms_).subspan(2)) {
      const bool steers =
          term.keyword == "FORCE" ||
          (defines && (term.keyword == "LIKE" || term.keyword == "REPLACE" || term.keyword == "NOREPLACE"));
      if (!steers) PSGATE_CHECK(apply(broker_, definition, term));
    }
    if (defines && existing && find("REPLACE") == nullptr) return {};
    if (auto* subscription = std::get_if<broker::SubscriptionDefinition>(&definition);
        subscription != nullptr && defines) {
      PSGATE_CHECK(at(object(), join_topic_object(broker_.catalog, *subscription)));
    }
    return at(object(),
              existing ? broker_.catalog.alter(std::move(definition)) : broker_.catalog.define(std::move(definition)));
  }

 private:
  [[nodiscard]] const Term& object() const { return terms_[std::min<std::size_t>(1, terms_.size() - 1)]; }

  [[nodiscard]] const Term* find(std::string_view keyword) const {
    const auto found = std::ranges::find(terms_, keyword, &Term::keyword);
    return found == terms_.end() ? nullptr : &*found;
  }

  Outcome<void> read_object() {
    std::vector<std::string_view> known;
    for (const ObjectType& type : object_types) {
      if (object().keyword == type.keyword || object().keyword == type.abbreviation) type_ = &type;
      known.push_back(type.keyword);
    }
    if (type_ == nullptr) return fault(object(), "expected one of {}", fmt::join(known, ", "));
    if (type_->kind == Kind::queue_manager) return {};
    PSGATE_TRY(name_, single_value(object()));
    if (name_.empty()) return fault(object(), "{} needs a name", object().keyword);
    return {};
  }

  Outcome<void> check_type(const Definition& definition, const Term& term) const {
    const auto* queue = std::get_if<broker::QueueDefinition>(&definition);
    if (queue == nullptr || queue->type == broker_.catalog.queue(type_->defaults)->definition().type) return {};
    return fault(term, "{} is a queue, but not a {}", queue->name, type_->keyword);
  }

  Outcome<Definition> blank() const {
    if (type_->kind == Kind::queue_manager) return fault(object(), "the queue manager exists; use ALTER QMGR");
    Definition definition = broker::SubscriptionDefinition();
    if (const Term* like = find("LIKE")) {
      PSGATE_TRY(const std::string model, single_value(*like));
      PSGATE_TRY(definition, at(*like, broker_.catalog.describe(type_->kind, model)));
      PSGATE_CHECK(check_type(definition, *like));
    } else if (!type_->defaults.empty()) {
      PSGATE_TRY(definition, at(object(), broker_.catalog.describe(type_->kind, type_->defaults)));
    }
    if (auto* queue = std::get_if<broker::QueueDefinition>(&definition);
        queue != nullptr && queue->type == broker::QueueType::local) {
      queue->lifetime = broker::Lifetime::predefined;
    }
    std::visit([&](auto& object) { object.name = name_; }, definition);
    return definition;
  }

  broker::Broker& broker_;
  const Statement& terms_;
  const ObjectType* type_ = nullptr;
  std::string name_;
};

}  // namespace

std::vector<Fault> run_script(broker::Broker& broker, std::string_view script) {
  std::vector<Fault> faults;
  for (auto& statement : parse(script)) {
    auto done = statement.and_then([&](const Statement& terms) { return Command(broker, terms).run(); });
    if (!done) faults.push_back(std::move(done.error()));
  }
  return faults;
}

}  // namespace psgate::gateway::mqsc

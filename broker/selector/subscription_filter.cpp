#include "broker/selector/subscription_filter.hpp"

#include "broker/objects/definitions.hpp"
#include "broker/selector/esql/filter.hpp"
#include "broker/selector/esql/paths.hpp"

namespace psgate::broker {
namespace {

constexpr std::string_view in_properties = "Properties.";

SelectorType plain_type_of(const Selector& selector) {
  return selector.takes_all() ? SelectorType::none : SelectorType::standard;
}

// A field of Message Broker's Properties, in a selector's types.
PropertyValue standard_property(esql::Reading& content, std::string_view name) {
  using esql::FieldTree;
  const Result<FieldTree>& tree = content.part(esql::Part::properties);
  const FieldTree::Index index = tree ? tree->child(FieldTree::root, name) : FieldTree::none;
  if (index == FieldTree::none) return {};
  const FieldTree::Field& field = (*tree)[index];
  const esql::Scalar text = (*tree)[field.value];
  esql::Scratch scratch;
  const auto as = [&](esql::Type type) { return esql::cast(text, type, scratch); };
  switch (field.holds) {
    case FieldTree::Holds::nothing:
      return {};
    case FieldTree::Holds::number:
      return std::get<std::int64_t>(as(esql::Type::integer));
    case FieldTree::Holds::truth:
      return std::get<bool>(as(esql::Type::boolean));
    case FieldTree::Holds::bytes:
      return ByteString{std::string(esql::bytes_of(as(esql::Type::blob)))};
    default:
      return std::string(esql::bytes_of(text));
  }
}

}  // namespace

Result<SubscriptionFilter> SubscriptionFilter::compile(std::string_view text) {
  SubscriptionFilter filter;
  auto selector = Selector::compile(text);
  if (selector) {
    filter.selector_ = std::move(*selector);
    return filter;
  }
  if (text.size() > longest_text) return failure_of(selector);
  // JMS must refuse what is no selector, so ESQL is tried only for a text that reaches for the message's tree.
  esql::Tokens tokens(text);
  if (!esql::has_path(tokens)) return failure_of(selector);
  PSGATE_TRY(filter.extended_, esql::parse_filter(text, tokens));
  return filter;
}

SelectorType SubscriptionFilter::type_of(std::string_view text) {
  const auto selector = Selector::compile(text);
  return selector ? plain_type_of(*selector) : SelectorType::extended;
}

SelectorType SubscriptionFilter::type() const { return extended_ ? SelectorType::extended : plain_type_of(selector_); }

Result<bool> SubscriptionFilter::selects(const PropertyLookup& properties, esql::Reading& content) const {
  if (extended_) return esql::judge(*extended_, properties, content);
  // To a selector, Properties.Topic is first of all a property in a folder of that name.
  return selector_.selects([&](std::string_view name) {
    PropertyValue value = properties(name);
    if (!name.starts_with(in_properties) || !std::holds_alternative<std::monostate>(value)) return value;
    return standard_property(content, name.substr(in_properties.size()));
  });
}

std::string SubscriptionFilter::why_not(const PropertyLookup& properties, esql::Reading& content) const {
  return esql::why_not(*extended_, properties, content);
}

}  // namespace psgate::broker

// What the console's forms are made from. They run their changes as MQSC.
#include "broker/objects/attributes.hpp"
#include "gateway/admin/dependants.hpp"
#include "gateway/admin/lookup.hpp"
#include "gateway/admin/object_authority.hpp"
#include "gateway/admin/object_types.hpp"
#include "gateway/admin/users.hpp"
#include "gateway/http/api.hpp"
#include "gateway/security/passwords.hpp"

namespace psgate::gateway::http {
namespace {

Result<const admin::ObjectType*> object_type_in(const Call& call) {
  const std::string keyword = call.request.parameter("type");
  if (const admin::ObjectType* type = admin::find_object_type(keyword)) return type;
  return fail(Reason::object_type_error, "{} is no type of object", codec::quoted(keyword));
}

// What a DEFINE with no attributes would make; or, for a caller who may not see that, psgate's own defaults.
Result<broker::Definition> new_object_for(const Call& call) {
  if (call.request.parameter("type") == "CHLAUTH") return broker::blank_definition(broker::Kind::channel_rule);
  PSGATE_TRY(const admin::ObjectType* type, object_type_in(call));
  broker::Definition blank = broker::blank_definition(type->kind);
  std::string_view model = type->defaults;
  if (auto* queue = std::get_if<broker::QueueDefinition>(&blank)) queue->type = type->queue_type.value_or(queue->type);
  if (auto* channel = std::get_if<broker::ChannelDefinition>(&blank)) {
    const auto& types = find_attribute(type->kind, "CHLTYPE")->syntax.words;
    const auto named = std::ranges::find(types, call.request.parameter("CHLTYPE"), &broker::Word::text);
    if (named != types.end()) channel->type = static_cast<broker::ChannelType>(named->value);
    model = defaults_of(channel->type);
  }
  if (model.empty() || !call.broker().authorities().check(call.who, type->kind, model, broker::rights::dsp))
    return blank;
  return call.broker().catalog().describe(type->kind, model).value_or(blank);
}

json::object field_for(const broker::Attribute& attribute, const broker::Definition& object) {
  constexpr std::string_view forms[] = {"number", "choice", "flag",  "choices", "name",
                                        "names",  "text",   "texts", "bytes",   "numbers"};
  const broker::Syntax& syntax = attribute.syntax;
  json::array words;
  for (const broker::Word& word : syntax.words) {
    if (!word.text.empty()) words.emplace_back(word.text);
  }
  return {{"keyword", attribute.keyword},
          {"form", forms[static_cast<std::size_t>(syntax.form)]},
          {"lowest", syntax.lowest},
          {"highest", syntax.highest},
          {"words", std::move(words)},
          {"is_fixed", attribute.access == broker::Access::at_creation},
          {"default", value_of({&attribute, attribute.get(object)})}};
}

}  // namespace

Result<json::value> list_attributes(const Call& call) {
  PSGATE_TRY(const broker::Definition object, new_object_for(call));
  json::array fields;
  for (const broker::Attribute& attribute : attributes_of(kind_of(object))) {
    if (attribute.access <= broker::Access::at_creation && attribute.applies_to(object))
      fields.push_back(field_for(attribute, object));
  }
  return json::object{{"rows", std::move(fields)}};
}

// For whoever may delete the object. A subscription may be given by SUBID.
Result<json::value> list_dependants(const Call& call) {
  PSGATE_TRY(const admin::ObjectType* type, object_type_in(call));
  const broker::Catalog& catalog = call.broker().catalog();
  const std::string name = call.request.parameter("name");
  admin::Request request{call.gateway, call.caller(), {}, {.keyword = "SUB", .values = std::vector{name}}};
  request.rest.push_back({.keyword = "SUBID", .values = std::vector{call.request.parameter("SUBID")}});
  const auto as_object = [](const broker::Subscription* one) { return broker::Definition(one->definition()); };
  PSGATE_TRY(const broker::Definition object, type->kind == broker::Kind::subscription
                                                  ? admin::find_subscription(request).map(as_object)
                                                  : catalog.describe(type->kind, name));
  PSGATE_CHECK(admin::check_may_change(request, &object, nullptr));
  std::vector<std::string> clauses = admin::dependants_of(request, object);
  if (std::string danger = admin::lock_out_by(request, object, false); !danger.empty())
    clauses.insert(clauses.begin(), std::move(danger));
  const bool may_delete_records = call.broker().authorities().is_administrator(call.who);
  return json::object{{"rows", texts(clauses)},
                      {"records", may_delete_records ? admin::records_on(catalog, object).size() : 0}};
}

// So that the password itself is in no command, and so in no event or history.
Status hash_password(const Call& call, const Done& done) {
  PSGATE_CHECK(call.broker().authorities().check_administrator(call.who, "set passwords"));
  PSGATE_TRY(std::string password, call.member<std::string>("password", ""));
  if (password.empty()) return fail(Reason::parm_syntax_error, "no password was given");
  const auto hash = std::make_shared<std::string>();
  call.gateway.applications.offload([hash, password = std::move(password)] { *hash = passwords::hash(password); },
                                    [hash, done] { done(json::object{{"hash", *hash}}); });
  return {};
}

}  // namespace psgate::gateway::http

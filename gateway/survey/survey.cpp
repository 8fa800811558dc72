#include "gateway/survey/survey.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "broker/objects/attributes.hpp"
#include "codec/text.hpp"
#include "gateway/admin/gates.hpp"
#include "gateway/admin/mqsc_text.hpp"
#include "gateway/admin/words.hpp"
#include "gateway/client/pcf_client.hpp"
#include "gateway/survey/inquiries.hpp"

namespace psgate::gateway::survey {
namespace {

using admin::Field;
using admin::is_among;
using broker::Column;
using broker::Value;
using codec::Reason;
using Form = broker::Syntax::Form;
using Texts = std::vector<std::string>;

// Nothing if the parameter's type does not suit the column.
std::optional<Value> value_of(const codec::PcfParameter& parameter, const broker::Syntax& syntax) {
  Texts texts;
  // Blanks at the end of a topic string, a subscription's name or a selector are its own.
  const bool is_padded = parameter.holds_text() && syntax.highest < broker::longest_text;
  for (const codec::Bytes& text : parameter.strings) texts.emplace_back(is_padded ? codec::trim_padding(text) : text);
  if (syntax.form == Form::choices) {
    for (const std::int64_t number : parameter.integers) {
      const auto word = std::ranges::find(syntax.words, number, &broker::Word::value);
      if (word != syntax.words.end()) texts.emplace_back(word->text);
    }
  }
  if (syntax.is_list()) {
    std::erase(texts, "");
    return texts;
  }
  if (syntax.form <= Form::flag)
    return parameter.integers.empty() ? std::optional<Value>() : parameter.integers.front();
  return texts.empty() ? std::optional<Value>() : texts.front();
}

bool is_blank(const Value& value) { return value == Value("") || value == Value(Texts()); }

std::string spelt(const Field& field) { return admin::text_of(field, admin::Spelling::script); }

// One response, as fields.
class Reading {
 public:
  Reading(const Inquiry& inquiry, const client::PcfResponse& response) : inquiry_(inquiry) {
    for (const Column& column : inquiry.columns) read(response, column, true);
    for (const auto& attribute : inquiry.kind ? attributes_of(*inquiry.kind) : std::span<const broker::Attribute>())
      read(response, attribute, attribute.is_settable() && suits_channel(attribute));
    const Column& name = inquiry.kind ? attributes_of(*inquiry.kind).front() : inquiry.columns.front();
    object.type = inquiry.type == "QUEUE" ? word_of(*find_attribute(broker::Kind::queue, "TYPE")) : inquiry.type;
    object.name = object.text(name.keyword);
    if (inquiry.type != "AUTHREC") drop(name.keyword);
  }

  [[nodiscard]] bool lasts() const {
    const auto temporary = static_cast<std::int64_t>(broker::Lifetime::temporary_dynamic);
    return object.type != "QLOCAL" || object.number("DEFTYPE") != temporary;
  }

  // Opens the gates that would refuse a subscription, and gives the commands that close them again.
  Texts open_gates() {
    Texts closings;
    for (const admin::Gate& gate : admin::gates) {
      const auto field = std::ranges::find(settings_, gate.keyword, keyword_of);
      if (inquiry_.kind != gate.kind || field == settings_.end() || field->value != Value(gate.closed)) continue;
      closings.push_back(fmt::format("ALTER {} {}", subject(), spelt(*field)));
      field->value = gate.open;
    }
    return closings;
  }

  [[nodiscard]] std::string command() {
    if (object.type == "QMGR") return joined("ALTER QMGR", {});
    if (object.type == "AUTHREC") return authority_command();
    if (object.type == "CHLAUTH") {
      std::erase_if(settings_, [](const Field& field) {  // Each type of rule refuses the others' keywords.
        return is_blank(field.value) || is_among(spelt(field), "WARN(NO) CHCKCLNT(ASQMGR)");
      });
      return joined("SET " + subject(), "ACTION(REPLACE)");
    }
    if (object.type != "QMODEL") drop("DEFTYPE");
    if (object.type == "SUB") {
      drop("TOPICOBJ");  // The topic string is the whole one.
      if (object.number("DESTCLAS") == static_cast<std::int64_t>(broker::DestinationClass::managed))
        drop("DEST DESTQMGR");
    }
    return joined("DEFINE " + subject(), "REPLACE");
  }

  Object object;

 private:
  static std::string_view keyword_of(const Field& field) { return field.column->keyword; }

  // A response may have attributes of other types of channel, which DEFINE would refuse.
  [[nodiscard]] bool suits_channel(const broker::Attribute& attribute) const {
    if (attribute.channel_types.empty()) return true;
    const std::int64_t type = object.number("CHLTYPE");
    const auto& known = find_attribute(broker::Kind::channel, "CHLTYPE")->syntax.words;
    return std::ranges::count(known, type, &broker::Word::value) == 0 ||
           std::ranges::count(attribute.channel_types, static_cast<broker::ChannelType>(type)) > 0;
  }

  void read(const client::PcfResponse& response, const Column& column, bool is_settable) {
    const codec::PcfParameter* parameter = column.selector != 0 ? response.find(column.selector) : nullptr;
    std::optional<Value> value = parameter != nullptr ? value_of(*parameter, column.syntax) : std::nullopt;
    if (!value || !object.attributes.emplace(column.keyword, *value).second) return;
    // Only z/OS and a member of a group have the keyword, and no other value changes anything here.
    if (column.keyword == "QSGDISP" && *value != Value(static_cast<std::int64_t>(broker::Disposition::shared))) return;
    if (is_settable) settings_.push_back({&column, std::move(*value)});
  }

  void drop(std::string_view keywords) {
    std::erase_if(settings_, [&](const Field& field) { return is_among(keyword_of(field), keywords); });
  }

  [[nodiscard]] std::string word_of(const Column& column) const {
    const auto word = std::ranges::find(column.syntax.words, object.number(column.keyword), &broker::Word::value);
    return std::string(word != column.syntax.words.end() ? word->text : column.keyword);
  }

  [[nodiscard]] std::string subject() const {
    return object.type == "QMGR" ? object.type : fmt::format("{}({})", object.type, admin::quote(object.name));
  }

  [[nodiscard]] std::string authority_command() {
    const std::string entity =
        fmt::format("{}({})", word_of(*std::ranges::find(inquiry_.columns, "ENTTYPE", &Column::keyword)),
                    admin::quote(object.text("ENTITY")));
    drop("ENTITY ENTTYPE");
    return joined("SET AUTHREC", entity);
  }

  [[nodiscard]] std::string joined(std::string start, std::string_view end) const {
    Texts lines{std::move(start)};
    std::ranges::transform(settings_, std::back_inserter(lines), spelt);
    if (!end.empty()) lines.emplace_back(end);
    return fmt::to_string(fmt::join(lines, " +\n   "));
  }

  const Inquiry& inquiry_;
  std::vector<Field> settings_;
};

// There are none such, or the release is too old to have them.
bool means_none(Reason reason) {
  return reason == Reason::unknown_object_name || reason == Reason::no_subscription || reason == Reason::none_found ||
         reason == Reason::cfh_command_error || reason == Reason::chlauth_not_found ||
         reason == Reason::channel_not_found;
}

}  // namespace

std::string Object::text(std::string_view keyword) const {
  const auto found = attributes.find(keyword);
  const auto* text = found != attributes.end() ? std::get_if<std::string>(&found->second) : nullptr;
  return text != nullptr ? *text : "";
}

std::int64_t Object::number(std::string_view keyword) const {
  const auto found = attributes.find(keyword);
  const auto* number = found != attributes.end() ? std::get_if<std::int64_t>(&found->second) : nullptr;
  return number != nullptr ? *number : 0;
}

std::string Survey::script() const {
  std::string script = fmt::format("* Queue manager name: {}\n", codec::printable(q_mgr));
  for (const std::string& gap : gaps) script += fmt::format("* Missing: {}.\n", gap);
  for (const Object& object : objects) {
    // What a RegSub made need have no name, and no script can make it.
    if (object.type != "SUB" || !object.name.empty()) script += object.command + '\n';
  }
  for (const std::string& closing : closings) script += closing + '\n';
  return script;
}

Result<Survey> read_definitions(client::Connection& connection) {
  PSGATE_TRY(client::PcfClient server, client::PcfClient::open(connection));
  Survey survey;
  for (const Inquiry& inquiry : inquiries()) {
    std::set<Reason> refusals;
    PSGATE_CHECK(server.run(inquiry.command, inquiry.parameters, [&](const client::PcfResponse& response) {
      if (response.failure != Reason::none) refusals.insert(response.failure);
      if (response.failure != Reason::none || response.parameters.empty()) return;
      Reading reading(inquiry, response);
      if (!reading.lasts()) return;
      std::ranges::move(reading.open_gates(), std::back_inserter(survey.closings));
      reading.object.command = reading.command();
      survey.objects.push_back(std::move(reading.object));
    }));
    if (survey.objects.empty()) {
      return codec::fail(refusals.empty() ? Reason::command_failed : *refusals.begin(),
                         "the command server would not display the queue manager");
    }
    for (const Reason reason : refusals) {
      if (!means_none(reason))
        survey.gaps.push_back(fmt::format("{} could not all be read: {}", inquiry.plural, describe(reason)));
    }
  }
  survey.q_mgr = survey.objects.front().name;
  return server.close().map([&] { return std::move(survey); });
}

Result<std::set<std::string>> read_local_applications(client::Connection& connection) {
  constexpr std::int32_t inquire_connection = 85, generic_id = 7007, appl_type = 1, appl_tag = 3058, channel = 3501;
  constexpr std::int64_t user_program = 25;
  PSGATE_TRY(client::PcfClient server, client::PcfClient::open(connection));
  std::set<std::string> programs;
  Reason refusal = Reason::none;
  PSGATE_CHECK(server.run(inquire_connection,
                          {{.type = codec::PcfType::byte_string, .id = generic_id, .strings = {""}}},
                          [&](const client::PcfResponse& response) {
                            if (response.failure != Reason::none) refusal = response.failure;
                            if (response.integer(appl_type) == user_program && response.text(channel).empty())
                              programs.insert(response.text(appl_tag));
                          }));
  PSGATE_CHECK(server.close());
  if (refusal != Reason::none) return codec::fail(refusal, "connections could not be read");
  return programs;
}

}  // namespace psgate::gateway::survey

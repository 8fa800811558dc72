#include "broker/selector/esql/paths.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

namespace psgate::broker::esql {
namespace {

struct ChildOfRoot {
  std::string_view name;
  Part part;
  std::optional<FieldTree::Format> format;
};

constexpr ChildOfRoot children_of_root[] = {{"Properties", Part::properties},
                                            {"MQMD", Part::mqmd},
                                            {"MQRFH2", Part::mqrfh2},
                                            {"MQRFH2C", Part::mqrfh2},
                                            {"XML", Part::body, FieldTree::Format::xml},
                                            {"XMLNS", Part::body, FieldTree::Format::xml},
                                            {"XMLNSC", Part::body, FieldTree::Format::xml},
                                            {"JSON", Part::body, FieldTree::Format::json},
                                            {"JMSMap", Part::body, FieldTree::Format::jms_map},
                                            {"JMSStream", Part::body, FieldTree::Format::jms_stream}};

constexpr std::string_view correlation_names[] = {"Body", "Properties", "Root"};
constexpr std::string_view reserved_names[] = {"Database", "DestinationList", "Environment", "ExceptionList",
                                               "LocalEnvironment"};

bool is_among(const auto& names, std::string_view name) { return std::ranges::count(names, name) > 0; }

PathStep::Kind take_field_type(Tokens& tokens) {
  const std::string domain = tokens.take_name();
  tokens.expect(".");
  const Token& type = tokens.peek();
  const bool is_attribute = type.is("Attribute") || type.is("Attr");
  if (!domain.starts_with("XML") ||
      !(is_attribute || type.is("Element") || type.is("Tag") || type.is("Field") || type.is("Folder"))) {
    tokens.lack("a type of field other than an XML attribute or element");
  }
  tokens.take();
  tokens.expect(")");
  return is_attribute ? PathStep::Kind::attribute : PathStep::Kind::element;
}

std::string take_name_or_braces(Tokens& tokens) {
  if (tokens.peek().is("*")) tokens.reject("a filter cannot have * for a name");
  if (!tokens.accept("{")) return tokens.take_name();
  if (tokens.peek().kind != Token::Kind::string) tokens.lack("a computed name");
  std::string name = tokens.take().text;
  tokens.expect("}");
  return name;
}

void take_index(Tokens& tokens, PathStep& step) {
  if (tokens.accept("]")) return void(step.place = 0);
  step.from_last = tokens.accept("<");
  if ((step.from_last || tokens.accept(">")) && tokens.accept("]")) return;
  if (tokens.peek().is("LAST")) tokens.reject("a filter cannot have LAST for an index; write [<]");
  const std::string& digits = tokens.peek().text;
  if (tokens.peek().is_name()) tokens.lack("a computed index");
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), step.place);
  if (error != std::errc() || end != digits.data() + digits.size() || step.place == 0) {
    tokens.reject("an index is a whole number from 1");
  }
  tokens.take(Token::Kind::number, "an index");
  tokens.expect("]");
}

PathStep take_step(Tokens& tokens) {
  PathStep step;
  if (tokens.accept("(")) step.kind = take_field_type(tokens);
  step.is_in_any_space = tokens.peek(1).is(":") && tokens.accept("*");
  if (!tokens.peek().is(":")) step.name = take_name_or_braces(tokens);
  if (tokens.accept(":")) step.space = std::exchange(step.name, take_name_or_braces(tokens));
  if (tokens.accept("[")) take_index(tokens, step);
  return step;
}

}  // namespace

bool has_path(const Tokens& tokens) {
  const std::vector<Token>& all = tokens.all();
  for (std::size_t at = 0; at + 1 < all.size(); ++at) {
    const bool is_first = all[at].is_name() && (at == 0 || !all[at - 1].is("."));
    if (is_first && all[at + 1].is(".") && is_among(correlation_names, all[at].text)) return true;
  }
  return false;
}

bool starts_path(const Tokens& tokens, std::span<const std::string> variables) {
  const Token& first = tokens.peek();
  if (!first.is_name()) return false;
  return is_among(variables, first.text) || (tokens.peek(1).is(".") && is_among(correlation_names, first.text));
}

Path take_path(Tokens& tokens, std::span<const std::string> variables, bool is_list) {
  if (!starts_path(tokens, variables)) tokens.reject("a path from Body, Root or Properties is expected");
  Path path;
  const std::string first = tokens.take().text;
  if (const auto found = std::find(variables.rbegin(), variables.rend(), first); found != variables.rend()) {
    path.variable = static_cast<std::size_t>(variables.rend() - found) - 1;
  } else if (first == "Properties") {
    path.part = Part::properties;
  } else if (first == "Root" && tokens.accept(".")) {
    const auto* child = std::ranges::find(children_of_root, tokens.peek().text, &ChildOfRoot::name);
    if (child != std::end(children_of_root)) {
      path = {child->part, child->format};
    } else if (tokens.peek().is_name()) {
      tokens.lack("Root." + tokens.peek().text);
    }
    tokens.take_name();
  }
  while (tokens.accept(".")) {
    if (!path.steps.empty() && path.steps.back().place == 0) tokens.reject("only the last step can end in []");
    path.steps.push_back(take_step(tokens));
  }
  if (is_list != (!path.steps.empty() && path.steps.back().place == 0)) {
    tokens.reject(is_list ? "a path that ends in [] is expected" : "[] is for CARDINALITY, EXISTS and FOR");
  }
  return path;
}

std::string take_property(Tokens& tokens) {
  if (is_among(reserved_names, tokens.peek().text)) tokens.reject("a filter cannot read " + tokens.peek().text);
  std::string name = tokens.take_name();
  while (tokens.accept(".")) name += "." + tokens.take_name();
  return name;
}

}  // namespace psgate::broker::esql

#include "gateway/mediation/step.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <cmath>

#include "broker/objects/attributes.hpp"

namespace psgate::gateway::mediation {
namespace {

class StepReader {
 public:
  explicit StepReader(std::string_view text) : text_(text) { skip_blanks(); }

  Result<Step> step() {
    Step step{std::string(text_)};
    PSGATE_TRY(step.action, action());
    if (at_ == text_.size()) return step;
    if (!take("WHEN")) return expected("WHEN or the end of the step");
    if (at_ == text_.size()) return expected("a condition");
    auto condition = broker::SubscriptionFilter::compile(text_.substr(at_));
    if (const Status usable = condition.and_then([](const auto& compiled) { return compiled.check_new(); }); !usable) {
      return fault(at_, "in the condition that starts here, " + usable.error().detail);
    }
    step.condition = std::move(*condition);
    return step;
  }

 private:
  using Action = Step::Action;

  Result<Action> action() {
    if (take("CONVERT")) return take("TO") ? conversion() : expected("TO");
    if (take("SET")) return setting();
    if (take("RENAME")) return renaming();
    if (take("REMOVE")) return name().map([](Name name) -> Action { return actions::Remove{std::move(name)}; });
    if (take("ROUTE")) return destination().map([](End to) -> Action { return actions::Route{std::move(to)}; });
    if (take("COPY")) return destination().map([](End to) -> Action { return actions::Copy{std::move(to)}; });
    if (take("DROP")) return actions::Drop();
    if (take("ASK")) return asking();
    return expected("CONVERT, SET, RENAME, REMOVE, ROUTE, COPY, DROP or ASK");
  }

  Result<Action> conversion() {
    if (take("RFH1")) return actions::ToDialect{codec::Dialect::rfh1};
    if (take("RFH2")) return actions::ToDialect{codec::Dialect::rfh2};
    if (take("PCF")) return actions::ToDialect{codec::Dialect::pcf};
    if (take("PLAIN")) return actions::ToDialect();
    actions::ToCoding to;
    if (take("CCSID")) {
      PSGATE_TRY(to.ccsid, number("a CCSID that psgate supports", [](int id) { return ccsid::is_supported(id); }));
    }
    if (take("ENCODING")) {
      PSGATE_TRY(to.encoding, number("an Encoding, such as 273 or 546",
                                     [](int encoding) { return codec::Coding{encoding}.has_byte_order(); }));
    }
    if (!to.ccsid && !to.encoding) return expected("RFH1, RFH2, PCF, PLAIN, CCSID or ENCODING");
    return to;
  }

  Result<Action> setting() {
    actions::Set set;
    PSGATE_TRY(set.name, name());
    if (!take("=")) return expected("=");
    const std::size_t start = at_;
    const std::string_view word = peek();
    const auto real = codec::parse_number<double>(word);
    if (is_at_quote()) {
      PSGATE_TRY(set.value, in_quotes());
    } else if (boost::istarts_with(text_.substr(at_), "X'")) {
      ++at_;
      PSGATE_TRY(const std::string digits, in_quotes());
      const auto bytes = codec::from_hex(digits);
      if (!bytes) return fault(start, "expected pairs of hexadecimal digits");
      set.value = broker::ByteString{*bytes};
    } else if (take("TRUE") || take("FALSE")) {
      set.value = boost::iequals(word, "TRUE");
    } else if (const auto integer = codec::parse_number<std::int64_t>(word); integer && take(word)) {
      set.value = *integer;
    } else if (real && word.find('.') != std::string_view::npos && std::isfinite(*real) && take(word)) {
      set.value = *real;
    } else if (Name::is_well_formed(word) && !boost::iequals(word, "NULL") && !boost::iequals(word, "WHEN")) {
      PSGATE_CHECK(placed(start, Name::check_readable(word)));
      set.from = word;
      take(word);
      return set;
    } else {
      return expected("text in apostrophes, a number, TRUE, FALSE, X'bytes' or a name");
    }
    Message trial{.md = {.reply_to_q = "Q"}};
    PSGATE_CHECK(placed(start, set_value(trial, set.name, set.value)));
    return set;
  }

  Result<Action> renaming() {
    actions::Rename rename;
    PSGATE_TRY(rename.from, name());
    if (!take("TO")) return expected("TO");
    PSGATE_TRY(rename.to, name());
    return rename;
  }

  Result<Action> asking() {
    constexpr int longest_wait_ms = 3'600'000;
    const std::size_t start = at_;
    actions::Ask ask;
    PSGATE_TRY(ask.subject, word_or_text("a NATS subject"));
    const std::string dotted = "." + ask.subject + ".";
    if (!codec::is_printable_ascii(dotted) || dotted.find_first_of(" *>") != std::string::npos ||
        dotted.find("..") != std::string::npos || ask.subject.size() > 255) {
      return fault(start, "a subject is up to 255 characters of ASCII, in words with dots between, and no wildcard");
    }
    if (dotted.starts_with(".$") || dotted.starts_with("._INBOX.") || dotted.starts_with(".psgate-bus.")) {
      return fault(start, "that subject belongs to NATS or to psgate itself");
    }
    if (take("WAIT")) {
      PSGATE_TRY(const int wait,
                 number("1 to 3600000 milliseconds", [](int ms) { return ms > 0 && ms <= longest_wait_ms; }));
      ask.wait = broker::Duration(wait);
    }
    return ask;
  }

  Result<End> destination() {
    if (!take("TO")) return expected("TO");
    const bool is_topic = take("TOPIC");
    const std::size_t start = at_;
    PSGATE_TRY(std::string name, word_or_text(is_topic ? "a topic string" : "a queue's name, or TOPIC"));
    if (!is_topic && !broker::is_valid_name(name)) {
      return fault(start, "a queue's name has 1 to 48 letters, digits and . _ / %");
    }
    return End{std::move(name), is_topic};
  }

  Result<Name> name() {
    const std::size_t start = at_;
    const std::string_view word = peek();
    if (!Name::is_well_formed(word)) return expected("a name, such as colour, mcd.Type or Root.MQMD.Priority");
    take(word);
    return placed(start, Name::parse(word));
  }

  Result<int> number(std::string_view what, bool (*is_allowed)(int)) {
    const auto value = codec::parse_number<int>(peek());
    if (!value || !is_allowed(*value)) return expected(what);
    take(peek());
    return *value;
  }

  Result<std::string> word_or_text(std::string_view what) {
    const std::size_t start = at_;
    std::string word(peek());
    if (is_at_quote()) {
      PSGATE_TRY(word, in_quotes());
    } else if (boost::iequals(word, "WHEN") || word.starts_with('"') || !take(word)) {
      return expected(what);
    }
    if (word.empty()) return fault(start, fmt::format("expected {}", what));
    return word;
  }

  Result<std::string> in_quotes() {
    const std::size_t start = at_;
    std::string value;
    for (;; value += '\'') {
      const std::size_t close = text_.find('\'', ++at_);
      if (close == std::string_view::npos) return fault(start, "the quote is not closed");
      value += text_.substr(at_, close - at_);
      at_ = close + 1;
      if (!is_at_quote()) break;
    }
    skip_blanks();
    return value;
  }

  [[nodiscard]] bool is_at_quote() const { return text_.substr(at_).starts_with('\''); }

  [[nodiscard]] std::string_view peek() const {
    const std::string_view rest = text_.substr(at_);
    return rest.substr(0, std::max<std::size_t>(rest.find_first_of(" \t='("), 1));
  }

  bool take(std::string_view word) {
    if (word.empty() || !boost::iequals(peek(), word)) return false;
    at_ += word.size();
    skip_blanks();
    return true;
  }

  void skip_blanks() { at_ = std::min(text_.find_first_not_of(" \t", at_), text_.size()); }

  [[nodiscard]] tl::unexpected<Error> expected(std::string_view what) const {
    return fault(at_, at_ == text_.size() ? fmt::format("expected {}", what)
                                          : fmt::format("expected {}, but found {}", what, codec::quoted(peek())));
  }

  [[nodiscard]] static tl::unexpected<Error> fault(std::size_t offset, std::string detail) {
    return tl::make_unexpected(Error{Reason::attr_value_error, std::move(detail), {}, offset});
  }

  template <class T>
  [[nodiscard]] static Result<T> placed(std::size_t offset, Result<T> result) {
    if (!result) return fault(offset, std::move(result.error().detail));
    return result;
  }

  std::string_view text_;
  std::size_t at_ = 0;
};

}  // namespace

Result<Step> Step::parse(std::string_view text) { return StepReader(text).step(); }

const End* Step::destination() const {
  if (const auto* route = std::get_if<actions::Route>(&action)) return &route->to;
  const auto* copy = std::get_if<actions::Copy>(&action);
  return copy != nullptr ? &copy->to : nullptr;
}

}  // namespace psgate::gateway::mediation

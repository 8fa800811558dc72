#include "gateway/nats/protocol.hpp"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/json/parse.hpp>

namespace psgate::gateway::nats {
namespace {

namespace json = boost::json;

constexpr std::string_view line_end = "\r\n", header_version = "NATS/1.0", name_end = ": ", blanks = " \t";
// Twice what JetStream will store, so only a stray message to the inbox can have more, and the rest of that is skipped.
constexpr std::size_t longest_header_block = std::size_t{128} << 10;

auto violation(std::string_view what) {
  return codec::fail(codec::Reason::connection_broken, "it does not speak NATS's protocol: it sent {}", what);
}

std::string_view take_front(std::string_view& text, std::size_t most) {
  const std::string_view front = text.substr(0, most);
  text.remove_prefix(front.size());
  return front;
}

std::string_view take_until(std::string_view& text, std::string_view separators) {
  const std::string_view front = take_front(text, text.find_first_of(separators));
  take_front(text, 1);
  return front;
}

std::string_view take_word(std::string_view& text) {
  take_front(text, text.find_first_not_of(blanks));
  return take_until(text, blanks);
}

std::size_t size_of_headers(const Message& message) {
  if (message.headers.empty()) return 0;
  std::size_t size = header_version.size() + 2 * line_end.size();
  for (const auto& [name, value] : message.headers)
    size += name.size() + name_end.size() + value.size() + line_end.size();
  return size;
}

// A server passes on whatever a publisher calls headers, so nothing here may fail: the stream would never get past it.
void read_headers(std::string_view block, Message& message) {
  if (block.starts_with(header_version))
    message.status = codec::trim_space(take_until(block, "\n").substr(header_version.size()));
  while (!block.empty()) {
    const std::string_view line = take_until(block, "\n"), text = codec::trim_space(line);
    if (text.empty()) continue;
    if (blanks.find(line.front()) != std::string_view::npos && !message.headers.empty()) {
      std::string& continued = message.headers.back().second;
      continued.append(continued.empty() ? "" : " ").append(text);
    } else if (const std::size_t colon = text.find(':'); colon != std::string_view::npos && colon > 0) {
      message.headers.emplace_back(codec::trim_space(text.substr(0, colon)), codec::trim_space(text.substr(colon + 1)));
    }
  }
}

codec::Result<Info> read_info(std::string_view text) {
  json::error_code ignored;
  const json::value parsed = json::parse(text, ignored);
  const auto field = [&](std::string_view pointer) {
    const json::value* found = parsed.find_pointer(pointer, ignored);
    return found != nullptr ? *found : json::value();
  };
  Info info{std::min(field("/max_payload").to_number<std::size_t>(ignored), Parser::longest_payload),
            field("/tls_required") == true, field("/tls_available") == true};
  if (info.max_payload == 0) return violation("an INFO with no max_payload");
  if (const json::value nonce = field("/nonce"); nonce.is_string()) info.nonce = nonce.get_string();
  return info;
}

}  // namespace

const std::string* Message::header(std::string_view name) const {
  const auto found = std::ranges::find_if(
      headers, [&](const auto& one) { return one.first.size() == name.size() && boost::iequals(one.first, name); });
  return found != headers.end() ? &found->second : nullptr;
}

std::size_t Message::size() const { return size_of_headers(*this) + data.size(); }

std::string publish_line(const Message& message, std::string_view subject) {
  const std::string reply = message.reply.empty() ? "" : message.reply + " ";
  if (message.headers.empty()) return fmt::format("PUB {} {}{}\r\n", subject, reply, message.size());
  return fmt::format("HPUB {} {}{} {}\r\n", subject, reply, size_of_headers(message), message.size());
}

std::string payload_of(const Message& message) {
  std::string payload;
  payload.reserve(message.size() + line_end.size());
  if (!message.headers.empty()) {
    payload.append(header_version).append(line_end);
    for (const auto& [name, value] : message.headers)
      payload.append(name).append(name_end).append(value).append(line_end);
    payload.append(line_end);
  }
  payload.append(message.data).append(line_end);
  return payload;
}

codec::Result<std::vector<Operation>> Parser::take(codec::ByteView bytes) {
  std::vector<Operation> whole;
  while (!bytes.empty()) {
    if (header_bytes_left_ > 0) {
      const std::string_view part = take_front(bytes, header_bytes_left_);
      header_bytes_left_ -= part.size();
      header_block_ += part.substr(0, longest_header_block - header_block_.size());
    } else if (data_bytes_left_ > 0) {
      const std::string_view part = take_front(bytes, data_bytes_left_);
      data_bytes_left_ -= part.size();
      message_->data += part;
    } else {
      const bool ends = bytes.find('\n') != std::string_view::npos;
      line_ += take_until(bytes, "\n");
      if (line_.size() > longest_line) return violation(fmt::format("a line of more than {} bytes", longest_line));
      if (!ends) break;
      PSGATE_CHECK(end_line(codec::trim_space(line_), whole));
      line_.clear();
    }
  }
  return whole;
}

codec::Status Parser::end_line(std::string_view line, std::vector<Operation>& whole) {
  if (message_) {
    if (!line.empty()) return violation("a message that is longer than it said");
    read_headers(std::exchange(header_block_, {}), *message_);
    whole.emplace_back(std::move(*message_));
    message_.reset();
    return {};
  }
  std::string_view arguments = line;
  const std::string_view verb = take_word(arguments);
  if (verb == "MSG" || verb == "HMSG") return begin_message(arguments, verb == "HMSG");
  if (verb == "INFO") {
    PSGATE_TRY(Info info, read_info(arguments));
    whole.emplace_back(std::move(info));
  } else if (verb == "PING") {
    whole.emplace_back(Ping());
  } else if (verb == "PONG") {
    whole.emplace_back(Pong());
  } else if (verb == "-ERR") {
    constexpr std::size_t longest_complaint = 300;
    if (arguments.starts_with('\'')) arguments.remove_prefix(1);
    if (arguments.ends_with('\'')) arguments.remove_suffix(1);
    whole.emplace_back(Complaint{codec::printable(arguments.substr(0, longest_complaint))});
  } else if (verb != "+OK") {
    return violation(codec::quoted(line));
  }
  return {};
}

// SUBJECT SID [REPLY] [HEADER-BYTES] ALL-BYTES
codec::Status Parser::begin_message(std::string_view arguments, bool has_headers) {
  const std::size_t fewest = has_headers ? 4 : 3;
  std::vector<std::string_view> words;
  while (!arguments.empty() && words.size() <= fewest) words.push_back(take_word(arguments));
  if (words.size() < fewest || !arguments.empty()) return violation("a message with too few or too many arguments");
  const auto all = codec::parse_number<std::size_t>(words.back());
  const auto headers = codec::parse_number<std::size_t>(has_headers ? words[words.size() - 2] : "0");
  if (!all || !headers || *headers > *all) return violation("a message with impossible lengths");
  if (*all > longest_payload) return violation(fmt::format("a message of more than {} bytes", longest_payload));
  message_ = Message{std::string(words[0]), std::string(words.size() > fewest ? words[2] : "")};
  header_bytes_left_ = *headers;
  data_bytes_left_ = *all - *headers;
  return {};
}

}  // namespace psgate::gateway::nats

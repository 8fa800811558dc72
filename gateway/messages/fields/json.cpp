// A JSON text as fields, with Message Broker's names: the whole is Data, and each member of an array is an Item.
#include <boost/json/basic_parser_impl.hpp>
#include <limits>

#include "gateway/messages/fields/body.hpp"

namespace psgate::gateway::fields {
namespace {

// Takes the parser's events, so that numbers keep their digits and a limit stops the work at once.
class JsonFields {
 public:
  using Piece = boost::json::string_view;
  using Code = boost::json::error_code;
  static constexpr std::size_t max_object_size = std::numeric_limits<std::size_t>::max(),
                               max_array_size = max_object_size, max_key_size = max_object_size,
                               max_string_size = max_object_size;

  JsonFields() { tree.format = FieldTree::Format::json; }

  static bool on_document_begin(Code& /*code*/) { return true; }
  static bool on_document_end(Code& /*code*/) { return true; }
  static bool on_comment_part(Piece /*piece*/, Code& /*code*/) { return true; }
  static bool on_comment(Piece /*piece*/, Code& /*code*/) { return true; }

  bool on_object_begin(Code& code) { return open(code); }
  bool on_array_begin(Code& code) { return open(code); }
  bool on_object_end(std::size_t /*size*/, Code& /*code*/) { return close(); }
  bool on_array_end(std::size_t /*size*/, Code& /*code*/) { return close(); }

  bool on_key_part(Piece piece, std::size_t /*size*/, Code& /*code*/) { return gather(piece); }
  bool on_string_part(Piece piece, std::size_t /*size*/, Code& /*code*/) { return gather(piece); }
  bool on_number_part(Piece piece, Code& /*code*/) { return gather(piece); }
  bool on_key(Piece piece, std::size_t /*size*/, Code& /*code*/) {
    name_ = finish(piece);
    return true;
  }

  bool on_string(Piece piece, std::size_t /*size*/, Code& code) { return add(Holds::text, piece, code); }
  bool on_int64(std::int64_t /*value*/, Piece piece, Code& code) { return add(Holds::number, piece, code); }
  bool on_uint64(std::uint64_t /*value*/, Piece piece, Code& code) { return add(Holds::number, piece, code); }
  bool on_double(double /*value*/, Piece piece, Code& code) { return add(Holds::number, piece, code); }
  bool on_bool(bool value, Code& code) { return add(Holds::truth, value ? "1" : "0", code); }
  bool on_null(Code& code) { return add(Holds::nothing, {}, code); }

  FieldTree tree;

 private:
  using Holds = FieldTree::Holds;

  bool gather(Piece piece) {
    pieces_.append(piece.data(), piece.size());
    return true;
  }
  FieldTree::Text finish(Piece last) {
    gather(last);
    const FieldTree::Text whole = tree.keep(pieces_);
    pieces_.clear();
    return whole;
  }

  bool add(Holds holds, Piece last, Code& code) {
    if (tree.size() == most_fields) {
      code = boost::json::error::object_too_large;
      return false;
    }
    tree.add(open_.back(), {.name = std::exchange(name_, item_), .value = finish(last), .holds = holds});
    return true;
  }
  bool open(Code& code) {
    if (!add(Holds::nothing, {}, code)) return false;
    open_.push_back(tree[open_.back()].last_child);
    return true;
  }
  bool close() {
    open_.pop_back();
    return true;
  }

  FieldTree::Text item_ = tree.keep("Item"), name_ = tree.keep("Data");  // The second is that of the next value.
  std::vector<FieldTree::Index> open_{FieldTree::root};
  std::string pieces_;
};

}  // namespace

Result<FieldTree> read_json(std::string_view text) {
  boost::json::parse_options options;
  options.max_depth = deepest_field;
  boost::json::basic_parser<JsonFields> parser(options);
  boost::json::error_code code;
  const std::size_t taken = parser.write_some(false, text.data(), text.size(), code);
  if (!code && taken < text.size()) code = boost::json::error::extra_data;
  if (code == boost::json::error::too_deep) return too_deep();
  if (code == boost::json::error::object_too_large) return too_many_fields();
  if (code) return fail(Reason::format_error, "the body is not valid JSON at byte {}: {}", taken, code.message());
  return std::move(parser.handler().tree);
}

}  // namespace psgate::gateway::fields

#include "codec/header_walk.hpp"

#include "codec/chain.hpp"
#include "codec/rfh_view.hpp"

namespace psgate::codec {

bool HeaderWalk::step() {
  if (count_ == max_headers || !is_header(rest_.label.format)) return false;
  if (RfhView header; view_either_rfh(rest_.data, rest_.label, header)) {
    header.next.coding = inherited(header.next.coding, rest_.label.coding);
    advance(std::move(header.next), header.following);
    return true;
  }
  auto link = read_header(message_, end(), rest_.label);
  if (link) advance(std::move(link->next), message_.substr(link->end));
  return link.has_value();
}

void HeaderWalk::advance(Label&& next, ByteView following) {
  offset_ = end();
  label_ = std::move(rest_.label);
  rest_.label = std::move(next);
  rest_.data = following;
  ++count_;
}

Payload after_headers(const Payload& message) {
  HeaderWalk walk(message);
  while (walk.step()) continue;
  return walk.rest();
}

}  // namespace psgate::codec

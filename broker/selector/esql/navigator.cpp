#include "broker/selector/esql/navigator.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace psgate::broker::esql {
namespace {

constexpr std::size_t work_of_visit = 8, work_worth_remembering = 1024;

std::string_view name_of(FieldTree::Format format) {
  constexpr std::string_view names[] = {"", "XML", "JSON", "a JMS map", "a JMS stream"};
  return names[static_cast<std::size_t>(format)];
}

}  // namespace

bool Navigator::spend(std::size_t work) {
  if (fault_) return false;
  const std::size_t shared = work - std::min(work, own_work - std::min(own_work, spent_));
  if (shared > content_.work_left) {
    fault_ = Error{Reason::content_error, "the filters have used up the work that one publication is allowed"};
    return false;
  }
  content_.work_left -= shared;
  spent_ += work;
  return true;
}

Place Navigator::start_of(const Path& path) {
  if (path.variable) return variables[*path.variable];
  if (fault_) return {};
  const Result<FieldTree>& tree = content_.part(path.part);
  if (!tree) fault_ = tree.error();
  if (!tree || path.format.value_or(tree->format) != tree->format) return {};
  // Data, map or stream holds all else, and a path may leave it out.
  const Place top{&*tree, (*tree)[FieldTree::root].first_child};
  const bool is_wrapped = tree->format != FieldTree::Format::other && tree->format != FieldTree::Format::xml;
  if (is_wrapped && !path.steps.empty() && path.steps.front().name != (*tree)[top->name]) return top;
  return {&*tree, FieldTree::root};
}

bool Navigator::matches(Place place, const PathStep& step) {
  if (step.kind != PathStep::Kind::any && place->is_attribute != (step.kind == PathStep::Kind::attribute)) return false;
  const auto are_same = [this](std::string_view one, std::string_view other) {
    return one.size() == other.size() && spend(one.size() / 16) && one == other;
  };
  const std::string_view name = (*place.tree)[place->name], space = (*place.tree)[place->space];
  if (!step.space || space.empty()) return (!step.space || step.space->empty()) && are_same(name, step.name);
  const std::size_t local = name.size() - std::min(name.size(), step.name.size());
  if ((local > 0 && name[local - 1] != ':') || !are_same(name.substr(local), step.name)) return false;
  return step.is_in_any_space || are_same(space, *step.space) ||
         (local > 0 && are_same(name.substr(0, local - 1), *step.space));
}

Place Navigator::match_from(Place place, const PathStep& step) {
  for (; place && spend(work_of_visit); place.index = place->next) {
    if (matches(place, step)) return place;
  }
  return {};
}

Place Navigator::child(Place parent, const PathStep& step) {
  const auto next = [&](Place place) { return match_from({place.tree, place->next}, step); };
  Place found = match_from({parent.tree, parent->first_child}, step), ahead = found;
  for (std::uint32_t place = 1; ahead && place < step.place; ++place) ahead = next(ahead);
  if (!ahead || !step.from_last) return ahead;
  // The two stay as far apart as the wanted one is from the last.
  for (ahead = next(ahead); found && ahead; ahead = next(ahead)) found = next(found);
  return fault_ ? Place() : found;
}

Place Navigator::find(const Path& path, std::string_view spelling) {
  Place place = start_of(path);
  const bool is_shared = place && !spelling.empty() && !path.variable && path.part == Part::body;
  if (is_shared && !content_.followed.empty() && spend(spelling.size())) {
    const auto known = content_.followed.find(std::string(spelling));
    if (known != content_.followed.end()) return {place.tree, known->second};
  }
  const std::size_t spent_before = spent_;
  for (auto step = path.steps.begin(); place && step != path.steps.end(); ++step) place = child(place, *step);
  if (is_shared && spent_ - spent_before > work_worth_remembering && spend(spelling.size())) {
    content_.followed.emplace(spelling, place.index);
  }
  return place;
}

Place Navigator::next_in_list(const Path& path, Place place) {
  return match_from({place.tree, place->next}, path.steps.back());
}

std::string Navigator::why_not_found(const Path& path) {
  if (fault_) return fault_->detail;
  Place place = start_of(path);
  if (!path.variable && path.part == Part::body) {
    const FieldTree& body = *content_.part(Part::body);
    if (body.format == FieldTree::Format::other) return body.why_empty;
    if (!place) return fmt::format("the body is {}", name_of(body.format));
  }
  constexpr std::size_t most_shown = 5, most_looked_at = 1000;
  for (const PathStep& step : path.steps) {
    if (const Place next = child(place, step)) {
      place = next;
      continue;
    }
    if (match_from({place.tree, place->first_child}, step)) {
      return fmt::format("there are fewer than {} fields named {}", step.place, step.name);
    }
    std::vector<std::string> names;
    std::size_t looked_at = 0;
    for (Place one{place.tree, place->first_child}; one && names.size() < most_shown && ++looked_at < most_looked_at;
         one.index = one->next) {
      std::string name = spell((*one.tree)[one->name]);
      if (one->space.size > 0) name += " in namespace " + spell((*one.tree)[one->space]);
      if (std::ranges::count(names, name) == 0) names.push_back(std::move(name));
    }
    return fmt::format("where {} should be, there is {}{}", step.name, names.empty() ? "no field" : "",
                       fmt::join(names, ", "));
  }
  return {};
}

}  // namespace psgate::broker::esql

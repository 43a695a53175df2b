#include "action/preview.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>

namespace weft::action {
namespace {

using Change = resource::PlannedObject::Change;

const Json& MemberOf(const Json& object, const std::string& name) {
  static const Json kAbsent;
  return object.contains(name) ? object.at(name) : kAbsent;
}

void CollectChanges(const Json& before, const Json& after, const std::string& place,
                    std::vector<std::string>& changed) {
  if (before == after) return;
  const auto is_mapping = [](const Json& value) { return value.is_object() || value.is_null(); };
  if (is_mapping(before) && is_mapping(after)) {
    std::set<std::string> names;
    for (const Json* side : {&before, &after}) {
      for (const auto& item : side->items()) names.insert(item.key());
    }
    for (const auto& name : names) {
      CollectChanges(MemberOf(before, name), MemberOf(after, name), place + '.' + name, changed);
    }
  } else if (before.is_array() && after.is_array() && before.size() == after.size()) {
    for (std::size_t i = 0; i < before.size(); ++i) {
      CollectChanges(before[i], after[i], fmt::format("{}[{}]", place, i), changed);
    }
  } else {
    changed.push_back(place);
  }
}

// Status and the rest of the metadata are the server's bookkeeping.
std::vector<std::string> ChangedFields(const Json& before, const Json& after) {
  std::vector<std::string> changed;
  for (const std::string name : {"labels", "annotations"}) {
    CollectChanges(MemberOf(MemberOf(before, "metadata"), name), MemberOf(MemberOf(after, "metadata"), name),
                   "metadata." + name, changed);
  }
  CollectChanges(MemberOf(before, "spec"), MemberOf(after, "spec"), "spec", changed);
  return Abridged(std::move(changed));
}

}  // namespace

std::vector<std::string> Abridged(std::vector<std::string> names) {
  constexpr std::size_t kMaxNames = 50;
  if (const std::size_t count = names.size(); count > kMaxNames) {
    names.resize(kMaxNames);
    names.push_back(fmt::format("and {} more", count - kMaxNames));
  }
  return names;
}

resource::PlannedObject Preview(const Step& step) {
  return {.kind = std::string(NameOf(step.object.kind)),
          .name = step.object.name,
          .change = step.op == Step::Op::kApply   ? Change::kApply
                    : step.op == Step::Op::kPatch ? Change::kPatch
                                                  : Change::kDelete,
          .manifest = step.body};
}

resource::PlannedObject Preview(const Step& step, const Json* before, const Json& after) {
  resource::PlannedObject object = Preview(step);
  if (object.change == Change::kDelete) return object;
  if (before) object.fields = ChangedFields(*before, after);
  object.change = !before ? Change::kCreate : object.fields.empty() ? Change::kUnchanged : Change::kUpdate;
  return object;
}

}  // namespace weft::action

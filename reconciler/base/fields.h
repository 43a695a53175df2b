#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "base/json.h"
#include "base/names.h"
#include "base/result.h"
#include "base/yaml.h"

namespace weft {

// Reads typed fields from one mapping of a Document, which must outlive it. A getter gives nullopt for a
// field that is absent, null or wrong, and the first fault is kept for Finish, so reading code has no error
// branches.
class Fields {
 public:
  // `file` starts each message, as in "a.yaml: line 7: spec.interval: ...".
  explicit Fields(const Document& document, std::string file = {});

  std::optional<std::string> Text(std::string_view name);  // A bare number or boolean keeps its spelling.
  std::optional<bool> Flag(std::string_view name);
  std::optional<std::int64_t> Integer(std::string_view name, std::int64_t min, std::int64_t max);
  std::optional<Duration> Span(std::string_view name);
  std::optional<WallTime> Time(std::string_view name);
  std::vector<std::string> Texts(std::string_view name);
  std::map<std::string, std::string> TextMap(std::string_view name);
  std::optional<Fields> Object(std::string_view name);
  std::vector<Fields> Objects(std::string_view name);

  template <class Enum>
  std::optional<Enum> Choice(std::string_view name) {
    const auto text = Text(name);
    if (!text) return std::nullopt;
    const auto value = FromName<Enum>(*text);
    if (!value) Reject(name, Quoted(*text) + " is not one of " + Join(AllNames<Enum>(), ", "));
    return value;
  }

  // Like Text, and a fault when the field is absent or empty.
  std::string RequiredText(std::string_view name);
  // Records a fault of a field, or with an empty name, of this mapping.
  void Reject(std::string_view name, std::string_view why);

  // The fields of this mapping that no getter has asked for, with their whole names ("spec.dryrun").
  [[nodiscard]] std::vector<std::string> Unknown() const;
  // Makes the first of those a fault, with the likely spelling.
  void RejectUnknown();

  // The first fault anywhere in the document, as kInvalidField.
  [[nodiscard]] Result<> Finish() const;

 private:
  struct Shared;
  Fields(std::shared_ptr<Shared> shared, const Json& value, std::string pointer);
  const Json* Find(std::string_view name);
  [[nodiscard]] std::string PointerTo(std::string_view name) const;
  std::optional<std::string> TextAt(const Json& value, const std::string& pointer);
  std::optional<Fields> ObjectAt(const Json& value, const std::string& pointer);
  const Json* List(std::string_view name);
  void RejectAt(std::string_view pointer, std::string_view why);

  std::shared_ptr<Shared> shared_;
  const Json* value_;
  std::string pointer_;
  std::set<std::string, std::less<>> asked_;
};

}  // namespace weft

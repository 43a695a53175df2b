#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Changes to a file's text that leave its comments, its layout and all that did not change as they are.
namespace weft::source {

// One step from an object or a list to a part of it.
struct Turn {
  std::optional<std::string> key;  // In any case at the top, and exact below.
  std::size_t index = 0;           // In a list.
  std::string_view value;          // What the part is to be, as minified JSON. Empty when it is to go.
};
// The way to one value that is set or removed.
using Route = std::vector<Turn>;

// Each takes a text with line feeds alone. YAML that has no lines of its own for the value, such as a flow
// mapping or an alias, is replaced from the nearest entry that has.
using SetValue = std::optional<std::string> (*)(std::string_view text, const Route& route);
std::optional<std::string> SetInJson(std::string_view text, const Route& route);
std::optional<std::string> SetInYaml(std::string_view text, const Route& route);

// Does to `text` what turns the minified object `before` into `after`. The result has to be read back: an
// alias may have carried a change further. Nullopt when the text cannot take the changes one by one.
std::optional<std::string> EditText(std::string_view text, std::string_view before, std::string_view after,
                                    SetValue set);

// For a text that has to be written anew: its comments, each on a line of its own. In YAML, whatever looks
// like one counts.
std::string JsonComments(std::string_view text);
std::string YamlComments(std::string_view text);

}  // namespace weft::source

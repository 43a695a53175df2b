#include "cli/command.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cctype>

#include "base/time_text.h"

namespace weft::cli {

Result<ExitCode> Context::WithSnapshot(const std::function<Result<ExitCode>(mesh::Snapshot&)>& use) const {
  const auto opened = OpenStore(store::IfMissing::kFail);
  if (!opened) return Fail(opened);
  const auto snapshot = (*opened)->Read();
  if (!snapshot) return Fail(snapshot);
  return use(**snapshot);
}

CLI::Option* AddDurationFlag(CLI::App& command, const std::string& name, Duration& value,
                             const std::string& help) {
  const auto read = [name, &value](const std::string& text) {
    const auto parsed = ParseDuration(text);
    if (!parsed) throw CLI::ValidationError(name, parsed.error().message);
    value = *parsed;
  };
  return command.add_option_function<std::string>(name, read, help)
      ->type_name("DURATION")
      ->default_str(FormatDuration(value));
}

CLI::Option* AddBuiltinTypeFlag(CLI::App& command, std::vector<mesh::Path>& types) {
  const auto read = [&types](const std::vector<std::string>& names) {
    for (const std::string& name : names) {
      const auto type = mesh::Path::Parse(name);
      if (!type) throw CLI::ValidationError("--builtin-type", type.error().message);
      types.push_back(*type);
    }
  };
  return command
      .add_option_function<std::vector<std::string>>("--builtin-type", read,
                                                     "A type that exists without a node; repeatable")
      ->type_name("TYPE")
      ->allow_extra_args(false);
}

Result<resource::Key> ParseKey(std::string_view text) {
  const auto is_name = [](std::string_view name) {
    return !name.empty() && name.size() <= 253 && std::ranges::all_of(name, [](unsigned char c) {
      return std::isalnum(c) || c == '-' || c == '.' || c == '_';
    });
  };
  resource::Key key = resource::Key::From(text);
  if (is_name(key.ns) && is_name(key.name)) return key;
  return Fail(kUsage, Quoted(text) + " is not NAME or NAMESPACE/NAME, of letters, digits, '-', '_' and '.'");
}

}  // namespace weft::cli

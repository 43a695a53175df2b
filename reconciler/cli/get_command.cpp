#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "cli/command.h"
#include "mesh/json_text.h"
#include "mesh/query.h"

namespace weft::cli {
namespace {

Result<ExitCode> PrintNode(mesh::Snapshot& snapshot, const mesh::Path& path, Output output) {
  // Whether the node exists is part of the question, so this is a query and not a point read.
  const auto page = mesh::RunQuery(snapshot, {.anchor = path});
  if (!page) return Fail(page);
  if (page->items.empty()) {
    return Fail(kNotFound,
                fmt::format("there is no node at {}; `weft explain` says why", Quoted(path.str())));
  }
  const std::string json = mesh::NodeJson(page->items.front());
  fmt::print("{}\n", output == Output::kText ? mesh::IndentedJson(json) : json);
  return ExitCode::kOk;
}

}  // namespace

Runner DefineGet(CLI::App& command) {
  const auto text = std::make_shared<std::string>();
  command.add_option("PATH", *text, "The node's path, in any case")->required()->type_name("");
  return [text](const Context& context) -> Result<ExitCode> {
    const auto path = mesh::Path::Parse(*text);
    if (!path) return Fail(kUsage, path.error().message);
    return context.WithSnapshot(
        [&](mesh::Snapshot& snapshot) { return PrintNode(snapshot, *path, context.output); });
  };
}

}  // namespace weft::cli

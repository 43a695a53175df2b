#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "cli/command.h"
#include "cli/table.h"
#include "mesh/query.h"
#include "mesh/query_fields.h"

namespace weft::cli {
namespace {

constexpr std::size_t kQueryCellBytes = mesh::kMaxPathBytes;

Result<> ForEachQueryRow(mesh::Snapshot& snapshot, const mesh::Query& query, const std::stop_token& stop,
                         const std::function<void(const mesh::StoredNode&)>& visit) {
  auto ran = mesh::ForEachMatch(snapshot, query, [&](const mesh::StoredNode& stored) {
    visit(stored);
    return !stop.stop_requested();
  });
  return stop.stop_requested() ? Fail(kCancelled, "stopped before the last row") : ran;
}

// After a failure the array stays open, so that no reader takes part of the answer for all of it.
Result<> PrintQueryJson(mesh::Snapshot& snapshot, const mesh::Query& query, const std::stop_token& stop) {
  bool first = true;
  auto ran = ForEachQueryRow(snapshot, query, stop, [&](const mesh::StoredNode& stored) {
    fmt::print("{}\n{}", std::exchange(first, false) ? '[' : ',', mesh::NodeJson(stored, query.select));
  });
  if (ran) fmt::print("{}]\n", first ? '[' : '\n');
  return ran;
}

std::string QueryHeading(const mesh::FieldRef& field) {
  std::string heading(NameOf(field.name));
  for (const std::string& key : field.keys) heading += '.' + key;
  for (char& c : heading) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return heading;
}

std::string QueryCell(mesh::FieldReader& reader, const mesh::StoredNode& stored,
                      const mesh::FieldRef& field) {
  std::string cell;
  reader.Any(stored, field, [&](const mesh::FieldValue& value) {
    (cell += cell.empty() ? "" : ", ") +=
        value.kind == mesh::FieldValue::Kind::kObject ? "{...}" : value.text;
    return cell.size() > kQueryCellBytes;
  });
  return Shortened(cell, kQueryCellBytes);
}

Result<> PrintQueryTable(mesh::Snapshot& snapshot, mesh::Query query, const std::stop_token& stop) {
  using Name = mesh::FieldRef::Name;
  if (query.select.empty()) query.select = {{Name::kPath}, {Name::kNodeType}, {Name::kName}};
  std::vector<TableRow> rows(1);
  for (const mesh::FieldRef& field : query.select) rows.front().push_back(QueryHeading(field));
  mesh::FieldReader reader;
  auto ran = ForEachQueryRow(snapshot, query, stop, [&](const mesh::StoredNode& stored) {
    TableRow& row = rows.emplace_back();
    for (const mesh::FieldRef& field : query.select) row.push_back(QueryCell(reader, stored, field));
  });
  if (!ran) return ran;
  if (rows.size() == 1) {
    fmt::print(stderr, "No node matches.\n");
  } else {
    fmt::print("{}", FormatTable(rows));
  }
  return {};
}

}  // namespace

Runner DefineQuery(CLI::App& command) {
  const auto terms = std::make_shared<std::vector<std::string>>();
  command.add_option("QUERY", *terms, "Terms such as namespace:Shop nodeType:Catalog/Product sort:name")
      ->required()
      ->type_name("");
  return [terms](const Context& context) -> Result<ExitCode> {
    const auto query = mesh::ParseQuery(Join(*terms, " "));
    if (!query)
      return Fail(kUsage, fmt::format("{}: {}", query.error().reason.name(), query.error().message));
    return context.WithSnapshot([&](mesh::Snapshot& snapshot) -> Result<ExitCode> {
      const auto printed = context.output == Output::kJson ? PrintQueryJson(snapshot, *query, context.stop)
                                                           : PrintQueryTable(snapshot, *query, context.stop);
      if (!printed) return Fail(printed);
      return ExitCode::kOk;
    });
  };
}

}  // namespace weft::cli

#include "mesh/node_reader.h"

#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <array>
#include <bitset>
#include <cmath>
#include <new>
#include <utility>

#include "base/encoding.h"
#include "base/json.h"
#include "base/names.h"
#include "mesh/json_text.h"

namespace weft::mesh {
namespace {

namespace dom = simdjson::dom;

enum class NodeField : std::uint8_t {
  kNodeType,
  kName,
  kDescription,
  kCategory,
  kIcon,
  kOrder,
  kContent,
  kSyncBehavior,
  kId,
  kDollarType,
};
constexpr auto NamesOf(NodeField) {
  return std::to_array<std::string_view>({"nodeType", "name", "description", "category", "icon", "order",
                                          "content", "syncBehavior", "id", "$type"});
}

// What the location and the store decide, and the rest of MeshWeaver's envelope.
constexpr auto kQuietFields = std::to_array<std::string_view>({"namespace",
                                                               "isPersistent",
                                                               "path",
                                                               "mainNode",
                                                               "state",
                                                               "version",
                                                               "lastModified",
                                                               "lastModifiedBy",
                                                               "createdDate",
                                                               "createdBy",
                                                               "preRenderedHtml",
                                                               "desiredId",
                                                               "isSatelliteType",
                                                               "excludeFromContext",
                                                               "isVirtual",
                                                               "addressSegments",
                                                               "displayOrder",
                                                               "instantiationType",
                                                               "routingType",
                                                               "requires"});

// A parser needs some fifteen times the size of its text, so one that has read a large text is not kept.
constexpr std::size_t kKeptParserBytes = std::size_t{1} << 20;

bool IsQuietField(std::string_view key) {
  return std::ranges::any_of(kQuietFields,
                             [&](std::string_view quiet) { return EqualsIgnoringCase(quiet, key); });
}

bool DeclaresNode(dom::object object) {
  for (const auto member : object) {
    const auto field = FromName<NodeField>(member.key);
    if (field == NodeField::kNodeType || field == NodeField::kId || field == NodeField::kDollarType)
      return true;
  }
  return false;
}

std::unexpected<Error> WrongKind(std::string_view expected, dom::element value) {
  return Fail(kInvalidField, fmt::format("expected {}, not {}", expected,
                                         Printable(Shortened(simdjson::minify(value), 60))));
}

Result<> ReadTextField(dom::element value, std::string& field) {
  std::string_view text;
  if (value.get(text) != simdjson::SUCCESS) return WrongKind("text", value);
  field = std::string(text);
  return {};
}

Result<> ReadTypeField(dom::element value, Path& type) {
  std::string_view text;
  if (value.get(text) != simdjson::SUCCESS) return WrongKind("text", value);
  if (Trim(text).empty()) return {};
  auto path = Path::Parse(Trim(text));
  if (!path) return Fail(kInvalidField, path.error().message);
  type = std::move(*path);
  return {};
}

Result<> ReadOrderField(dom::element value, std::optional<std::int64_t>& order) {
  constexpr double kFirstInexact = 9007199254740992;
  if (std::int64_t whole = 0; value.get(whole) == simdjson::SUCCESS) {
    order = whole;
  } else if (double real = 0; value.get(real) == simdjson::SUCCESS && std::abs(real) < kFirstInexact &&
                              real == std::trunc(real)) {
    order = static_cast<std::int64_t>(real);
  } else {
    return WrongKind("a whole number of at most 64 bits", value);
  }
  return {};
}

// Every field but the content, which is cut from the text.
Result<> ReadNodeField(NodeField field, dom::element value, NodeReader::From from, NodeObject& object) {
  switch (field) {
    case NodeField::kNodeType:
      return ReadTypeField(value, object.node.type);
    case NodeField::kName:
      return ReadTextField(value, object.node.name);
    case NodeField::kDescription:
      return ReadTextField(value, object.node.description);
    case NodeField::kCategory:
      return ReadTextField(value, object.node.category);
    case NodeField::kIcon:
      return ReadTextField(value, object.node.icon);
    case NodeField::kOrder:
      return ReadOrderField(value, object.node.order);
    case NodeField::kSyncBehavior:
      return from == NodeReader::From::kRequest ? ReadTextField(value, object.sync_behavior.emplace())
                                                : Result<>();
    default:
      return {};
  }
}

}  // namespace

struct NodeReader::Buffers {
  Buffers() {
    // simdjson's count of levels is one off for empty containers, so what it refuses is counted again.
    if (parser.allocate(0, kMaxNesting) != simdjson::SUCCESS) throw std::bad_alloc();
  }

  Result<std::optional<NodeObject>> Read(std::string_view json, From from) {
    padded.reserve(json.size() + simdjson::SIMDJSON_PADDING);
    padded = json;
    dom::element root;
    if (parser.parse(padded).get(root) == simdjson::SUCCESS) return Map(json, root, from);

    if (const auto checked = CheckJson(json); !checked) return Fail(checked);
    const std::string strict = StrictJson(json);
    dom::parser deeper;
    if (const auto error = deeper.parse(strict).get(root))
      return Fail(kSyntax, simdjson::error_message(error));
    return Map(strict, root, from);
  }

  static Result<std::optional<NodeObject>> Map(std::string_view json, dom::element root, From from) {
    dom::object members;
    if (root.get(members) != simdjson::SUCCESS) return std::nullopt;
    NodeObject object{.declares_node = DeclaresNode(members)};
    if (from == From::kFile && !object.declares_node) return object;
    if (const auto nul = FindEscapedNul(json))
      return FailAtLine(kEncoding, LineAt(json, *nul), "a NUL character");

    std::bitset<NamesOf(NodeField{}).size()> seen;
    std::size_t index = 0;
    for (const auto [key, value] : members) {
      const auto text = [&, at = index++] { return MemberText(json, at, at + 1 == members.size()); };
      const auto field = FromName<NodeField>(key);
      if (!field) {
        if (!IsQuietField(key)) object.unknown_fields.emplace_back(key);
        continue;
      }
      Result<> read;
      if (seen[std::to_underlying(*field)]) {
        read = Fail(kInvalidField, "is given twice");
      } else if (!value.is_null()) {
        if (field == NodeField::kContent) object.node.content = MinifiedJson(text());
        read = ReadNodeField(*field, value, from, object);
      }
      if (!read)
        return Fail(read, fmt::format("line {}: {}", LineAt(json, text().data() - json.data()), key));
      seen.set(std::to_underlying(*field));
    }
    object.has_node_type = seen[std::to_underlying(NodeField::kNodeType)];
    return object;
  }

  dom::parser parser;
  std::string padded;
};

NodeReader::NodeReader() : buffers_(std::make_unique<Buffers>()) {}
NodeReader::~NodeReader() = default;

Result<std::optional<NodeObject>> NodeReader::Read(std::string_view json, From from) {
  return json.size() > kKeptParserBytes ? Buffers().Read(WithoutBom(json), from)
                                        : buffers_->Read(WithoutBom(json), from);
}

}  // namespace weft::mesh

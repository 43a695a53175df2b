#pragma once

// How this folder's records are kept as JSON. For its source files only.

#include <nlohmann/json.hpp>
#include <optional>
#include <string_view>

#include "base/json.h"
#include "base/names.h"
#include "base/time_text.h"
#include "mesh/store.h"

template <>
struct nlohmann::adl_serializer<weft::mesh::Path> {
  static void to_json(json& out, const weft::mesh::Path& path) { out = path.str(); }
  static void from_json(const json& in, weft::mesh::Path& path) {
    path = weft::mesh::Path::Trusted(in.get_ref<const std::string&>());
  }
};

namespace weft::sync::codec {

// A record type lists its fields once, in a `EachField(record, visit)` that both directions call. A field
// that a stored record lacks keeps its default, so adding one needs no migration.
struct Encoder {
  Json& out;
  void operator()(const char* name, const auto& value) const { out[name] = value; }
  void operator()(const char* name, const WallTime& time) const { out[name] = FormatTime(time); }
  template <class Enum>
    requires std::is_enum_v<Enum>
  void operator()(const char* name, const Enum& value) const {
    out[name] = NameOf(value);
  }
};

struct Decoder {
  const Json& in;
  void operator()(const char* name, auto& value) const {
    if (const auto found = in.find(name); found != in.end()) found->get_to(value);
  }
  void operator()(const char* name, WallTime& time) const {
    time = ParseTime(in.value(name, "")).value_or(time);
  }
  template <class Enum>
    requires std::is_enum_v<Enum>
  void operator()(const char* name, Enum& value) const {
    value = FromName<Enum>(in.value(name, "")).value_or(value);
  }
};

template <class Record>
Result<Record> Decode(std::string_view text) try {
  return Json::parse(text).get<Record>();
} catch (const Json::exception& error) {
  return Fail(mesh::kStoreUnavailable, std::string("a stored record is damaged: ") + error.what());
}

}  // namespace weft::sync::codec

namespace weft::sync {

template <class Record>
concept HasFields = requires(Record& record, codec::Decoder decoder) { EachField(record, decoder); };

template <HasFields Record>
void to_json(Json& json, const Record& record) {
  // The encoder only reads.
  EachField(const_cast<Record&>(record), codec::Encoder{json});
}

template <HasFields Record>
void from_json(const Json& json, Record& record) {
  EachField(record, codec::Decoder{json});
}

}  // namespace weft::sync

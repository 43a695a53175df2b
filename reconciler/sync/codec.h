#pragma once

// How this folder's records are kept as JSON. For its source files only.

#include <nlohmann/json.hpp>
#include <string_view>

#include "base/json_fields.h"
#include "mesh/store.h"

template <>
struct nlohmann::adl_serializer<weft::mesh::Path> {
  static void to_json(json& out, const weft::mesh::Path& path) { out = path.str(); }
  static void from_json(const json& in, weft::mesh::Path& path) {
    path = weft::mesh::Path::Trusted(in.get_ref<const std::string&>());
  }
};

namespace weft::sync::codec {

template <class Record>
Result<Record> Decode(std::string_view text) try {
  return Json::parse(text).get<Record>();
} catch (const Json::exception& error) {
  return Fail(mesh::kStoreUnavailable, std::string("a stored record is damaged: ") + error.what());
}

}  // namespace weft::sync::codec

namespace weft::sync {

template <class Record>
concept HasFields = requires(Record& record, JsonReader reader) { EachField(record, reader); };

template <HasFields Record>
void to_json(Json& json, const Record& record) {
  // The writer only reads.
  EachField(const_cast<Record&>(record), JsonWriter{json});
}

template <HasFields Record>
void from_json(const Json& json, Record& record) {
  EachField(record, JsonReader{json});
}

}  // namespace weft::sync

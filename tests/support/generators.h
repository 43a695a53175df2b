#pragma once

#include <rapidcheck.h>

#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "base/json.h"
#include "base/text.h"

namespace weft::test {

// UTF-8 without NUL, made of what means something to JSON, YAML, front matter or a code header.
inline rc::Gen<std::string> AwkwardText() {
  static const std::vector<std::string> kPieces = [] {
    const auto pieces = Split(
        "a,Name,word, ,  ,\t,\n,\n\n,\r,\r\n,: ,:,- ,#, "
        "#,---,\n---\n,...,\",',\\,\\u0000,{,},[,],&,*,!,|,>,%,@,<<,"
        "~,null,true,NO,007,1.10,1e3,0x1F,.inf,é,😀,\u0085,\u00a0,\u2028,\ufeff,\x01,\x7f,//,/*,*/,// "
        "<meshweaver>\n",
        ',');
    std::vector<std::string> all(pieces.begin(), pieces.end());
    all.emplace_back(",");
    return all;
  }();
  return rc::gen::map(
      rc::gen::resize(5, rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(kPieces))),
      [](const auto& pieces) { return Join(pieces, ""); });
}

// To be called inside rc::check.
inline Json PickJson(int levels = 3) {
  switch (*rc::gen::resize(100, rc::gen::inRange(0, levels > 0 ? 10 : 7))) {
    case 0:
      return nullptr;
    case 1:
      return *rc::gen::arbitrary<bool>();
    case 2:
      return *rc::gen::arbitrary<std::int64_t>();
    case 3:
      return *rc::gen::arbitrary<std::uint64_t>();
    case 4:
      return std::ldexp(*rc::gen::arbitrary<double>(), *rc::gen::inRange(-200, 200));
    case 5:
    case 6:
      return *AwkwardText();
    case 7: {
      Json list = Json::array();
      for (int count = *rc::gen::inRange(0, 4); count > 0; --count) list.push_back(PickJson(levels - 1));
      return list;
    }
    default: {
      Json object = Json::object();
      for (int count = *rc::gen::inRange(0, 4); count > 0; --count)
        object[*AwkwardText()] = PickJson(levels - 1);
      return object;
    }
  }
}

inline std::string Repeated(std::string_view text, std::size_t count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

// Lists inside each other, as JSON and as YAML.
inline std::string Nested(std::size_t levels, std::string_view innermost = "") {
  return std::string(levels, '[').append(innermost).append(levels, ']');
}

}  // namespace weft::test

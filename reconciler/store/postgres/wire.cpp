#include "store/postgres/wire.h"

namespace weft::store {
namespace {

constexpr unsigned kBigintOid = 20;
constexpr unsigned kByteaOid = 17;
constexpr unsigned kTextOid = 25;

std::string ArrayOf(unsigned type, const auto& items) {
  std::string array;
  // Dimensions, whether there are nulls, the elements' type, their number, and the first one's index.
  for (const std::int64_t field : std::initializer_list<std::int64_t>{1, 0, type, std::ssize(items), 1}) {
    AppendWireInteger(array, field, 4);
  }
  for (const auto& item : items) AppendWireField(array, item);
  return array;
}

}  // namespace

unsigned TypeOid(const Value& value) {
  if (std::holds_alternative<std::int64_t>(value)) return kBigintOid;
  // Bytes may be an encoded array.
  return std::holds_alternative<std::string_view>(value) ? kTextOid : 0;
}

void AppendWireInteger(std::string& out, std::int64_t number, int bytes) {
  while (bytes-- > 0) out += static_cast<char>(number >> (8 * bytes));
}

std::int64_t ReadWireInteger(std::string_view bytes) {
  std::uint64_t number =
      !bytes.empty() && static_cast<signed char>(bytes.front()) < 0 ? ~std::uint64_t{0} : 0;
  for (const char byte : bytes) number = number << 8 | static_cast<unsigned char>(byte);
  return static_cast<std::int64_t>(number);
}

void AppendWireField(std::string& out, const Value& value) {
  const auto append_text = [&](std::string_view text) {
    AppendWireInteger(out, std::ssize(text), 4);
    out += text;
  };
  std::visit(Overloaded{[&](std::monostate) { AppendWireInteger(out, -1, 4); },
                        [&](std::int64_t number) {
                          AppendWireInteger(out, 8, 4);
                          AppendWireInteger(out, number, 8);
                        },
                        [&](Bytes bytes) { append_text(bytes.data); }, append_text},
             value);
}

std::string TextArray(std::span<const Value> texts) { return ArrayOf(kTextOid, texts); }

std::string BytesArray(std::span<const std::string> items) { return ArrayOf(kByteaOid, items); }

void AppendCopyRow(std::string& out, std::span<const Value> fields) {
  AppendWireInteger(out, std::ssize(fields), 2);
  for (const Value& field : fields) AppendWireField(out, field);
}

}  // namespace weft::store

#pragma once

#include <span>
#include <string>

#include "store/session.h"

namespace weft::store {

// PostgreSQL's binary formats. Every integer that we store is a bigint.

// The type of a parameter; 0 leaves it to the server.
unsigned TypeOid(const Value& value);
// A value's length and then its bytes, as in a COPY row or an array.
void AppendWireField(std::string& out, const Value& value);
void AppendWireInteger(std::string& out, std::int64_t number, int bytes);
std::int64_t ReadWireInteger(std::string_view bytes);

// The value of a text[] parameter, and of a bytea[] one.
std::string TextArray(std::span<const Value> texts);
std::string BytesArray(std::span<const std::string> items);

inline constexpr std::string_view kCopyHeader{"PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0", 19};
inline constexpr std::string_view kCopyTrailer = "\xff\xff";
void AppendCopyRow(std::string& out, std::span<const Value> fields);

}  // namespace weft::store

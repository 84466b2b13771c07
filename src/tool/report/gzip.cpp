#include "report/gzip.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <limits>

#include "joules/joules.hpp"

namespace joules::report {

std::string gzip(std::string_view bytes) {
  constexpr int quick_level = 2;
  constexpr int window_bits_with_gzip_header = MAX_WBITS + 16;
  z_stream stream{};
  if (bytes.size() > std::numeric_limits<uInt>::max() / 2 ||
      deflateInit2(&stream, quick_level, Z_DEFLATED, window_bits_with_gzip_header, MAX_MEM_LEVEL,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    throw Error("the result is too large to compress; export it as .folded or .callgrind");
  }
  std::string out(deflateBound(&stream, static_cast<uInt>(bytes.size())), '\0');
  stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
  stream.avail_in = static_cast<uInt>(bytes.size());
  stream.next_out = reinterpret_cast<Bytef*>(out.data());
  stream.avail_out = static_cast<uInt>(out.size());
  deflate(&stream, Z_FINISH);  // cannot fail with deflateBound's room
  out.resize(stream.total_out);
  deflateEnd(&stream);
  return out;
}

}  // namespace joules::report

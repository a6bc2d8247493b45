#include "base/encoding.hpp"

#include <utf8cpp/utf8.h>

#include <rapidjson/encodedstream.h>
#include <rapidjson/memorystream.h>

namespace walprobe {
namespace {

// RapidJSON's own buffer does arithmetic on a null pointer, which is undefined.
struct TextSink {
  using Ch = char;
  void Put(char byte) { bytes += byte; }
  std::string bytes;
};

}  // namespace

std::string to_utf8(std::string_view bytes) {
  rapidjson::MemoryStream memory(bytes.data(), bytes.size());
  rapidjson::AutoUTFInputStream<unsigned, rapidjson::MemoryStream> input(memory);
  if (input.GetType() == rapidjson::kUTF8) {
    bytes.remove_prefix(input.HasBOM() ? sizeof utf8::bom : 0);
    return utf8::is_valid(bytes) ? std::string(bytes) : utf8::replace_invalid(bytes);
  }
  // The stream reads one character ahead, and gives 0 at its end.
  TextSink text;
  while (input.Peek() != 0 || input.Tell() < bytes.size()) {
    if (!rapidjson::Transcoder<rapidjson::AutoUTF<unsigned>, rapidjson::UTF8<>>::Transcode(input,
                                                                                           text))
      rapidjson::UTF8<>::Encode(text, U'\uFFFD');
  }
  return text.bytes;
}

bool is_wide(std::string_view bytes) {
  rapidjson::MemoryStream memory(bytes.data(), bytes.size());
  return rapidjson::AutoUTFInputStream<unsigned, rapidjson::MemoryStream>(memory).GetType() !=
         rapidjson::kUTF8;
}

}  // namespace walprobe

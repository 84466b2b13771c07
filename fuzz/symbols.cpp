// The sources of names besides ELF: perf maps, jitdumps and Go's table.
#include <fstream>

#include "symbols/application.hpp"
#include "symbols/bytes.hpp"
#include "symbols/code_files.hpp"
#include "symbols/generated_name.hpp"
#include "symbols/go_table.hpp"
#include "targets.hpp"
#include "text/encoding.hpp"

namespace fuzz {
namespace {

using namespace joules;

constexpr std::uint64_t probed_bytes = 0x400;

// The file is read once whole, and once as it grows in three steps.
void read_code_file(symbols::CodeFileReader::Format format, std::string_view input) {
  symbols::CodeFileReader whole(format);
  whole.read(os::File::open(write_scratch("whole", input)), 0);
  symbols::CodeFileReader growing(format);
  const std::string path = write_scratch("growing", "");
  for (std::size_t step = 0, size = input.size() / 3 + 1; step < 3; ++step) {
    std::ofstream(path, std::ios::app) << symbols::bytes_from(input, step * size).substr(0, size);
    growing.read(os::File::open(path), 0);
  }
  whole.map().advance(INT64_MAX);
  growing.map().advance(INT64_MAX);
  for (std::uint64_t address = 0; address < probed_bytes; address += 7) {
    const symbols::CodeMap::Code* code = whole.map().find(address);
    const symbols::CodeMap::Code* again = growing.map().find(address);
    check(code == nullptr ? again == nullptr : again != nullptr && *again->name == *code->name,
          "it does not matter when a file is read");
    if (code == nullptr) continue;
    check(code->start <= address && address < code->end, "an entry holds the addresses that it names");
    const symbols::GeneratedName name = symbols::parse_generated_name(*code->name, false);
    check(!name.name.empty() && text::printable(name.name) == name.name &&
              text::printable(name.file) == name.file,
          "a name is text");
  }
}

}  // namespace

void perf_map(std::string_view input) { read_code_file(symbols::CodeFileReader::Format::perf_map, input); }
void jitdump(std::string_view input) { read_code_file(symbols::CodeFileReader::Format::jitdump, input); }

// The input is a program's memory from address 0 on.
void go_table(std::string_view input) {
  const auto table = symbols::GoTable::locate(
      input, [&](std::uint64_t address) { return symbols::bytes_from(input, address); });
  for (std::uint64_t address = 0; table && address < probed_bytes; address += 7) {
    const auto code = table->find(address);
    if (!code) continue;
    check(!code->frames.empty(), "an address that is found has a function");
    for (const symbols::GoFrame& frame : code->frames) {
      check(!frame.name.empty() && frame.line >= 0, "a frame has a name, and no impossible line");
      symbols::is_go_runtime(frame.name);
    }
  }
}

}  // namespace fuzz

#include "unwind/module.hpp"

#include <dwarf.h>

#include <algorithm>
#include <utility>

#include "text/cpp_name.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"

namespace joules::unwind {
namespace {

// The dynamic linker's _start has no unwind table, and calls out within this many bytes.
constexpr std::uint64_t entry_code_bytes = 96;

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [&](std::string_view prefix) { return text.starts_with(prefix); });
}

// Every stack passes through these, and decompressing their DWARF costs more than a whole short profile.
bool is_c_runtime(std::string_view path) {
  return starts_with_any(text::base_name(path), {"libc.so", "libm.so", "libpthread.so", "ld-linux"});
}

bool is_system_code(std::string_view name, std::string_view file) {
  return starts_with_any(text::qualified_name(name), {"std::", "__", "_start", "_dl_", "_IO_", "_int_",
                                                      "_Unwind_", "[", "operator new", "operator delete"}) ||
         starts_with_any(file, {"/usr/include/", "/usr/local/include/", "/usr/lib/", "/usr/bin/../"}) ||
         text::contains(file, "/include/c++/");
}

bool is_in_plt(const symbols::ElfFile& file, std::uint64_t address) {
  return starts_with_any(file.section_name_at(address), {".plt", ".iplt"});
}

std::string_view or_empty(const char* text) { return text != nullptr ? text : ""; }

// dwarf_decl_file refuses file 0, which in DWARF 5 is the unit's own.
std::string_view declared_file(Dwarf_Die entry) {
  Dwarf_Attribute attribute;
  Dwarf_Word index = 0;
  Dwarf_Die unit;
  Dwarf_Files* files = nullptr;
  if (dwarf_formudata(dwarf_attr_integrate(&entry, DW_AT_decl_file, &attribute), &index) != 0 ||
      dwarf_getsrcfiles(
          dwarf_cu_die(attribute.cu, &unit, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr), &files,
          nullptr) != 0) {
    return {};
  }
  return or_empty(dwarf_filesrc(files, index, nullptr, nullptr));
}

}  // namespace

Module::Module(std::string name, std::vector<std::string> paths,
               const std::vector<std::string>& debug_folders)
    : name_(std::move(name)), paths_(std::move(paths)), debug_folders_(debug_folders) {}

Module::~Module() { dwarf_cfi_end(unwind_table_); }

void Module::open() {
  for (const std::string& path : std::exchange(paths_, {})) {
    if (!file_) file_ = path == "[vdso]" ? symbols::ElfFile::open_vdso() : symbols::ElfFile::open(path);
  }
}

void Module::load() {
  is_loaded_ = true;
  open();
  if (!file_) return;
  if (file_->find_section(".debug_info") == nullptr)
    debug_file_ = symbols::find_debug_file(*file_, name_, debug_folders_);
  if (!is_c_runtime(name_)) dwarf_ = (debug_file_ ? debug_file_ : file_)->load_dwarf();
  if (dwarf_ != nullptr) debug_info_.emplace(dwarf_);
  unwind_table_ = dwarf_getcfi_elf(file_->handle());
  symbols_.emplace(*file_, debug_file_.get());
  is_executable_ = file_->is_executable();
  file_->close_descriptor();
  if (debug_file_) debug_file_->close_descriptor();
}

const CodePoint& Module::at(std::uint64_t file_offset) {
  if (!is_loaded_) load();
  if (!file_) file_offset = 0;  // one entry for all of a JIT's code
  auto found = points_.find(file_offset);
  if (found == points_.end()) found = points_.emplace(file_offset, resolve(file_offset)).first;
  return found->second;
}

std::optional<FrameRule> Module::find_rule(std::uint64_t address, std::uint64_t file_offset) {
  // A return address is looked up by the byte before it.
  const std::uint64_t signal_code = sample::architecture.signal_return.code;
  if (signal_code != 0 && file_->word_at((file_offset + 1) & ~std::uint64_t{3}) == signal_code)
    return FrameRule::of_signal_return();
  auto rule = FrameRule::decode(unwind_table_, address);
  if (!rule && dwarf_ != nullptr) rule = FrameRule::decode(dwarf_getcfi(dwarf_), address);
  if (!rule && is_in_plt(*file_, address)) rule = FrameRule::at_function_entry();
  return rule;
}

CodePoint Module::resolve(std::uint64_t file_offset) {
  const auto address = file_ ? file_->address_of_offset(file_offset) : std::nullopt;
  if (!address)
    return {.location = {{intern(
                name_.empty() ? "[unknown]" : "[" + std::string(text::base_name(name_)) + "]", nullptr)}}};

  CodePoint point{.rule = find_rule(*address, file_offset)};
  point.is_outermost =
      point.rule ? point.rule->is_outermost() : *address - file_->entry_point() < entry_code_bytes;

  const std::vector<symbols::SourceFrame> frames =
      debug_info_ ? debug_info_->frames_at(*address) : std::vector<symbols::SourceFrame>{};
  point.location = {{physical_function(*address, frames.empty() ? nullptr : frames.data())}};
  for (const symbols::SourceFrame& frame : frames) {
    if (&frame != frames.data()) {
      const symbols::Function*& inlined = known_[frame.entry.addr];
      if (inlined == nullptr) inlined = intern(debug_info_->name_of(frame), &frame);
      // GCC describes the part that it split off a function as that function inlined into itself.
      if (inlined != point.location.back().function) point.location.push_back({inlined});
    }
    point.location.back().file = or_empty(frame.file);
    point.location.back().line = frame.line;
  }
  return point;
}

const symbols::Function* Module::physical_function(std::uint64_t address,
                                                   const symbols::SourceFrame* source) {
  if (const symbols::Symbol* symbol = symbols_->find(address)) {
    const symbols::Function*& function = known_[symbol];
    if (function == nullptr)
      function = intern(symbols::demangle(symbol->name), source,
                        source == nullptr ? symbols_->local_file_of(*symbol) : nullptr);
    return function;
  }
  if (source != nullptr) return intern(debug_info_->name_of(*source), source);
  const std::string module(text::base_name(name_));
  if (is_in_plt(*file_, address)) return intern("[plt of " + module + "]", nullptr);
  return intern(module + "+0x" + text::hexadecimal(symbols_->find_start(address)), nullptr);
}

const symbols::Function* Module::intern(std::string name, const symbols::SourceFrame* source,
                                        const char* symbols_file) {
  symbols::Function function{.name = std::move(name),
                             .module = name_,
                             .file = or_empty(symbols_file),
                             .is_local = symbols_file != nullptr};
  if (source != nullptr) {
    Dwarf_Die entry = source->entry;
    function.file = declared_file(entry);
    dwarf_decl_line(&entry, &function.line);
    function.is_local = dwarf_hasattr_integrate(&entry, DW_AT_external) == 0;
  }
  // A static program holds libc too, which is told apart by having no debug information.
  const bool is_linked_in = is_executable_ && source == nullptr && debug_info_ && !file_->has_interpreter();
  function.is_application = is_executable_ && !is_linked_in && !is_system_code(function.name, function.file);
  const std::pair key(function.name, function.is_local ? function.file : "");
  return &functions_.try_emplace(key, std::move(function)).first->second;
}

}  // namespace joules::unwind

#include "unwind/module.hpp"

#include <dwarf.h>

#include <algorithm>
#include <utility>

#include "os/system.hpp"
#include "symbols/application.hpp"
#include "symbols/debug_files.hpp"
#include "symbols/demangle.hpp"
#include "symbols/openmp.hpp"
#include "text/cpp_name.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"

namespace joules::unwind {
namespace {

// The dynamic linker's _start has no unwind table, and calls out within this many bytes.
constexpr std::uint64_t entry_code_bytes = 96;
constexpr std::int64_t overwrite_check_period_ns = 1'000'000;
constexpr std::int64_t drop_pages_period_ns = 50'000'000;

using text::starts_with_any;

// Every stack passes through these, and decompressing their DWARF costs more than a whole short profile.
bool is_c_runtime(std::string_view path) {
  return starts_with_any(text::base_name(path), {"libc.so", "libm.so", "libpthread.so", "ld-linux"});
}

bool is_in_plt(const symbols::ElfFile& file, std::uint64_t address) {
  return starts_with_any(file.section_name_at(address), {".plt", ".iplt"});
}

std::optional<symbols::GoTable> find_go_table(const symbols::ElfFile& file) {
  // Go 1.26 gave the description of the module a section of its own.
  const std::string_view module = file.section_bytes(".go.module");
  return symbols::GoTable::locate(module.empty() ? file.section_bytes(".noptrdata") : module,
                                  [&](std::uint64_t address) { return file.bytes_at(address); });
}

std::string_view or_empty(const char* text) { return text != nullptr ? text : ""; }

}  // namespace

Module::Module(std::string name, std::unique_ptr<symbols::ElfFile> file, bool is_users_library)
    : name_(std::move(name)), file_(std::move(file)) {
  if (!file_) return;
  file_->close_descriptor();
  const symbols::CutFileGuard guard;
  const bool is_executable = file_->is_executable();
  is_launcher_ = is_executable && symbols::is_launcher(*file_, name_);
  holds_application_ = is_users_library || (is_executable && !is_launcher_);
}

Module::~Module() { dwarf_cfi_end(unwind_table_); }

void Module::load(const std::vector<std::string>& debug_folders) {
  is_loaded_ = true;
  if (!file_) return;
  const symbols::CutFileGuard guard;
  forget_overwritten(false);
  if (is_overwritten_ && !file_->has_own_tables()) return;
  if (file_->find_section(".debug_info") == nullptr)
    debug_file_ = symbols::find_debug_file(*file_, name_, debug_folders);
  symbols::ElfFile& with_dwarf = debug_file_ ? *debug_file_ : *file_;
  if (!is_c_runtime(name_) && !is_overwritten_) dwarf_ = with_dwarf.load_dwarf();
  if (dwarf_ != nullptr) debug_info_.emplace(dwarf_, [&] { with_dwarf.drop_pages(); });
  unwind_table_ = dwarf_getcfi_elf(file_->handle());
  if (!debug_file_ && file_->find_section(".symtab") == nullptr)
    mini_debug_info_ = symbols::unpack_mini_debug_info(*file_);
  symbols_.emplace(*file_, debug_file_ ? debug_file_.get() : mini_debug_info_.get());
  holds_fortran_ = holds_application_ && text::contains(file_->section_bytes(".dynstr"), "libgfortran");
  if (!is_overwritten_) go_table_ = find_go_table(*file_);
  with_dwarf.close_descriptor();
  forget_overwritten(guard.has_read_zeros());
}

// Keeps only what was copied, once a file has changed under us. True if that is found now.
bool Module::forget_overwritten(bool has_read_zeros) {
  const std::int64_t now_ns = os::monotonic_ns();
  if (!file_ || (!has_read_zeros && (is_overwritten_ || now_ns - checked_ns_ < overwrite_check_period_ns)))
    return false;
  checked_ns_ = now_ns;
  if (!has_read_zeros && !file_->is_overwritten() && !(debug_file_ && debug_file_->is_overwritten()))
    return false;
  is_overwritten_ = true;
  debug_info_.reset();
  go_table_.reset();
  dwarf_ = nullptr;
  if (!file_->has_own_tables() || (debug_file_ && !debug_file_->has_own_tables())) symbols_.reset();
  return true;
}

const CodePoint& Module::at(std::uint64_t file_offset) {
  if (const CodePoint* known = find(file_offset)) return *known;
  const symbols::CutFileGuard guard;
  forget_overwritten(false);
  CodePoint point = resolve(file_offset);
  if (forget_overwritten(guard.has_read_zeros())) point = resolve(file_offset);
  if (dwarf_ != nullptr && checked_ns_ - dropped_pages_ns_ > drop_pages_period_ns) {
    dropped_pages_ns_ = checked_ns_;
    (debug_file_ ? debug_file_ : file_)->drop_pages();
  }
  point.file_offset = key_of(file_offset);
  return points_.add(std::move(point));
}

std::string_view Module::keep(std::string_view path) {
  const auto known = source_paths_.find(path);
  return known != source_paths_.end() ? *known : *source_paths_.emplace(path).first;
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
  const auto address = symbols_ ? file_->address_of_offset(file_offset) : std::nullopt;
  if (!address)
    return {
        .location = {{intern(
            name_.empty() ? text::unknown_name : "[" + std::string(text::base_name(name_)) + "]", nullptr)}}};
  if (const auto code = go_table_ ? go_table_->find(*address) : std::nullopt) return resolve_go(*code);

  CodePoint point{.rule = find_rule(*address, file_offset)};
  point.is_outermost =
      point.rule ? point.rule->is_outermost() : *address - file_->entry_point() < entry_code_bytes;

  const std::vector<symbols::SourceFrame> frames =
      debug_info_ ? debug_info_->frames_at(*address) : std::vector<symbols::SourceFrame>{};
  point.location = {{physical_function(*address, frames.empty() ? nullptr : frames.data())}};
  for (const symbols::SourceFrame& frame : frames) {
    // Clang makes two functions of an OpenMP region, and inlines one into the other.
    if (&frame != frames.data() && !symbols::is_outlined(symbols::symbol_of(frame.entry))) {
      const symbols::Function*& inlined = known_[frame.entry.addr];
      if (inlined == nullptr)
        inlined = intern(debug_info_->name_of(frame), &frame, nullptr, symbols::symbol_of(frame.entry));
      // GCC describes the part that it split off a function as that function inlined into itself.
      if (inlined != point.location.back().function) point.location.push_back({inlined});
    }
    point.location.back().file = keep(or_empty(frame.place.file));
    point.location.back().line = frame.place.line;
  }
  find_role(*address, point);
  return point;
}

CodePoint Module::resolve_go(const symbols::GoCode& code) {
  CodePoint point{.is_outermost = code.is_outermost, .language = symbols::Language::go};
  if (code.frame_bytes) point.rule = FrameRule::of_fixed_frame(*code.frame_bytes);
  for (const symbols::GoFrame& frame : code.frames) {
    const symbols::Function* function =
        intern({.name = std::string(frame.name),
                .module = name_,
                .file = keep(frame.file),
                .is_application = holds_application_ && !symbols::is_go_runtime(frame.name)});
    point.location.push_back({function, keep(frame.file), frame.line});
  }
  return point;
}

void Module::find_role(std::uint64_t address, CodePoint& point) {
  const std::string& function = point.location.front().function->name;
  if (function.starts_with("_PyEval_EvalFrame")) {
    point.role = Role::python_evaluator;
    point.language = symbols::Language::python;
  } else if (function.starts_with("Builtins_") && !point.rule) {
    point.role = Role::stub;
  } else if (symbols::is_yield_or_clock(name_, function)) {
    point.role = Role::yield_or_clock;
  } else if (symbols::is_openmp_runtime(name_, function)) {
    const auto [begin, size] = symbols_->find_range(address);
    const bool spins =
        !is_overwritten_ && symbols::is_spinning(file_->bytes_at(begin).substr(0, size), address - begin);
    point.role = spins ? Role::openmp_spin : Role::openmp_runtime;
    if (spinning_.empty())
      spinning_ = {{intern({.name = text::openmp_spinning_name, .module = name_, .is_application = true})}};
    point.spinning = &spinning_;
  }
}

// The C library's second names are aliases, however they look.
std::string Module::name_of(const symbols::Symbols& table, const symbols::Symbol& symbol) const {
  return as_written(is_c_runtime(name_) ? symbols::demangle(symbol.name) : table.name_of(symbol));
}

std::string Module::as_written(const std::string& name) const {
  return holds_fortran_ ? std::string(symbols::without_fortran_suffix(name)) : name;
}

std::vector<symbols::LateName> Module::ask_debuginfod() {
  std::map<std::uint64_t, const symbols::Function*> unnamed;
  for (const auto& [key, function] : functions_) {
    if (const auto module = text::module_of_unnamed(function.name))
      unnamed[text::parse_unsigned(function.name.substr(module->size() + 3), 16).value_or(0)] = &function;
  }
  const symbols::CutFileGuard guard;
  const auto debug_file =
      !unnamed.empty() && symbols_ && !debug_file_ ? symbols::download_debug_file(*file_) : nullptr;
  if (!debug_file) return {};
  const symbols::Symbols table(*file_, debug_file.get());
  std::vector<symbols::LateName> names;
  for (const auto& [address, function] : unnamed) {
    if (const symbols::Symbol* symbol = table.find(address))
      names.emplace_back(
          function, intern(name_of(table, *symbol), nullptr, table.local_file_of(*symbol), symbol->name));
  }
  return names;
}

const symbols::Function* Module::physical_function(std::uint64_t address,
                                                   const symbols::SourceFrame* source) {
  if (const symbols::Symbol* symbol = symbols_->find(address)) {
    const symbols::Function*& function = known_[symbol];
    if (function == nullptr) function = named_function(*symbol, source);
    return function;
  }
  if (source != nullptr)
    return intern(debug_info_->name_of(*source), source, nullptr, symbols::symbol_of(source->entry));
  const std::string module(text::base_name(name_));
  if (is_in_plt(*file_, address)) return intern(text::plt_name_prefix + module + "]", nullptr);
  return intern(module + "+0x" + text::hexadecimal(symbols_->find_range(address).begin), nullptr);
}

const symbols::Function* Module::named_function(const symbols::Symbol& symbol,
                                                const symbols::SourceFrame* source) {
  const char* symbols_file = source == nullptr ? symbols_->local_file_of(symbol) : nullptr;
  if (symbols::is_outlined(symbol.name)) {
    const auto [parent, label, pragma] =
        symbols::describe_outlined(symbol, *file_, *symbols_, debug_info_ ? &*debug_info_ : nullptr);
    const std::string name = (parent.empty() ? "" : as_written(parent) + "::") + label;
    const std::string_view file = keep(or_empty(pragma.file != nullptr ? pragma.file : symbols_file));
    return intern({.name = name,
                   .module = name_,
                   .file = file,
                   .line = pragma.line,
                   .is_application = holds_application_ && !symbols::is_system_code(name, file),
                   .is_local = !file.empty()});
  }
  const bool is_fortran = source != nullptr && symbols::is_fortran(source->entry);
  return intern(is_fortran ? debug_info_->name_of(*source) : name_of(*symbols_, symbol), source, symbols_file,
                symbol.name);
}

const symbols::Function* Module::intern(std::string name, const symbols::SourceFrame* source,
                                        const char* symbols_file, std::string_view symbol) {
  symbols::Function function{.name = std::move(name),
                             .module = name_,
                             .file = keep(or_empty(symbols_file)),
                             .is_local = symbols_file != nullptr};
  if (source != nullptr) {
    Dwarf_Die entry = source->entry;
    const symbols::SourcePlace definition = debug_info_->definition_of(*source);
    function.file = keep(or_empty(definition.file));
    function.line = definition.line;
    function.is_local = dwarf_hasattr_integrate(&entry, DW_AT_external) == 0;
    // A lambda's body and an outlined loop are artificial too, but somebody wrote their lines.
    function.is_implicit =
        dwarf_hasattr_integrate(&entry, DW_AT_artificial) != 0 && text::is_special_member(function.name);
  }
  // A static program holds libc too, which is told apart by having no debug information.
  const bool is_linked_in =
      source == nullptr && debug_info_ && !file_->has_interpreter() && file_->is_executable();
  const bool is_runtime =
      symbols::is_rust_symbol(symbol) ? symbols::is_rust_runtime(function.name) : is_linked_in;
  function.is_application =
      holds_application_ && !is_runtime && !symbols::is_system_code(function.name, function.file);
  return intern(std::move(function));
}

const symbols::Function* Module::intern(symbols::Function&& function) {
  const std::pair key(function.name, function.is_local ? function.file : "");
  return &functions_.try_emplace(key, std::move(function)).first->second;
}

}  // namespace joules::unwind

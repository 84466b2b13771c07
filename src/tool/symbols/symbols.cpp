#include "symbols/symbols.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <set>
#include <tuple>

#include "symbols/demangle.hpp"
#include "text/strings.hpp"

namespace joules::symbols {
namespace {

// The last entry that begins at or before the address, if it holds it.
template <typename Entry>
const Entry* find_holder(const std::vector<Entry>& sorted, std::uint64_t address) {
  const auto after = std::upper_bound(sorted.begin(), sorted.end(), address,
                                      [](std::uint64_t at, const Entry& entry) { return at < entry.begin; });
  return after != sorted.begin() && address - (after - 1)->begin < (after - 1)->size ? &*(after - 1)
                                                                                     : nullptr;
}

// The Itanium ABI puts an L before a static function's name, after those of its namespaces: _ZN2nsL4workEv.
bool is_mangled_as_local(std::string_view symbol) {
  std::size_t at = symbol.starts_with("_ZN") ? 3 : 2;
  for (std::size_t length = 0; at < symbol.size() && text::is_digit(symbol[at]);) {
    const char* name = std::from_chars(symbol.data() + at, symbol.data() + symbol.size(), length).ptr;
    at = static_cast<std::size_t>(name - symbol.data()) + std::min(length, symbol.size());
  }
  return (at < symbol.size() && symbol[at] == 'L') || text::contains(symbol, "_GLOBAL__N_");
}

// C libraries give one function several names on purpose: free and cfree, malloc and __libc_malloc.
bool is_own_function(const Symbol& symbol) {
  const std::string_view name = symbol.name;
  return name.starts_with("_Z") || name.starts_with("_R") ||
         !(symbol.may_be_alias || name.starts_with('_') || text::contains(name, "@"));
}

}  // namespace

Symbols::Symbols(const ElfFile& file, const ElfFile* debug_file) : file_(file) {
  add_table(file, ".dynsym");
  add_table(debug_file != nullptr && file.find_section(".symtab") == nullptr ? *debug_file : file, ".symtab");
  std::sort(symbols_.begin(), symbols_.end(), [](const Symbol& a, const Symbol& b) {
    return std::tie(a.begin, a.rank) < std::tie(b.begin, b.rank);
  });
  for (std::size_t index = 1; index < symbols_.size(); ++index) {
    const Symbol& symbol = symbols_[index];
    if (symbol.begin == symbols_[index - 1].begin && is_own_function(symbol)) other_names_.push_back(symbol);
  }
  symbols_.erase(std::unique(symbols_.begin(), symbols_.end(),
                             [](const Symbol& a, const Symbol& b) { return a.begin == b.begin; }),
                 symbols_.end());
}

void Symbols::add_table(const ElfFile& file, std::string_view section_name) {
  Elf_Scn* section = file.find_section(section_name);
  GElf_Shdr header;
  if (gelf_getshdr(section, &header) == nullptr) return;
  Elf_Data* data = elf_getdata(section, nullptr);
  // Local symbols follow the name of their file.
  const char* source_file = nullptr;
  GElf_Sym symbol;
  for (int index = 0; gelf_getsym(data, index, &symbol) != nullptr; ++index) {
    const int type = GELF_ST_TYPE(symbol.st_info);
    if (type == STT_FILE) source_file = elf_strptr(file.handle(), header.sh_link, symbol.st_name);
    if ((type != STT_FUNC && type != STT_GNU_IFUNC) || symbol.st_shndx == SHN_UNDEF || symbol.st_size == 0)
      continue;
    const char* name = elf_strptr(file.handle(), header.sh_link, symbol.st_name);
    if (name == nullptr || *name == '\0') continue;
    // malloc rather than __libc_malloc, and free rather than cfree.
    const std::size_t rank = 1024 * std::strspn(name, "_") + ::strnlen(name, 32);
    symbols_.push_back({symbol.st_value, static_cast<std::uint32_t>(symbol.st_size),
                        static_cast<std::uint32_t>(rank), name,
                        GELF_ST_BIND(symbol.st_info) == STB_LOCAL ? source_file : nullptr,
                        section_name == ".dynsym" || GELF_ST_BIND(symbol.st_info) == STB_WEAK});
  }
}

const Symbol* Symbols::find(std::uint64_t address) const { return find_holder(symbols_, address); }

std::string Symbols::name_of(const Symbol& symbol) const {
  std::set<std::string> names;
  if (is_own_function(symbol)) names.insert(demangle(symbol.name));
  auto other = std::partition_point(other_names_.begin(), other_names_.end(),
                                    [&](const Symbol& each) { return each.begin < symbol.begin; });
  for (; other != other_names_.end() && other->begin == symbol.begin; ++other)
    names.insert(demangle(other->name));
  // The parts that a compiler splits off two functions, and a destructor's variants, have one name by now.
  if (names.size() < 2) return demangle(symbol.name);
  return *names.begin() + " [folded with " + *std::next(names.begin()) +
         (names.size() > 2 ? " and " + std::to_string(names.size() - 2) + " more]" : "]");
}

const char* Symbols::local_file_of(const Symbol& symbol) const {
  if (symbol.file == nullptr || *symbol.file == '\0') return nullptr;
  // The compiler's copies of a global function, such as f.cold, are local symbols too.
  const std::string_view name = symbol.name;
  // The name of Rust's file is that of a unit of compilation, with a hash in it.
  if (is_rust_symbol(name)) return nullptr;
  if (name.starts_with("_Z")) return is_mangled_as_local(name) ? symbol.file : nullptr;
  const std::string_view original = name.substr(0, name.find('.'));
  const auto is_global_original = [&](const Symbol& other) {
    return (other.file == nullptr || *other.file == '\0') && other.name == original;
  };
  return original != name && std::any_of(symbols_.begin(), symbols_.end(), is_global_original) ? nullptr
                                                                                               : symbol.file;
}

Symbols::Range Symbols::find_range(std::uint64_t address) {
  if (const Symbol* symbol = find(address)) return {symbol->begin, symbol->size};
  if (!unwind_ranges_) unwind_ranges_ = read_unwind_ranges();
  const Range* range = find_holder(*unwind_ranges_, address);
  return range != nullptr ? *range : Range{address, 0};
}

std::vector<Symbols::Range> Symbols::read_unwind_ranges() const {
  std::vector<Range> ranges;
  Elf_Scn* section = file_.find_section(".eh_frame");
  Elf_Data* data = elf_rawdata(section, nullptr);
  GElf_Shdr header;
  if (data == nullptr || gelf_getshdr(section, &header) == nullptr) return ranges;
  const auto* ident = reinterpret_cast<const unsigned char*>(elf_getident(file_.handle(), nullptr));
  Dwarf_CFI_Entry entry;
  for (Dwarf_Off offset = 0; dwarf_next_cfi(ident, data, true, offset, &offset, &entry) == 0;) {
    // Compilers encode a function's range as a 32-bit distance from this field, and a 32-bit size.
    std::array<std::int32_t, 2> fields;
    if (dwarf_cfi_cie_p(&entry) ||
        entry.fde.end - entry.fde.start < static_cast<std::ptrdiff_t>(sizeof fields))
      continue;
    std::memcpy(fields.data(), entry.fde.start, sizeof fields);
    const std::uint64_t field_address =
        header.sh_addr + (entry.fde.start - static_cast<const std::uint8_t*>(data->d_buf));
    ranges.push_back({field_address + fields[0], static_cast<std::uint32_t>(fields[1])});
  }
  std::sort(ranges.begin(), ranges.end(), [](const Range& a, const Range& b) { return a.begin < b.begin; });
  return ranges;
}

}  // namespace joules::symbols

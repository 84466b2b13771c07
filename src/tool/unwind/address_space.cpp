#include "unwind/address_space.hpp"

#include <algorithm>
#include <utility>

#include "text/strings.hpp"
#include "unwind/process_image.hpp"

namespace joules::unwind {
namespace {

constexpr std::string_view deleted_mark = " (deleted)";

void map_over(AddressSpace& space, const Region& region) {
  const auto first = std::partition_point(space.begin(), space.end(),
                                          [&](const Region& old) { return old.end <= region.begin; });
  const auto last =
      std::partition_point(first, space.end(), [&](const Region& old) { return old.begin < region.end; });
  AddressSpace parts;
  if (first != last && first->begin < region.begin) parts.emplace_back(*first).end = region.begin;
  parts.push_back(region);
  if (first != last && (last - 1)->end > region.end) parts.emplace_back(*(last - 1)).begin = region.end;
  space.insert(space.erase(first, last), parts.begin(), parts.end());
}

// Mappings that are read anew may name a file that was opened before it was deleted.
bool is_known(const AddressSpace& space, const Region& region) {
  const Region* old = find_region(space, region.begin);
  return old != nullptr && old->end >= region.end && old->to_offset == region.to_offset &&
         old->file->module() != nullptr && old->file->mapping().inode == region.file->mapping().inode &&
         old->file->name() == region.file->name();
}

}  // namespace

const Region* find_region(const AddressSpace& space, std::uint64_t address) {
  const auto region = std::partition_point(space.begin(), space.end(),
                                           [&](const Region& each) { return each.end <= address; });
  return region != space.end() && region->begin <= address ? &*region : nullptr;
}

MappedFile::MappedFile(sample::Mapping mapping, std::shared_ptr<ProcessImage> image,
                       std::shared_ptr<const MappedFile> program)
    : mapping_(std::move(mapping)),
      image_(std::move(image)),
      program_(std::move(program)),
      may_be_generated_(
          mapping_.inode == 0
              ? !text::starts_with_any(mapping_.path, {"[vdso", "[vsyscall", "[uprobes"})
              : text::starts_with_any(mapping_.path, {"/memfd:", "/dev/zero", "/anon_hugepage", "/SYSV"})) {}

bool MappedFile::is_deleted() const { return mapping_.path.ends_with(deleted_mark); }

std::string MappedFile::name() const {
  if (mapping_.inode == 0 && mapping_.path != "[vdso]") return "";
  return mapping_.path.substr(0, mapping_.path.size() - (is_deleted() ? deleted_mark.size() : 0));
}

std::shared_ptr<MappedFile> AddressSpaces::apply(sample::Mapping mapping) {
  if (mapping.begin >= mapping.end) return nullptr;
  Space& space = spaces_[mapping.pid];
  Region region{mapping.begin, mapping.end, mapping.file_offset - mapping.begin};
  if (!space.image) space.image = std::make_shared<ProcessImage>(mapping.pid, nullptr);
  region.file = std::make_shared<MappedFile>(std::move(mapping), space.image, space.program);
  if (!space.program && region.file->mapping().inode != 0) space.program = region.file;
  if (region.file->is_deleted() && is_known(*space.regions, region)) return nullptr;
  if (std::exchange(space.is_lent, false)) space.regions = std::make_shared<AddressSpace>(*space.regions);
  map_over(*space.regions, region);
  return region.file;
}

void AddressSpaces::apply(const sample::Fork& fork) {
  Space inherited;
  if (const auto parent = spaces_.find(fork.parent_pid); parent != spaces_.end()) {
    parent->second.is_lent = true;
    inherited = parent->second;
  }
  // The child goes on generating code in the memory that it inherits, and names that in files of its own.
  const auto is_generated = [](const Region& region) {
    return region.file->may_be_generated() && region.file->mapping().inode == 0;
  };
  const bool inherits_code = std::any_of(inherited.regions->begin(), inherited.regions->end(), is_generated);
  inherited.image = std::make_shared<ProcessImage>(fork.pid, inherits_code ? inherited.image : nullptr);
  if (inherits_code) {
    inherited.regions = std::make_shared<AddressSpace>(*inherited.regions);
    for (Region& region : *inherited.regions) {
      if (is_generated(region))
        region.file =
            std::make_shared<MappedFile>(region.file->mapping(), inherited.image, inherited.program);
    }
  }
  spaces_[fork.pid] = std::move(inherited);
}

void AddressSpaces::apply(const sample::ImageEnd& end) {
  const auto space = spaces_.extract(end.pid);
  if (space && space.mapped().image) space.mapped().image->end();
}

std::shared_ptr<const AddressSpace> AddressSpaces::of(int pid) {
  const auto space = spaces_.find(pid);
  if (space == spaces_.end()) return std::make_shared<AddressSpace>();
  space->second.is_lent = true;
  return space->second.regions;
}

std::vector<int> AddressSpaces::process_ids() const {
  std::vector<int> ids;
  ids.reserve(spaces_.size());
  for (const auto& [pid, space] : spaces_) ids.push_back(pid);
  return ids;
}

}  // namespace joules::unwind

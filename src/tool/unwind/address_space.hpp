#pragma once

#include <atomic>
#include <memory>
#include <unordered_map>
#include <vector>

#include "sample/event.hpp"

namespace joules::unwind {

class Module;
class ProcessImage;

/// A mapping, and the module behind it once FileOpener has found that. Any thread may ask for it.
class MappedFile {
 public:
  MappedFile(sample::Mapping mapping, std::shared_ptr<ProcessImage> image,
             std::shared_ptr<const MappedFile> program);

  /// That of the process which mapped it.
  const std::shared_ptr<ProcessImage>& image() const { return image_; }
  /// The first file of that process; null if this is it.
  const MappedFile* program() const { return program_.get(); }
  const sample::Mapping& mapping() const { return mapping_; }
  /// The path, without the kernel's remark on a deleted file. Empty for memory without a file.
  std::string name() const;
  bool is_deleted() const;
  /// It is memory that a program can write code into. That may hold a whole ELF file instead.
  bool may_be_generated() const { return may_be_generated_; }

  /// Null until bind(), which is called at most once.
  Module* module() const { return module_.load(std::memory_order_acquire); }
  void bind(std::shared_ptr<Module> module) {
    owner_ = std::move(module);
    module_.store(owner_.get(), std::memory_order_release);
  }

 private:
  sample::Mapping mapping_;
  std::shared_ptr<ProcessImage> image_;
  std::shared_ptr<const MappedFile> program_;
  bool may_be_generated_;
  std::shared_ptr<Module> owner_;
  std::atomic<Module*> module_ = nullptr;
};

struct Region {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  /// Added to an address, it gives the offset in the file.
  std::uint64_t to_offset = 0;
  std::shared_ptr<MappedFile> file;
};

/// A process's code at one moment, in the order of addresses.
using AddressSpace = std::vector<Region>;

/// Null if the address is in none.
const Region* find_region(const AddressSpace& space, std::uint64_t address);

/// Follows the mappings of all sampled processes. It never touches a file.
class AddressSpaces {
 public:
  /// Null for a mapping that changes nothing.
  std::shared_ptr<MappedFile> apply(sample::Mapping mapping);
  void apply(const sample::Fork& fork);
  void apply(const sample::ImageEnd& end);

  /// Later events do not change the result. It is empty for an unknown process.
  std::shared_ptr<const AddressSpace> of(int pid);
  /// The processes that were not seen to end.
  std::vector<int> process_ids() const;

 private:
  struct Space {
    std::shared_ptr<AddressSpace> regions = std::make_shared<AddressSpace>();
    /// It is then copied before it is changed.
    bool is_lent = false;
    std::shared_ptr<ProcessImage> image;
    std::shared_ptr<const MappedFile> program;
  };

  std::unordered_map<int, Space> spaces_;
};

}  // namespace joules::unwind

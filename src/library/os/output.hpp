// Writing files. Every failure throws joules::Error, naming the path, the cause and the fix.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "os/file.hpp"

namespace joules::os {

enum class Stream { out, error };
/// Prints at once, so that a Windows console shows UTF-8 whatever its code page. It never throws Error.
void print(Stream stream, std::string_view text);

/// Who owns a file that is made under sudo. A file that is replaced keeps its owner.
enum class Owner { caller, system };

/// Replaces the file in one step, so that a reader or a failure never leaves half of it.
/// A device or a pipe, such as /dev/stdout, is written in place.
void replace_file(const std::string& path, std::string_view content, Owner owner = Owner::caller);
/// The same for content that is too large to hold: `produce` writes it piece by piece.
using WritePiece = std::function<void(std::string_view)>;
void replace_file(const std::string& path, const std::function<void(const WritePiece&)>& produce,
                  Owner owner = Owner::caller);

/// Throws what replace_file would, without touching the file: call it before work that takes long.
void check_replaceable(const std::string& path);

void make_directories(const std::string& path, Owner owner = Owner::caller);

/// A file that grows, written without buffering.
class OutputFile {
 public:
  enum class Existing { truncate, append };
  explicit OutputFile(std::string path, Existing existing = Existing::truncate);
  void write(std::string_view content);
  int descriptor() const { return file_.descriptor(); }
  /// This also counts the part of a write that then failed.
  std::uint64_t size_bytes() const { return file_.status().size_bytes; }

 private:
  std::string path_;
  File file_;
};

/// An empty private file that is removed with this object.
class TemporaryFile {
 public:
  TemporaryFile();
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile();
  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace joules::os

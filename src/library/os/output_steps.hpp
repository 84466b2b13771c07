// The system's part in writing files. Functions return 0 or an errno.
#pragma once

#include <string>
#include <string_view>

#include "os/output.hpp"

namespace joules::os::steps {

/// Fails with EEXIST if there is a file of that name.
File create_new(const std::string& path, Owner owner);
File open_for_writing(const std::string& path, OutputFile::Existing existing);
File duplicate(Stream stream);
int write_all(const File& file, std::string_view content);

struct Target {
  /// The errno that says why the file cannot be written.
  int error = 0;
  /// Renaming onto a link, a device or a pipe would replace it, and a closed folder admits no draft.
  bool must_write_in_place = false;
};
Target examine(const std::string& path, const std::string& folder);
/// Gives a draft the permissions of the file that it will replace, if there is one.
void copy_permissions(const std::string& path, const File& draft);

int rename(const std::string& from, const std::string& to);
void remove(const std::string& path);
int make_directory(const std::string& path, Owner owner);
/// Makes an empty file that only this user can read, and sets `path`, also on failure.
int make_temporary(std::string& path);

}  // namespace joules::os::steps

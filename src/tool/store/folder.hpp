#pragma once

namespace joules::store {

/// Which CSV files a profile's folder gets, besides total/methods.
struct FolderContents {
  struct Runtime {
    bool enabled = true;
    /// Otherwise each second gets a file of its own.
    bool overwrite = true;
  };

  Runtime runtime_methods;
  Runtime runtime_call_trees;
  bool call_trees = true;
  bool evolution = true;
};

}  // namespace joules::store

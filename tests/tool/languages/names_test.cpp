// The entries and symbols here are as the runtimes and compilers write them, unless a test says otherwise.
#include <gmock/gmock.h>

#include <fstream>
#include <random>

#include "os/output.hpp"
#include "symbols/application.hpp"
#include "symbols/code_files.hpp"
#include "symbols/demangle.hpp"
#include "symbols/generated_name.hpp"
#include "text/cpp_name.hpp"

namespace {

using namespace joules::symbols;
using Format = CodeFileReader::Format;

TEST(GeneratedNames, EachRuntimesEntriesBecomeWhatTheProgrammerWrote) {
  const std::vector<std::tuple<const char*, const char*, const char*, bool>> cases = {
      {"py::A.f:/home/me/a b:c.py", "A.f", "/home/me/a b:c.py", true},
      {"py::dumps:/usr/lib/python3.12/json/__init__.py", "dumps", "/usr/lib/python3.12/json/__init__.py",
       false},
      {"py::f:/v/lib/python3.12/site-packages/p.py", "f", "/v/lib/python3.12/site-packages/p.py", true},
      {"py::<lambda>:<string>", "<lambda>", "<string>", false},
      {"py::_load:<frozen importlib._bootstrap>", "_load", "<frozen importlib._bootstrap>", false},
      {"JS:*hot /my app/n.js:2:13", "hot", "/my app/n.js", true},
      {"JS:o+hot file:///n.mjs:2:13", "hot", "/n.mjs", true},
      {"LazyCompile:~get size /n.js:2:13", "get size", "/n.js", true},
      {"JS:~open /n.js:2:13", "open", "/n.js", true},
      {"JS:^ /n.js:3:132", "{anonymous at line 3}", "/n.js", true},
      {"Eval:~ /n.js:1:1", "{top level}", "/n.js", true},
      {"JS:*resolve node:path:1217:10", "resolve", "node:path", false},
      {"RegExp:c+", "RegExp:c+", "", false},
      {"long com.example.Hot.hot(int, java.lang.String[])", "com.example.Hot.hot", "", true},
      {"void Hot$Inner.<init>()", "Hot$Inner.<init>", "", true},
      {"void a.B$$Lambda$14/0x0000000800c01000.run()", "a.B$$Lambda.run", "", true},
      {"java.lang.Object java.util.HashMap.get(java.lang.Object)", "java.util.HashMap.get", "", false},
      {"StubRoutines (1)", "StubRoutines (1)", "", false},
      {"int64 [hot] Example.Hot::Spin(int32)[OptimizedTier1OSR]", "Example.Hot.Spin", "", true},
      {"instance void [System.Private.CoreLib] System.Object::Finalize()[QuickJitted]",
       "System.Object.Finalize", "", false},
      {"any other JIT's \x1b[2J", "any other JIT's \\x1b[2J", "", true}};
  for (const auto& [entry, name, file, is_application] : cases) {
    const GeneratedName parsed = parse_generated_name(entry, false);
    EXPECT_EQ(std::tuple(parsed.name, parsed.file, parsed.is_application),
              std::tuple(name, file, is_application))
        << entry;
  }
  EXPECT_FALSE(parse_generated_name("I2C/C2I adapters", true).is_application);
}

TEST(Demangling, RustLosesItsHashesAndFortranItsMarks) {
  for (const auto& [symbol, name] : std::map<std::string, std::string>{
           {"_ZN1r1m4work17h24c3ee909d3262bfE", "r::m::work"},
           {"_ZN1r1m4work17h24c3ee909d3262bfE.llvm.123", "r::m::work"},
           {"_RNvNtCs6GmmlP4bgsG_1r1m4work", "r::m::work"},
           {"_ZN32_$LT$r..cold..S$u20$as$u20$T$GT$1f17h24c3ee909d3262bfE", "<r::cold::S as T>::f"},
           {"_ZN4core4workEv", "core::work()"},
           {"__solver_MOD_hot", "solver::hot"},
           {"__solver_MOD_hot.constprop.0", "solver::hot"},
           {"_QMheatPstep", "heat::step"},
           {"_QMheatFstepPinner", "heat::step::inner"},
           {"_QQmain", "_QQmain"},
           {"__libc_malloc", "__libc_malloc"}})
    EXPECT_EQ(demangle(symbol), name);
}

TEST(Application, RuntimesAreLeftOutAndTheirNamesakesAreNot) {
  for (const char* name :
       {"core::ptr::drop_in_place<r::S>", "<alloc::vec::Vec<r::S> as core::ops::Drop>::drop",
        "<&T as core::fmt::Debug>::fmt", "<&r::S as core::fmt::Debug>::fmt",
        "<core::iter::Map<<I as r::T>::A, fn() -> u8> as core::X>::f"})
    EXPECT_TRUE(is_rust_runtime(name)) << name;
  for (const char* name : {"corelib::f", "<r::S<T> as core::fmt::Display>::fmt", "<i32 as r::Trait>::f",
                           "<&mut r::M as core::ops::arith::Mul>::mul", "<dyn r::Trait>::f"})
    EXPECT_FALSE(is_rust_runtime(name)) << name;
  for (const char* name :
       {"runtime.mallocgc", "net/http.(*conn).serve", "memeqbody", "type:.eq.main.T", "slices.Sort[a/b.T]"})
    EXPECT_TRUE(is_go_runtime(name)) << name;
  for (const char* name : {"main.(*T).M", "solver/grid.Step", "go.uber.org/zap.New", "main.F[go.shape.int]"})
    EXPECT_FALSE(is_go_runtime(name)) << name;
  const char* python = "/opt/env/bin/python3.12";
  for (const char* path : {"/home/me/build/lib/libsolver.so", "/opt/env/library/libompl.so",
                           "/opt/env/lib/python3.12/site-packages/a/b.cpython-312-x86_64-linux-gnu.so"})
    EXPECT_TRUE(is_users_library(path, python)) << path;
  for (const char* path :
       {"/base/lib/python3.12/lib-dynload/_json.cpython-312-x86_64-linux-gnu.so", "/usr/lib/libz.so.1",
        "/opt/env/lib/python3.12/site-packages/numpy.libs/libopenblas.so", "/apps/gcc/lib64/libstdc++.so.6"})
    EXPECT_FALSE(is_users_library(path, python)) << path;
}

TEST(Differences, ARegionThatMovesToAnotherLineIsTheSame) {
  EXPECT_EQ(joules::text::without_lambda_numbers("f()::{lambda at line 2}::{OpenMP region at line 8}"),
            "f()::{lambda}::{OpenMP region}");
}

TEST(ShortNames, BracketsOfPythonAndRustAreNoTemplates) {
  EXPECT_EQ(joules::text::short_name("<module> [<string>]", 30), "<module> [<string>]");
  EXPECT_EQ(joules::text::short_name("<r::S<alloc::string::String> as r::T>::f", 30), "<r::S<…> as r::T>::f");
}

class CodeFile : public testing::Test {
 protected:
  void append(std::string_view bytes) const { std::ofstream(file_.path(), std::ios::app) << bytes; }
  void rewrite(std::string_view bytes) const { std::ofstream(file_.path()) << bytes; }
  joules::os::File open() const { return joules::os::File::open(file_.path()); }
  std::string name_at(std::uint64_t address, std::int64_t time_ns = 1000) {
    reader.read(open(), 100);
    reader.map().advance(time_ns);
    const CodeMap::Code* code = reader.map().find(address);
    return code != nullptr ? *code->name : "";
  }
  static std::string words(std::vector<std::uint64_t> values) {
    return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof values[0]};
  }
  static std::string record(std::uint64_t kind, std::uint64_t time_ns, const std::string& body) {
    return words({kind | (16 + body.size()) << 32U, time_ns}) + body;
  }

  CodeFileReader reader{Format::perf_map};

 private:
  joules::os::TemporaryFile file_;
};

TEST_F(CodeFile, AMapIsReadAsItGrowsAndAnewWhenItIsRewritten) {
  append(
      "0x0000000000001000 0x0000000000000100 a b\r\nnonsense\n\nffffffffffffffff 10 wraps\n2000 10 unfini");
  EXPECT_EQ(name_at(0x10ff), "a b");
  EXPECT_EQ(name_at(0x1100) + name_at(0x2000) + name_at(1), "");
  append("shed\n3000 10 " + std::string(200'000, 'x') + "4000 10 y\n1040 10 inner\n");
  EXPECT_EQ(name_at(0x2000), "unfinished");
  EXPECT_EQ(name_at(0x3000).size(), CodeMap::longest_name_bytes);
  EXPECT_EQ(name_at(0x103f) + name_at(0x1040) + name_at(0x1050) + name_at(0x4000), "a binnera b");
  rewrite("5000 10 first\n6000 10 " + std::string(300'000, 'z') + "\n");
  EXPECT_EQ(name_at(0x5000) + name_at(0x1000), "first");
}

TEST_F(CodeFile, WhatAnEarlierProcessLeftIsSkippedEvenIfTheNextAppendsToIt) {
  append("1000 10 old\n");
  reader.skip(open());
  append("2000 10 new\n");
  EXPECT_EQ(name_at(0x1000) + name_at(0x2000), "new");
}

TEST_F(CodeFile, AJitdumpsRecordsTakeEffectAtTheirTimesHoweverTheyArrive) {
  reader = CodeFileReader(Format::jitdump);
  const auto load = [](std::uint64_t time_ns, const std::string& name) {
    return record(0, time_ns, words({0, 0x1000, 0x1000, 16, 0}) + name + std::string(70'001, '\0'));
  };
  const std::string dump = words({0x14A695444, 40, 0, 0, 0}) + load(10, "first") +
                           record(4, 20, "unwinding") + load(20, "second") +
                           record(1, 30, words({0, 0x2000, 0x1000, 0x2000, 16, 0}));
  std::mt19937 random(1);
  for (std::size_t at = 0, size = 0; at < dump.size(); at += size) {
    append(std::string_view(dump).substr(at, size = 1 + random() % (at < 200 ? 30 : 30'000)));
    EXPECT_EQ(name_at(0x1000, 9), "");
  }
  EXPECT_EQ(name_at(0x1000, 19), "first");
  EXPECT_EQ(name_at(0x1000, 29), "second");
  EXPECT_EQ(name_at(0x1000, 30) + "," + name_at(0x2000, 30), ",second");
  append(words({0, 0}));
  EXPECT_EQ(name_at(0x2000), "second");
  EXPECT_THAT(reader.fault(), testing::StartsWith("is damaged at byte"));
}

TEST(CodeMap, PastItsLimitAnEntryLosesItsNameAndStillEndsTheOneBefore) {
  CodeMap map;
  map.add(1, 1, "small", 0);
  const std::string name(CodeMap::longest_name_bytes, 'x');
  for (std::uint64_t begin = 16; begin < 40'000; ++begin) map.add(begin, 1, name, 0);
  map.add(1, 1, name, 0);
  map.advance(0);
  EXPECT_TRUE(map.has_overflowed());
  EXPECT_NE(map.find(16), nullptr);
  EXPECT_EQ(map.find(1), nullptr);
}

}  // namespace

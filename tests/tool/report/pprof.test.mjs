import assert from "node:assert/strict";
import { test } from "node:test";
import { planted, report, run } from "./support.mjs";

const pprof = (...args) => run("go", "tool", "pprof", "-symbolize=none", ...args);

test("pprof has the total, each function and each line", () => {
  const path = report(planted("plain"), "plain.pb.gz");
  const top = pprof("-top", path);
  assert.match(top, /Type: energy[\s\S]* of 55000000uJ total/);
  assert.match(top, /10000000uJ .* 15000000uJ .* app::parse\n/);
  assert.match(pprof("-top", "-lines", path), /40000000uJ .* app::solve \/src\/a.cpp:30\n/);
  assert.match(pprof("-top", "-sample_index=samples", path), / of 2000 total/);
});

test("pprof keeps awkward names apart", () => {
  const top = pprof("-top", report(planted("awkward"), "awkward.pb.gz"));
  assert.match(top, / of 12000000uJ total/);
  for (const name of ["</script><script>", "semi;colon", "line\\nbreak", "g(char**)"])
    assert.ok(top.includes(name), name);
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { planted, recorded, report, run } from "./support.mjs";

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

test("pprof has a label for each thread, and each call on its own line", () => {
  const threads = report(recorded("threads", "threads", "0.2"), "threads.pb.gz");
  assert.match(pprof("-tags", threads), /thread: Total[\s\S]*: hungry[\s\S]*: frugal/);
  const lines = pprof("-top", "-cum", "-lines", report(recorded("lines", "lines"), "lines.pb.gz"));
  const shares = [...lines.matchAll(/([\d.]+)% +caller\(\) /g)].map((row) => Math.round(row[1] / 25));
  assert.deepEqual(shares, [3, 1]);
});

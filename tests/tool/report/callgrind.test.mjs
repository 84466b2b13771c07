import assert from "node:assert/strict";
import { test } from "node:test";
import { planted, recorded, report, run } from "./support.mjs";

const annotate = (...args) => run("callgrind_annotate", "--auto=no", "--threshold=100", "--show=uJ", ...args);
const functionRows = (table) => [...table.matchAll(/^ *([\d,]+) \(.*?\) +\/.*$/gm)];

test("callgrind_annotate has the total, and counts recursion once", () => {
  const path = report(planted("plain"), "plain.callgrind");
  assert.match(annotate(path), /55,000,000 .* PROGRAM TOTALS[\s\S]*10,000,000 .*:app::parse\n/);
  assert.match(
    annotate("--inclusive=yes", path),
    /55,000,000 .*:main\n40,000,000 .*:app::solve\n15,000,000 .*:app::parse\n/,
  );
});

test("callgrind_annotate keeps awkward names apart, and they add up", () => {
  const rows = functionRows(annotate(report(planted("awkward"), "awkward.callgrind")));
  assert.equal(rows.length, 12);
  assert.equal(
    rows.reduce((sum, row) => sum + Number(row[1].replaceAll(",", "")), 0),
    12_000_000,
  );
});

test("callgrind_annotate has each call on its own line", () => {
  const source = run(
    "callgrind_annotate",
    "--inclusive=yes",
    "--show=uJ",
    report(recorded("lines", "lines"), "lines.callgrind"),
  );
  const shares = [...source.matchAll(/the (?:dear|cheap) call\n *[\d,]+ \( *([\d.]+)%\) +=> .*helper/g)];
  assert.deepEqual(
    shares.map((row) => Math.round(row[1] / 25)),
    [3, 1],
  );
});

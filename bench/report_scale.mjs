// The cost of a page for g++, and a page of 100,000 distinct stacks in Chromium: node bench/report_scale.mjs
// Exits with 1 if it misses a target.
import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  built,
  folder,
  launchBrowser,
  painted,
  planted,
  report,
  run,
  visit,
} from "../tests/tool/report/support.mjs";

const ROUNDS = 5;
const milliseconds = new Map();

async function time(step, action) {
  const start = performance.now();
  const result = await action();
  milliseconds.set(step, [...(milliseconds.get(step) ?? []), performance.now() - start]);
  return result;
}

writeFileSync(join(folder, "a.cpp"), '#include <regex>\nstd::regex pattern("a+");\n');
run(built("joules"), "profile", "-o", "compiler", "--", "g++", "-O2", "-c", "a.cpp");
for (let round = 0; round < ROUNDS; round++)
  await time("write the page of g++", () => report("compiler", "g.html"));

const profile = planted("large");
const path = await time("write the page", () => report(profile, "large.html"));
const { browser, page: tab } = await launchBrowser();
for (let round = 0; round < ROUNDS; round++) {
  await visit(tab, path, async (page) => {
    await page.waitForSelector(".status code");
    await painted(page);
    milliseconds.set("open", [
      ...(milliseconds.get("open") ?? []),
      await page.evaluate(() => performance.now()),
    ]);
    const steps = {
      zoom: () => page.click("canvas", { position: { x: 600, y: 54 } }),
      search: () => page.fill("input", "stage_1"),
      "select a span": () => page.press("#power .chart", "Shift+End"),
      sort: () => page.click("#functions th:nth-child(5) button"),
      "switch to all": () => page.click(".toggle button:last-child"),
    };
    for (const [step, action] of Object.entries(steps))
      await time(step, () => action().then(() => painted(page)));
  });
}
await browser.close();

const megabytes = statSync(path).size / 1e6;
let isMet = megabytes < 10;
console.log(`| Step | Median | Target |\n|---|---|---|\n| file | ${megabytes.toFixed(1)} MB | 10 MB |`);
for (const [step, times] of milliseconds) {
  const median = times.sort((a, b) => a - b)[times.length >> 1];
  const target = { "write the page of g++": 100, "write the page": Infinity, open: 2000 }[step] ?? 500;
  isMet &&= median <= target;
  console.log(`| ${step} | ${median.toFixed(0)} ms | ${Number.isFinite(target) ? `${target} ms` : ""} |`);
}
process.exitCode = isMet ? 0 : 1;

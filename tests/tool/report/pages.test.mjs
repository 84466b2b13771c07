// planted_profile.cpp says what the numbers must be.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  colourAt,
  column,
  drag,
  frameAt,
  hovered,
  open,
  overflowPx,
  press,
  text,
  tidy,
  visitAsIs,
} from "./reader.mjs";
import { built, folder, planted, recorded, report, run } from "./support.mjs";

const plain = report(planted("plain"), "plain.html");

test("the headline, the functions and the lines have the planted energy", () =>
  open(plain, async (page) => {
    assert.match(
      await text(page, "#headline"),
      /^Program 55.00 J ± [\d.]+ m?J, a share of measured energy .* program 55.00 J 100.0 %/,
    );
    assert.deepEqual(await column(page, "functions", 7), ["0 J", "40.00 J", "15.00 J"]);
    assert.deepEqual(await column(page, "lines", 3), ["40.00 J", "15.00 J"]);
    await press(page, "all");
    assert.deepEqual(await column(page, "functions", 1), ["main", "app::solve", "app::parse", "std::read"]);
    assert.deepEqual(await column(page, "functions", 2), ["55.00 J", "40.00 J", "15.00 J", "5.000 J"]);
    assert.deepEqual(await column(page, "functions", 5), ["27.50 W", "40.00 W", "15.00 W", "10.00 W"]);
    assert.deepEqual(await column(page, "functions", 7), ["0 J", "40.00 J", "10.00 J", "5.000 J"]);
    assert.deepEqual(await column(page, "lines", 1), ["a.cpp:30", "a.cpp:20", "a.cpp:30"]);
    await page.locator("#functions").getByRole("button", { name: "app::parse" }).click();
    assert.match(await text(page, "#details"), /Callers main 15.00 J Callees std::read 5.000 J$/);
    await page.waitForSelector("#details .area");
  }));

test("a click zooms, and hungry code is darker", () =>
  open(plain, async (page) => {
    await press(page, "all");
    assert.match(await hovered(page, 0.9, 2), /^app::solve 40.00 J \(72.7 %\)/);
    assert.ok((await colourAt(page, 0.9, 3))[1] < (await colourAt(page, 0.05, 3))[1] - 100);
    await page.click("canvas", await frameAt(page, 0.1, 2));
    assert.match(await hovered(page, 0.9, 2), /^app::parse 15.00 J/);
    assert.match(await hovered(page, 0.3, 3), /^std::read 5.000 J/);
    await press(page, "Reset zoom");
    assert.match(await hovered(page, 0.3, 3), /^app::solve/);
  }));

test("a search narrows the table, fades the rest and counts recursion once", () =>
  open(plain, async (page) => {
    await page.keyboard.press("/");
    await page.keyboard.type("SOLVE");
    assert.match(await text(page, ".toolbar"), /72.7 % matches/);
    assert.deepEqual(await column(page, "functions", 1), ["app::solve"]);
    assert.equal((await colourAt(page, 0.9, 2))[3], 255);
    assert.ok((await colourAt(page, 0.1, 2))[3] < 100);
  }));

test("a selected span narrows the rest", () =>
  open(plain, async (page) => {
    await press(page, "all");
    await drag(page, 0.4, 0.01);
    assert.deepEqual((await column(page, "functions", 1)).sort(), ["app::parse", "main", "std::read"]);
    const seconds = Number((await text(page, "#power .legend")).match(/^0 s to ([\d.]+) ms/)[1]) / 1000;
    assert.equal(
      await text(page, "#shown"),
      `${(5 + 20 * (seconds - 0.5)).toPrecision(4)} J in the selected span`,
    );
    assert.match(await hovered(page, 0.9, 2), /^app::parse/);
    await press(page, "Whole run");
    assert.equal(await text(page, "#shown"), "55.00 J in the whole run");
  }));

test("a heading sorts, and again reverses", () =>
  open(plain, async (page) => {
    await page.locator("#functions").getByRole("button", { name: "Self" }).click();
    assert.deepEqual(await column(page, "functions", 1), ["app::solve", "app::parse", "main"]);
    await page.locator("#functions [aria-sort=descending] button").click();
    assert.deepEqual(await column(page, "functions", 1), ["main", "app::parse", "app::solve"]);
  }));

test("the keyboard zooms and selects", () =>
  open(plain, async (page) => {
    await press(page, "all");
    await page.focus("canvas");
    for (const key of ["ArrowDown", "ArrowDown", "ArrowLeft", "Enter", "ArrowDown"])
      await page.keyboard.press(key);
    assert.match(await text(page, ".status"), /^std::read/);
    assert.match(await text(page, "#details h2"), /app::parse/);
    await page.keyboard.press("Escape");
    await page.focus("#power .chart");
    for (const key of ["End", "Shift+ArrowLeft"]) await page.keyboard.press(key);
    assert.equal(await text(page, "#shown"), "2.000 J in the selected span");
  }));

test("awkward names stay text, and a dark phone needs no sideways scrolling", () =>
  open(
    report(planted("awkward"), "awkward.html"),
    async (page) => {
      await page
        .locator("#functions")
        .getByRole("button", { name: /Show more/ })
        .click();
      const names = await page
        .locator("#functions .name")
        .evaluateAll((all) => all.map((name) => name.title));
      for (const name of [
        "</script><script>document.title='run'</script><img src=x>",
        "line\\nbreak",
        "bad��utf8",
      ])
        assert.ok(names.includes(name), name);
      assert.match(await page.title(), /^planted '<\/title><\/noscript><\/script>/);
      assert.equal(await page.locator("img").count(), 0);
      assert.equal(await overflowPx(page), 0);
      assert.equal(
        await page.evaluate(() => getComputedStyle(document.body).backgroundColor),
        "rgb(18, 20, 24)",
      );
    },
    { width: 360, height: 740, colorScheme: "dark" },
  ));

test("the SVG is well-formed, with awkward names as text", () =>
  visitAsIs(report(planted("awkward"), "awkward.svg"), async (page) => {
    const titles = await page.locator("g > title").allTextContents();
    assert.equal(titles.length, 14);
    assert.ok(titles.some((title) => title.startsWith("</script><script>")));
    assert.equal(await page.locator("parsererror, script, img").count(), 0);
  }));

test("time shares, missing energy and a cut profile say what they are", async () => {
  await open(report(planted("time"), "time.html"), async (page) => {
    assert.match(await text(page, "#flame .legend"), /time shares/);
  });
  await open(report(planted("unavailable"), "unavailable.html"), async (page) => {
    assert.match(await text(page, "#headline"), /^Program N\/A unavailable/);
    assert.doesNotMatch(await text(page, "main"), /\d [mµ]?J/);
    assert.match(await hovered(page, 0.9, 2), /^app::solve N\/A \(50.0 %\)/);
  });
  writeFileSync(join(folder, "cut.joules"), readFileSync(join(folder, "plain.joules")).subarray(0, -20));
  await open(report("cut.joules", "cut.html"), async (page) => {
    assert.match(await text(page, ".alerts"), /cut short/);
    assert.match(await text(page, "#headline"), /incomplete/);
  });
});

test("a function whose power is unresolved has no watts and no colour of its own", () =>
  open(report(planted("inseparable"), "inseparable.html"), async (page) => {
    assert.deepEqual(await column(page, "functions", 5), [
      "25.00 W",
      "40.00 W",
      "10.00 W",
      "time share",
      "time share",
    ]);
    assert.match(await hovered(page, 0.05, 3), /^app::left .* time share/);
    const [red, , blue] = await colourAt(page, 0.05, 3);
    assert.ok(blue > red);
    assert.match(await text(page, "#flame .legend"), /time share: power not resolved/);
    assert.match(await text(page, ".notices:not(.alerts)"), /vary the input/);
  }));

test("a difference colours what changed, and calls noise noise", () =>
  open(report(planted("changed"), "change.html", "--against", "plain.joules"), async (page) => {
    await press(page, "all");
    await press(page, "self");
    assert.deepEqual(await column(page, "functions", 4), ["−20.00 J", "−5.000 J", "+3.000 J", "+200.0 mJ"]);
    assert.deepEqual(await column(page, "functions", 6), [
      "less draws less",
      "less gone",
      "more new",
      "noise",
    ]);
    assert.match(await hovered(page, 0.05, 2), /^app::cache 0 J before · 3.000 J after · \+3.000 J: more/);
    assert.notDeepEqual(await colourAt(page, 0.05, 2), await colourAt(page, 0.9, 2));
    await press(page, "before");
    assert.match(await hovered(page, 0.05, 3), /^std::read 5.000 J before/);
  }));

test("GPU kernels have a flame graph, a table and a track, also in a difference", async () => {
  await open(report(planted("gpu-300"), "gpu.html"), async (page) => {
    assert.deepEqual(await column(page, "gpu-kernels", 1), ["<gemm>", "sum", "[gpu idle]"]);
    assert.deepEqual(await column(page, "gpu-kernels", 2), ["300.0 J", "50.00 J", "25.00 J"]);
    assert.deepEqual(await column(page, "gpu-kernels", 7), ["300.0 W", "100.0 W", "50.00 W"]);
    assert.match(
      await text(page, "#top-kernels li:first-child"),
      /^<gemm> launches: 7 80.0 % 300.0 J 300.0 W$/,
    );
    assert.match(await text(page, "#power .legend"), /GPU kernels 175.0 W/);
    const canvas = page.locator("#gpu-flame canvas");
    await canvas.hover({ position: { x: (await canvas.boundingBox()).width / 2, y: 3 * 22 + 10 } });
    assert.match(await text(page, "#gpu-flame .status"), /<gemm>.*300.0 J.*300.0 W · 1.000 s of GPU time/);
    assert.deepEqual(await column(page, "functions", 2), ["55.00 J", "40.00 J", "15.00 J"]);
  });
  await open(report(planted("gpu-200"), "gpu-change.html", "--against", "gpu-300.joules"), async (page) => {
    assert.deepEqual((await column(page, "gpu-kernels", 6)).sort(), ["less draws less", "noise", "noise"]);
    assert.match(
      await text(page, "#headline"),
      /^Change in the GPUs' energy −100.0 J less .* changed most <gemm>/,
    );
  });
});

test("a comparison shows each run", () => {
  const runs = (first) => Array.from({ length: 8 }, (_, i) => `1.0,${first + i}000000,\n`).join("");
  writeFileSync(join(folder, "old.csv"), `Time,package-0,\n${runs(100)}`);
  writeFileSync(join(folder, "new.csv"), `Time,package-0,\n${runs(50)}`);
  run(
    built("joules"),
    "compare",
    "--from",
    "old.csv",
    "new.csv",
    "-n",
    "old",
    "-n",
    "<b>new",
    "--export-json",
    "c.json",
  );
  return open(report("c.json", "comparison.html"), async (page) => {
    assert.match(await text(page, "#headline"), /^<b>new −48.3 % less/);
    const dots = await page.locator("#metric-total circle").allTextContents();
    assert.equal(dots.length, 16);
    assert.equal(tidy(dots[15]), "run 8: 57.00 J");
  });
});

test("a study's headline has the gate's outcome, and says why a saving does not pass", () => {
  const runs = (size, share, total) =>
    Array.from({ length: 8 }, (_, i) => `${size},1,${share + i / 100},${total + i / 100}\n`).join("");
  const header = "size,seconds,program_joules,package-0_joules\n";
  writeFileSync(join(folder, "base.csv"), header + runs("small", 10, 20) + runs("large", 50, 60));
  writeFileSync(join(folder, "head.csv"), header + runs("small", 1, 260) + runs("large", 51.5, 61.5));
  const flags = ["--within", "size", "--fail-above", "5%", "--export-json", "study.json"];
  run(built("joules"), "compare", "--from", "base.csv", "head.csv", ...flags);
  return open(report("study.json", "study.html"), async (page) => {
    assert.equal(await text(page, "h1"), "Gate undecided. Against base.csv, within size");
    const headline = await text(page, "#headline");
    assert.match(headline, /−89.7 % gate undecided .* \+3.0 % gate passed .* the machine uses 12.98 times/);
    assert.deepEqual(await page.locator("#metric-program > h3").allTextContents(), [
      "size = small",
      "size = large",
    ]);
  });
});

test("a run, a real profile's own page and a folder of JoularJX open", async () => {
  run(built("sim-shell"), `'${built("joules")}' run -o run -- sleep 0.3`);
  await open(report("run", "run.html"), async (page) => {
    assert.match(await text(page, "#power .legend"), /package-0 [\d.]+ W/);
    assert.equal(await page.locator("canvas").count(), 0);
  });
  run(built("sim-shell"), `'${built("joules")}' profile -o real -- '${built("sim-burn")}' 30 0.3`);
  await open(join(folder, run("sh", "-c", "ls real/*/report.html").trim()), async (page) => {
    assert.equal(
      (await text(page, "#shown")).split(" in ")[0],
      await text(page, ".figure:first-child strong"),
    );
  });
  for (const [below, name, rows] of [
    ["total/calltrees", "trees.csv", "A.main;A.work,7.5000\n"],
    ["evolution", "joularJX-7-A.work-evolution.csv", "1700000001,5.0000\n1700000002,2.5000\n"],
  ]) {
    mkdirSync(join(folder, "7-1700000000000/all", below), { recursive: true });
    writeFileSync(join(folder, "7-1700000000000/all", below, name), rows);
  }
  await open(report("7-1700000000000", "java.html"), async (page) => {
    assert.match(
      await text(page, "#details"),
      /^A.work total 7.500 J self 7.500 J .* over time .* Callers A.main 7.500 J/,
    );
    assert.match(await text(page, "#power .legend"), /^0 s to 3.000 s, mean: program 2.500 W/);
    assert.deepEqual(await column(page, "functions", 6), ["N/A", "N/A"]);
  });
});

test("a job's page has its nodes, its ranks and one flame graph", async () => {
  await open(report(planted("job-2"), "job.html"), async (page) => {
    assert.match(await text(page, "#headline"), /^Whole nodes 180.0 J measured The job's share 180.0 J/);
    assert.match(await text(page, "#nodes .legend"), /<b>one 30.00 W node2 60.00 W$/);
    assert.deepEqual(await column(page, "nodes", 3), ["120.0 J", "60.00 J"]);
    assert.deepEqual(await column(page, "ranks", 3), ["+33.3 %", "+33.3 %", "−33.3 %", "−33.3 %"]);
    assert.match(await hovered(page, 0.5, 2), /^solve 180.0 J/);
  });
  await open(report(planted("job-9"), "large-job.html"), async (page) => {
    assert.match(
      await text(page, "#nodes .legend"),
      /highest node 270.0 W median node 150.0 W lowest node 30.00 W$/,
    );
    assert.equal(await page.locator("#nodes .spark").count(), 8);
  });
});

test("threads have a table, but a lone process has none", async () => {
  await open(report(recorded("team", "threads", "0.2"), "team.html"), async (page) => {
    assert.deepEqual((await column(page, "threads", 1)).slice(0, 2), ["hungry", "frugal"]);
    assert.match(await text(page, "#largest"), /^Largest thread hungry/);
    assert.equal(await page.locator("#processes").count(), 0);
  });
});

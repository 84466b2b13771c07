// A reader gets from a page to the function to fix. In the `helper` scenes of planted_profile.cpp, app::solve
// (27 J at 45 W) and app::parse (18 J at 15 W) both work through app::dot.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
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
  texts,
  visitAsIs,
} from "./reader.mjs";
import { built, folder, isFirefox, planted, report, run } from "./support.mjs";

const helper = report(planted("helper"), "helper.html");
const LAPTOP = { width: 1280, height: 720 };
const PHONE = { width: 360, height: 740 };
// Where their frames are, as shares of the flame graph's width.
const [PARSE, SOLVE] = [0.1, 0.9];

const change = (scene, ...flags) =>
  report(planted(`helper-${scene}`), `${scene}.html`, "--against", "helper.joules", ...flags);
const pressIn = (page, card, name) => page.locator(card).getByRole("button", { name, exact: true }).click();
const row = (page, card, name) => text(page, `#${card} tbody tr:has(.name[title="${name}"])`);

function isOnScreen(page, selector) {
  return page.locator(selector).evaluate((node) => {
    const { top, left, bottom, right, width } = node.getBoundingClientRect();
    return width > 0 && top >= 0 && left >= 0 && bottom <= innerHeight + 1 && right <= innerWidth;
  });
}

function comparison(name, meansInJoules, ...flags) {
  const files = meansInJoules.map((mean, index) => {
    const runs = Array.from({ length: 8 }, (_, i) => `1,${mean + i / 10}\n`).join("");
    const file = `solver_with_a_long_name_and_the_blocking_factor_${index}.csv`;
    writeFileSync(join(folder, file), `seconds,package-0_joules\n${runs}`);
    return file;
  });
  // A gate that fails sets the exit status.
  run(
    "sh",
    "-c",
    '"$@" || [ $? = 1 ]',
    "sh",
    built("joules"),
    "compare",
    "--from",
    ...files,
    ...flags,
    "--export-json",
    `${name}.json`,
  );
  return report(`${name}.json`, `${name}.html`);
}

test("the first screen names the hungry function and the slow one, and not their helper", async () => {
  for (const screen of [LAPTOP, PHONE])
    await open(
      helper,
      async (page) => {
        const [first, second, ...rest] = await texts(page, "#hotspots li");
        assert.match(first, /^app::solve a.cpp:21 through app::dot 54.0 % 27.00 J ± \d+ % 45.00 W hungry$/);
        assert.match(second, /^app::parse a.cpp:21 through app::dot 36.0 % 18.00 J ± \d+ % 15.00 W slow$/);
        assert.doesNotMatch(rest.join(), /app::dot|main|std::/);
        assert.ok(await isOnScreen(page, "#hotspots li:nth-child(2)"));
        assert.match(await text(page, "#hotspots > p"), /hungry: it draws more power .* slow: /);
        assert.match(await text(page, "#scopes"), /^app shows only your own code.* all shows every function/);
        await pressIn(page, "#hotspots", "app::parse");
        assert.equal(await text(page, "#details h2"), "app::parse");
        assert.ok(await isOnScreen(page, "#details h2"));
      },
      screen,
    );
});

test("a filter that leaves `app` empty or tiny does not empty the headline", async () => {
  await open(report("helper.joules", "blip.html", "--filter", "app::blip"), async (page) => {
    assert.match(await text(page, "#hotspots li"), /^app::blip .* 900.0 mJ .*~90.00 W/);
  });
  await open(report("helper.joules", "none.html", "--filter", "nothing::"), async (page) => {
    assert.match((await texts(page, "#hotspots li"))[0], /^app::solve .* 27.00 J/);
    await press(page, "app");
    await pressIn(page, "#hotspots", "app::solve");
    assert.match(await text(page, "#details"), /^app::solve .* total 27.00 J/);
  });
});

test("a crash, a busy machine, net energy, CO2 and a failed gate are on the first screen", async () => {
  await open(helper, async (page) => assert.deepEqual(await texts(page, ".alerts li"), []));
  await open(
    report(planted("crashed"), "crashed.html"),
    async (page) => {
      const [crash, busy] = await texts(page, ".alerts li");
      assert.match(crash, /^The command crashed with SIGSEGV/);
      assert.match(busy, /^The machine was busy/);
      // The machine used 115 J in 2 s, of which 10 J are its baseline.
      assert.match(await text(page, ".figures"), /Net of baseline 105.0 J .* CO2 11.50 mg/);
      assert.ok(await isOnScreen(page, ".figures"));
    },
    LAPTOP,
  );
  await open(comparison("gate", [100, 120], "--fail-above", "5%"), async (page) => {
    assert.match(await text(page, "h1"), /^Gate failed/);
    assert.match(await text(page, ".alerts"), /GATE FAILED/);
  });
});

test("a function that works through a helper has its energy, watts, chart and lines", () =>
  open(helper, async (page) => {
    assert.match(await row(page, "functions", "app::solve"), / 27.00 J \d+ % 54.0 % 45.00 W 600.0 ms 0 J$/);
    await pressIn(page, "#functions", "app::solve");
    assert.match(await text(page, "#details"), /total 27.00 J ± \d+ % · 45.00 W self 0 J/);
    assert.match(await text(page, "#details"), /with their calls a.cpp:21 27.00 J Callers main 27.00 J/);
    await page.waitForSelector("#details .area");
    assert.match(await row(page, "lines", "app::solve"), /^a.cpp:21 app::solve 27.00 J 54.0 % 0 J$/);
  }));

test("sorting by power does not put a blip of ten samples first", () =>
  open(helper, async (page) => {
    await pressIn(page, "#functions", "Power");
    assert.deepEqual((await column(page, "functions", 1)).slice(0, 2), ["app::solve", "app::dot"]);
    await page.click("canvas", await frameAt(page, SOLVE, 1));
    assert.deepEqual((await column(page, "functions", 1)).slice(0, 2), ["app::solve", "app::dot"]);
  }));

test("a difference blames the caller, and tells running longer from drawing more", async () => {
  await open(change("hungrier"), async (page) => {
    const first =
      "app::solve CPU time 600.0 ms → 600.0 ms · 45.00 W → 60.00 W +9.000 J +33.3 % draws more more";
    assert.equal((await texts(page, "#changes li"))[0], first);
    assert.equal((await column(page, "functions", 1))[0], "app::solve");
    assert.match(await row(page, "functions", "app::parse"), /noise 1.200 s → 1.200 s 15.00 W → 15.00 W$/);
    assert.deepEqual(await texts(page, ".alerts li"), []);
  });
  await open(change("longer"), async (page) => {
    assert.match(
      await row(page, "functions", "app::solve"),
      /more ran longer 600.0 ms → 1.500 s 45.00 W → 45.00 W$/,
    );
    assert.deepEqual(await texts(page, ".alerts li"), []);
  });
});

test("a zoom narrows a difference's numbers", () =>
  open(change("hungrier"), async (page) => {
    await page.click("canvas", await frameAt(page, SOLVE, 2));
    assert.deepEqual(await column(page, "functions", 1), ["app::solve", "app::dot"]);
    assert.match(await row(page, "functions", "app::dot"), /27.00 J 36.00 J .* more .* 45.00 W → 60.00 W$/);
  }));

test("a larger change is darker", async () => {
  const greens = [];
  for (const scene of ["hungrier", "longer"])
    await open(change(scene), async (page) => greens.push((await colourAt(page, SOLVE, 2))[1]));
  assert.ok(greens[1] < greens[0] - 30, String(greens));
});

test("a difference warns of unequal work", async () => {
  await open(change("twice"), async (page) => {
    assert.match(await text(page, ".alerts"), /2.0 times as long .* may have done unequal work/);
  });
  await open(change("twice", "--against-work", "2", "--work", "4"), async (page) => {
    assert.match(await text(page, ".alerts"), /2 units before, 4 after/);
    assert.match(await row(page, "functions", "app::solve"), / noise /);
  });
});

test("a zoom narrows the lines and the details, and outlasts a change of scope", () =>
  open(helper, async (page) => {
    await page.click("canvas", await frameAt(page, PARSE, 2));
    assert.equal(await text(page, "#shown"), "18.00 J under app::parse in the whole run");
    assert.doesNotMatch((await column(page, "lines", 2)).join(), /solve|setup/);
    assert.match(await row(page, "lines", "app::dot"), / 12.00 J /);
    await pressIn(page, "#functions", "app::dot");
    assert.match(await text(page, "#details"), /total 12.00 J · 15.00 W .* Callers app::parse 12.00 J$/);
    await press(page, "all");
    assert.equal(await text(page, "#shown"), "18.00 J under app::parse in the whole run");
    assert.match(await hovered(page, 0.9, 3), /^std::__merge/);
  }));

test("a search finds a name as it is displayed, and narrows the lines and the details", () =>
  open(helper, async (page) => {
    await page.fill("input", "…stage_inverse");
    const inverse = "app::transform_the_coefficients_of_the_second_stage_inverse";
    for (const selector of ["#functions td:nth-child(1)", "#lines td:nth-child(2)", "#details h2"])
      assert.deepEqual(await texts(page, selector), [inverse]);
    await page.fill("input", "");
    await press(page, "all");
    const displayed = await text(page, '#functions .name[title^="std::__merge"]');
    await page.fill("input", displayed);
    assert.deepEqual(await column(page, "functions", 1), [displayed]);
    await page.fill("input", "nothing");
    assert.equal(await text(page, "#details"), "No function matches the search.");
  }));

test("the flame graph has a tooltip, and the keyboard's readout is on screen", async () => {
  await open(helper, async (page) => {
    await hovered(page, SOLVE, 2);
    assert.match(await text(page, ".tooltip"), /^app::solve 27.00 J \(54.0 %\) · self 0 J · 45.00 W/);
    assert.ok(await isOnScreen(page, ".tooltip"));
    await page.mouse.move(1, 1);
    assert.ok(await page.locator(".tooltip").isHidden());
  });
  await open(
    helper,
    async (page) => {
      await page.locator("canvas").evaluate((canvas) => canvas.focus({ preventScroll: true }));
      for (const key of ["ArrowDown", "ArrowDown"]) await page.keyboard.press(key);
      assert.match(await text(page, ".status"), /^app::solve/);
      assert.ok((await isOnScreen(page, ".status")) && (await isOnScreen(page, ".marker")));
    },
    { width: 1280, height: 400 },
  );
});

test("the rest of a long list opens", () =>
  open(helper, async (page) => {
    await pressIn(page, "#functions", "app::setup");
    assert.match(await text(page, "[aria-label=Callees]"), /\(5 more\) 500.0 mJ$/);
    await press(page, "(5 more)");
    assert.equal(await page.locator("[aria-label=Callees] li").count(), 11);
  }));

test("an idle span says that nothing ran", () =>
  open(helper, async (page) => {
    await drag(page, 0.93, 0.98);
    assert.match(await text(page, "#lines"), /The program did not run in this span.$/);
    assert.doesNotMatch(await text(page, "main"), /-g|NaN/);
  }));

test("a page whose file is cut short says so, wherever it ends", async () => {
  await open(helper, async (page) => assert.ok(await page.locator("#unfinished").isHidden()));
  const whole = readFileSync(helper, "latin1");
  const ends = [whole.indexOf("<style") + 500, whole.indexOf('id="data"') + 100, whole.length - 2000];
  for (const end of ends) {
    const cut = join(folder, `cut-${end}.html`);
    writeFileSync(cut, whole.slice(0, end), "latin1");
    await visitAsIs(cut, async (page) => {
      assert.match(await text(page, "#unfinished"), /cut short/);
      assert.ok(await isOnScreen(page, "#unfinished"));
    });
  }
});

test("on a phone, scrolling from the chart keeps the span", () =>
  open(
    helper,
    async (page) => {
      await drag(page, 0.3, 0.6);
      const shown = await text(page, "#shown");
      assert.match(shown, /in the selected span$/);
      const { x, y } = await page.locator("#power .chart").boundingBox();
      await page.touchscreen.tap(x + 250, y + 60);
      assert.equal(await text(page, "#shown"), shown);
      const span = await text(page, "#power .legend");
      if (isFirefox) {
        // Its driver cannot swipe, so it gets the event with which a browser takes a touch for a scroll.
        await drag(page, 0.8, 0.9, () => page.dispatchEvent("#power .chart", "pointercancel"));
      } else {
        const before = await page.evaluate(() => scrollY);
        const session = await page.context().newCDPSession(page);
        const touch = (type, ...touchPoints) =>
          session.send("Input.dispatchTouchEvent", { type, touchPoints });
        await touch("touchStart", { x: x + 250, y: y + 60 });
        for (let step = 1; step <= 10; step++)
          await touch("touchMove", { x: x + 250 + 2 * step, y: y + 60 - 12 * step });
        await touch("touchEnd");
        await page.waitForFunction((from) => scrollY > from, before);
      }
      assert.equal(await text(page, "#shown"), shown);
      assert.equal(await text(page, "#power .legend"), span);
    },
    PHONE,
  ));

test("on a phone, names keep the part in which they differ, and total energy is visible", () =>
  open(
    helper,
    async (page) => {
      assert.equal(await overflowPx(page), 0);
      const solve = '#functions tr:has(.name[title="app::solve"]) td:nth-child(2)';
      await page.locator(solve).scrollIntoViewIfNeeded();
      assert.equal(await text(page, solve), "27.00 J");
      assert.ok(await isOnScreen(page, solve));
      const isWhole = (names) => names.every((name) => name.scrollWidth <= name.clientWidth);
      assert.ok(await page.locator("#functions .name").evaluateAll(isWhole));

      await page.locator("canvas").evaluate((canvas) => {
        window.drawn = [];
        canvas.getContext("2d").fillText = (label) => window.drawn.push(label);
      });
      await page.click("canvas", await frameAt(page, 0.42, 2));
      const drawn = (await page.evaluate(() => window.drawn)).join(" ");
      assert.match(drawn, /….*forward ….*inverse/);
    },
    PHONE,
  ));

test("on a phone, a difference and a comparison of eight commands fit", async () => {
  await open(change("longer"), async (page) => assert.equal(await overflowPx(page), 0), PHONE);
  await open(
    comparison("eight", [100, 90, 80, 70, 110, 120, 130, 1400]),
    async (page) => {
      assert.equal(await page.locator("#metric-total .strip").count(), 8);
      assert.equal(await overflowPx(page), 0);
      const fits = (figures) => figures.every((figure) => figure.scrollWidth <= figure.clientWidth);
      assert.ok(await page.locator(".figure").evaluateAll(fits));
    },
    PHONE,
  );
});

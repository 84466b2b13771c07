// Each export goes into speedscope's own page, and comes out again through its "Export" button.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { launchBrowser, planted, report } from "./support.mjs";

const { browser, page } = await launchBrowser();
after(() => browser.close());

async function readBack(path) {
  await page.setViewportSize({ width: 800, height: 200 });
  await page.goto(new URL("../../../node_modules/speedscope/dist/release/index.html", import.meta.url).href);
  await page.locator("input[type=file]").first().setInputFiles(path);
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Export").click()]);
  const { shared, profiles } = JSON.parse(readFileSync(await download.path(), "utf8"));
  return {
    names: shared.frames.map(({ name }) => name),
    total: profiles[0].endValue - profiles[0].startValue,
  };
}

for (const extension of ["folded", "pb.gz"]) {
  test(`speedscope has the total and every name of .${extension}`, async () => {
    const { names, total } = await readBack(report(planted("awkward"), `awkward.${extension}`));
    assert.equal(total, 12_000_000);
    assert.equal(names.length, 13);
  });
}

test("speedscope has the whole time of .trace.json", async () => {
  const { names, total } = await readBack(report(planted("plain"), "plain.trace.json"));
  assert.equal(total, 2_000_000);
  assert.ok(names.some((name) => name.startsWith("app::solve")));
});

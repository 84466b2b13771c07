// What a reader does with a page, in one browser for a whole file of tests.
import { after } from "node:test";
import { launchBrowser, visit } from "./support.mjs";

const { browser, page: tab } = await launchBrowser();
after(() => browser.close());

export const visitAsIs = (path, use, options) => visit(tab, path, use, options);

export function open(path, use, options) {
  const whenDrawn = async (page) => {
    await page.waitForSelector("main:has(#headline):not(:has(.chart:empty, .status:empty))");
    await use(page);
  };
  return visitAsIs(path, whenDrawn, options);
}

export const tidy = (words) => words.replace(/\s+/g, " ").trim();
export const text = async (page, selector) => tidy(await page.locator(selector).innerText());
export const texts = async (page, selector) => (await page.locator(selector).allInnerTexts()).map(tidy);
export const column = (page, card, number) => texts(page, `#${card} tbody td:nth-child(${number})`);
export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

export async function frameAt(page, share, depth) {
  const { width } = await page.locator("canvas").boundingBox();
  return { position: { x: share * width, y: depth * 22 + 10 } };
}

export async function hovered(page, share, depth) {
  await page.hover("canvas", await frameAt(page, share, depth));
  return text(page, ".status");
}

export function colourAt(page, share, depth) {
  const read = (canvas, [x, y]) => [...canvas.getContext("2d").getImageData(x * canvas.width, y, 1, 1).data];
  return page.locator("canvas").evaluate(read, [share, depth * 22 + 1]);
}

/** Drags over the power chart, between two shares of its width. */
export async function drag(page, from, to, beforeRelease = async () => {}) {
  await page.locator("#power .chart").evaluate((chart) => chart.scrollIntoView({ block: "center" }));
  const box = await page.locator("#power .chart").boundingBox();
  await page.mouse.move(box.x + from * box.width, box.y + 40);
  await page.mouse.down();
  await page.mouse.move(box.x + to * box.width, box.y + 40, { steps: 3 });
  await beforeRelease();
  await page.mouse.up();
}

/** How far the page can be scrolled sideways. */
export function overflowPx(page) {
  return page.locator("html").evaluate((root) => root.scrollWidth - root.clientWidth);
}

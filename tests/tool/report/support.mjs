import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

export const folder = mkdtempSync(join(tmpdir(), "joules-report-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

export function run(program, ...args) {
  return execFileSync(program, args, { cwd: folder, encoding: "utf8", stdio: "pipe" });
}

export function built(name) {
  return join(process.env.JOULES_BUILD ?? join(process.cwd(), "build/release"), "bin", name);
}

export function planted(scene) {
  run(built("planted-profile"), scene, `${scene}.joules`);
  return `${scene}.joules`;
}

/** A real profile of sim-team, on the simulated machine. */
export function recorded(name, ...args) {
  run(
    built("sim-shell"),
    [built("joules"), "profile -o", name, built("sim-team"), ...args]
      .map((word) => (word.startsWith("/") ? `'${word}'` : word))
      .join(" "),
  );
  return name;
}

export function report(input, output, ...flags) {
  run(built("joules"), "report", input, "-o", output, ...flags);
  return join(folder, output);
}

export const isFirefox = process.env.JOULES_VIEWER === "firefox-esr";

/** Firefox takes its colour scheme only at its start, so there every page is dark. */
export async function launchBrowser() {
  const { chromium, firefox } = await import("playwright-core");
  const executablePath = run("sh", "-c", `command -v ${isFirefox ? "firefox-esr" : "chromium"}`).trim();
  const firefoxUserPrefs = { "layout.css.prefers-color-scheme.content-override": 0 };
  const browser = await (isFirefox
    ? firefox.launch({ executablePath, channel: "moz-firefox", firefoxUserPrefs })
    : chromium.launch({ executablePath }));
  const page = await browser.newPage({ offline: !isFirefox, hasTouch: true });
  page.setDefaultTimeout(20_000);
  return { browser, page };
}

/** Opens the file for `use`, and fails after any console error or any request for another file. */
export async function visit(page, path, use, { width = 1280, height = 1000, colorScheme = "light" } = {}) {
  const url = pathToFileURL(path).href;
  const faults = [];
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("request", (request) => request.url() === url || faults.push(request.url()));
  try {
    await page.setViewportSize({ width, height });
    if (!isFirefox) await page.emulateMedia({ colorScheme });
    await page.goto(url);
    await use(page);
  } finally {
    for (const event of ["console", "pageerror", "request"]) page.removeAllListeners(event);
    assert.deepEqual(faults, []);
  }
}

export function painted(page) {
  return page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
}

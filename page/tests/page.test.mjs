import assert from "node:assert/strict";
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { launchBrowser, open, profile, showView } from "./browser.mjs";

const PROGRAM = join(process.env.WARPSIM_PROGRAMS, "page/launches");
const CHIPS = { g80: { tpcs: 8, sms: 16 }, gtx280: { tpcs: 10, sms: 30 }, h100: { tpcs: 66, sms: 132 } };

const count = (value) => value.toLocaleString("en-GB");
const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);
const region = (page, name) => page.getByRole("region", { name, exact: true });
const group = (page, name) => page.getByRole("group", { name, exact: true });
const cursorOf = (page) => page.getByRole("slider").evaluate((slider) => slider.valueAsNumber);

async function assertHolds(locator, text) {
  const content = await locator.textContent();
  assert.ok(content.includes(text), `"${text}" is not in "${content}"`);
}

/** Each check has the page to itself, and its kernel is `mixed`, the costliest of a short run. */
const VIEWS = {
  async summary(page, kernel) {
    const cells = await page.getByRole("row").nth(1).getByRole("cell").allTextContents();
    assert.deepEqual(cells.slice(0, 3), ["mixed<8>", "1", count(kernel.cycles)]);
  },

  async kernel(page, kernel) {
    await assertHolds(group(page, "Time"), `${count(kernel.cycles)} cycles`);
    await assertHolds(group(page, "Occupancy"), percent(kernel.occupancy));
    await assertHolds(group(page, "Warp instructions"), count(kernel.warp_instructions));
    await assertHolds(region(page, "Speed of light"), percent(kernel.use.sfu));
    await assertHolds(region(page, "Issue slots"), percent(kernel.use.front_end));
    await assertHolds(region(page, "Memory"), `${count(kernel.global_load_transactions)} transactions`);
    assert.equal(await region(page, "Roofline").locator("circle").count(), 1);
    assert.equal(await region(page, "Occupancy").locator("circle").count(), 3);
    const gains = kernel.advice.map(({ speedup }) => `${speedup.toFixed(2)}×`);
    assert.deepEqual(await page.locator(".gain strong").allTextContents(), gains);
  },

  async source(page, kernel) {
    const load = page.getByRole("button", {
      name: '</script><img src="//example.invalid" onerror="alert(1)"> &amp; $&',
    });
    await load.click();
    const line = Number(await load.locator(".number").textContent());
    await assertHolds(load, percent(kernel.lines.find((cost) => cost.line === line).share));
    await assertHolds(region(page, `Line ${line}`), "ld.global");
    await page.getByLabel("Lanes against segments").waitFor();
    await page.keyboard.press("ArrowDown");
    assert.equal(await load.getAttribute("aria-current"), "false");
    await page.getByRole("button", { name: "// conflicts" }).click();
    await page.getByLabel("Lanes against banks").waitFor();
  },

  async chip(page, _kernel, chip) {
    assert.equal(await page.locator("[data-part=tpc]").count(), chip.tpcs);
    assert.equal(await page.locator("[data-part=sm]").count(), chip.sms);
    await page.locator("[data-part=sm]").nth(4).click();
    await page.keyboard.press("ArrowRight");
    await assertHolds(region(page, "SM 5"), "Front end");
  },

  async pipeline(page) {
    const start = await cursorOf(page);
    await assertHolds(group(page, "Front end"), "picks warp");
    await page.keyboard.press("ArrowRight");
    await region(page, `Cycle ${count(start + 1)}`).waitFor();
    const issuesInSight = () => page.locator('[data-row="Front end"] rect').count();
    const closeUp = await issuesInSight();
    await page.keyboard.press("-");
    await page.keyboard.press("-");
    assert.ok((await issuesInSight()) > closeUp);
    await page.getByRole("button", { name: "Play" }).click();
    await page.waitForFunction((cycle) => document.querySelector("input").valueAsNumber > cycle, start + 3);
  },
};

test("the page", async (suite) => {
  const scratch = mkdtempSync(join(tmpdir(), "warpsim-page-"));
  const browser = await launchBrowser();
  suite.after(async () => {
    await browser.close();
    rmSync(scratch, { recursive: true });
  });

  const withPage = (name, words, check) =>
    suite.test(name, async (context) => {
      const run = profile(join(scratch, "report"), ...words);
      const { page, faults } = await open(browser, run.url);
      await check(page, run, context);
      assert.deepEqual(faults, []);
      await page.close();
    });

  for (const [card, chip] of Object.entries(CHIPS)) {
    await withPage(
      `shows the JSON's figures on the ${card}`,
      ["--gpu", card, "--what-if", PROGRAM, "1"],
      async (page, run) => {
        for (const [name, check] of Object.entries(VIEWS)) {
          await showView(page, name);
          await check(page, run.report.kernels[0], chip);
        }
      },
    );
  }

  await withPage(
    "follows the keyboard, and the window asked for",
    ["--pipeline-sm", "1", "--pipeline-cycles", "600:900", PROGRAM, "1"],
    async (page) => {
      await showView(page, "pipeline");
      await assertHolds(region(page, "The pipeline of SM 1"), "Cycles 600 to 900");
      await page.keyboard.press("]");
      await region(page, "Nothing was recorded").waitFor();
      const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
      const light = await background();
      await page.keyboard.press("t");
      assert.notEqual(await background(), light);
    },
  );

  await withPage("holds 1,000 launches in under 5 MB", [PROGRAM, "999"], async (page, run, context) => {
    const loaded = await page.evaluate(() => performance.getEntriesByType("navigation")[0].domComplete);
    context.diagnostic(`${statSync(run.html).size} bytes, opened in ${Math.round(loaded)} ms`);
    assert.ok(statSync(run.html).size < 5e6);
    assert.equal(await region(page, "Launches").locator("a").count(), 1000);
    await showView(page, "kernel");
    await page.getByLabel("Launch", { exact: true }).selectOption({ index: 999 });
    await group(page, "Time")
      .getByText(`${count(run.report.launches[999].cycles)} cycles`, { exact: true })
      .waitFor();
  });

  await withPage("shows the G80's two clocks", [PROGRAM, "0"], async (page) => {
    await showView(page, "pipeline");
    await page.keyboard.press("Home");
    const steps = [];
    for (let cycle = 0; cycle < 4; ++cycle) {
      steps.push([
        await group(page, "Front end").getByRole("heading").textContent(),
        await group(page, "SPs").getByRole("heading").textContent(),
      ]);
      await page.getByRole("button", { name: "Step" }).click();
    }
    assert.deepEqual(
      steps.map(([frontEnd]) => frontEnd.includes("picks warp 0: 32 lanes")),
      [true, true, false, false],
    );
    for (const [cycle, [, sps]] of steps.entries()) assert.match(sps, new RegExp(`warp 0, cycle ${cycle + 1} of 4`));
  });

  await withPage("says when there was no launch", ["true"], (page) => region(page, "No launch was profiled").waitFor());
});

// node screenshots.mjs FOLDER PAGE.html...: every view of each page, light and dark, to look at after a change.

import { basename, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { launchBrowser, open, showView } from "./browser.mjs";

const [folder, ...pages] = process.argv.slice(2);
const browser = await launchBrowser();
for (const html of pages) {
  for (const colorScheme of ["light", "dark"]) {
    const { page, faults } = await open(browser, pathToFileURL(resolve(html)).href, { colorScheme });
    for (const view of ["summary", "kernel", "source", "chip", "pipeline"]) {
      await showView(page, view);
      const path = join(folder, `${basename(html, ".html")}-${view}-${colorScheme}.png`);
      await page.screenshot({ path, fullPage: true });
    }
    for (const fault of faults) console.error(`${html}: ${fault}`);
    await page.close();
  }
}
await browser.close();

// Profiles a program, and opens its page in headless Chromium.

import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** The program in CHROMIUM, or else the first on the PATH. */
export function launchBrowser() {
  const candidates = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? candidates.find((path) => existsSync(path));
  if (!executablePath) throw new Error("there is no chromium on the PATH: install it, or name it in CHROMIUM");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** Runs `warpsim profile WORD...`, writing STEM.html and STEM.json. */
export function profile(stem, ...words) {
  const [html, json] = [`${stem}.html`, `${stem}.json`];
  execFileSync(process.env.WARPSIM, ["profile", "--html", html, "--json", json, ...words], { stdio: "pipe" });
  return { html, url: pathToFileURL(html).href, report: JSON.parse(readFileSync(json, "utf8")) };
}

/** `faults` gathers every error, and every request for anything but the page itself. */
export async function open(browser, url, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, offline: true, ...options });
  page.setDefaultTimeout(120_000);
  const faults = [];
  page.on("console", (message) => ["error", "warning"].includes(message.type()) && faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(String(error)));
  page.on("request", (request) => request.url().startsWith(url) || faults.push(`request for ${request.url()}`));
  await page.goto(url);
  return { page, faults };
}

/** By its key, as a user would. */
export async function showView(page, name) {
  await page.keyboard.press(String(["summary", "kernel", "source", "chip", "pipeline"].indexOf(name) + 1));
  await page.locator(`#${name}-tab[aria-current=true]`).waitFor();
}

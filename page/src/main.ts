// The frame round the views: the heading, the tabs, the choice of kernel, the theme and the keyboard.

import { card, profile } from "./data";
import { html, replace } from "./dom";
import { count, shape, time } from "./format";
import { clamp } from "./numbers";
import { currentRoute, go, type KernelView, linkTo, type Route, type View } from "./route";
import { chipView } from "./views/chip";
import { kernelView } from "./views/kernel";
import { pipelineView } from "./views/pipeline/view";
import { sourceView } from "./views/source";
import { summaryView } from "./views/summary";
import { panel, picker } from "./widgets";

const VIEWS: [name: string, view: KernelView][] = [
  ["summary", summaryView],
  ["kernel", kernelView],
  ["source", sourceView],
  ["chip", chipView],
  ["pipeline", pipelineView],
];

const tabs = html("nav", { "aria-label": "Views" });
const choice = html("div", { class: "choice" });
const main = html("main", {});
let view: View = { content: [] };

function toggleTheme(): void {
  const root = document.documentElement;
  root.dataset.theme = root.dataset.theme === "dark" ? "light" : "dark";
}

function stepKernel(step: number): void {
  const route = currentRoute();
  go({ view: route.view, kernel: clamp(route.kernel + step, 0, profile.kernels.length - 1) });
}

function openView(name: string): Route {
  const { kernel, launch } = currentRoute();
  return { view: name, kernel, launch };
}

const KEYS: View["keys"] = {
  ...Object.fromEntries(VIEWS.map(([name], index) => [String(index + 1), () => go(openView(name))])),
  "[": () => stepKernel(-1),
  "]": () => stepKernel(1),
  t: toggleTheme,
};

function onKey(event: KeyboardEvent): void {
  const action = view.keys?.[event.key] ?? KEYS?.[event.key];
  const controlWantsIt =
    (event.target instanceof HTMLSelectElement && /^( |Arrow.*|Home|End)$/.test(event.key)) ||
    (event.target instanceof HTMLButtonElement && event.key === " ");
  if (!action || controlWantsIt || event.ctrlKey || event.metaKey) return;
  if (event.altKey && event.key.startsWith("Arrow")) return; // the browser's Back and Forward
  event.preventDefault();
  action();
}

function kernelPicker(route: Route): HTMLElement {
  const names = profile.kernels.map(
    ({ name, figures }) => `${name} · blocks of ${shape(figures.block)} · ${time(figures.seconds)}`,
  );
  return picker("Kernel", names, route.kernel, (kernel) => go({ view: route.view, kernel }));
}

function launchPicker(route: Route): HTMLElement | undefined {
  const launches = profile.launches.filter((launch) => launch.kernel === route.kernel && launch.figures);
  if (launches.length === 0) return undefined;
  const names = ["All together", ...launches.map((launch) => `No. ${launch.number} · ${time(launch.seconds)}`)];
  const chosen = launches.findIndex((launch) => launch.number === route.launch) + 1;
  return picker("Launch", names, chosen, (index) => go({ ...route, launch: launches[index - 1]?.number }));
}

function show(): void {
  const route = currentRoute();
  const kernel = profile.kernels[route.kernel] ?? profile.kernels[0];
  const makeView = VIEWS.find(([name]) => name === route.view)?.[1] ?? summaryView;
  const focused = document.activeElement?.id;
  const tabOf = (name: string, current: boolean) =>
    html("a", { id: `${name}-tab`, href: linkTo(openView(name)), "aria-current": current }, name);

  replace(
    tabs,
    VIEWS.map(([name, make]) => tabOf(name, make === makeView)),
  );
  replace(choice, makeView !== summaryView && [kernelPicker(route), makeView === kernelView && launchPicker(route)]);
  view = kernel ? makeView(kernel, route) : { content: panel("No launch was profiled", "") };
  replace(main, view.content);
  if (focused) document.getElementById(focused)?.focus();
  scrollTo(0, 0);
  view.shown?.();
}

function keyHint(keys: string[], action: string): HTMLElement {
  return html("span", {}, ...keys.map((key) => html("kbd", {}, key)), ` ${action}`);
}

document.title = `${profile.command} on ${card.name} · warpsim`;
document.documentElement.dataset.theme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
document.body.append(
  html(
    "header",
    {},
    html("h1", {}, "warpsim"),
    tabs,
    choice,
    html("button", { type: "button", click: toggleTheme, "aria-label": "Light or dark", title: "Light or dark" }, "◐"),
  ),
  main,
  html(
    "footer",
    {},
    html("span", {}, `${card.device_name}: ${count(card.sms, "SM")} at ${card.shader_mhz} MHz. ${card.accuracy}`),
    keyHint(["1–5"], "views"),
    keyHint(["[", "]"], "kernels"),
    keyHint(["t"], "theme"),
  ),
);
addEventListener("hashchange", show);
addEventListener("keydown", onKey);
show();

import * as Plot from "@observablehq/plot";
import { plot } from "../charts/plot";
import { card, type Figures, type Launch, profile, termOf } from "../data";
import { type Child, html } from "../dom";
import { count, percent, time } from "../format";
import { ratio } from "../numbers";
import { kernelColour } from "../palette";
import { linkTo, type View } from "../route";
import { meter, panel, swatch, table, tile } from "../widgets";

function verdict(figures: Figures): Child {
  const [first] = figures.advice;
  if (!first) return html("span", { class: "badge good", title: figures.limit.explanation }, "Nothing to mend");
  const gain = first.speedup === undefined ? "" : ` · ${first.speedup.toFixed(2)}×`;
  return html("span", { class: "badge bad" }, termOf(profile.terms.causes, first.cause).label + gain);
}

function kernelTable(): HTMLElement {
  const rows = profile.kernels.map(({ name, figures }, kernel) => [
    html(
      "a",
      { href: linkTo({ view: "kernel", kernel }), class: "code", title: figures.kernel },
      swatch(kernelColour(kernel)),
      name,
    ),
    count(figures.launches ?? 1),
    count(figures.cycles),
    (figures.estimate ? "about " : "") + time(figures.seconds),
    meter(ratio(figures.seconds, profile.totals.seconds), kernelColour(kernel)),
    percent(figures.occupancy),
    verdict(figures),
  ]);
  return table(["Kernel", ">Launches", ">Cycles", ">Time", "Share of the time", ">Occupancy", "First advice"], rows);
}

function launchChart(): Element {
  const { launches } = profile;
  const nameOf = (launch: Launch) => profile.kernels[launch.kernel]?.name;
  const half = launches.length > 200 ? 0.5 : 0.4;
  const last = launches.at(-1)?.number ?? 0;
  return plot("The time of each launch", {
    width: 1200,
    height: 240,
    marginLeft: 72,
    x: {
      label: "Launch",
      domain: [0.5, Math.max(last, 6) + 0.5],
      ticks: last < 10 ? launches.map(({ number }) => number) : 10,
      tickFormat: "d",
    },
    y: { label: null, grid: true, ticks: 5, tickFormat: (seconds: number) => (seconds > 0 ? time(seconds) : "0") },
    color: { type: "identity" },
    marks: [
      Plot.rectY(launches, {
        x1: (launch: Launch) => launch.number - half,
        x2: (launch: Launch) => launch.number + half,
        y2: "seconds",
        y1: 0,
        fill: (launch: Launch) => kernelColour(launch.kernel),
        title: (launch: Launch) => `No. ${launch.number}: ${nameOf(launch)}, ${time(launch.seconds)}`,
        href: (launch: Launch) => linkTo({ view: "kernel", kernel: launch.kernel, launch: launch.number }),
      }),
      Plot.ruleY([0]),
    ],
  });
}

function part(shown: number, all: number, what: string): string {
  return shown < all ? ` The page has room for ${count(shown)} of ${count(all)} ${what}; the JSON has all.` : "";
}

export function summaryView(): View {
  const { totals, kernels, launches } = profile;
  const advised = kernels.filter(({ figures }) => figures.advice.length > 0).length;
  return {
    content: [
      html("h2", { class: "command code" }, profile.command),
      html(
        "div",
        { class: "tiles" },
        tile("Card", card.device_name.replace("NVIDIA ", ""), `${count(card.sms, "SM")} at ${card.shader_mhz} MHz`),
        tile("Time in kernels", time(totals.seconds), "simulated"),
        tile("Launches", count(totals.launches), `of ${count(totals.kernels, "kernel")}`),
        tile("With advice", count(advised), `of ${count(kernels.length, "kernel")}`),
      ),
      panel(
        "Launches",
        `In order. Pick one to open it.${part(launches.length, totals.launches, "launches")}`,
        launchChart(),
      ),
      panel("Kernels", `The costliest first.${part(kernels.length, totals.kernels, "kernels")}`, kernelTable()),
    ],
  };
}

// One cycle in words: what the front end picks, what each unit holds, and why the other warps wait.

import { card, type Term, WARP_SIZE } from "../../data";
import { type Child, html } from "../../dom";
import { capital, count } from "../../format";
import { groupBy, range } from "../../numbers";
import { stallColour } from "../../palette";
import { panel, swatch } from "../../widgets";
import { covers, type Issue, type Pipeline, reasonAt } from "./model";
import { unitColour, waitColour } from "./timeline";

const isActive = (issue: Issue, lane: number) => ((issue.lanes >>> lane) & 1) === 1;

/** The 32 lanes, filled where active. Those that `inWork` turns down are pale. */
function mask(issue: Issue | undefined, colour: string, inWork: (lane: number) => boolean = () => true): HTMLElement {
  const lanes = range(WARP_SIZE).map((lane) => {
    const active = issue && isActive(issue, lane);
    return html("i", { style: active ? `background: ${colour}; opacity: ${inWork(lane) ? 1 : 0.28}` : undefined });
  });
  return html("div", { class: "mask" }, lanes);
}

function entry(name: string, state: string, ...content: Child[]): HTMLElement {
  const heading = html("h3", {}, name, html("span", { class: "faint" }, state));
  return html("div", { class: "entry", role: "group", "aria-label": name }, heading, content);
}

function frontEnd({ issues }: Pipeline, cycle: number): HTMLElement {
  const issue = issues.find((each) => covers(each, cycle));
  const active = issue && range(WARP_SIZE).filter((lane) => isActive(issue, lane)).length;
  return entry(
    "Front end",
    issue ? `picks warp ${issue.warp.row}: ${count(active ?? 0, "lane")}` : "issues nothing",
    mask(issue, stallColour("issued")),
    html("code", {}, issue?.operation),
    html("code", { class: "faint" }, issue?.source),
    html("p", { class: "faint" }, issue && `Warp ${issue.warp.index} of block ${count(issue.warp.block)}`),
  );
}

/** A unit works through a warp a few lanes at a time. */
function unitEntry({ issues }: Pipeline, unit: Term, cycle: number): HTMLElement {
  const issue = issues.findLast((each) => each.unit === unit && covers(each.held, cycle));
  if (!issue) return entry(capital(unit.label), "idle", mask(undefined, ""), html("code", {}));
  const [step, steps] = [cycle - issue.held.begin, issue.held.end - issue.held.begin];
  const width = Math.min(WARP_SIZE, (card.units[unit.key] ?? 0) / card.front_ends || WARP_SIZE);
  const first = Math.floor((step * WARP_SIZE) / (steps * width)) * width;
  return entry(
    capital(unit.label),
    `warp ${issue.warp.row}, cycle ${step + 1} of ${steps}`,
    mask(issue, unitColour(unit.key), (lane) => lane >= first && lane < first + width),
    html("code", {}, issue.operation),
  );
}

function waiting(pipeline: Pipeline, cycle: number): HTMLElement {
  const now = pipeline.waits.filter((wait) => covers(wait, cycle)).sort((one, other) => one.warp.row - other.warp.row);
  const reasons = [...groupBy(now, (wait) => reasonAt(pipeline, wait, cycle))].map(([why, those]) =>
    html(
      "li",
      { title: why.meaning },
      swatch(waitColour(why.key)),
      html("b", {}, `${capital(why.label)}: `),
      those.map(({ warp }) => warp.row).join(", "),
    ),
  );
  return entry("Waiting", count(now.length, "warp"), html("ul", {}, reasons));
}

export function moment(pipeline: Pipeline, cycle: number): HTMLElement {
  const divider = card.clock_divider;
  const clocks = `Front-end cycle ${count(Math.floor(cycle / divider))}, at 1/${divider} the clock.`;
  return panel(
    `Cycle ${count(cycle)}`,
    divider > 1 ? clocks : "",
    frontEnd(pipeline, cycle),
    pipeline.units.map((unit) => unitEntry(pipeline, unit, cycle)),
    waiting(pipeline, cycle),
  );
}

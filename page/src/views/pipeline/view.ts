// The player: where the cursor stands, how many cycles are in sight, and the controls that change those.

import { type Code, card, type Kernel, type PipelineWindow } from "../../data";
import { html, replace } from "../../dom";
import { capital, count } from "../../format";
import { best, clamp, groupBy, range, sum } from "../../numbers";
import { stallColour } from "../../palette";
import type { View } from "../../route";
import { leftOut, legend, panel, picker } from "../../widgets";
import { covers, type Pipeline, pipelineOf } from "./model";
import { moment } from "./moment";
import { Timeline, waitColour } from "./timeline";

const FIRST_ZOOM = 48 * card.clock_divider;
const CLOSEST_ZOOM = 24;
/** Playing crosses what is in sight in about this long, whatever the zoom. */
const SECONDS_A_SCREEN = 16;

/** The start of a kernel is seldom its most telling part, so the view opens among its costliest lines. */
function costliestCycle({ issues, begin }: Pipeline): number {
  const stretches = [...groupBy(issues, (issue) => Math.floor(issue.begin / FIRST_ZOOM)).values()].reverse();
  return best(stretches, (stretch) => sum(stretch.map(({ cost }) => cost)))?.[0]?.begin ?? begin;
}

class Player {
  private pipeline: Pipeline;
  private timeline?: Timeline;
  private cycle = 0;
  private inSight = FIRST_ZOOM;
  private timer?: number;
  private readonly stage = html("div", {});
  private readonly key = html("div", {});
  private readonly side = html("div", { class: "side moment" });
  private readonly playButton = this.button("Play", "space", () => this.togglePlay());
  private readonly slider: HTMLInputElement;

  constructor(
    private readonly window: PipelineWindow,
    private readonly code: Code,
  ) {
    this.pipeline = pipelineOf(window, code, 0);
    const input = () => this.goTo(this.slider.valueAsNumber);
    this.slider = html("input", {
      type: "range",
      min: window.begin,
      max: window.end - 1,
      "aria-label": "Cycle",
      input,
    });
    this.redraw(costliestCycle(this.pipeline), 0);
  }

  view(): View {
    const { sm, begin, end } = this.window;
    const explanation = `Cycles ${count(begin)} to ${count(end)}; --pipeline-sm and --pipeline-cycles pick others. Numbers are warps.`;
    const main = panel(`The pipeline of SM ${sm}`, explanation, this.controls(), this.stage, this.key);
    return {
      content: html("div", { class: "with-side" }, main, this.side),
      keys: {
        " ": () => this.togglePlay(),
        ArrowLeft: () => this.goTo(this.cycle - 1),
        ArrowRight: () => this.goTo(this.cycle + 1),
        n: () => this.nextIssue(),
        Home: () => this.goTo(begin),
        End: () => this.goTo(end),
        "+": () => this.zoom(0.5),
        "=": () => this.zoom(0.5),
        "-": () => this.zoom(2),
      },
    };
  }

  private button(name: string, key: string, click: () => void): HTMLElement {
    return html("button", { type: "button", title: `Key: ${key}`, click }, name);
  }

  private controls(): HTMLElement {
    const frontEnds = range(card.front_ends).map(String);
    return html(
      "div",
      { class: "controls" },
      this.playButton,
      this.button("Back", "←", () => this.goTo(this.cycle - 1)),
      this.button("Step", "→", () => this.goTo(this.cycle + 1)),
      this.button("Next issue", "n", () => this.nextIssue()),
      this.slider,
      this.button("Zoom in", "+", () => this.zoom(0.5)),
      this.button("Zoom out", "-", () => this.zoom(2)),
      card.front_ends > 1 && picker("Front end", frontEnds, 0, (frontEnd) => this.watch(frontEnd)),
    );
  }

  private watch(frontEnd: number): void {
    this.pipeline = pipelineOf(this.window, this.code, frontEnd);
    this.redraw(this.cycle, 0.5);
  }

  private zoom(factor: number): void {
    this.inSight = clamp(Math.round(this.inSight * factor), CLOSEST_ZOOM, this.window.end - this.window.begin);
    this.redraw(this.cycle, 0.5);
  }

  /** `place` is where the cycle stands among those in sight: 0 at the left, 1 at the right. */
  private redraw(cycle: number, place: number): void {
    const { begin: first, end: last, waits } = this.pipeline;
    const begin = clamp(cycle - Math.floor(place * (this.inSight - 1)), first, last - this.inSight);
    this.timeline = new Timeline(this.pipeline, { begin, end: begin + this.inSight }, (clicked) => this.goTo(clicked));
    replace(this.stage, this.timeline.element);
    const reasons = groupBy([...new Set(waits.map(({ why }) => why))], ({ key }) => waitColour(key));
    const entries = [...reasons].map(([colour, terms]): [string, string] => [
      colour,
      capital(terms.map(({ label }) => label).join(", ")),
    ]);
    replace(this.key, legend([[stallColour("issued"), "Issued"], ...entries]));
    this.point(cycle);
  }

  private goTo(wanted: number): void {
    const cycle = clamp(wanted, this.window.begin, this.window.end - 1);
    if (this.timeline && covers(this.timeline.visible, cycle)) this.point(cycle);
    else this.redraw(cycle, cycle > this.cycle ? 0.1 : 0.9);
  }

  private point(cycle: number): void {
    this.cycle = cycle;
    this.slider.valueAsNumber = cycle;
    this.timeline?.point(cycle);
    replace(this.side, moment(this.pipeline, cycle));
  }

  private nextIssue(): void {
    this.goTo(this.pipeline.issues.find(({ begin }) => begin > this.cycle)?.begin ?? this.cycle);
  }

  private togglePlay(): void {
    if (this.timer !== undefined) {
      this.pause();
      return;
    }
    if (this.cycle >= this.window.end - 1) this.goTo(this.window.begin);
    this.playButton.textContent = "Pause";
    this.advance();
  }

  private pause(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.playButton.textContent = "Play";
  }

  private advance(): void {
    const stride = Math.ceil(this.inSight / 256);
    this.goTo(this.cycle + stride);
    if (!this.stage.isConnected || this.cycle >= this.window.end - 1) this.pause();
    else this.timer = self.setTimeout(() => this.advance(), (1000 * SECONDS_A_SCREEN * stride) / this.inSight);
  }
}

export function pipelineView({ pipeline, code }: Kernel): View {
  if (!code || pipeline === undefined) return { content: leftOut("This kernel's pipeline") };
  if (!pipeline || pipeline.end <= pipeline.begin || pipeline.warps.length === 0) {
    const advice = "The SM had no warp in the window. Pick others with --pipeline-sm and --pipeline-cycles.";
    return { content: panel("Nothing was recorded", advice) };
  }
  return new Player(pipeline, code).view();
}

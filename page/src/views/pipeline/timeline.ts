// Time runs to the right. The top rows are the front end and the units, with the number of the warp that each holds;
// below them each warp has a row, which shows when it issues and why it waits in between.

import { card } from "../../data";
import { type Child, svg } from "../../dom";
import { label, picture, rectangle } from "../../drawing";
import { capital, count } from "../../format";
import { range } from "../../numbers";
import { stallColour } from "../../palette";
import { type Issue, overlaps, type Pipeline, type Span } from "./model";

const WIDTH = 940;
const MARGIN = 142;
const RULER = 26;
const PART_ROW = 28;
const WARPS_HEIGHT = 400;

export function unitColour(key: string): string {
  return key === "sp" ? "var(--orange)" : key === "sfu" ? "var(--purple)" : "var(--sky)";
}

/** Paler than in the charts, so that the issues stand out. */
export function waitColour(key: string): string {
  return `color-mix(in srgb, ${stallColour(key)} 42%, var(--panel))`;
}

export class Timeline {
  readonly element: SVGSVGElement;
  private readonly cursor: SVGRectElement;
  private readonly cycleWidth: number;
  private readonly warpsTop: number;
  private readonly warpRow: number;

  constructor(
    private readonly pipeline: Pipeline,
    readonly visible: Span,
    goTo: (cycle: number) => void,
  ) {
    this.cycleWidth = (WIDTH - MARGIN - 2) / (visible.end - visible.begin);
    this.warpsTop = RULER + (pipeline.units.length + 1) * PART_ROW + 12;
    this.warpRow = Math.min(24, Math.max(12, WARPS_HEIGHT / pipeline.rows));
    const height = this.warpsTop + pipeline.rows * this.warpRow + 4;
    const width = Math.max(2, this.cycleWidth);
    this.cursor = svg("rect", { y: RULER - 4, width, height: height - RULER + 3, rx: 2, class: "cursor" });
    this.element = picture(WIDTH, height, "The pipeline", this.ruler(height), this.parts(), this.warps(), this.cursor);
    this.element.addEventListener("click", ({ clientX }) => {
      const bounds = this.element.getBoundingClientRect();
      const x = ((clientX - bounds.left) * WIDTH) / bounds.width;
      if (x >= MARGIN) goTo(visible.begin + Math.floor((x - MARGIN) / this.cycleWidth));
    });
  }

  point(cycle: number): void {
    this.cursor.setAttribute("x", String(this.xOf(cycle)));
  }

  private xOf(cycle: number): number {
    return MARGIN + (cycle - this.visible.begin) * this.cycleWidth;
  }

  /** A number every so often; close up, a tick for each back-end cycle and a line for each of the front end. */
  private ruler(height: number): Child {
    const { begin, end } = this.visible;
    const stride = Math.max(card.clock_divider, 2 ** Math.ceil(Math.log2((end - begin) / 9)));
    const tick = (cycle: number, y2: number) =>
      svg("line", { x1: this.xOf(cycle), x2: this.xOf(cycle), y1: RULER - 7, y2, class: "tick" });
    const closeUp = this.cycleWidth >= 5;
    const marks = range(end - begin).map((offset) => {
      const cycle = begin + offset;
      const numbered = cycle % stride === 0;
      return [
        numbered && this.xOf(cycle) < WIDTH - 44 && label(this.xOf(cycle), 8, count(cycle), "start small faint"),
        (numbered || closeUp) && tick(cycle, cycle % card.clock_divider === 0 ? height : RULER - 2),
      ];
    });
    return [label(MARGIN - 10, 8, "Cycle", "end small faint"), marks];
  }

  private bar(span: Span, y: number, height: number, colour: string, text: string, hint: string): Child {
    if (!overlaps(span, this.visible)) return undefined;
    const x = this.xOf(Math.max(span.begin, this.visible.begin));
    const full = this.xOf(Math.min(span.end, this.visible.end)) - x;
    const width = full > 3 ? full - 1 : full;
    const fits = text !== "" && width >= 6.2 * text.length + 2 && height >= 11;
    return [
      rectangle({ x, y, width, height }, colour, hint),
      fits && label(x + width / 2, y + height / 2, text, "small on-colour"),
    ];
  }

  private parts(): Child {
    const row = (index: number, name: string, colour: string, issues: Issue[], spanOf: (issue: Issue) => Span) => {
      const y = RULER + index * PART_ROW;
      return svg(
        "g",
        { "data-row": name },
        label(MARGIN - 10, y + PART_ROW / 2 - 2, name, "end name"),
        issues.map((issue) =>
          this.bar(spanOf(issue), y, PART_ROW - 4, colour, String(issue.warp.row), issue.operation),
        ),
      );
    };
    const { issues, units } = this.pipeline;
    return [
      row(0, "Front end", stallColour("issued"), issues, (issue) => issue),
      units.map((unit, index) => {
        const own = issues.filter((issue) => issue.unit === unit);
        return row(index + 1, capital(unit.label), unitColour(unit.key), own, (issue) => issue.held);
      }),
    ];
  }

  private warps(): Child {
    const { rows, waits, issues } = this.pipeline;
    const yOf = (row: number) => this.warpsTop + row * this.warpRow;
    const height = this.warpRow - 2;

    return [
      range(rows).map((row) => label(MARGIN - 10, yOf(row) + height / 2, `Warp ${row}`, "end small")),
      svg(
        "g",
        { class: "waits" },
        waits.map((wait) =>
          this.bar(wait, yOf(wait.warp.row), height, waitColour(wait.why.key), wait.why.label, wait.why.meaning),
        ),
      ),
      issues.map((issue) => this.bar(issue, yOf(issue.warp.row), height, stallColour("issued"), "", issue.operation)),
    ];
  }
}

import * as Plot from "@observablehq/plot";
import { card, type Figures } from "../data";
import { html } from "../dom";
import { rate } from "../format";
import { plot } from "./plot";

const GIGA = 1e9;

function powersOfTen(least: number, most: number): number[] {
  const first = Math.ceil(Math.log10(least));
  const count = Math.floor(Math.log10(most)) - first + 1;
  const stride = Math.ceil(count / 6);
  return Array.from({ length: Math.ceil(count / stride) }, (_, step) => 10 ** (first + step * stride));
}

export function roofline(figures: Figures): Element {
  const bytes = figures.dram_bytes_read + figures.dram_bytes_written;
  if (figures.flops === 0 || bytes === 0) {
    const lack = figures.flops === 0 ? "does no floating-point arithmetic" : "moves nothing to or from DRAM";
    return html("p", { class: "empty" }, `This kernel ${lack}, so it has no place under the roof.`);
  }
  const point = { x: figures.flops / bytes, y: figures.flops / figures.seconds / GIGA };
  const ridge = card.peak_flops / card.peak_bytes_per_second;
  const roofAt = (x: number) => ({ x, y: Math.min(card.peak_flops, x * card.peak_bytes_per_second) / GIGA });
  const left = roofAt(Math.min(point.x / 4, ridge / 50));
  const right = roofAt(Math.max(point.x * 4, ridge * 20));
  const bottom = Math.min(left.y, point.y / 3);
  const top = Math.max(right.y, point.y) * 3;
  const roof = [left, roofAt(ridge), right];
  const axis = (label: string, least: number, most: number) => {
    return { type: "log", label, domain: [least, most], ticks: powersOfTen(least, most), tickFormat: "~g" } as const;
  };
  const at = { x: "x", y: "y" };
  return plot(`${rate(point.y * GIGA, "FLOP")} at ${point.x.toPrecision(3)} FLOP a byte`, {
    width: 420,
    height: 260,
    marginLeft: 58,
    grid: true,
    x: axis("FLOP a byte of DRAM", left.x, right.x),
    y: axis("GFLOP/s", bottom, top),
    marks: [
      Plot.areaY(roof, { x: "x", y1: bottom, y2: "y", fill: "var(--blue)", fillOpacity: 0.1 }),
      Plot.line(roof, { ...at, stroke: "var(--blue)", strokeWidth: 2.5 }),
      Plot.text([right], { ...at, text: () => rate(card.peak_flops, "FLOP"), textAnchor: "end", dy: -12 }),
      Plot.link([point], {
        x: "x",
        y1: "y",
        y2: roofAt(point.x).y,
        stroke: "var(--vermilion)",
        strokeDasharray: "3 3",
      }),
      Plot.dot([point], { ...at, r: 7, fill: "var(--vermilion)", stroke: "var(--panel)" }),
      Plot.text([point], {
        ...at,
        text: () => rate(point.y * GIGA, "FLOP"),
        fontWeight: 600,
        ...(point.x < ridge ? { textAnchor: "start", dx: 12, dy: 6 } : { textAnchor: "end", dx: -8, dy: 16 }),
      }),
    ],
  });
}

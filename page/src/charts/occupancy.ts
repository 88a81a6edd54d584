import * as Plot from "@observablehq/plot";
import { type Curve, card, type Kernel, threadsOf, WARP_SIZE } from "../data";
import { html } from "../dom";
import { range } from "../numbers";
import { plot } from "./plot";

function curve(label: string, points: Curve, here: [need: number, warps: number]): Element {
  return plot(`Warps on an SM against ${label}`, {
    width: 420,
    height: 230,
    x: { label, zero: true, ticks: 6 },
    y: {
      label: "Warps on an SM",
      domain: [0, card.max_warps],
      ticks: range(5).map((quarter) => Math.round((quarter * card.max_warps) / 4)),
      grid: true,
    },
    marks: [
      Plot.areaY(points, { x: "0", y: "1", curve: "step-after", fill: "var(--blue)", fillOpacity: 0.1 }),
      Plot.line(points, { curve: "step-after", stroke: "var(--blue)", strokeWidth: 2.5 }),
      Plot.dot([here], { r: 7, fill: "var(--vermilion)", stroke: "var(--panel)", title: () => "This kernel" }),
    ],
  });
}

export function occupancyCurves({ occupancy, figures }: Kernel): HTMLElement {
  const warps = figures.warps_per_sm;
  // A part of a warp takes the room of a whole one.
  const threads: Curve = occupancy.threads.map(([most, held]) => [most - WARP_SIZE + 1, held]);
  const kilobytes: Curve = occupancy.shared.map(([bytes, held]) => [bytes / 1024, held]);
  return html(
    "div",
    { class: "thirds" },
    curve("Threads a block", [...threads, ...occupancy.threads.slice(-1)], [threadsOf(figures), warps]),
    curve("Registers a thread", occupancy.registers, [figures.registers_per_thread, warps]),
    curve("Shared memory a block (KB)", kilobytes, [figures.shared_bytes / 1024, warps]),
  );
}

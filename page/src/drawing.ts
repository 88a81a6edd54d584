// Shapes for the pictures that are no plots: the chip, the pipeline, the memory and an access.

import { type Child, svg } from "./dom";

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** It grows and shrinks with its place on the page. */
export function picture(width: number, height: number, description: string, ...children: Child[]): SVGSVGElement {
  return svg("svg", { viewBox: `0 0 ${width} ${height}`, class: "picture", "aria-label": description }, children);
}

export function label(x: number, y: number, text: string, classes = ""): SVGTextElement {
  return svg("text", { x, y, class: classes }, text);
}

/** The first line is a name; the others are its details. */
export function caption(box: Box, lines: string[]): SVGTextElement[] {
  const spacing = 17;
  const top = box.y + box.height / 2 - (spacing * (lines.length - 1)) / 2;
  return lines.map((line, row) => label(box.x + box.width / 2, top + row * spacing, line, row === 0 ? "name" : ""));
}

export function rectangle(box: Box, fill: string, hint?: string): SVGRectElement {
  const rx = Math.min(5, box.width / 6, box.height / 6);
  return svg("rect", { ...box, rx, fill }, hint !== undefined && svg("title", {}, hint));
}

export function outline(box: Box, classes = ""): SVGRectElement {
  return svg("rect", { ...box, rx: Math.min(8, box.width / 12), class: `outline ${classes}` });
}

export function inset({ x, y, width, height }: Box, margin: number): Box {
  return { x: x + margin, y: y + margin, width: width - 2 * margin, height: height - 2 * margin };
}

/** `count` equal cells, row by row. */
export function grid(box: Box, count: number, columns: number, gap: number): Box[] {
  const rows = Math.ceil(count / columns);
  const width = (box.width - gap * (columns - 1)) / columns;
  const height = (box.height - gap * (rows - 1)) / rows;
  return Array.from({ length: count }, (_, cell) => ({
    x: box.x + (cell % columns) * (width + gap),
    y: box.y + Math.floor(cell / columns) * (height + gap),
    width,
    height,
  }));
}

export type Band = [weight: number, draw: (box: Box) => Child];

/** Bands from top to bottom, each with its weight's share of the height. */
export function stack(box: Box, gap: number, bands: Band[]): Child[] {
  const unit = (box.height - gap * (bands.length - 1)) / bands.reduce((total, [weight]) => total + weight, 0);
  let y = box.y;
  return bands.map(([weight, draw]) => {
    const band = { ...box, y, height: weight * unit };
    y += band.height + gap;
    return draw(band);
  });
}

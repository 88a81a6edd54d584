// Figures as people read them, in the same way as the terminal report.

import type { Location, Shape } from "./data";

const counts = new Intl.NumberFormat("en-GB");

function scaled(value: number, step: number, prefixes: string[], unit: string): string {
  const [prefix, ...larger] = prefixes;
  if (value >= step - 0.5 && larger.length > 0) return scaled(value / step, step, larger, unit);
  return `${value >= 100 ? Math.round(value) : Number(value.toPrecision(3))} ${prefix}${unit}`;
}

export function count(value: number, noun?: string): string {
  if (noun === undefined) return counts.format(value);
  const plural = /(ch|ss)$/.test(noun) ? "es" : "s";
  return `${counts.format(value)} ${noun}${value === 1 ? "" : plural}`;
}

export const percent = (share: number) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);
export const time = (seconds: number) => scaled(seconds * 1e9, 1000, ["n", "µ", "m", ""], "s");
export const rate = (perSecond: number, unit: string) => `${scaled(perSecond, 1000, ["", "k", "M", "G", "T"], unit)}/s`;
export const size = (bytes: number) => scaled(bytes, 1024, ["", "K", "M", "G"], "B");
export const shape = ([x, y, z]: Shape) => (z > 1 ? [x, y, z] : y > 1 ? [x, y] : [x]).join(" × ");
export const fileName = (path: string) => path.slice(path.lastIndexOf("/") + 1);
export const place = ({ file, line }: Location) => `${fileName(file)}:${line}`;
export const capital = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

// Colours stand for the same thing in every view, and never alone: each has words beside it. style/theme.css has them.

import { clamp } from "./numbers";

const STALL_COLOURS: Partial<Record<string, string>> = {
  issued: "var(--green)",
  sfu_busy: "var(--purple)",
  shared_busy: "var(--vermilion)",
  memory_busy: "var(--vermilion)",
  texture_busy: "var(--vermilion)",
  arithmetic_result: "var(--sky)",
  not_picked: "var(--yellow)",
  no_warp: "var(--grey)",
};

export function stallColour(key: string): string {
  if (key.endsWith("_busy")) return STALL_COLOURS[key] ?? "var(--orange)";
  return STALL_COLOURS[key] ?? (key.endsWith("_result") ? "var(--blue)" : "var(--slate)");
}

/** One hue, from idle to always busy, so that it reads by lightness alone. */
export function heat(share: number): string {
  return `color-mix(in oklab, var(--hot) ${Math.round(100 * clamp(share, 0, 1))}%, var(--cold))`;
}

export function kernelColour(rank: number): string {
  return `var(--${["blue", "orange", "green", "purple", "sky", "vermilion", "yellow"][rank] ?? "grey"})`;
}

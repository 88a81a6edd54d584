import * as Plot from "@observablehq/plot";
import { card, type Figures, profile, type Table } from "../data";
import { capital, percent } from "../format";
import { ratio, sum } from "../numbers";
import { stallColour } from "../palette";
import { plot } from "./plot";

export interface Share {
  label: string;
  meaning: string;
  share: number;
  colour: string;
}

const SMALLEST_SHARE = 0.005;

export function shareBars(shares: Share[]): Element {
  return plot(shares.map(({ label, share }) => `${label} ${percent(share)}`).join(", "), {
    width: 420,
    height: 260,
    marginLeft: 12 + 8.4 * Math.max(...shares.map(({ label }) => label.length)),
    marginRight: 46,
    marginTop: 4,
    marginBottom: 26,
    x: { domain: [0, 1], ticks: [0, 0.5, 1], tickFormat: percent, label: null, grid: true },
    y: { domain: shares.map(({ label }) => label), label: null, tickSize: 0, padding: shares.length < 5 ? 0.45 : 0.25 },
    color: { type: "identity" },
    marks: [
      Plot.barX(shares, { x: "share", y: "label", fill: "colour", title: "meaning", rx: 3 }),
      Plot.text(shares, { x: "share", y: "label", text: ({ share }) => percent(share), textAnchor: "start", dx: 6 }),
    ],
  });
}

/** Those that were issued, then the stalls from the largest down; together they are all the slots. */
export function stallShares(slots: Table): Share[] {
  const all = sum(Object.values(slots));
  const shares = profile.terms.stalls
    .map(({ key, label, meaning }) => ({
      label: capital(label),
      meaning,
      share: ratio(slots[key] ?? 0, all),
      colour: stallColour(key),
    }))
    .filter(({ share }, index) => index === 0 || share >= SMALLEST_SHARE);
  const rest = all > 0 ? 1 - sum(shares.map(({ share }) => share)) : 0;
  const others = { label: "Other", meaning: "Smaller causes.", share: rest, colour: "var(--grey)" };
  const stalls = shares.splice(1).sort((one, other) => other.share - one.share);
  return [...shares, ...stalls, ...(rest >= SMALLEST_SHARE ? [others] : [])];
}

export function speedOfLight({ use }: Figures): Element {
  const parts = [
    { key: "front_end", label: "front end", meaning: "Issue slots that were used." },
    ...profile.terms.units.filter(({ key }) => use[key] || card.units[key]),
    { key: "memory", label: "memory", meaning: "The DRAM of the memory partitions." },
  ];
  const most = Math.max(...parts.map(({ key }) => use[key] ?? 0));
  return shareBars(
    parts.map(({ key, label, meaning }) => ({
      label: capital(label),
      meaning,
      share: use[key] ?? 0,
      colour: use[key] === most ? "var(--vermilion)" : "var(--blue)",
    })),
  );
}

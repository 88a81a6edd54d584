// A row for each kind of access that the kernel makes, from the SMs on the left to whatever serves it on the right.

import { card, type Figures, type Traffic } from "../data";
import { type Child, html, svg } from "../dom";
import { type Box, caption, label, picture, rectangle } from "../drawing";
import { count, percent, size } from "../format";
import { ratio } from "../numbers";
import { heat } from "../palette";

const WIDTH = 1200;
const ROW = 76;
const GAP = 12;
const COLUMNS = { kind: 0, first: 610, second: 810, dram: 1010 };
const BOX_WIDTH = 170;

/** Those that DRAM serves come first, so that one tall box can end all their rows. */
const KINDS = [
  { key: "global_load", name: "Global loads", cache: "l1" },
  { key: "global_store", name: "Global stores", cache: "l1" },
  { key: "local", name: "Local memory", cache: "l1" },
  { key: "global_atomic", name: "Global atomics" },
  { key: "texture", name: "Texture fetches", cache: "texture" },
  { key: "constant", name: "Constant loads", cache: "constant" },
  { key: "shared", name: "Shared accesses" },
];
const CACHE_NAMES: Record<string, string> = {
  l1: "L1",
  l2: "L2",
  texture: "Texture cache",
  constant: "Constant cache",
};

function rows(x: number, first: number, howMany = 1): Box {
  return { x, y: first * (ROW + GAP), width: BOX_WIDTH, height: howMany * (ROW + GAP) - GAP };
}

function part(box: Box, use: number, lines: string[]): Child {
  return [rectangle(box, heat(use)), caption(box, lines)];
}

function cache(figures: Figures, key: string, box: Box): Child {
  const counts = figures.caches[key];
  const hitRate = counts ? [`${percent(ratio(counts.hits, counts.hits + counts.misses))} hit`] : [];
  return (key !== "l1" || card.l1_cache) && part(box, 0, [CACHE_NAMES[key] ?? key, ...hitRate]);
}

function flow(key: string, traffic: Traffic, row: number): Child {
  const y = row * (ROW + GAP) + ROW / 2;
  const inPasses = key === "shared" || key === "constant";
  const wasteful = key !== "texture" && ratio(traffic.transactions, traffic.fewest_transactions) >= 1.5;
  const served = count(traffic.transactions, inPasses ? "pass" : "transaction");
  const middle = (BOX_WIDTH + COLUMNS.first) / 2;
  return [
    svg("line", {
      x1: BOX_WIDTH,
      x2: key === "shared" ? COLUMNS.first : COLUMNS.dram,
      y1: y,
      y2: y,
      stroke: wasteful ? "var(--vermilion)" : "var(--blue)",
      "stroke-width": wasteful ? 9 : 4,
    }),
    label(
      middle,
      y - 18,
      wasteful ? `${served}, where ${count(traffic.fewest_transactions)} would do` : served,
      "name",
    ),
    !inPasses && label(middle, y + 20, `${size(traffic.bytes_moved)} moved for ${size(traffic.bytes_wanted)} wanted`),
  ];
}

export function memoryChart(figures: Figures): Element {
  const used = KINDS.flatMap((kind) => {
    const traffic = figures.accesses[kind.key];
    return traffic ? [{ ...kind, traffic }] : [];
  });
  if (used.length === 0) return html("p", { class: "empty" }, "This kernel touches no memory.");
  const toDram = used.filter(({ key }) => key !== "shared").length;
  const caches = new Set(used.flatMap((kind) => kind.cache ?? []));

  return picture(
    WIDTH - 20,
    used.length * (ROW + GAP) - GAP,
    "The kernel's accesses and what serves them",
    used.map(({ key, name, traffic }, row) => [
      flow(key, traffic, row),
      part(rows(COLUMNS.kind, row), 0, [name, count(traffic.requests, "request")]),
    ]),
    [...caches].map((key) => {
      const first = used.findIndex((kind) => kind.cache === key);
      return cache(figures, key, rows(COLUMNS.first, first, used.filter((kind) => kind.cache === key).length));
    }),
    toDram > 0 && [
      card.l2_bytes > 0 && cache(figures, "l2", rows(COLUMNS.second, 0, toDram)),
      part(rows(COLUMNS.dram, 0, toDram), figures.use.memory ?? 0, [
        `DRAM, ${percent(figures.use.memory ?? 0)} busy`,
        `${size(figures.dram_bytes_read)} read`,
        `${size(figures.dram_bytes_written)} written`,
      ]),
    ],
    toDram < used.length &&
      part(rows(COLUMNS.first, toDram), figures.use.shared ?? 0, [
        "Shared memory",
        `${card.banks} banks, ${percent(figures.use.shared ?? 0)} busy`,
      ]),
  );
}

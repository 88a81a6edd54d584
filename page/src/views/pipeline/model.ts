// One front end's part of a pipeline window, arranged for looking up by cycle.

import { type Code, card, type PipelineWindow, profile, type Term, termOf } from "../../data";
import { groupBy } from "../../numbers";

/** The cycles from `begin` up to, but without, `end`. */
export interface Span {
  begin: number;
  end: number;
}

export interface Warp {
  /** Its place in the SM, which a later warp may take over. */
  row: number;
  block: number;
  index: number;
}

export interface Issue extends Span {
  warp: Warp;
  operation: string;
  source: string;
  /** Its line's share of the whole kernel. */
  cost: number;
  lanes: number;
  unit: Term;
  /** While it holds its unit; the span of the issue itself is one cycle of the front end. */
  held: Span;
}

export interface Wait extends Span {
  warp: Warp;
  operation: string;
  why: Term;
}

export interface Pipeline extends Span {
  rows: number;
  units: Term[];
  issues: Issue[];
  waits: Wait[];
}

export const covers = (span: Span, cycle: number) => span.begin <= cycle && cycle < span.end;
export const overlaps = (one: Span, other: Span) => one.begin < other.end && other.begin < one.end;

/** Gives each warp the first row that is free for all its life, and returns the number of rows. */
function seat(events: (Issue | Wait)[]): number {
  const lives = [...groupBy(events, ({ warp }) => warp)].map(([warp, own]) => ({
    warp,
    begin: own.reduce((first, { begin }) => Math.min(first, begin), Infinity),
    end: own.reduce((last, { end }) => Math.max(last, end), 0),
  }));
  lives.sort((one, other) => one.warp.block - other.warp.block || one.warp.index - other.warp.index);
  const freeFrom: number[] = [];
  for (const { warp, begin, end } of lives) {
    const free = freeFrom.findIndex((cycle) => cycle <= begin);
    warp.row = free < 0 ? freeFrom.length : free;
    freeFrom[warp.row] = end;
  }
  return freeFrom.length;
}

/** A wait for a busy unit also covers the cycles in which that unit was free, but the front end picked another warp. */
export function reasonAt({ issues }: Pipeline, { why }: Wait, cycle: number): Term {
  const picked = issues.find((issue) => covers(issue, cycle));
  const holds = (issue: Issue) => issue !== picked && covers(issue.held, cycle) && why.key === `${issue.unit.key}_busy`;
  return picked && why.key.endsWith("_busy") && !issues.some(holds) ? termOf(profile.terms.stalls, "not_picked") : why;
}

export function pipelineOf(window: PipelineWindow, code: Code, frontEnd: number): Pipeline {
  const warps = window.warps.map(([block, index, scheduler]) => scheduler === frontEnd && { row: 0, block, index });
  const texts = new Map(code.source.map(([file, line, text]) => [`${file}:${line}`, `${line}: ${text.trim()}`]));
  const costs = new Map(code.lines.map(({ file, line, share }) => [`${code.files.indexOf(file)}:${line}`, share]));
  const describe = (index: number) => {
    const [operation = "", instruction = 0] = code.operations[index] ?? [];
    const [, file, line] = code.instructions[instruction] ?? [];
    return { operation, cost: costs.get(`${file}:${line}`) ?? 0, source: texts.get(`${file}:${line}`) ?? "" };
  };
  const issues = window.issues.flatMap(([begin, warpIndex, operation, lanes, unitIndex, busyCycles]) => {
    const [warp, unit] = [warps[warpIndex], profile.terms.units[unitIndex]];
    const held = { begin, end: begin + busyCycles };
    return warp && unit
      ? [{ begin, end: begin + card.clock_divider, warp, ...describe(operation), lanes, unit, held }]
      : [];
  });
  const waits = window.waits.flatMap(([begin, end, warpIndex, operation, whyIndex]) => {
    const [warp, why] = [warps[warpIndex], profile.terms.stalls[whyIndex]];
    return warp && why && end > begin ? [{ begin, end, warp, operation: describe(operation).operation, why }] : [];
  });
  const isShown = (unit: Term) =>
    unit.key !== "none" && (["sp", "sfu"].includes(unit.key) || issues.some((issue) => issue.unit === unit));
  return {
    begin: window.begin,
    end: window.end,
    rows: seat([...issues, ...waits]),
    units: profile.terms.units.filter(isShown),
    issues,
    waits,
  };
}

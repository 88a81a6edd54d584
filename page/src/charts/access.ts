// One issue of an access: which bank, or which piece of global memory, each lane wants.

import { type Access, card, WARP_SIZE } from "../data";
import { type Child, html, svg } from "../dom";
import { label, picture, rectangle } from "../drawing";
import { count } from "../format";
import { best, groupBy, range } from "../numbers";

const WIDTH = 720;
const WORD = 4;
const SECTOR = 32;
const SEGMENT = 128;

interface Touch {
  lane: number;
  word: number;
}

/** The words of each group of lanes that the card serves together. */
function requestsOf({ addresses, bytes }: Access, lanesInRequest: number): Touch[][] {
  const touches = addresses.flatMap((address, lane) =>
    address === null
      ? []
      : range(Math.ceil(bytes / WORD)).map((part) => ({ lane, word: Math.floor(address / WORD) + part })),
  );
  return [...groupBy(touches, ({ lane }) => Math.floor(lane / lanesInRequest)).values()];
}

function lanesText(touches: Touch[]): string {
  return touches.length === 1 ? String(touches[0]?.lane) : `×${touches.length}`;
}

function cell(x: number, y: number, width: number, height: number, touches: Touch[], colour: string): Child {
  const hint = `${touches.length === 1 ? "Lane" : "Lanes"} ${touches.map(({ lane }) => lane).join(", ")}`;
  return [
    rectangle({ x: x + 1, y: y + 1, width: width - 2, height: height - 2 }, colour, hint),
    label(x + width / 2, y + height / 2, lanesText(touches), "small on-colour"),
  ];
}

/** For each bank in use, the lanes that want each of its words. */
function wordsByBank(touches: Touch[]): [bank: number, words: Touch[][]][] {
  const banks = groupBy(touches, ({ word }) => word % card.banks);
  return [...banks].map(([bank, wanted]) => [bank, [...groupBy(wanted, ({ word }) => word).values()]]);
}

function deepestBank(touches: Touch[]): number {
  return Math.max(...wordsByBank(touches).map(([, words]) => words.length));
}

function bankPicture(touches: Touch[]): Element {
  const [margin, banksTop, headHeight] = [52, 92, 22];
  const depth = deepestBank(touches);
  const row = depth > 4 ? 15 : 24;
  const column = (WIDTH - margin) / card.banks;
  const lanes = card.shared_request_lanes;
  const laneWidth = (WIDTH - margin) / lanes;
  const bankX = (bank: number) => margin + bank * column;
  const laneX = (lane: number) => margin + (lane % lanes) * laneWidth;
  const wordsTop = banksTop + headHeight;
  const wire = ({ lane, word }: Touch) => {
    const [from, to] = [laneX(lane) + laneWidth / 2, bankX(word % card.banks) + column / 2];
    return svg("path", { d: `M${from},21 C${from},60 ${to},55 ${to},${banksTop}`, class: "wire" });
  };
  return picture(
    WIDTH,
    wordsTop + depth * row + 2,
    "Lanes against banks",
    label(0, 11, "Lane", "start faint"),
    label(0, banksTop + headHeight / 2, "Bank", "start faint"),
    label(0, wordsTop + row / 2 + 2, "Words", "start faint"),
    touches.map(wire),
    [...groupBy(touches, ({ lane }) => lane)].map(([lane, own]) =>
      cell(laneX(lane), 0, laneWidth, 22, own.slice(0, 1), "var(--sky)"),
    ),
    range(card.banks).map((bank) => [
      rectangle(
        { x: bankX(bank) + 1, y: banksTop, width: column - 2, height: headHeight + depth * row },
        "var(--cold)",
      ),
      label(bankX(bank) + column / 2, banksTop + headHeight / 2, String(bank), "small"),
    ]),
    wordsByBank(touches).map(([bank, words]) =>
      words.map((wanting, turn) =>
        cell(bankX(bank), wordsTop + turn * row, column, row, wanting, turn === 0 ? "var(--sky)" : "var(--orange)"),
      ),
    ),
  );
}

function segmentsOf(touches: Touch[]): [segment: number, touches: Touch[]][] {
  return [...groupBy(touches, ({ word }) => Math.floor((word * WORD) / SEGMENT))].sort(([a], [b]) => a - b);
}

function segmentPicture(touches: Touch[]): Element {
  const [margin, top] = [96, 22];
  const segments = segmentsOf(touches).slice(0, WARP_SIZE);
  const row = segments.length > 16 ? 15 : segments.length > 4 ? 20 : 32;
  const byteWidth = (WIDTH - margin) / SEGMENT;
  const base = segments[0]?.[0] ?? 0;
  const sectors = range(SEGMENT / SECTOR);
  const sectorX = (sector: number) => margin + sector * SECTOR * byteWidth;
  const offsetOf = ({ word }: Touch) => (word * WORD) % SEGMENT;
  return picture(
    WIDTH,
    top + segments.length * row,
    "Lanes against segments",
    label(margin - 8, 9, "Byte", "end small faint"),
    sectors.map((sector) => label(sectorX(sector) + 2, 9, String(sector * SECTOR), "start small faint")),
    segments.map(([segment, wanted], index) => {
      const y = top + index * row;
      const fetched = (sector: number) => wanted.some((touch) => Math.floor(offsetOf(touch) / SECTOR) === sector);
      const sectorBox = (sector: number) => ({
        x: sectorX(sector),
        y: y + 1,
        width: SECTOR * byteWidth - 2,
        height: row - 2,
      });
      return [
        label(margin - 8, y + row / 2, `+${count((segment - base) * SEGMENT)}`, "end small"),
        sectors.map((sector) => rectangle(sectorBox(sector), fetched(sector) ? "var(--orange)" : "var(--cold)")),
        [...groupBy(wanted, offsetOf)].map(([offset, lanes]) =>
          cell(margin + offset * byteWidth - 1, y, WORD * byteWidth + 1, row, lanes, "var(--sky)"),
        ),
      ];
    }),
  );
}

export function accessPicture(access: Access): HTMLElement {
  const lanes = access.shared ? card.shared_request_lanes : card.global_request_lanes;
  const worst = best(requestsOf(access, lanes), access.shared ? deepestBank : (touches) => segmentsOf(touches).length);
  const which = lanes < WARP_SIZE ? "Half-warps are served apart; this is the worse. " : "";
  const words = access.shared
    ? `A bank gives one word a pass, so orange words wait. The warp took ${count(access.transactions, "pass")}.`
    : `A row is ${SEGMENT} bytes. Numbers are lanes; orange bytes are moved for nothing. ` +
      `The warp took ${count(access.transactions, "transaction")}.`;
  return html(
    "figure",
    {},
    worst && (access.shared ? bankPicture(worst) : segmentPicture(worst)),
    html("figcaption", { class: "explanation" }, which + words),
  );
}

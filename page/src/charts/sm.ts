// One SM, laid out from the card's numbers and coloured by use.

import { card, profile, type Table, termOf } from "../data";
import { type Child, svg } from "../dom";
import { type Band, type Box, caption, grid, inset, outline, rectangle, stack } from "../drawing";
import { capital, count, percent, size } from "../format";
import { heat } from "../palette";

/** With more SPs than this for a front end, they are drawn as one block. */
const MOST_SINGLE_SPS = 16;
const SHORT_NAMES: Record<string, string> = {
  sp: "FP32",
  integer: "INT32",
  double: "FP64",
  tensor: "tensor",
  load_store: "LD/ST",
  sfu: "SFU",
};

export interface SmLook {
  use: Table;
  /** The share of the register file that the resident blocks take. */
  registersHeld: number;
  /** Whether there is room for words. */
  labelled: boolean;
}

class SmDrawing {
  private readonly gap: number;

  constructor(
    private readonly box: Box,
    private readonly look: SmLook,
  ) {
    this.gap = box.width / 60;
  }

  draw(): Child {
    const shared = card.l1_cache ? "L1; shared memory" : "Shared memory";
    const columns = (box: Box) =>
      grid(box, card.front_ends, card.front_ends, this.gap).map((each) => this.column(each));
    return stack(this.box, this.gap, [
      [7, columns],
      [1, (box) => this.part(box, "shared", `${shared}: ${size(card.shared_bytes)} in ${card.banks} banks`)],
    ]);
  }

  /** A front end and the back end that it feeds. */
  private column(box: Box): Child {
    const sps = this.each("sp");
    const single = sps <= MOST_SINGLE_SPS;
    const others = profile.terms.units.filter(
      ({ key }) => this.each(key) > 0 && !(single && ["sp", "sfu"].includes(key)),
    );
    const bands: Band[] = [
      [1, (band) => this.part(band, "front_end", single ? "Front end: fetch, decode, issue" : "Front end")],
      single ? [4.4, (band) => this.spGroups(band, sps)] : [1, (band) => this.registerFile(band, sps)],
      ...others.map(({ key }): Band => [1, (band) => this.part(band, key, `${this.each(key)} ${SHORT_NAMES[key]}`)]),
    ];
    const sfus = this.each("sfu");
    const sfuRow = (band: Box) => grid(band, sfus, sfus, this.gap).map((each) => this.part(each, "sfu", "SFU"));
    if (single) bands.splice(2, 0, [1.2, sfuRow]);
    return stack(box, this.gap, bands);
  }

  /** Each group of SPs stands above the SFU that serves it, and each SP above its registers. */
  private spGroups(box: Box, sps: number): Child {
    const inGroup = card.sps_per_group;
    const sp = (cell: Box) =>
      stack(cell, this.gap / 3, [
        [this.look.labelled ? 1 : 2, (band) => this.part(band, "sp", "SP")],
        [1, (band) => this.registerFile(band, 1)],
      ]);
    return grid(box, Math.ceil(sps / inGroup), this.each("sfu"), this.look.labelled ? this.gap : 3 * this.gap).map(
      (group) => [
        this.look.labelled && outline(group),
        grid(inset(group, this.look.labelled ? this.gap : 0), inGroup, inGroup, this.gap / 2).map(sp),
      ],
    );
  }

  private registerFile(box: Box, sps: number): Child {
    const { registersHeld, labelled } = this.look;
    const registers = count(sps * card.registers_per_sp);
    const filled = { ...box, width: box.width * registersHeld };
    return [
      rectangle(box, "var(--cold)"),
      rectangle(filled, "var(--held)", `${registers} registers, ${percent(registersHeld)} taken`),
      labelled && caption(box, [registers, "registers"]),
    ];
  }

  private part(box: Box, key: string, name: string): Child {
    const use = this.look.use[key] ?? 0;
    const hint = `${capital(key === "front_end" ? "front end" : termOf(profile.terms.units, key).label)}: ${percent(use)} busy`;
    return svg(
      "g",
      { "data-part": key },
      rectangle(box, heat(use), hint),
      this.look.labelled && caption(box, [name, percent(use)]),
    );
  }

  /** How many of a unit each front end has. */
  private each(unit: string): number {
    return Math.ceil((card.units[unit] ?? 0) / card.front_ends);
  }
}

export function drawSm(box: Box, look: SmLook): Child {
  return new SmDrawing(box, look).draw();
}

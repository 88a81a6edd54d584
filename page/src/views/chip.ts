// The whole chip, from the card's description; beside it, one SM enlarged.

import { drawSm, type SmLook } from "../charts/sm";
import { card, type Figures, type Kernel, type Parts, threadsOf } from "../data";
import { type Child, html, replace, svg } from "../dom";
import { type Band, type Box, caption, grid, inset, label, outline, picture, rectangle, stack } from "../drawing";
import { count, percent, size } from "../format";
import { clamp, range, ratio, sum } from "../numbers";
import { heat } from "../palette";
import type { View } from "../route";
import { leftOut, legend, panel } from "../widgets";

const CHIP: Box = { x: 1, y: 1, width: 900, height: 640 };
const ENLARGED: Box = { x: 1, y: 1, width: 440, height: 540 };

function lookOf(figures: Figures, sm: Parts["sms"][number] | undefined, labelled: boolean): SmLook {
  const blocks = Math.min(figures.blocks_per_sm, Math.ceil((sm?.blocks ?? 0) / (figures.launches ?? 1)));
  const registers = blocks * threadsOf(figures) * figures.registers_per_thread;
  return {
    use: sm?.use ?? {},
    registersHeld: Math.min(1, registers / (card.units.sp * card.registers_per_sp)),
    labelled,
  };
}

/** As many across as keeps an SM a little taller than wide, and the last row full if that is near. */
function tpcsAcross(): number {
  const ideal = Math.sqrt((2 * card.tpcs * CHIP.width) / (CHIP.height * card.sms_per_tpc * 1.25));
  const least = Math.min(Math.round(ideal), card.tpcs);
  const near = range(least + 1).map((more) => least + more);
  return near.find((across) => card.tpcs % across === 0) ?? least;
}

function drawTpc(box: Box, tpc: number, parts: Parts, drawOne: (box: Box, sm: number) => Child): Child {
  const first = tpc * card.sms_per_tpc;
  const texture = sum(parts.sms.slice(first, first + card.sms_per_tpc).map(({ use }) => use.texture));
  const roomy = box.width > 130;
  const gap = roomy ? 6 : 2;
  const sms = (band: Box) =>
    grid(band, card.sms_per_tpc, card.sms_per_tpc, gap).map((each, index) => drawOne(each, first + index));
  const tex = (band: Box) => [
    rectangle(band, heat(texture), `TEX of TPC ${tpc}: ${percent(texture)} busy`),
    roomy && caption(band, [`TEX ${percent(texture)}`]),
  ];
  const title: Band[] = roomy ? [[0.8, (band) => caption(band, [`TPC ${tpc}`])]] : [];
  return svg("g", { "data-part": "tpc" }, outline(box), stack(inset(box, gap), gap, [...title, [8, sms], [1, tex]]));
}

function drawMemory(figures: Figures, { partitions }: Parts): Band[] {
  const plain = (text: string) => (band: Box) => [rectangle(band, "var(--cold)"), caption(band, [text])];
  const { hits = 0, misses = 0 } = figures.caches.l2 ?? {};
  const hitRate = hits + misses > 0 ? `, ${percent(ratio(hits, hits + misses))} hit` : "";
  const l2: Band = [0.6, plain(`L2 cache: ${size(card.l2_bytes)}${hitRate}`)];
  const many = partitions.length > 16;
  const together = `${count(partitions.length, "memory partition")}: ${percent(figures.use.memory ?? 0)}`;
  const partition = (box: Box, index: number) => {
    const use = partitions[index] ?? 0;
    const lines = many ? [] : [box.width > 84 ? `Partition ${index}` : String(index), percent(use)];
    const hint = `Memory partition ${index}: ${percent(use)} busy`;
    return svg("g", { "data-part": "partition" }, rectangle(box, heat(use), hint), caption(box, lines));
  };
  return [
    [0.5, plain("Interconnect")],
    ...(card.l2_bytes > 0 ? [l2] : []),
    [
      1,
      (band) => [
        grid(band, partitions.length, partitions.length, many ? 1 : 8).map(partition),
        many && caption(band, [together]),
      ],
    ],
  ];
}

function scale(): HTMLElement {
  return legend([
    [heat(0), "Idle"],
    [heat(0.5), "Busy half the time"],
    [heat(1), "Always busy"],
    ["var(--held)", "Registers taken"],
  ]);
}

export function chipView({ figures, parts }: Kernel): View {
  if (!parts) return { content: leftOut("The use of this kernel's SMs") };
  const frames: SVGElement[] = [];
  const side = html("div", { class: "side" });
  let chosen = 0;

  const choose = (index: number) => {
    chosen = clamp(index, 0, card.sms - 1);
    for (const [other, frame] of frames.entries()) frame.setAttribute("aria-current", String(other === chosen));
    const sm = parts.sms[chosen];
    const drawing = drawSm(ENLARGED, lookOf(figures, sm, true));
    const story = `It ran ${count(sm?.blocks ?? 0, "block")}, and had work ${percent(sm?.use.sm ?? 0)} of the time.`;
    replace(side, panel(`SM ${chosen}`, story, picture(ENLARGED.width + 2, ENLARGED.height + 2, "One SM", drawing)));
  };

  const drawOne = (box: Box, sm: number): Child => {
    const roomy = box.width > 44;
    const inside = inset(box, roomy ? 4 : 1.5);
    const titleHeight = roomy ? 16 : 0;
    const frame = svg(
      "g",
      { class: "sm", "data-part": "sm", click: () => choose(sm) },
      outline(box, "frame"),
      roomy && label(box.x + box.width / 2, box.y + 11, `SM ${sm}`, "small"),
      drawSm(
        { ...inside, y: inside.y + titleHeight, height: inside.height - titleHeight },
        lookOf(figures, parts.sms[sm], false),
      ),
    );
    frames[sm] = frame;
    return frame;
  };

  const tpcs = (band: Box) =>
    grid(band, card.tpcs, tpcsAcross(), card.tpcs > 20 ? 4 : 10).map((box, tpc) => drawTpc(box, tpc, parts, drawOne));
  const chip = picture(
    CHIP.width + 2,
    CHIP.height + 2,
    "The chip",
    stack(CHIP, 8, [[10, tpcs], ...drawMemory(figures, parts)]),
  );
  const layout = `${count(card.tpcs, "TPC")} of ${count(card.sms_per_tpc, "SM")}, and ${count(card.partitions, "memory partition")}.`;
  return {
    content: html(
      "div",
      { class: "with-side" },
      panel(card.device_name, `${layout} Pick an SM, or use ← and →.`, chip, scale()),
      side,
    ),
    keys: { ArrowLeft: () => choose(chosen - 1), ArrowRight: () => choose(chosen + 1) },
    shown: () => choose(0),
  };
}

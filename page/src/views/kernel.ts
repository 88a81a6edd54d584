import { shareBars, speedOfLight, stallShares } from "../charts/bars";
import { memoryChart } from "../charts/memory";
import { occupancyCurves } from "../charts/occupancy";
import { roofline } from "../charts/roofline";
import { type Advice, card, type Figures, type Kernel, profile, termOf, WARP_SIZE } from "../data";
import { type Child, html } from "../dom";
import { count, percent, place, rate, shape, time } from "../format";
import { ratio } from "../numbers";
import { linkTo, type Route, type View } from "../route";
import { panel, tile } from "../widgets";

function tiles(figures: Figures): HTMLElement {
  const { seconds, warp_instructions: instructions } = figures;
  const bytes = figures.dram_bytes_read + figures.dram_bytes_written;
  const lanes = ratio(figures.thread_instructions, instructions);
  return html(
    "div",
    { class: "tiles" },
    tile("Time", time(seconds), count(figures.cycles, "cycle")),
    tile("Blocks", shape(figures.grid), `of ${shape(figures.block)} threads`),
    tile("Occupancy", percent(figures.occupancy), `bound by ${figures.occupancy_bound_by}`),
    tile("Warp instructions", count(instructions), `${lanes.toFixed(1)} of ${WARP_SIZE} lanes active`),
    tile("Arithmetic", rate(ratio(figures.flops, seconds), "FLOP"), `of ${rate(card.peak_flops, "FLOP")}`),
    tile("Memory", rate(ratio(bytes, seconds), "B"), `of ${rate(card.peak_bytes_per_second, "B")}`),
  );
}

function adviceCard(advice: Advice, kernel: number): HTMLElement {
  const term = termOf(profile.terms.causes, advice.cause);
  const links = advice.locations.map((location) =>
    html("a", { class: "code", href: linkTo({ view: "source", kernel, ...location }) }, place(location)),
  );
  return html(
    "article",
    { class: "advice bad" },
    html(
      "div",
      {},
      html("h2", { title: term.meaning }, term.label, links),
      html("p", {}, advice.evidence),
      html("p", { class: "remedy" }, advice.remedy),
    ),
    advice.speedup !== undefined &&
      html("div", { class: "gain" }, html("strong", {}, `${advice.speedup.toFixed(2)}×`), "as fast without"),
  );
}

function verdict(figures: Figures, kernel: number): Child {
  if (figures.advice.length > 0) return figures.advice.map((advice) => adviceCard(advice, kernel));
  const words = html("div", {}, html("h2", {}, "Nothing to mend"), html("p", {}, figures.limit.explanation));
  return html("article", { class: "advice good" }, words);
}

function caveats({ estimate, emulated }: Figures): Child {
  const features = emulated.map(({ feature, since }) => `${feature} (from ${since})`).join(", ");
  return [
    estimate && `These figures are estimated from a sample, within about ${(100 * estimate.error).toFixed(1)}%.`,
    features && `The real card never had: ${features}. The cost here is notional.`,
  ].map((text) => (text ? html("p", { class: "caveat" }, text) : undefined));
}

export function kernelView(kernel: Kernel, route: Route): View {
  const figures = profile.launches.find((launch) => launch.number === route.launch)?.figures ?? kernel.figures;
  const warps = `An SM holds ${figures.warps_per_sm} of ${card.max_warps} warps`;
  const achieved = `${(figures.achieved_occupancy * card.max_warps).toFixed(1)} on average while it ran`;
  return {
    content: [
      tiles(figures),
      caveats(figures),
      verdict(figures, route.kernel),
      html(
        "div",
        { class: "thirds" },
        panel("Speed of light", "How much of the time each part was busy.", speedOfLight(figures)),
        panel("Issue slots", "What became of each cycle of each front end.", shareBars(stallShares(figures.slots))),
        panel("Roofline", "What the card could do at this much arithmetic a byte.", roofline(figures)),
      ),
      panel("Memory", "Where each kind of access goes, and what it moves.", memoryChart(figures)),
      panel(
        "Occupancy",
        `${warps}, and held ${achieved}. Each curve changes one need of a block and keeps the others.`,
        occupancyCurves(kernel),
      ),
    ],
  };
}

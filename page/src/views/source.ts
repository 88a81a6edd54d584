// The source with the cost of each line; beside it, the chosen line's PTX, machine operations and accesses.

import { accessPicture } from "../charts/access";
import { stallShares } from "../charts/bars";
import { type Access, type Code, type Kernel, type LineCost, profile, termOf } from "../data";
import { type Child, html, replace } from "../dom";
import { count, fileName, percent } from "../format";
import { best, clamp, groupBy, range, ratio, sum } from "../numbers";
import type { Route, View } from "../route";
import { leftOut, legend, meter, panel, table } from "../widgets";

interface Line {
  file: string;
  line: number;
  text: string;
  cost?: LineCost;
  /** Indices of the instructions that it became. */
  instructions: number[];
}

function linesOf(code: Code): Line[] {
  const keyOf = (file: number, line: number) => (line === 0 ? "" : `${file}:${line}`);
  const instructions = groupBy(range(code.instructions.length), (index) => {
    const [, file, line] = code.instructions[index] ?? ["", 0, 0];
    return keyOf(file, line);
  });
  const costs = new Map(code.lines.map((cost) => [keyOf(code.files.indexOf(cost.file), cost.line), cost]));
  const lines = code.source.map(([file, line, text]) => ({
    file: code.files[file] ?? "",
    line,
    text,
    cost: costs.get(keyOf(file, line)),
    instructions: instructions.get(keyOf(file, line)) ?? [],
  }));
  const text = lines.length > 0 ? "Instructions of no line" : "Build with nvcc -lineinfo to see the source here.";
  const homeless = instructions.get("");
  return homeless ? [...lines, { file: "", line: 0, text, instructions: homeless }] : lines;
}

function stallStrip({ slots }: LineCost): Child {
  const shares = stallShares(slots);
  const pieces = shares.map(({ share, colour }) => html("i", { style: `flex: ${share}; background: ${colour}` }));
  return [
    html("div", { class: "strip" }, pieces),
    legend(shares.map(({ label, share, colour }) => [colour, `${label} ${percent(share)}`])),
  ];
}

function operationTable(code: Code, line: Line, showAccess: (access: Access) => void): HTMLElement {
  const allSlots = sum(code.operations.map(([, , , , slots]) => slots));
  const made = groupBy([...code.operations.entries()], ([, [, instruction]]) => instruction);
  const rows = line.instructions.flatMap((instruction): Child[][] => {
    const ptx = html("code", {}, code.instructions[instruction]?.[0]);
    const operations = made.get(instruction);
    if (!operations) return [[ptx, html("span", { class: "faint" }, "folded away"), "", "", ""]];
    return operations.map(([index, [text, , issues, lanes, slots]], position) => {
      const access = code.accesses.find(({ operation }) => operation === index);
      const name = html("code", {}, text);
      return [
        position === 0 && ptx,
        access ? html("button", { type: "button", class: "link", click: () => showAccess(access) }, name) : name,
        count(issues),
        ratio(lanes, issues).toFixed(1),
        percent(ratio(slots, allSlots)),
      ];
    });
  });
  return table(["PTX", "Machine operation", ">Issues", ">Lanes", ">Cost"], rows);
}

/** Of the line's accesses, the one that wastes most. */
function worstAccess(code: Code, line: Line): Access | undefined {
  const own = code.accesses.filter(({ operation }) =>
    line.instructions.includes(code.operations[operation]?.[1] ?? -1),
  );
  return best(own, ({ operation }) => {
    const [, , , , , transactions = 0, fewest = 0] = code.operations[operation] ?? [];
    return transactions - fewest;
  });
}

function details(code: Code, line: Line): Child {
  const accessPlace = html("div", {});
  const showAccess = (access: Access) => {
    const title = access.shared ? "Lanes against banks" : "Lanes against segments";
    const operation = html("code", {}, code.operations[access.operation]?.[0]);
    replace(accessPlace, html("h3", {}, title, operation), accessPicture(access));
  };
  const access = worstAccess(code, line);
  if (access) showAccess(access);
  return panel(
    line.line > 0 ? `Line ${line.line}` : "No line",
    line.cost ? `${percent(line.cost.share)} of the kernel's issue slots, which went to:` : "",
    line.cost && stallStrip(line.cost),
    accessPlace,
    html("div", { class: "operations", tabindex: 0 }, operationTable(code, line, showAccess)),
  );
}

function adviceBadges({ figures }: Kernel, { file, line }: Line): Child {
  return figures.advice
    .filter(({ locations }) => locations.some((location) => location.file === file && location.line === line))
    .map(({ cause, remedy }) =>
      html("span", { class: "badge bad", title: remedy }, termOf(profile.terms.causes, cause).label),
    );
}

function lineRow(kernel: Kernel, line: Line, choose: () => void): HTMLElement {
  const cells = [
    html("span", {}, line.cost && meter(line.cost.share, "var(--vermilion)")),
    html("span", { class: "faint number" }, line.line > 0 && String(line.line)),
    html("span", {}, html("code", {}, line.text), adviceBadges(kernel, line)),
  ];
  if (line.instructions.length === 0) return html("div", { class: "line faint" }, cells);
  return html("button", { type: "button", class: "line", tabindex: -1, click: choose }, cells);
}

/** What comes before a line that does not follow the last. */
function divider(line: Line, previous?: Line): Child {
  if (line.file !== previous?.file) return html("h3", { title: line.file }, fileName(line.file));
  return line.line > previous.line + 1 && html("hr", {});
}

export function sourceView(kernel: Kernel, route: Route): View {
  const { code } = kernel;
  if (!code) return { content: leftOut("This kernel's code") };
  const lines = linesOf(code);
  const choices = lines.filter(({ instructions }) => instructions.length > 0);
  const rows = new Map(lines.map((line) => [line, lineRow(kernel, line, () => choose(choices.indexOf(line)))]));
  const side = html("div", { class: "side" });
  let chosen = 0;

  function choose(index: number): void {
    chosen = clamp(index, 0, choices.length - 1);
    const line = choices[chosen];
    if (!code || !line) return;
    for (const [other, row] of rows) row.setAttribute("aria-current", String(other === line));
    rows.get(line)?.scrollIntoView({ block: "nearest" });
    replace(side, details(code, line));
  }

  const wanted = route.line ? route : (kernel.figures.advice[0]?.locations[0] ?? code.lines[0]);
  const listing = lines.map((line, index) => [divider(line, lines[index - 1]), rows.get(line)]);
  const explanation = "Each line's share of the issue slots, used or lost. Pick a line, or use ↑ and ↓.";
  return {
    content: html(
      "div",
      { class: "halves" },
      panel("Source", explanation, html("div", { class: "source" }, listing)),
      side,
    ),
    keys: { ArrowUp: () => choose(chosen - 1), ArrowDown: () => choose(chosen + 1) },
    shown: () => choose(choices.findIndex(({ file, line }) => file === wanted?.file && line === wanted.line)),
  };
}

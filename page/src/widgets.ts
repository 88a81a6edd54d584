import { type Child, html } from "./dom";
import { percent } from "./format";

export function panel(title: string, explanation: string, ...content: Child[]): HTMLElement {
  return html(
    "section",
    { class: "panel", "aria-label": title },
    html("h2", {}, title),
    explanation !== "" && html("p", { class: "explanation" }, explanation),
    content,
  );
}

export function tile(name: string, value: string, detail: string): HTMLElement {
  return html(
    "div",
    { class: "tile", role: "group", "aria-label": name },
    html("span", {}, name),
    html("strong", {}, value),
    html("span", {}, detail),
  );
}

export function meter(share: number, colour: string): HTMLElement {
  const bar = html("i", { style: `width: ${100 * share}%; background: ${colour}` });
  return html("span", { class: "meter" }, html("span", {}, bar), html("b", {}, percent(share)));
}

export function swatch(colour: string): HTMLElement {
  return html("i", { class: "swatch", style: `background: ${colour}` });
}

export function legend(entries: [colour: string, text: string][]): HTMLElement {
  return html(
    "ul",
    { class: "legend" },
    entries.map(([colour, text]) => html("li", {}, swatch(colour), text)),
  );
}

/** A heading that starts with `>` is of a column of numbers. */
export function table(headings: string[], rows: Child[][]): HTMLTableElement {
  const classes = headings.map((heading) => (heading.startsWith(">") ? "number" : undefined));
  const heads = headings.map((heading, column) => html("th", { class: classes[column] }, heading.replace(/^>/, "")));
  const cellsOf = (row: Child[]) => row.map((cell, column) => html("td", { class: classes[column] }, cell));
  const body = rows.map((row) => html("tr", {}, cellsOf(row)));
  return html("table", {}, html("thead", {}, html("tr", {}, heads)), html("tbody", {}, body));
}

export function picker(name: string, options: string[], chosen: number, choose: (index: number) => void): HTMLElement {
  const select = html("select", { id: name, change: () => choose(select.selectedIndex) });
  for (const text of options) select.append(html("option", {}, text));
  select.selectedIndex = chosen;
  return html("span", { class: "picker" }, html("label", { for: name }, name), select);
}

export function leftOut(what: string): HTMLElement {
  return panel("Not in this page", `${what} was left out to keep the page small. Profile it alone with --kernel.`);
}

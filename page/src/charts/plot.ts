import * as Plot from "@observablehq/plot";

/** A plot in the page's own type and colours. */
export function plot(description: string, options: Plot.PlotOptions): Element {
  return Plot.plot({
    ariaLabel: description,
    className: "plot",
    marginBottom: 42,
    marginTop: 28,
    style: { fontSize: "14px", fontFamily: "inherit", width: "100%" },
    ...options,
  });
}

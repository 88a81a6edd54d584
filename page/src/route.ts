// What the page shows is in its address, so the browser's Back button works and any view can be linked to.

import type { Kernel } from "./data";
import type { Child } from "./dom";

export interface Route {
  view: string;
  /** Indexes the profile's kernels. */
  kernel: number;
  /** A launch's number; without one, all the kernel's launches together. */
  launch?: number;
  /** The line to open the source at. */
  file?: string;
  line?: number;
}

export interface View {
  content: Child;
  /** What each key does, by its `KeyboardEvent.key`. */
  keys?: Partial<Record<string, () => void>>;
  /** Called once the content is on the page. */
  shown?: () => void;
}

export type KernelView = (kernel: Kernel, route: Route) => View;

export function currentRoute(): Route {
  const query = new URLSearchParams(location.hash.slice(1));
  const number = (name: string) => Number(query.get(name)) || undefined;
  return {
    view: query.get("view") ?? "summary",
    kernel: number("kernel") ?? 0,
    launch: number("launch"),
    file: query.get("file") ?? undefined,
    line: number("line"),
  };
}

export function linkTo(route: Route): string {
  const given = Object.entries(route).filter(([, value]) => value !== undefined);
  return `#${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}`;
}

export function go(route: Route): void {
  location.hash = linkTo(route);
}

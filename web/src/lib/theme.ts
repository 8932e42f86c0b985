import { Store } from "./store.ts";

export type Theme = "light" | "dark";

const key = "vkdyno.theme";
const system = matchMedia("(prefers-color-scheme: dark)");

function wanted(): Theme {
  return (localStorage.getItem(key) as Theme | null) ?? (system.matches ? "dark" : "light");
}

export const theme = new Store(wanted());

function apply(): void {
  document.documentElement.dataset.theme = wanted();
  theme.set(wanted());
}
apply();
system.addEventListener("change", apply);

export function switchTheme(): void {
  localStorage.setItem(key, theme.get() === "dark" ? "light" : "dark");
  apply();
}

/** A colour of the style sheet, for drawing on a canvas. */
export function colour(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/** The name of the colour of the series at this index. */
export function seriesColour(index: number): string {
  return `series-${index % 8}`;
}

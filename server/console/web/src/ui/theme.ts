import { useSyncExternalStore } from "react";
import { store, stored } from "./storage";

export type Theme = "light" | "dark";

const system = matchMedia("(prefers-color-scheme: dark)");
const listeners = new Set<() => void>();
let chosen = stored("lasting", "theme");
// Kept, since Chromium sends no "change" if a render has read `system.matches` first.
let theme: Theme = "light";

function apply(): void {
  theme = (chosen ? chosen === "dark" : system.matches) ? "dark" : "light";
  document.documentElement.dataset.theme = theme;
  listeners.forEach((listener) => listener());
}

export function startTheme(): void {
  system.addEventListener("change", apply);
  apply();
}

/** Going back to the system's theme follows the system again. */
export function toggleTheme(): void {
  const wantsDark = theme === "light";
  chosen = wantsDark === system.matches ? undefined : wantsDark ? "dark" : "light";
  store("lasting", "theme", chosen);
  apply();
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function useTheme(): Theme {
  return useSyncExternalStore(subscribe, () => theme);
}

/** A colour of the style sheet, for drawing on a canvas. */
export function colour(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

export const SERIES_COLOURS = 8;

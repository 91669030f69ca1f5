// Light or dark: as the system prefers, until the user chooses.
import { reloadTheme, theme } from "../drawing/theme.js";
import { el, iconButton, styled } from "./dom.js";

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const root = document.documentElement;

/** @type {string} */
let chosen = "";

export const chosenTheme = () => chosen;

/** @param {string} name "light", "dark", or anything else for the system's */
export function chooseTheme(name) {
  chosen = name === "light" || name === "dark" ? name : "";
  const shown = chosen || (prefersDark.matches ? "dark" : "light");
  if (root.dataset.theme === shown) return;
  root.dataset.theme = shown;
  reloadTheme();
}

export const toggleTheme = () => chooseTheme(root.dataset.theme === "dark" ? "light" : "dark");

export const themeButton = () => iconButton("theme", "Light or dark (T)", toggleTheme);

/**
 * A name after a square in its colour.
 * @param {string} name
 * @param {string | null} [color]
 */
export function named(name, color) {
  const swatch = styled(el("i", { class: "swatch" }), { background: theme().paintFor(name, color).css });
  return el("span", { class: "named" }, swatch, el("bdi", {}, name));
}

prefersDark.addEventListener("change", () => chooseTheme(chosen));
chooseTheme("");

// Numbers as people read them. Durations, sizes and counts match the tables of the command line.

/** @typedef {[scale: number, name: string][]} Units */

/** @type {Units} */
const TIME_UNITS = [
  [1, "ns"],
  [1e3, "µs"],
  [1e6, "ms"],
  [1e9, "s"],
  [60e9, "min"],
  [3600e9, "h"],
  [86400e9, "d"],
];
/** @type {Units} */
const SIZE_UNITS = [
  [1, "B"],
  [2 ** 10, "KiB"],
  [2 ** 20, "MiB"],
  [2 ** 30, "GiB"],
  [2 ** 40, "TiB"],
];

const whole = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const precise = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 6 });

/**
 * Takes the smallest unit in which the amount rounds to under 1000.
 * @param {number} amount
 * @param {Units} units
 */
function scaled(amount, units) {
  const [scale, name] = units.find(([scale]) => Math.abs(amount) / scale < 999.5) ?? units[units.length - 1];
  const value = amount / scale;
  const decimals = scale === 1 ? 0 : Number(Math.abs(value) < 99.95) + Number(Math.abs(value) < 9.995);
  return `${value.toFixed(decimals)} ${name}`;
}

/** @param {number} ns */
export const duration = (ns) => scaled(ns, TIME_UNITS);

/** @param {number} bytes */
export const size = (bytes) => scaled(bytes, SIZE_UNITS);

/** @param {number} amount */
export const count = (amount) => whole.format(amount);

/** @param {number} fraction */
export const percent = (fraction) => `${(fraction * 100).toFixed(1)}%`;

/** @param {number} fraction */
export const change = (fraction) => (fraction > 0 ? "+" : "") + percent(fraction);

/**
 * @param {number} amount
 * @param {string} one
 */
export const counted = (amount, one, several = `${one}s`) => `${count(amount)} ${amount === 1 ? one : several}`;

/** @param {number} value */
export function number(value) {
  const magnitude = Math.abs(value);
  if (magnitude >= 1e15 || (magnitude > 0 && magnitude < 1e-4)) return value.toExponential(3);
  return magnitude >= 1e5 ? whole.format(value) : precise.format(value);
}

/**
 * A moment in seconds, with its digits in threes, down to `step`.
 * @param {number} ns
 */
export function time(ns, step = 1) {
  const digits = String(Math.round(Math.abs(ns))).padStart(10, "0");
  const groups = [digits.slice(-9, -6), digits.slice(-6, -3), digits.slice(-3)];
  const kept = groups.filter((_, index) => step < 10 ** (9 - 3 * index));
  return `${ns < 0 ? "-" : ""}${digits.slice(0, -9)}${kept.length ? "." : ""}${kept.join("\u202f")} s`;
}

/**
 * A round time with every digit that it has, such as "1.25 ms".
 * @param {number} ns
 * @param {number} largest the largest time that is shown beside it, which sets the unit
 */
export function offset(ns, largest) {
  const [scale, name] = TIME_UNITS.slice(0, 4).findLast(([scale]) => scale <= largest) ?? TIME_UNITS[0];
  return `${ns / scale} ${name}`;
}

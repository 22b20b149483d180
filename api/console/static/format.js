// Words for numbers and times.

import { h } from "./dom.js";

export const number = (n) => n.toLocaleString("en");

export const count = (n, noun, plural = `${noun}s`) => `${number(n)} ${n === 1 ? noun : plural}`;

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1) + (/[.?]$/.test(text) ? "" : ".");

export const words = (code) => code.replaceAll("_", " ");

export const start = (text, length = 200) => (text.length > length ? `${text.slice(0, length).toWellFormed()}…` : text);

/** time is in UTC, as the dates in a bundle are. */
export function time(value) {
  if (!value) return null;
  const local = value.includes("T") && `${value}\n${new Date(value).toLocaleString()} here`;
  return h("time", { datetime: value, title: local }, value.slice(0, 16).replace("T", " "));
}

export function duration(from, until) {
  const seconds = (new Date(until) - new Date(from)) / 1000;
  const [size, unit] = [[86400, "d"], [3600, "h"], [60, "min"], [1, "s"]].find(([size]) => seconds >= size) ?? [];
  return size && `${Math.round(seconds / size)} ${unit}`;
}

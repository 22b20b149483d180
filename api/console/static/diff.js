// The difference between two texts.

import { h } from "./dom.js";

// Past this many pairs of parts, the changed middle is shown as replaced whole.
const MOST_PAIRS = 16_000_000;

/** diff gives ["same" | "del" | "ins", part] for each part of two lists, by their longest common subsequence. */
export function diff(a, b) {
  let head = 0, tail = 0;
  const shortest = Math.min(a.length, b.length);
  while (head < shortest && a[head] === b[head]) head++;
  while (tail < shortest - head && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  const middle = align(a.slice(head, a.length - tail), b.slice(head, b.length - tail));
  return [...all("same", a.slice(0, head)), ...middle, ...all("same", a.slice(a.length - tail))];
}

const all = (change, parts) => parts.map((part) => [change, part]);

function align(a, b) {
  if (a.length * b.length > MOST_PAIRS) return [...all("del", a), ...all("ins", b)];
  const width = b.length + 1, common = new Uint16Array((a.length + 1) * width);
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1, at = i * width + j; j >= 0; j--, at--) {
      common[at] = a[i] === b[j] ? common[at + width + 1] + 1 : Math.max(common[at + width], common[at + 1]);
    }
  }
  const changes = [];
  for (let i = 0, j = 0; i < a.length || j < b.length; ) {
    if (a[i] === b[j]) changes.push(["same", a[i++]]), j++;
    else if (j === b.length || (i < a.length && common[(i + 1) * width + j] >= common[i * width + j + 1])) changes.push(["del", a[i++]]);
    else changes.push(["ins", b[j++]]);
  }
  return changes;
}

/** wordsOf keeps each word's space with it, and takes a script that has no spaces a character at a time. */
const wordsOf = (text) => text.match(/(?:[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{M}\p{N}])+|[^]) */gu) ?? [];

/** marked gives the later text, with what went and what came marked in it. */
export function marked(before, after) {
  const runs = [];
  for (const [change, word] of diff(wordsOf(before), wordsOf(after))) {
    if (runs.at(-1)?.change === change) runs.at(-1).text += word;
    else runs.push({ change, text: word });
  }
  return runs.map(({ change, text }) => (change === "same" ? text : h(change, text)));
}

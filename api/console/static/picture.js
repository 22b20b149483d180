// A trace as a picture: a row for each step, a column for each cycle, and the routes between them.

import { h, svg } from "./dom.js";
import { count, number } from "./format.js";

// In pixels. The style sheet takes them from here.
const ROW = 36, COLUMN = 192, CELL = 132, GUTTER = 34, LONGEST_LABEL = 280;

const MARKS = { ok: ["✓", "good"], failed: ["✕", "bad"], rejected: ["✕", "bad"], deferred: ["‖", "warn"], unknown: ["?"] };

/** picture calls choose({step, cycle}) when a cell is pressed. */
export function picture(trace, decisions, choose) {
  const cycles = [...new Set(trace.steps.flatMap((step) => step.attempts.map((a) => a.cycle)).concat(trace.cycle))].sort((a, b) => a - b);
  const names = trace.steps.map((step) => step.name), label = labelWidth(names), left = (column) => label + 24 + column * COLUMN;
  const grid = { steps: trace.steps, cycles, left, rows: indexOf(names), columns: indexOf(cycles) };
  const verdicts = decisions.filter((d) => d.fact.kind === "diagnosis" && !d.inconclusive && grid.rows.has(d.target));
  const blamed = new Set(verdicts.map((d) => `${d.fact.cycle} ${d.target}`));
  const row = (step) => h("div.lane", h("span.step", { title: step.name }, lineage(step, grid), h("span.clip", step.name)),
    step.attempts.map((a) => cell(step, a, left(grid.columns.get(a.cycle)), blamed.has(`${a.cycle} ${step.name}`), choose)));
  const element = h("div.picture", { role: "group", "aria-label": "Steps and cycles; arrow keys move between them", onkeydown: walk },
    h("div.sheet", { style: { width: `${left(cycles.length)}px` } },
      h("div.lane.cycles", h("span.step"), cycles.map((cycle, i) => h("span", { style: { left: `${left(i)}px` } }, `Cycle ${cycle}`))),
      trace.steps.map(row),
      svg("svg.routes", { "aria-hidden": "true" }, verdicts.map((d) => blame(d, grid)), reroutes(decisions).map((d) => route(d, grid)))));
  for (const [name, size] of Object.entries({ row: ROW, cell: CELL, gutter: GUTTER, label })) element.style.setProperty(`--${name}`, `${size}px`);
  const first = element.querySelector('.cell[data-tone="bad"]') ?? element.querySelector(".cell");
  first.tabIndex = 0;
  requestAnimationFrame(() => (element.scrollTop = first.parentElement.offsetTop - element.clientHeight / 2));
  return [element, legend(trace, verdicts, element)];
}

const indexOf = (list) => new Map(list.map((value, i) => [value, i]));
const middle = (row) => ROW * (row + 1.5);

function labelWidth(names) {
  const pen = new OffscreenCanvas(1, 1).getContext("2d");
  pen.font = `600 ${getComputedStyle(document.body).fontSize} system-ui`;
  const longest = names.reduce((most, name) => Math.max(most, pen.measureText(name).width), 0);
  return Math.ceil(Math.min(GUTTER + 8 + longest, LONGEST_LABEL, innerWidth / 2.5));
}

function cell(step, attempt, x, blamed, choose) {
  const [mark, tone] = MARKS[attempt.status] ?? ["·"], status = attempt.status ?? "no result";
  const retried = tone === "good" && attempt.failures > 0;
  const summary = [`${step.name}, cycle ${attempt.cycle}: ${status}`, count(attempt.facts, "fact"), attempt.failures && `${attempt.failures} failed`, blamed && "the cause"].filter(Boolean).join(", ");
  return h("button.cell", {
    type: "button", tabindex: -1, title: summary, "data-tone": tone, "data-blamed": blamed, style: { left: `${x}px` },
    onclick: () => choose({ step: step.name, cycle: attempt.cycle }),
  }, h("span.unseen", `${step.name}, cycle ${attempt.cycle}: `), h("span", `${mark} ${status}`), blamed ? h("em", "cause") : retried && h("small", `${number(attempt.failures)} failed`));
}

/** lineage draws an arc to each near step that this one needs. A longer one could not be followed by eye. */
function lineage(step, { rows }) {
  const spans = step.needs.map((name) => rows.get(name) - rows.get(step.name)).filter((span) => span && Math.abs(span) <= 12);
  const arc = (span) => {
    const bow = GUTTER - 14 - 5 * Math.min(Math.abs(span), 5);
    return svg("path", { d: `M${GUTTER - 8} ${ROW / 2} C${bow} ${ROW / 2} ${bow} ${ROW * (span + 0.5)} ${GUTTER - 8} ${ROW * (span + 0.5)}` });
  };
  return svg("svg.lineage", { role: "img", "aria-label": step.needs.length ? `needs ${step.needs.join(", ")}` : "needs nothing" },
    spans.map(arc), svg("circle", { cx: GUTTER - 8, cy: ROW / 2, r: 3 }));
}

/** failedRow gives the row of the failure that a decision answers. */
function failedRow({ fact, target, failed: name }, { steps, rows }) {
  const failed = (step) => step.attempts.some((a) => a.cycle === fact.cycle && MARKS[a.status]?.[1] === "bad");
  return rows.get(name ?? steps.find(failed)?.name) ?? rows.get(target);
}

/** blame draws from the failure back to its cause, within their cycle. */
function blame(d, grid) {
  const x = grid.left(grid.columns.get(d.fact.cycle)), from = middle(failedRow(d, grid)), to = middle(grid.rows.get(d.target));
  return x >= 0 && from !== to && svg("g.blame", svg("path", { d: `M${x} ${from} C${x - 22} ${from} ${x - 22} ${to} ${x - 6} ${to}` }), arrowhead(x - 2, to));
}

/** reroutes prefers a control fact to the diagnosis of its cycle, which only proposes. */
function reroutes(decisions) {
  const decided = new Set(decisions.filter((d) => d.fact.kind === "control").map((d) => d.fact.cycle));
  return decisions.filter((d) => d.action === "reroute" && (d.fact.kind === "control" || !decided.has(d.fact.cycle)));
}

/** route draws from the failure to the step where the next cycle starts. */
function route(d, grid) {
  const column = grid.columns.get(d.fact.cycle);
  if (!grid.rows.has(d.target) || !(column + 1 < grid.cycles.length)) return null;
  const x1 = grid.left(column) + CELL, x2 = grid.left(column + 1) - 2, bend = (x1 + x2) / 2;
  const from = middle(failedRow(d, grid)), to = middle(grid.rows.get(d.target));
  return svg("g.route", svg("path", { d: `M${x1} ${from} C${bend + 8} ${from} ${bend - 14} ${to} ${x2 - 5} ${to}` }), arrowhead(x2, to));
}

const arrowhead = (x, y) => svg("polygon", { points: `${x},${y} ${x - 7},${y - 4} ${x - 7},${y + 4}` });

function legend(trace, verdicts, element) {
  return h("p.meta.legend",
    trace.steps.some((step) => step.needs.length) && h("span.needs", "needs"),
    verdicts.length > 0 && h("span.blame", "diagnosis"),
    element.querySelector("g.route") && h("span.route", "route back"),
    h("span", "Press a step to see its facts."));
}

/** walk moves the focus with the arrow keys, so that a thousand cells are one tab stop. */
function walk(event) {
  const from = event.target, lane = from.parentElement;
  const inLane = (other) => {
    const cells = [...(other?.querySelectorAll(".cell") ?? [])];
    return cells.findLast((c) => c.offsetLeft <= from.offsetLeft) ?? cells[0];
  };
  const next = {
    ArrowLeft: from.previousElementSibling, ArrowRight: from.nextElementSibling,
    ArrowUp: inLane(lane.previousElementSibling), ArrowDown: inLane(lane.nextElementSibling),
  }[event.key];
  if (!from.matches(".cell") || !next?.matches(".cell")) return;
  event.preventDefault();
  [from.tabIndex, next.tabIndex] = [-1, 0];
  next.focus();
}

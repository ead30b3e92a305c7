"use strict";

/**
 * These mirror view.go.
 * @typedef {{text: string, url?: string}} Place
 * @typedef {{name: string, boxes: number[]}} Step
 * @typedef {{app: string, world: string, about: string, steps: Step[], verdict: string, folded: boolean}} Lane
 * @typedef {{lane: number, step: string, kind: string, name: string, place: Place, verdict: string, hidden: boolean, outside?: string[]}} Box
 * @typedef {{from: number, to: number, via?: string, soft?: boolean, verdict: string}} Arrow
 * @typedef {{verdict: string, rule: string, message: string, lane: number, place: Place, fix?: string}} Fault
 * @typedef {{lanes: Lane[], boxes: Box[], arrows: Arrow[], faults: Fault[], large: boolean}} View
 */

/** A search opens its lanes only if it finds no more than this many. */
const FEW_LANES = 20;

const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const search = /** @type {HTMLInputElement} */ (byId("search"));
const appFilter = /** @type {HTMLSelectElement} */ (byId("app"));

/** @type {View[]} before the fix, and after it if there is one */
const views = JSON.parse(byId("data").textContent ?? "");
/** Lanes keep the place and the fold that they have before the fix, so that the two views can be compared. */
const lanesBefore = new Map(views[0].lanes.map((lane) => [laneTitle(lane), lane]));

const state = {
  view: views[0],
  selected: -1,
  /** @type {Map<string, boolean>} the lanes that the reader opened or closed */
  opened: new Map(),
  /** @type {Set<Step>} the steps that show all their boxes */
  spread: new Set(),
  /** @type {Map<number, Element>} the boxes on the page */
  drawn: new Map(),
};

/**
 * Makes an element. Strings become text nodes, never markup.
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string)} children
 * @returns {HTMLElement}
 */
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/**
 * Makes a button that changes the state, and keeps the keyboard's focus when the page is then drawn again.
 * @param {string} id
 * @param {string} className
 * @param {() => void} change
 * @param {...(Node | string)} children
 */
function button(id, className, change, ...children) {
  const made = Object.assign(element("button", className, ...children), { id });
  made.addEventListener("click", () => {
    change();
    render();
    document.getElementById(id)?.focus({ preventScroll: true });
  });
  return made;
}

/** @param {Lane} lane */
function laneTitle(lane) {
  return lane.world ? `${lane.app} in ${lane.world}` : lane.app;
}

/** @param {Place} place */
function placeLink(place) {
  const link = Object.assign(element(place.url ? "a" : "span", "place", element("bdi", "", place.text)), { title: place.text });
  return place.url ? Object.assign(link, { href: place.url, target: "_blank", rel: "noreferrer" }) : link;
}

const badge = (/** @type {string} */ verdict) => (verdict ? element("span", `badge ${verdict}`, verdict) : "");
const count = (/** @type {number} */ n, /** @type {string} */ noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;
const query = () => search.value.trim().toLowerCase();

/** @param {Box} box */
function isFound(box) {
  return query() !== "" && `${box.kind} ${box.name} ${box.place.text}`.toLowerCase().includes(query());
}

/** @returns {Lane[]} what the search and the filter leave: the chosen app, then those with faults, then the rest */
function visibleLanes() {
  const { lanes, boxes, arrows } = state.view;
  const chosen = (/** @type {Lane} */ lane) => laneTitle(lane) === appFilter.value;
  const providers = new Set(arrows.filter((a) => chosen(lanes[boxes[a.from].lane])).map((a) => lanes[boxes[a.to].lane]));
  const rank = (/** @type {Lane} */ lane) => {
    const before = lanesBefore.get(laneTitle(lane)) ?? lane;
    return chosen(lane) ? 0 : 1 + (before.folded ? 2 : 0) + (before.verdict ? 0 : 1);
  };
  return lanes
    .filter((lane) => !appFilter.value || chosen(lane) || providers.has(lane))
    .filter((lane) => lane.app.toLowerCase().includes(query()) || lane.steps.some((s) => s.boxes.some((id) => isFound(boxes[id]))))
    .sort((a, b) => (state.view.large || appFilter.value ? rank(a) - rank(b) : 0));
}

/**
 * @param {Lane} lane
 * @param {number} index
 * @param {Lane[]} visible
 */
function laneElement(lane, index, visible) {
  const title = laneTitle(lane);
  const narrowed = appFilter.value !== "" || (query() !== "" && visible.length <= FEW_LANES);
  const open = state.opened.get(title) ?? (narrowed || !(lanesBefore.get(title) ?? lane).folded);
  const outline = open ? "" : lane.steps.map((step) => `${step.name} (${step.boxes.length})`).join(" › ");
  const heading = button(`lane-${index}`, "heading", () => state.opened.set(title, !open),
    element("strong", "", title), badge(lane.verdict),
    Object.assign(element("span", "about", lane.about), { title: lane.about }), outline && element("span", "about outline", outline));
  heading.setAttribute("aria-expanded", String(open));
  return element("section", "lane", heading, open && lane.steps.length ? element("div", "steps", ...lane.steps.map(stepElement)) : "");
}

/** @param {Step} step */
function stepElement(step) {
  const { boxes } = state.view;
  const shown = step.boxes.filter((id) => state.spread.has(step) || !boxes[id].hidden || isFound(boxes[id]));
  // Marked boxes come first, so that a chain stays on the screen in a step of many objects.
  shown.sort((a, b) => Number(boxes[b].verdict !== "") - Number(boxes[a].verdict !== ""));
  const rest = step.boxes.length - shown.length;
  const more = button(`more-${step.boxes[0]}`, "rest", () => state.spread.add(step), shown.length ? `and ${rest} more…` : `${rest} objects…`);
  return element("div", "step", element("h3", "", step.name), ...shown.map(boxElement), rest ? more : "");
}

/** @param {number} id */
function boxElement(id) {
  const box = state.view.boxes[id];
  const select = () => (state.selected = state.selected === id ? -1 : id);
  const made = element("div", `box ${box.verdict}`,
    button(`box-${id}`, "", select, element("span", "kind", box.kind), " ", box.name), placeLink(box.place));
  made.classList.toggle("marked", box.verdict !== "");
  made.classList.toggle("found", isFound(box));
  made.classList.toggle("selected", state.selected === id);
  state.drawn.set(id, made);
  return made;
}

/** Between apps, an arrow that is part of no finding is drawn only on request: there are too many to follow. */
function renderArrows() {
  const { arrows, boxes } = state.view;
  const connectors = arrows.flatMap((arrow) => {
    const [from, to] = [state.drawn.get(arrow.from), state.drawn.get(arrow.to)];
    const selected = arrow.from === state.selected || arrow.to === state.selected;
    const wanted = selected || arrow.verdict || appFilter.value || !state.view.large || boxes[arrow.from].lane === boxes[arrow.to].lane;
    const classes = [arrow.verdict && `marked ${arrow.verdict}`, arrow.soft && "soft", selected && "selected"].filter(Boolean).join(" ");
    return from && to && wanted ? [{ from, to, classes }] : [];
  });
  drawArrows(byId("arrows"), connectors);
}

function renderDetails() {
  const { boxes, arrows, lanes } = state.view;
  const box = boxes[state.selected];
  byId("details").hidden = !box;
  if (!box) return;
  const describe = (/** @type {Box} */ other) => `${other.kind} ${other.name} (${lanes[other.lane].app}, ${other.step})`;
  const list = (/** @type {string} */ title, /** @type {string[]} */ items) =>
    items.length ? [element("p", "", element("strong", "", title)), element("ul", "", ...items.map((item) => element("li", "", item)))] : [];
  byId("details").replaceChildren(
    element("h2", "", describe(box)), placeLink(box.place),
    ...list("Needs", arrows.filter((a) => a.from === state.selected).map((a) => (a.via ? `${a.via}, from ` : "") + describe(boxes[a.to]))),
    ...list("Assumed to exist", box.outside ?? []),
    ...list("Needed by", arrows.filter((a) => a.to === state.selected).map((a) => describe(boxes[a.from]))));
}

/** @param {Lane[]} visible */
function renderFaults(visible) {
  const { faults, lanes } = state.view;
  const inSight = new Set(visible);
  const items = faults.filter((fault) => inSight.has(lanes[fault.lane])).map((fault, index) => {
    const title = laneTitle(lanes[fault.lane]);
    const showApp = () => {
      appFilter.value = title;
      state.opened.clear();
    };
    return element("div", `fault ${fault.verdict}`,
      button(`fault-${index}`, "", showApp, title, " ", badge(fault.verdict)),
      element("p", "", `${fault.message} [${fault.rule}]`), placeLink(fault.place),
      fault.fix ? element("p", "", element("strong", "", "Fix: "), fault.fix) : "");
  });
  byId("faults").replaceChildren(element("h2", "", items.length ? count(items.length, "finding") : "No findings"), ...items);
}

function render() {
  const visible = visibleLanes();
  const total = count(state.view.lanes.length, "app");
  state.drawn.clear();
  byId("lanes").replaceChildren(...visible.map(laneElement));
  if (visible.length === 0) byId("lanes").append(element("p", "", "Nothing matches."));
  byId("summary").textContent = visible.length === state.view.lanes.length ? total : `${visible.length} of ${total}`;
  byId("before").setAttribute("aria-pressed", String(state.view === views[0]));
  byId("after").setAttribute("aria-pressed", String(state.view !== views[0]));
  renderFaults(visible);
  renderDetails();
  renderArrows();
}

byId("views").hidden = views.length < 2;
["before", "after"].forEach((id, index) => byId(id).addEventListener("click", () => {
  Object.assign(state, { view: views[index], selected: -1 });
  render();
}));
appFilter.append(new Option("All apps", ""), ...[...lanesBefore.keys()].sort().map((title) => new Option(title, title)));
for (const control of [search, appFilter]) {
  control.addEventListener("input", () => {
    state.opened.clear();
    render();
  });
}
window.addEventListener("resize", renderArrows);
render();

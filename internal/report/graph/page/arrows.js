"use strict";

/**
 * @typedef {object} Connector
 * @property {Element} from what waits
 * @property {Element} to what it waits for
 * @property {string} classes
 */

/**
 * Draws the connectors on an SVG that lies under their ends.
 * @param {Element} svg
 * @param {Connector[]} connectors
 */
function drawArrows(svg, connectors) {
  const origin = svg.getBoundingClientRect();
  const groups = connectors.map(({ from, to, classes }) => {
    const { line, head } = route(from.getBoundingClientRect(), to.getBoundingClientRect());
    const group = svgElement("g", { class: classes, transform: `translate(${-origin.left} ${-origin.top})` });
    group.append(svgElement("path", { class: "line", d: line }), svgElement("path", { class: "head", d: head }));
    return group;
  });
  svg.replaceChildren(...groups);
}

/**
 * Joins the facing sides of two boxes, or their right sides if they share a column.
 * @param {DOMRect} from
 * @param {DOMRect} to
 * @returns {{line: string, head: string}} SVG paths
 */
function route(from, to) {
  const headLength = 8;
  const leaves = to.right < from.left ? -1 : 1;
  const enters = to.left > from.right ? -1 : 1;
  // Arrows leave below the middle and enter above it, so that a box's two kinds stay apart.
  const [x1, y1] = [leaves > 0 ? from.right : from.left, from.top + from.height / 2 + 6];
  const [tip, y2] = [enters > 0 ? to.right : to.left, to.top + to.height / 2 - 6];
  const x2 = tip + enters * headLength;
  const bend = Math.min(56, 32 + Math.abs(y2 - y1) / 12);
  return {
    line: `M${x1} ${y1} C${x1 + leaves * bend} ${y1} ${x2 + enters * bend} ${y2} ${x2} ${y2}`,
    head: `M${tip} ${y2} L${x2} ${y2 - 4.5} L${x2} ${y2 + 4.5} Z`,
  };
}

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 * @returns {SVGElement}
 */
function svgElement(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

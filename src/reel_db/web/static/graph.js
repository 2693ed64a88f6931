// One mention's part of the disambiguation graph: its candidates, and the other mentions' that they are joined to.

import { $, counted, fill, html, svg } from "./dom.js";

const WIDTH = 720, NODE_WIDTH = 250, NODE_HEIGHT = 36, ROW = 43, TOP = 24;
const MAX_NODES = 8; // on each side; more would not be read
const LABEL_LENGTH = 34; // characters that fit in a node

const nodeKey = (neighbour) => JSON.stringify([neighbour.mention, neighbour.ontology, neighbour.id]);
const holds = (links, concept) => links.some((link) => link.id === concept.id && link.ontology === concept.ontology);
const cut = (text) => ([...text].length > LABEL_LENGTH ? [...text].slice(0, LABEL_LENGTH - 1).join("") + "…" : text);

function node(x, y, concept, caption, linked) {
  return svg(
    "g",
    { class: linked ? "node chosen" : "node", transform: `translate(${x} ${y})` },
    svg("title", {}, `${concept.name} (${concept.id})`),
    svg("rect", { width: NODE_WIDTH, height: NODE_HEIGHT, rx: 7 }),
    svg("text", { x: 10, y: 15 }, cut(concept.name)),
    svg("text", { x: 10, y: 29, class: "caption" }, cut(caption)),
  );
}

// An edge of several kinds is a line for each, side by side.
function edge(leftY, rightY, kinds, strong) {
  return kinds.map((kind, n) => {
    const [from, to] = [leftY, rightY].map((y) => y + NODE_HEIGHT / 2 + 4 * n - 2 * (kinds.length - 1));
    const d = `M${NODE_WIDTH} ${from} C${WIDTH / 2} ${from} ${WIDTH / 2} ${to} ${WIDTH - NODE_WIDTH} ${to}`;
    return svg("path", { d, class: `edge ${kind}${strong ? " strong" : ""}` });
  });
}

function evidence(candidate, neighbour) {
  const said = neighbour.evidence.map((row) =>
    html(
      "blockquote",
      {},
      row.sentence || "No sentence was given.",
      html("cite", {}, [row.type, row.document, row.source].filter(Boolean).join(" · ")),
    ),
  );
  const via = [...new Set(neighbour.evidence.map((row) => row.via_name || row.via).filter(Boolean))].join(", ");
  const shared = via && html("span", { class: "quiet" }, ` are both tied to ${via}`);
  return html("li", {}, html("b", {}, candidate.name), " and ", html("b", {}, neighbour.name), shared, ...said);
}

export function drawGraph(explanation, mention, document) {
  const left = explanation.candidates.filter((c, n) => !n || c.neighbours.length || holds(mention.links, c));
  const isLink = (other) => document.mentions.some((m) => m.text === other.mention && holds(m.links, other));
  const all = [...new Map(left.flatMap((c) => c.neighbours).map((n) => [nodeKey(n), n])).values()];
  const right = [...all.filter(isLink), ...all.filter((n) => !isLink(n))].slice(0, MAX_NODES);
  left.splice(MAX_NODES);

  const rows = Math.max(left.length, right.length);
  const y = (side, n) => TOP + ROW * (n + (rows - side.length) / 2);
  const places = new Map(right.map((neighbour, n) => [nodeKey(neighbour), y(right, n)]));
  const joined = left.flatMap((candidate, n) =>
    candidate.neighbours.filter((other) => places.has(nodeKey(other))).map((other) => [candidate, other, n]),
  );
  const drawing = svg(
    "svg",
    { viewBox: `-1 0 ${WIDTH + 2} ${TOP + ROW * rows}`, role: "img", "aria-label": "Disambiguation graph" },
    svg("text", { y: 13, class: "caption" }, `Candidates for “${cut(mention.text)}”`),
    right.length > 0 && svg("text", { x: WIDTH - NODE_WIDTH, y: 13, class: "caption" }, "Other mentions' candidates"),
    ...joined.flatMap(([candidate, other, n]) =>
      edge(y(left, n), places.get(nodeKey(other)), other.kinds, holds(mention.links, candidate)),
    ),
    ...left.map((c, n) => node(0, y(left, n), c, `coherence ${c.coherence.toFixed(3)}`, holds(mention.links, c))),
    ...right.map((other, n) => node(WIDTH - NODE_WIDTH, y(right, n), other, `for “${other.mention}”`, isLink(other))),
  );
  const note = !all.length
    ? "No candidate is related to another mention's, so the context did not weigh in."
    : all.length > right.length && `And ${counted(all.length - right.length, "more neighbour")}.`;
  fill($("graph"), [rows > 0 && drawing, note && html("p", { class: "quiet" }, note)]);

  // Two mentions of one concept rest on the same sentences.
  const stated = new Map(joined.filter(([, n]) => n.evidence.length).map(([c, n]) => [`${c.id} ${n.id}`, [c, n]]));
  fill($("evidence"), [...stated.values()].map((pair) => evidence(...pair)));
}

// One mention's part of the disambiguation graph: its candidates, and the other mentions' that they are joined to.

import { counted, cut, h } from "../dom.js";
import { holds } from "./concepts.js";

const WIDTH = 720,
  NODE_WIDTH = 250,
  NODE_HEIGHT = 36,
  ROW = 43,
  TOP = 24;
const MAX_NODES = 8; // on each side; more would not be read
const LABEL_LENGTH = 32; // characters that fit in a node

const nodeKey = (neighbour) => JSON.stringify([neighbour.mention, neighbour.ontology, neighbour.id]);

function node(x, y, concept, caption, linked) {
  return h(
    "g.node",
    { class: linked && "chosen", transform: `translate(${x} ${y})` },
    h("title", `${concept.name} (${concept.id})`),
    h("rect", { width: NODE_WIDTH, height: NODE_HEIGHT, rx: 7 }),
    h("text", { x: 10, y: 15 }, cut(concept.name, LABEL_LENGTH)),
    h("text.caption", { x: 10, y: 29 }, cut(caption, LABEL_LENGTH)),
  );
}

// An edge of several kinds is a line for each, side by side.
function edge(leftY, rightY, kinds, strong) {
  return kinds.map((kind, n) => {
    const [from, to] = [leftY, rightY].map((y) => y + NODE_HEIGHT / 2 + 4 * n - 2 * (kinds.length - 1));
    const d = `M${NODE_WIDTH} ${from} C${WIDTH / 2} ${from} ${WIDTH / 2} ${to} ${WIDTH - NODE_WIDTH} ${to}`;
    return h(`path.edge.${kind}`, { d, class: strong && "strong" });
  });
}

function evidence([candidate, neighbour]) {
  const said = (row) =>
    h(
      "blockquote",
      row.sentence || "No sentence was given.",
      h("cite", [row.type, row.document, row.source].filter(Boolean).join(" · ")),
    );
  const via = [...new Set(neighbour.evidence.map((row) => row.via_name || row.via).filter(Boolean))].join(", ");
  const shared = via && h("span.quiet", ` are both tied to ${via}`);
  return h("li", h("b", candidate.name), " and ", h("b", neighbour.name), shared, neighbour.evidence.map(said));
}

export function disambiguationGraph(explanation, mention, document) {
  const left = explanation.candidates.filter((c, n) => !n || c.neighbours.length || holds(mention.links, c));
  const isLink = (other) => document.mentions.some((m) => m.text === other.mention && holds(m.links, other));
  const all = [...new Map(left.flatMap((c) => c.neighbours).map((n) => [nodeKey(n), n])).values()];
  const right = [...all.filter(isLink), ...all.filter((n) => !isLink(n))].slice(0, MAX_NODES);
  left.splice(MAX_NODES);
  if (!all.length)
    return h("p#why.quiet", "No candidate is related to another mention's, so the graph did not weigh in.");

  const rows = Math.max(left.length, right.length);
  const y = (side, n) => TOP + ROW * (n + (rows - side.length) / 2);
  const places = new Map(right.map((neighbour, n) => [nodeKey(neighbour), y(right, n)]));
  const joined = left.flatMap((candidate, n) =>
    candidate.neighbours.filter((other) => places.has(nodeKey(other))).map((other) => [candidate, other, n]),
  );
  const drawing = h(
    "svg",
    { viewBox: `-1 0 ${WIDTH + 2} ${TOP + ROW * rows}`, role: "img", "aria-label": "Disambiguation graph" },
    h("text.caption", { y: 13 }, `Candidates for “${cut(mention.text, LABEL_LENGTH)}”`),
    h("text.caption", { x: WIDTH - NODE_WIDTH, y: 13 }, "Other mentions' candidates"),
    joined.map(([candidate, other, n]) =>
      edge(y(left, n), places.get(nodeKey(other)), other.kinds, holds(mention.links, candidate)),
    ),
    left.map((c, n) => node(0, y(left, n), c, `coherence ${c.coherence.toFixed(3)}`, holds(mention.links, c))),
    right.map((other, n) => node(WIDTH - NODE_WIDTH, y(right, n), other, `for “${other.mention}”`, isLink(other))),
  );
  // Two mentions of one concept rest on the same sentences.
  const stated = new Map(joined.filter(([, n]) => n.evidence.length).map(([c, n]) => [`${c.id} ${n.id}`, [c, n]]));
  const legend = [
    h("i.ontology"),
    "ontology",
    h("i.extracted"),
    "extracted relation",
    h("i.same_concept"),
    "same concept",
  ];
  return h(
    "section#why.card",
    h("div.row.wrap", h("h2", "Disambiguation graph"), h("span.legend", legend)),
    h("div#graph", drawing),
    all.length > right.length && h("p.quiet", `And ${counted(all.length - right.length, "more neighbour")}.`),
    stated.size > 0 && h("ul#evidence", [...stated.values()].map(evidence)),
  );
}

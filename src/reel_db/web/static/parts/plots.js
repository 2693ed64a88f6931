// The two drawings of a concept: its papers by year, and its neighbourhood.

import { counted, cut, h, number } from "../dom.js";

const WIDTH = 520;

// `link(year)` gives the attributes of the link that a bar is.
export function yearPlot(years, chosen, link) {
  const [height, left, bottom, top] = [130, 34, 18, 8];
  const dated = years.filter(({ year }) => year != null);
  if (!dated.length) return h("p.quiet", years.length ? "None of these papers has a year." : "No paper to plot.");
  const first = Math.min(...dated.map(({ year }) => year));
  const last = Math.max(...dated.map(({ year }) => year));
  const most = Math.max(...dated.map(({ papers }) => papers));
  const slot = Math.min((WIDTH - left - 12) / (last - first + 1), 48);
  const x = (year) => left + slot * (year - first);
  const y = (papers) => height - bottom - ((height - bottom - top) * papers) / most;
  const bar = ({ year, papers }) =>
    h(
      "a.bar",
      { ...link(year), "aria-current": `${year}` === chosen, "aria-label": `${year}: ${counted(papers, "paper")}` },
      h("title", `${year}: ${counted(papers, "paper")}`),
      h("rect", { x: x(year) + slot * 0.1, y: y(papers), width: slot * 0.8, height: y(0) - y(papers), rx: 1.5 }),
    );
  // The years between labels, so that they do not touch.
  const every = [1, 2, 5, 10, 20, 50].find((step) => step * slot >= 40) ?? 500;
  const labelled = Array.from({ length: last - first + 1 }, (_, n) => first + n).filter((year) => year % every === 0);
  const level = (papers) => [
    h("line.rule", { x1: left, x2: WIDTH, y1: y(papers), y2: y(papers) }),
    h("text.caption", { x: left - 6, y: y(papers) + 4, "text-anchor": "end" }, number(papers)),
  ];
  const undated = years.find(({ year }) => year == null);
  return [
    h(
      "svg#years",
      { viewBox: `0 0 ${WIDTH} ${height}`, role: "group", "aria-label": "Papers by year" },
      [0, most].map(level),
      dated.map(bar),
      labelled.map((year) =>
        h("text.caption", { x: x(year) + slot / 2, y: height - 3, "text-anchor": "middle" }, year),
      ),
    ),
    undated && h("p.quiet", `And ${counted(undated.papers, "paper")} with no year.`),
  ];
}

// The ontology runs down the right, from parents to subtypes, and the partners stand on the left.
// `link(concept)` gives the attributes of the link that a node is.
export function neighbourhoodDrawing({ concept, parents, children, partners }, link) {
  const [row, box, partnerWidth, kinWidth] = [27, 22, 170, 200];
  const [above, below] = [parents.slice(0, 3), children.slice(0, 6)];
  const distinct = [...new Map(partners.map((partner) => [`${partner.ontology} ${partner.id}`, partner])).values()];
  const kinRows = above.length + below.length + 2;
  const rows = Math.max(distinct.length, kinRows);
  const y = (n, of) => row * (n + (rows - of) / 2) + row / 2;
  const [centreX, centreY] = [WIDTH - kinWidth - 30, y(above.length + 0.5, kinRows)];
  const node = (name, each, x, middle, width) =>
    h(
      name,
      link(each),
      h("title", `${each.name} (${each.id})`),
      h("rect", { x, y: middle - box / 2, width, height: box, rx: 6 }),
      h("text", { x: x + 8, y: middle + 4 }, cut(each.name, Math.floor(width / 7.4))),
    );
  const most = Math.max(...partners.map(({ documents }) => documents.length));
  const relation = (partner) => {
    const twins = partners.filter((other) => other.id === partner.id && other.ontology === partner.ontology);
    const from =
      y(distinct.indexOf(twins.at(-1)), distinct.length) + 5 * (twins.indexOf(partner) - (twins.length - 1) / 2);
    const bend = (partnerWidth + centreX) / 2;
    const d = `M${partnerWidth} ${from} C${bend} ${from} ${bend} ${centreY} ${centreX} ${centreY}`;
    return h(`path.relation.${partner.relation.toLowerCase()}`, {
      d,
      "stroke-width": 1 + (3 * partner.documents.length) / most,
    });
  };
  const kin = (each, middle) => [
    h("path.edge.kin", { d: `M${centreX + 14} ${centreY} V${middle} H${WIDTH - kinWidth}` }),
    node("a.node", each, WIDTH - kinWidth, middle, kinWidth),
  ];
  return h(
    "svg#neighbourhood",
    { viewBox: `-1 0 ${WIDTH + 2} ${row * rows}`, role: "group", "aria-label": `The neighbourhood of ${concept.name}` },
    partners.map(relation),
    distinct.map((partner, n) => node("a.node", partner, 0, y(n, distinct.length), partnerWidth)),
    above.map((parent, n) => kin(parent, y(n, kinRows))),
    below.map((child, n) => kin(child, y(above.length + 2 + n, kinRows))),
    node("a.node.centre", concept, centreX, centreY, WIDTH - centreX),
  );
}

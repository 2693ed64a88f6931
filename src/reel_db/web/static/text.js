// A document's text with its mentions. Offsets count code points, while JavaScript's strings count UTF-16 units.

import { $, fill, html } from "./dom.js";

// `auto`'s score is a probability, and a link that may be wrong one time in five deserves a look.
const SURE = 0.8;

export function standing(mention) {
  if (mention.curated) return mention.links.length ? "curated" : "rejected";
  if (!mention.links.length) return "unlinked";
  return mention.links.every((link) => link.score >= SURE) ? "linked" : "doubtful";
}

// Where a mention lies, or nowhere if its offsets point at other text.
function spansOf(mention, characters) {
  const spans = mention.spans ?? (mention.start == null ? [] : [[mention.start, mention.end]]);
  const squeezed = (text) => text.replace(/\s/g, "");
  const covered = spans.map(([start, end]) => characters.slice(start, end).join("")).join("");
  const inside = spans.every(([start, end]) => 0 <= start && start < end && end <= characters.length);
  return inside && squeezed(covered) === squeezed(mention.text) ? spans : [];
}

// The text cut at every mention's ends, each piece with the mentions that cover it, the shortest first.
function* pieces(characters, spans) {
  const ends = spans.flatMap((own, number) => own.flatMap(([start, end]) => [[start, 1, number], [end, -1, number]]));
  ends.sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  const lengths = spans.map((own) => own.reduce((sum, [start, end]) => sum + end - start, 0));
  const open = new Set();
  let position = 0;
  for (const [offset, change, number] of [...ends, [characters.length, -1, -1]]) {
    if (offset > position) {
      yield [characters.slice(position, offset).join(""), [...open].sort((a, b) => lengths[a] - lengths[b])];
    }
    position = offset;
    if (change > 0) open.add(number);
    else open.delete(number);
  }
}

export class TextView {
  #marks = [];

  // `pick` is given the numbers of the mentions under a click.
  constructor(document, pick) {
    this.document = document;
    const characters = [...(document.text ?? "")];
    const spans = document.mentions.map((mention) => spansOf(mention, characters));
    const mark = ([text, numbers]) => {
      if (!numbers.length) return text;
      const node = html("mark", { click: () => pick(numbers) }, text);
      this.#marks.push([node, numbers]);
      return node;
    };
    fill($("text"), [...pieces(characters, spans)].map(mark));
    fill($("unplaced"), document.mentions.map(({ text }, n) => !spans[n].length && mark([text || "(empty)", [n]])));
  }

  paint(selected) {
    for (const [node, numbers] of this.#marks) {
      const chosen = numbers.includes(selected);
      const mention = this.document.mentions[chosen ? selected : numbers[0]];
      node.className = standing(mention);
      node.classList.toggle("nested", numbers.length > 1);
      node.classList.toggle("selected", chosen);
      node.title = mention.links.map((link) => link.name).join(" + ");
    }
  }

  // The words that the reader has selected in the text, as a mention.
  selection() {
    const range = getSelection().rangeCount ? getSelection().getRangeAt(0) : null;
    const text = range?.toString() ?? "";
    if (!text.trim() || !$("text").contains(range.commonAncestorContainer)) return null;
    const before = new Range();
    before.setStart($("text"), 0);
    before.setEnd(range.startContainer, range.startOffset);
    const start = [...before.toString()].length + text.length - text.trimStart().length;
    return { text: text.trim(), start, end: start + [...text.trim()].length };
  }
}

// A text with its mentions. Offsets count code points, while JavaScript's strings count UTF-16 units.

import { $, counted, h } from "../dom.js";
import { STATUSES, names, standing } from "./concepts.js";

const UNPLACED = 200; // mentions without offsets that are shown at once; a sheet can have 100,000
const CONTEXT = 30; // characters on each side of a place that is offered

const lengthOf = (text) => [...text].length;

// Where a mention lies, or nowhere if its offsets point at other text.
function spansOf(mention, characters) {
  const spans = mention.spans ?? (mention.start == null ? [] : [[mention.start, mention.end]]);
  const squeezed = (text) => text.replace(/\s/g, "");
  const covered = spans.map(([start, end]) => characters.slice(start, end).join("")).join("");
  const inside = spans.every(([start, end]) => 0 <= start && start < end && end <= characters.length);
  return inside && squeezed(covered) === squeezed(mention.text) ? spans : [];
}

// The text cut at every mention's ends, each piece with the numbers of the mentions that cover it, shortest first.
function* pieces(characters, spans) {
  const ends = spans.flatMap((parts, number) =>
    parts.flatMap(([start, end]) => [
      [start, 1, number],
      [end, -1, number],
    ]),
  );
  ends.sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  const lengths = spans.map((parts) => parts.reduce((sum, [start, end]) => sum + end - start, 0));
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

const layouts = new WeakMap(); // a document is cut up once, however often it is drawn

function layout(document) {
  if (!layouts.has(document)) {
    const characters = [...(document.text ?? "")];
    const spans = document.mentions.map((mention) => spansOf(mention, characters));
    layouts.set(document, {
      placed: [...pieces(characters, spans)],
      unplaced: [...spans.keys()].filter((n) => !spans[n].length),
    });
  }
  return layouts.get(document);
}

// `pick` is given the numbers of the mentions under a click.
export function markedText(document, selected, pick) {
  const { placed, unplaced } = layout(document);
  const mark = ([text, numbers]) => {
    if (!numbers.length) return text;
    const chosen = numbers.includes(selected);
    const mention = document.mentions[chosen ? selected : numbers[0]];
    const classes = [
      standing(mention),
      mention.status && "has-status",
      numbers.length > 1 && "nested",
      chosen && "selected",
    ];
    const title = [STATUSES[mention.status], names(mention.links)].filter(Boolean).join(": ");
    const onclick = () => getSelection().isCollapsed && pick(numbers);
    return h("mark", { class: classes.filter(Boolean).join(" "), title, onclick }, text);
  };
  const first = Math.floor(Math.max(unplaced.indexOf(selected), 0) / UNPLACED) * UNPLACED;
  const shown = unplaced.slice(first, first + UNPLACED);
  const next = unplaced[first + UNPLACED] ?? unplaced[0];
  return [
    placed.length > 0 && h("div#text", placed.map(mark)),
    shown.length > 0 &&
      h(
        "div#unplaced",
        shown.map((n) => mark([document.mentions[n].text || "(empty)", [n]])),
      ),
    unplaced.length > UNPLACED &&
      h("button", { onclick: () => pick([next]) }, `Show others of the ${counted(unplaced.length, "mention")}`),
  ];
}

export const markedSentence = (sentence, spans) =>
  [
    ...pieces(
      [...sentence],
      spans.map((span) => [span]),
    ),
  ].map(([text, numbers]) => (numbers.length ? h("mark.linked", text) : text));

// The words that the reader has selected in the text, as a mention.
export function selectedWords() {
  const range = getSelection().rangeCount ? getSelection().getRangeAt(0) : null;
  const text = range?.toString() ?? "";
  if (!text.trim() || !$("text")?.contains(range.commonAncestorContainer)) return null;
  const before = new Range();
  before.setStart($("text"), 0);
  before.setEnd(range.startContainer, range.startOffset);
  const start = lengthOf(before.toString()) + text.length - text.trimStart().length;
  return { text: text.trim(), start, end: start + lengthOf(text.trim()) };
}

// Each place of some words in a text, whatever their case, as a mention with what stands before and after it.
export function placesOf(words, text) {
  if (!words.trim()) return [];
  const pattern = new RegExp(
    words
      .trim()
      .replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")
      .replace(/\s+/g, "\\s+"),
    "giu",
  );
  let [start, counted] = [0, 0];
  return [...text.matchAll(pattern)].map(({ 0: found, index }) => {
    [start, counted] = [start + lengthOf(text.slice(counted, index)), index];
    const [before, after] = [
      text.slice(Math.max(0, index - CONTEXT), index),
      text.substr(index + found.length, CONTEXT),
    ];
    return { text: found, start, end: start + lengthOf(found), before, after };
  });
}

// Marking out a mention, to add it or to resize one: by selecting its words, or by typing them.

import { act, focusOn, on } from "../commands.js";
import { cut, h } from "../dom.js";
import { state, update } from "../state.js";
import { placesOf, selectedWords } from "./text.js";

const OFFERED = 8; // places of the typed words

const part = state.documents;

const overlap = (a, b) => Math.max(0, Math.min(a.end, b.end) - Math.max(a.start, b.start)) || 0;

// The mention that some words would resize: the one that shares most with them.
function overlapped(words) {
  const touched = part.open.mentions.filter((mention) => overlap(mention, words));
  return touched.sort((a, b) => overlap(b, words) - overlap(a, words))[0];
}

document.addEventListener("selectionchange", () => {
  const selection = selectedWords();
  if (selection || part.selection) update(part, { selection });
});

// In all of these, `put(words, old)` stores the words as a mention, in place of `old` if there is one.

export function addMention(put) {
  const words = selectedWords();
  if (words) act(() => put(words, overlapped(words)));
  else typeWords(() => null);
}

// `resized` gives the mention to resize, or null to add one.
export const typeWords = (resized) =>
  focusOn("words", () => {
    const resizing = resized();
    if (!part.open?.text) throw new Error("Open a document that has a text, to mark a mention in it.");
    update(part, { typed: { words: resizing?.text ?? "", resizing, active: 0 } });
  });

export function editingButtons(put) {
  const { selection } = part;
  if (!state.service.writes || !part.open.text) return null;
  const key = h("kbd", "m");
  const old = selection && overlapped(selection);
  // Pressing a button would otherwise clear the selection before the click.
  const button = (name, command, ...label) =>
    h(name, { onmousedown: (event) => event.preventDefault(), onclick: on(command) }, label);
  if (!selection) return h("button#add", { onclick: () => addMention(put) }, "Add a mention ", key);
  return [
    old && button("button#resize.primary", () => put(selection, old), `Resize “${cut(old.text, 20)}” `, key),
    old
      ? button("button#add", () => put(selection), "Add as another")
      : button("button#add.primary", () => put(selection), "Add as a mention ", key),
  ];
}

export function wordsField(put) {
  if (!part.typed) return null;
  const { words, resizing, active } = part.typed;
  const fits = (place) => (resizing ? overlap(place, resizing) : !overlapped(place));
  const all = placesOf(words, part.open.text);
  const places = (resizing ? all.filter(fits) : [...all.filter(fits), ...all.filter((place) => !fits(place))]).slice(
    0,
    OFFERED,
  );
  const change = (changes) => update(part, { typed: changes && { ...part.typed, ...changes } });
  const take = ({ text, start, end }) => put({ text, start, end }, resizing);
  const onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") change(null);
    if (event.isComposing || !places.length || !(step || event.key === "Enter")) return;
    event.preventDefault();
    if (step) return change({ active: (active + step + places.length) % places.length });
    change(null);
    act(() => take(places[active]));
  };
  const option = (place, n) =>
    h(
      "li",
      { role: "option", "aria-selected": n === active },
      h(
        "button.concept",
        { onclick: on(() => take(place)) },
        h("span", "…", place.before, h("mark.linked", place.text), place.after, "…"),
      ),
    );
  const label = resizing
    ? "Type the words that the mention should cover"
    : "Type the words to add, or select them in the text";
  const oninput = ({ target }) => change({ words: target.value, active: 0 });
  const nowhere = resizing ? "These words do not stand at that mention." : "These words are not in the text.";
  return h(
    "div#typed",
    h(
      "div.row",
      h("input#words", {
        "aria-label": label,
        placeholder: label,
        autocomplete: "off",
        value: words,
        oninput,
        onkeydown,
      }),
      h("button", { onclick: () => change(null) }, "Cancel"),
    ),
    h("ol.concepts", { role: "listbox" }, places.length ? places.map(option) : words.trim() && h("li.quiet", nowhere)),
  );
}

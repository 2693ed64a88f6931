// Reviewing the mentions of a document, one at a time.

import { go } from "../address.js";
import { ask, get } from "../api.js";
import { act, fail, focusOn, on, reveal } from "../commands.js";
import { $, counted, h } from "../dom.js";
import { compose } from "../parts/compose.js";
import { conceptKeys, decider, decisionPanel, names } from "../parts/concepts.js";
import { addMention, editingButtons, typeWords, wordsField } from "../parts/editing.js";
import { disambiguationGraph } from "../parts/graph.js";
import { lists, loadList, mentionKey, nextRow, placeOfRow } from "../parts/lists.js";
import { markedText } from "../parts/text.js";
import { isUnsaved, save } from "../saving.js";
import { state, update } from "../state.js";

export const title = "Documents";

const PATH = "decisions/batch";
const NO_MENTION = "none"; // in the address, where leaving it out means the first

const part = state.documents;
let explaining = Promise.resolve();

// The document that the address names, once it has arrived.
const open = () => (part.open?.id === state.place.document ? part.open : null);
const mentions = () => open()?.mentions ?? [];
const selected = () => (state.place.mention ? mentions().findIndex((m) => mentionKey(m) === state.place.mention) : 0);
const current = () => mentions()[selected()];
const isNarrow = () => getComputedStyle($("documents")).flexDirection === "column";
const keyOf = (mention) => JSON.stringify([open().id, mentionKey(mention)]);

// Moving

export async function load(before = state.place) {
  const { document, mention, row, list } = state.place;
  const sameDocument = open() && before.document === document;
  // A step to another mention asks the service for nothing but candidates.
  const stepping = sameDocument && before.mention !== mention && before.row === row && before.list === list;
  update(part, {
    explanation: null,
    typed: null,
    alike: sameDocument && part.alike === "document" ? "document" : false,
  });
  if (document && state.service.graph && !stepping && (state.service.writes || !open())) {
    const fetched = get(`documents/${encodeURIComponent(document)}`, { versions: true });
    update(part, { open: await fetched.catch(missing) });
  }
  explain();
  reveal("mark.selected");
  if (!stepping) await loadList();
  // A row of the queue stands for all of its mentions, so one decision settles it.
  const asked = part.queue?.rows.find(({ cursor }) => cursor === row);
  if (asked?.times > 1 && mentionKey(asked.mention) === mention) update(part, { alike: part.alike || "row" });
  if (!stepping && !isNarrow()) reveal("#list [aria-current=true]"); // on a narrow screen the list is below the text
}

function missing(error) {
  if (error.status !== 404) throw error;
  update(state, { error: `No document is stored as “${state.place.document}”: look for it under Documents.` });
  return null;
}

// Moving on does not wait for the candidates, and those of a mention that was left meanwhile are not fetched.
function explain() {
  const { place } = state;
  const fetched = async () => {
    if (state.place !== place || !current()) return;
    const bare = mentions().map(({ text, start, end, spans, type }) => ({ text, start, end, spans, type }));
    const explanation = await ask(`explain?mention=${selected()}`, { text: open().text, mentions: bare });
    if (state.place === place) update(part, { explanation });
  };
  explaining = explaining.then(fetched).catch(fail);
}

const select = (mention) => go({ ...state.place, mention: mention ? mentionKey(mention) : NO_MENTION }, true);
const step = (by) =>
  mentions().length && select(mentions().at(selected() < 0 ? Math.min(by, 0) : (selected() + by) % mentions().length));

// A second click on nested mentions moves on to the next one out.
const pick = (numbers) => act(() => select(mentions()[numbers[(numbers.indexOf(selected()) + 1) % numbers.length]]));

async function nextDoubt() {
  if (!state.service.graph) return;
  // If the queue cannot be read, the keys that follow must not land on the mention that she meant to leave.
  const row = await nextRow().catch(async (error) => {
    await select(null).catch(() => {});
    throw error;
  });
  if (row) return go(placeOfRow(row));
  await select(null);
  update(state, { notice: "No doubtful link is left." });
}

// Deciding

// The undecided mentions that have the selected one's text, whatever its case.
const alike = () =>
  mentions().filter(
    (m) =>
      m !== current() && !m.curated && m.text.toLowerCase() === current().text.toLowerCase() && !isUnsaved(keyOf(m)),
  );

function decision(action, { id, text, start, end, spans, type, occurrence, version }, concepts) {
  const mention = { id, text, start, end, spans, type };
  return {
    action,
    document: open().id,
    mention,
    occurrence,
    based_on: version,
    concepts: concepts && conceptKeys(concepts),
  };
}

async function store(label, decisions) {
  const keys = decisions.map(({ mention, occurrence }) => keyOf({ ...mention, occurrence }));
  const answer = await save({ label: `${label} in ${open().id}`, path: PATH, decisions, keys });
  if (!state.outage) await (answer ? loadList() : load());
  return answer;
}

function decide(concepts, verb) {
  const targets = [current(), ...(part.alike && concepts ? alike() : [])];
  const times = targets.length > 1 ? ` ×${targets.length}` : "";
  const to = verb === "Linked" ? ` to ${names(concepts)}` : "";
  const decisions = targets.map((mention) => decision(concepts ? "link" : "withdraw", mention, concepts ?? []));
  return store(`${verb} “${current().text}”${times}${to}`, decisions);
}

// A new mention gets the concept that the linker gives its words, if it is sure. A resized one keeps a curator's.
async function put(words, old) {
  getSelection().removeAllRanges();
  const same = mentions().find((mention) => mentionKey(mention) === mentionKey(words));
  if (same) return select(same);
  const added = decision("add", { ...words, type: old?.type }, old?.curated ? old.links : undefined);
  const label = old ? `Resized “${old.text}” to “${words.text}”` : `Added “${words.text}”`;
  if (!(await store(label, old ? [decision("remove", old, []), added] : [added]))) return;
  await select(words);
  if (!current().links.length) update(state, { notice: `${label}: now choose its concept.` });
}

async function remove() {
  const [mention, next] = [current(), mentions()[selected() + 1]];
  if (mention && (await store(`Removed “${mention.text}”`, [decision("remove", mention, [])]))) await select(next);
}

// Takes the mentions that the service gave back for a step into the open document.
export function saved(step, answer) {
  if (step.path !== PATH || step.decisions[0].document !== part.open?.id) return;
  const byKey = new Map(part.open.mentions.map((mention) => [mentionKey(mention), mention]));
  step.decisions.forEach(({ mention, occurrence }, n) => {
    const now = answer.mentions[n];
    if (now) byKey.set(mentionKey(now), now);
    else byKey.delete(mentionKey({ ...mention, occurrence }));
  });
  const last = Number.MAX_SAFE_INTEGER;
  update(part, {
    open: { ...part.open, mentions: [...byKey.values()].sort((a, b) => (a.start ?? last) - (b.start ?? last)) },
  });
}

const toggleAlike = () => update(part, { alike: !part.alike && "document" });
const resize = () => current()?.start != null && typeWords(current);
const newText = () => focusOn("text-input", () => go({ list: state.place.list }));
const commands = decider(current, decide, async () => (await explaining, part.explanation?.candidates ?? []));

export const keys = {
  ...commands.keys,
  j: () => act(() => step(1)),
  k: () => act(() => step(-1)),
  ArrowRight: () => keys.j(),
  ArrowLeft: () => keys.k(),
  n: () => act(nextDoubt),
  s: () => act(toggleAlike),
  m: () => addMention(put),
  e: resize,
  d: () => act(remove),
  Delete: () => keys.d(),
  t: newText,
  f: () => focusOn("find", () => go({ ...state.place, list: "documents" }, true)),
};

// Drawing

function article() {
  const { id, pmid, journal, year } = open();
  const decided = mentions().filter((mention) => mention.curated).length;
  const legend = ["linked", "doubtful", "unlinked", "curated", "rejected"].map((name) => h(`mark.${name}`, name));
  const pubmed =
    /^\d+$/.test(pmid ?? "") &&
    h("a", { href: `https://pubmed.ncbi.nlm.nih.gov/${pmid}/`, target: "_blank" }, "PubMed");
  const counts = `${counted(mentions().length, "mention")}, ${decided} decided`;
  return h(
    "article#document.card",
    h(
      "div.row.wrap",
      h("h2#title", id),
      h("span.quiet", [journal, year].filter(Boolean).join(" "), " ", pubmed),
      h("span#counts.quiet.grow", counts),
      h("span.row", editingButtons(put)),
    ),
    wordsField(put),
    markedText(open(), selected(), pick),
    h("p.legend", legend, h("mark.linked.has-status", "negated, uncertain or in a relative")),
  );
}

function panel() {
  const [mention, { explanation }, others] = [current(), part, alike().length];
  const caption = [
    `Mention ${selected() + 1} of ${mentions().length}`,
    mention.type,
    explanation?.long_form && `read as “${explanation.long_form}”`,
  ];
  const box = h("input#alike", { type: "checkbox", checked: !!part.alike, onchange: toggleAlike });
  return decisionPanel({
    subject: mention,
    commands,
    candidates: explanation?.candidates,
    caption: caption.filter(Boolean).join(" · "),
    unsaved: isUnsaved(keyOf(mention)),
    options:
      others > 0 && h("label.row", box, `Also ${counted(others, "undecided mention")} with this text `, h("kbd", "s")),
    footer: h(
      "div.row",
      mention.start != null && open().text && h("button#edit.plain", { onclick: resize }, "Resize ", h("kbd", "e")),
      h("button#remove.plain", { onclick: on(remove) }, "Remove mention ", h("kbd", "d")),
    ),
  });
}

function moves() {
  const button = (name, command, label, key) => h(name, { onclick: () => act(command) }, label, " ", h("kbd", key));
  return h(
    "div.row.moves",
    button("button", () => step(-1), "Previous", "k"),
    button("button", () => step(1), "Next", "j"),
    state.service.graph && button("button#next-doubt", nextDoubt, "Next doubtful", "n"),
  );
}

export function draw() {
  const why = current() && part.explanation && disambiguationGraph(part.explanation, current(), open());
  const hint = h("p#hint.quiet", "Click a mention to see its candidates.");
  return h(
    "div#documents.columns",
    h("main", open() ? [article(), why] : (!state.place.document || !state.service.graph || state.error) && compose()),
    open() && h("aside", current() ? panel() : hint, moves()),
    h(
      "nav",
      { "aria-label": "Documents" },
      h("button#new", { onclick: newText }, "New text or file ", h("kbd", "t")),
      state.service.graph && lists(),
    ),
  );
}

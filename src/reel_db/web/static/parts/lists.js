// The lists beside a document: the links to review, and the stored documents.

import { go, linkTo } from "../address.js";
import { get } from "../api.js";
import { fail, on } from "../commands.js";
import { counted, h, number } from "../dom.js";
import { state, update } from "../state.js";
import { names } from "./concepts.js";

const PAGE = 50;
const MAX_PAGE = 1000; // the most that the service gives at once
const TYPING_PAUSE = 250; // milliseconds

const part = state.documents;
let typing;

// How the address names a mention: by its text and offsets or, if it has none, its number among its equals.
export const mentionKey = ({ text, start, end, spans, occurrence }) =>
  `${text}.${start == null ? occurrence : (spans ?? [[start, end]]).flat().join("-")}`;

export const placeOfRow = (row) => ({ document: row.document, mention: mentionKey(row.mention), row: row.cursor });

const showsDocuments = () => state.place.list === "documents";

// The first `wanted` rows of a list, and whether more follow. `page(last, limit)` fetches those after a row.
async function firstRows(wanted, page) {
  const rows = [];
  for (let full = true; full && rows.length <= wanted;) {
    const limit = Math.min(wanted + 1 - rows.length, MAX_PAGE);
    const next = await page(rows.at(-1), limit);
    rows.push(...next);
    full = next.length === limit;
  }
  return { rows: rows.slice(0, wanted), more: rows.length > wanted };
}

// Fetches the list that is shown again, with as many rows as it has, and `extra` more.
export async function loadList(extra = 0) {
  if (!state.service.graph) return;
  const wanted = (list) => Math.max(list?.rows.length ?? 0, PAGE) + extra;
  if (showsDocuments()) {
    const { query } = part;
    const page = (last, limit) => get("documents", { q: query, after: last?.id, limit });
    const found = await firstRows(wanted(part.found?.query === query ? part.found : null), page);
    if (query === part.query) update(part, { found: { query, ...found } });
    return;
  }
  let totals;
  const page = async (last, limit) => (totals = await get("review", { after: last?.cursor, limit })).rows;
  const rows = await firstRows(wanted(part.queue), page);
  update(part, { queue: { ...totals, ...rows } });
}

// The row after the open one or, at the end, the first.
export async function nextRow() {
  const after = async (cursor) => (await get("review", { after: cursor, limit: 1 })).rows[0];
  const row = (await after(state.place.row)) ?? (state.place.row && (await after("")));
  if (row && part.queue?.more && !part.queue.rows.some(({ cursor }) => cursor === row.cursor)) await loadList(PAGE);
  return row;
}

// The list is one stop for Tab, and the arrows move within it.
function onkeydown(event) {
  const sibling = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
  if (!sibling) return;
  event.preventDefault();
  event.target.closest("li")[sibling]?.querySelector("a").focus();
}

function item(place, open, n, title, side, detail) {
  const link = { ...linkTo(place), "aria-current": open, tabindex: n ? -1 : 0 };
  return h("li", h("a", link, h("span.row", h("b", title), h("span.score", side)), h("span.quiet", detail)));
}

function queueItems() {
  const { rows, documents } = part.queue;
  const empty = documents
    ? "Every doubtful link is decided."
    : "No document is stored yet: paste a text or upload a file.";
  const ofRow = (row, n) => {
    const title = row.mention.text + (row.times > 1 ? ` ×${row.times}` : "");
    return item(
      placeOfRow(row),
      row.cursor === state.place.row,
      n,
      title,
      row.score?.toFixed(2),
      names(row.mention.links) || "not linked",
    );
  };
  return rows.length ? rows.map(ofRow) : h("li.quiet", empty);
}

function documentItems() {
  const { rows, query } = part.found;
  const ofDocument = ({ id, title, opening, curated, mentions }, n) =>
    item(
      { list: "documents", document: id },
      id === state.place.document,
      n,
      id,
      `${curated}/${mentions}`,
      title || opening || counted(mentions, "mention"),
    );
  return rows.length
    ? rows.map(ofDocument)
    : h("li.quiet", query ? "No stored document has that id or those words." : "No document is stored yet.");
}

function finder() {
  const oninput = ({ target }) => {
    update(part, { query: target.value });
    clearTimeout(typing);
    typing = setTimeout(() => loadList().catch(fail), TYPING_PAUSE);
  };
  const openFirst = async () => {
    await loadList();
    const [first] = part.found.rows;
    if (!first) return;
    document.activeElement.blur();
    await go({ list: "documents", document: first.id });
  };
  const field = {
    type: "search",
    "aria-label": "Find a document",
    placeholder: "Words, id, PMID or address (f)",
    autocomplete: "off",
  };
  return h("form", { onsubmit: on(openFirst) }, h("input#find", { ...field, value: part.query, oninput }));
}

export function lists() {
  const [documents, { queue, found }] = [showsDocuments(), part];
  const shown = documents ? found : queue;
  const tab = (list, ...label) =>
    h("a", { ...linkTo({ ...state.place, list }), "aria-current": documents === !!list }, label);
  return [
    h(
      "div.tabs",
      tab("", "To review ", queue && h("span#waiting.count", number(queue.total))),
      tab("documents", "Documents"),
    ),
    documents && finder(),
    h("ol#list", { onkeydown }, shown && (documents ? documentItems() : queueItems())),
    shown?.more && h("button#more", { onclick: on(() => loadList(PAGE)) }, "Show more"),
  ];
}

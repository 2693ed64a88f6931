// Harmonising a spreadsheet: upload it, pick its columns, review each distinct value once, and download it.

import { go, linkTo } from "../address.js";
import { download, get, post } from "../api.js";
import { act, enqueue, on, reveal } from "../commands.js";
import { counted, h, number } from "../dom.js";
import { STATUSES, broader, conceptKeys, decider, decisionPanel, names, standing } from "../parts/concepts.js";
import { fileButton, finished, progress, upload } from "../parts/uploads.js";
import { isUnsaved, save } from "../saving.js";
import { state, update } from "../state.js";

export const title = "Sheets";

const PAGE = 100;
const GROUPS = { doubtful: "To review", sure: "Sure", curated: "Decided", all: "All" };

const part = state.sheet;

const path = (ending = "") => `uploads/${state.place.upload}${ending}`;
const group = () => state.place.show ?? "doubtful";
const offset = () => Number(state.place.from) || 0;
const rows = () => (state.place.upload && !state.place.pick && part.values?.rows) || [];
const current = () => rows()[part.selected];
const keyOf = ({ column, text }) => JSON.stringify([column, text]);
const ticked = () => rows().filter((value) => part.ticked.has(keyOf(value)));

// Loading

export async function load(before = state.place) {
  if (!state.place.upload) return;
  if (part.upload?.id !== state.place.upload || !part.sheets) await openUpload();
  if (JSON.stringify(before) !== JSON.stringify(state.place)) update(part, { selected: 0, ticked: new Set() });
  await refresh();
}

async function openUpload() {
  update(part, { sheets: null, values: null });
  try {
    update(part, { upload: await get(path()) });
    const sheets = await get(path("/sheets"));
    update(part, { sheets });
    chooseSheet(
      Math.max(
        sheets.findIndex((sheet) => sheet.columns.some((column) => column.suggested)),
        0,
      ),
    );
  } catch (error) {
    if (!error.status) throw error;
    update(part, { upload: null });
    await go({ view: "sheet" }, true);
    throw error;
  }
  if (part.upload.state === "running") watchWork();
}

function chooseSheet(chosen) {
  const suggested = part.sheets[chosen]?.columns.filter((column) => column.suggested) ?? [];
  update(part, { chosen, columns: new Map(suggested.map(({ name }) => [name, []])) });
}

async function refresh() {
  if (state.place.view !== "sheet" || !part.upload?.columns || part.upload.id !== state.place.upload) return;
  const values = await get(path("/values"), { show: group(), offset: offset(), limit: PAGE });
  if (!values.rows.length && offset()) return go({ ...state.place, from: Math.max(offset() - PAGE, 0) }, true);
  update(part, { values, selected: Math.max(Math.min(part.selected, values.rows.length - 1), 0) });
}

// Other commands need not wait for the service's work.
const watchWork = (then = refresh) => void finished(part).then(() => part.upload?.state === "done" && enqueue(then));

async function take([file]) {
  await upload(part, file);
  update(part, { sheets: null });
  await go({ view: "sheet", upload: part.upload.id });
}

async function link() {
  const body = { sheet: part.sheets[part.chosen].name || null, columns: Object.fromEntries(part.columns) };
  update(part, { values: null, upload: await post(path("/link"), body) });
  await go({ view: "sheet", upload: state.place.upload }, true);
  watchWork();
}

async function loadCorrections() {
  update(part, { upload: await post(path("/corrections")) });
  watchWork();
}

async function fetchWorkbook(format) {
  if (state.unsaved.length) throw new Error("Some decisions are not saved yet: download the workbook once they are.");
  const file = path("/workbook");
  update(part, { upload: await post(`${file}?format=${format}`) });
  watchWork(() => download(file));
}

// Deciding

async function store(label, choices) {
  const decisions = choices.map(([{ column, text, version }, concepts]) => ({
    column,
    text,
    based_on: version,
    concepts: concepts && conceptKeys(concepts),
  }));
  const before = current();
  const answer = await save({ label, path: path("/decisions"), decisions, keys: decisions.map(keyOf) });
  if (state.outage) return;
  if (answer)
    update(part, { ticked: new Set([...part.ticked].filter((key) => !decisions.some((one) => keyOf(one) === key))) });
  await refresh();
  const stayed = rows().findIndex((value) => before && keyOf(value) === keyOf(before));
  if (stayed >= 0) update(part, { selected: stayed });
}

const decide = (concepts, verb) =>
  store(`${verb} “${current().text}”${verb === "Linked" ? ` to ${names(concepts)}` : ""}`, [[current(), concepts]]);

function acceptTicked() {
  const values = ticked();
  const shown = values
    .slice(0, 3)
    .map(({ text }) => `“${text}”`)
    .join(", ");
  const label = `Accepted ${shown}${values.length > 3 ? ` and ${values.length - 3} more` : ""}`;
  return (
    values.length &&
    store(
      label,
      values.map((value) => [value, value.links]),
    )
  );
}

function tick(values, wanted) {
  const keys = new Set(part.ticked);
  for (const value of values) keys[wanted ? "add" : "delete"](keyOf(value));
  update(part, { ticked: keys });
}

function select(selected) {
  if (rows()[selected]) update(part, { selected });
  reveal("tr[aria-selected=true]");
}

const commands = decider(current, decide, () => current().runners_up);

export const keys = {
  ...commands.keys,
  j: () => act(() => select(part.selected + 1)),
  k: () => act(() => select(part.selected - 1)),
  x: () => act(() => current() && tick([current()], !part.ticked.has(keyOf(current())))),
  A: () => act(acceptTicked),
};

// Drawing

function steps(now) {
  const step = (name, n) =>
    h("li", { "aria-current": n === now, class: n < now && "done" }, h("span.count", n + 1), " ", name);
  return h("ol.steps", ["Upload", "Pick columns", "Review and download"].map(step));
}

function uploading() {
  const limit = `Excel, CSV or TSV, up to ${state.service.max_upload >> 20} MB`;
  const label = [h("b", "Choose a spreadsheet, or drop it here"), h("span.quiet", limit)];
  return h(
    "section.card",
    h("h2", "Link a spreadsheet's columns to concepts"),
    h(
      "p",
      "You review each distinct value once, and get your workbook back with the concepts beside it. ",
      "Your decisions also hold for the next sheet.",
    ),
    fileButton("label.drop", label, (files) => act(() => take(files))),
    part.upload?.doing === "Sending" && progress(part),
    part.sheets &&
      part.upload?.id &&
      h("p", "Or go back to ", h("a", linkTo({ view: "sheet", upload: part.upload.id }), part.upload.name), "."),
  );
}

function picking() {
  const { sheets, chosen, columns, upload } = part;
  const pick = (name, ontologies) => {
    const picked = new Map(columns);
    if (ontologies) picked.set(name, ontologies);
    else picked.delete(name);
    update(part, { columns: picked });
  };
  const ontologyBox = (name) => (ontology) => {
    const all = state.ontologies.map((each) => each.name);
    const used = columns.get(name).length ? columns.get(name) : all;
    const onchange = ({ target }) => {
      const now = all.filter((each) => (each === ontology.name ? target.checked : used.includes(each)));
      pick(name, now.length ? now : null);
    };
    return h(
      "label.row",
      h("input", { type: "checkbox", checked: used.includes(ontology.name), onchange }),
      ontology.name,
    );
  };
  const row = ({ name, examples, distinct }) =>
    h(
      "tr",
      { "aria-selected": columns.has(name) },
      h(
        "td",
        h(
          "label.row",
          h("input", {
            type: "checkbox",
            checked: columns.has(name),
            onchange: ({ target }) => pick(name, target.checked && []),
          }),
          h("b", name),
        ),
      ),
      h("td.quiet", examples.join(" · ")),
      h("td.number.wide-only", number(distinct)),
      h("td", columns.has(name) && state.ontologies.map(ontologyBox(name))),
    );
  const option = (sheet, value) => h("option", { value }, `${sheet.name} (${counted(sheet.rows, "row")})`);
  const sheet = sheets[chosen];
  const edited = state.service.writes && sheet?.columns.some(({ name }) => name.endsWith("link_id"));
  const busy = upload.state === "running";
  return h(
    "section#columns.card",
    h(
      "div.row.wrap",
      h("h2.grow", `Which columns of ${upload.name} should be linked?`),
      sheets.length > 1 &&
        h(
          "select",
          { "aria-label": "Sheet", value: `${chosen}`, onchange: ({ target }) => chooseSheet(+target.value) },
          sheets.map(option),
        ),
    ),
    h(
      "table",
      h(
        "thead",
        h("tr", h("th", "Column"), h("th", "Examples"), h("th.number.wide-only", "Distinct"), h("th", "Ontologies")),
      ),
      h("tbody", sheet?.columns.map(row)),
    ),
    !sheet?.columns.length && h("p.empty", "There is no table here."),
    h(
      "div.row.wrap",
      h(
        "button#link.primary",
        { onclick: on(link), disabled: !columns.size || busy },
        `Link ${counted(columns.size, "column")}`,
      ),
      edited &&
        h(
          "button#load-corrections",
          { onclick: on(loadCorrections), disabled: busy },
          "Keep the corrections made in this file",
        ),
      h("a", linkTo({ view: "sheet" }), "Choose another file"),
    ),
    progress(part),
  );
}

function valueRow(value, n) {
  const { column, text, count, links, status, about, curated } = value;
  const box = { type: "checkbox", "aria-label": `Tick ${text}`, checked: part.ticked.has(keyOf(value)) };
  const nearest = !links.length && !status && !curated && value.runners_up[0];
  const concept = isUnsaved(keyOf(value)) ? "not saved yet" : names(links) || "no link";
  return h(
    "tr",
    { "aria-selected": n === part.selected, onclick: () => act(() => select(n)) },
    h("td.tick", h("input", { ...box, tabindex: -1, onchange: ({ target }) => tick([value], target.checked) })),
    h("td", h("b", text), Object.keys(part.upload.columns).length > 1 && h("span.quiet", ` in ${column}`)),
    h("td.number", number(count)),
    h(
      "td",
      h(`mark.${standing(value)}`, concept),
      " ",
      status && h("span.tag.status", [STATUSES[status], names(about)].filter(Boolean).join(": ")),
      links.map(broader),
      nearest && h("span.quiet", ` Nearest: ${nearest.name}`),
    ),
    h("td.number.quiet", !curated && links.length > 0 && Math.min(...links.map((one) => one.score)).toFixed(2)),
  );
}

function reviewing() {
  const { upload, values } = part;
  const tab = ([show, name]) =>
    h(
      "a",
      { ...linkTo({ ...state.place, show, from: 0 }), "aria-current": show === group() },
      name,
      " ",
      h("span.count", number(values.counts[show])),
    );
  const all = { type: "checkbox", "aria-label": "Tick all", checked: ticked().length === rows().length };
  const page = (from, label) => h("a", linkTo({ ...state.place, from }), label);
  const busy = upload.state === "running";
  const head = [h("th", "Value"), h("th.number", "Rows"), h("th", "Concept"), h("th.number", "Score")];
  return h(
    "section#values.card",
    h(
      "div.row.wrap",
      h("h2", upload.name),
      h(
        "span.grow.quiet",
        Object.keys(upload.columns).join(", "),
        " · ",
        h("a", linkTo({ ...state.place, pick: "columns" }), "change"),
      ),
      h("button", { onclick: on(() => fetchWorkbook("csv")), disabled: busy }, "As CSV"),
      h("button#workbook.primary", { onclick: on(() => fetchWorkbook("xlsx")), disabled: busy }, "Download workbook"),
    ),
    upload.state !== "done" && progress(part),
    h(
      "div.row.wrap",
      h("div.tabs.grow", Object.entries(GROUPS).map(tab)),
      h(
        "button#accept-ticked.good",
        { onclick: on(acceptTicked), disabled: !ticked().length },
        `Accept ${ticked().length || ""} ticked `,
        h("kbd", "A"),
      ),
    ),
    rows().length
      ? h(
          "table.pickable",
          h(
            "thead",
            h(
              "tr",
              h("th.tick", h("input#tick-all", { ...all, onchange: ({ target }) => tick(rows(), target.checked) })),
              head,
            ),
          ),
          h("tbody", rows().map(valueRow)),
        )
      : h(
          "p#reviewed.empty",
          group() === "doubtful"
            ? "Nothing is left to review: your workbook is ready to download."
            : "No value is in this group.",
        ),
    h(
      "div.row",
      offset() > 0 && page(Math.max(offset() - PAGE, 0), "Previous page"),
      offset() + PAGE < values.counts[group()] && page(offset() + PAGE, "Next page"),
    ),
  );
}

export function draw() {
  if (!state.place.upload) return h("main.single", steps(0), uploading());
  if (!part.sheets)
    return h("main.single", steps(1), !state.outage && h("div.progress", h("p", "Reading the file…"), h("progress")));
  if (!part.values || state.place.pick) return h("main.single", steps(1), picking());
  const value = current();
  const panel = () =>
    decisionPanel({
      subject: value,
      commands,
      candidates: value.runners_up,
      caption: `${counted(value.count, "row")} of ${value.column}`,
      unsaved: isUnsaved(keyOf(value)),
      ontology: part.upload.columns[value.column],
    });
  return h("div#sheet.columns", h("main", steps(2), reviewing()), value && h("aside", panel()));
}

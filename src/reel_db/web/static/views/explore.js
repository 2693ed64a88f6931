// Asking the graph about a concept: what is related to it, in which papers, and in which sentences.

import { go, linkTo } from "../address.js";
import { download, forThePage, get } from "../api.js";
import { act, enqueue, fail, focusOn, on, reveal } from "../commands.js";
import { counted, cut, h, number } from "../dom.js";
import { PAPERS, uploadPapers } from "../parts/compose.js";
import { STATUSES, searchBox } from "../parts/concepts.js";
import { neighbourhoodDrawing, yearPlot } from "../parts/plots.js";
import { markedSentence } from "../parts/text.js";
import { fileButton, progress } from "../parts/uploads.js";
import { isUnsaved, save } from "../saving.js";
import { state, update } from "../state.js";

export const title = "Explore";
export const keys = { c: () => focusOn("search"), "/": () => focusOn("search") };

const ROWS = 25;
const SENTENCES = 10;
const MAX_ROWS = 1000; // the most that the service gives at once; a download has them all
const RELATIONS = { "": "All", causes: "Causes", treats: "Treats", associated: "Associated" };

const part = state.explore;

// The question, as the service takes it, and the place with no sentences open.
function question() {
  const { concept, ontology, exact, since, until } = state.place;
  return { concept, ontology, exact, since, until };
}
const closed = () => ({ ...state.place, partner: "", of: "", as: "", rejected: "", papers: "" });
const included = () => (state.place.all ? Object.keys(STATUSES) : []);
const about = (concept) => ({ ...closed(), concept: concept.id, ontology: concept.ontology });

// Loading

// Work in another view, or an outage, may have changed the answers.
export const load = (before) => fetchAnswers(before?.view !== "explore");

// With `again`, the answers are fetched even if the question is the same.
async function fetchAnswers(again, shown = 0) {
  if (!state.service.graph) return;
  if (!state.place.concept)
    return update(part, { asked: "", related: null, stored: (await get("review", { limit: 1 })).documents });
  const asked = JSON.stringify([question(), included(), state.place.relation, state.place.xref]);
  const fresh = asked !== part.asked;
  update(part, {
    choices: null,
    ...(!shown && { sentences: null }),
    ...(fresh && { asked: "", related: null, years: null, neighbourhood: null }),
  });
  if (fresh || again) {
    try {
      await loadRelated(part.related?.rows.length);
    } catch (error) {
      if (!error.answer?.choices) throw error;
      return update(part, { choices: { ambiguous: error.status !== 404, concepts: error.answer.choices } });
    }
    update(part, { asked });
    // These two read every mention, so the table does not wait for them.
    const keep = (name) => (answer) => part.asked === asked && update(part, { [name]: answer });
    get("years", { ...question(), include: included() }).then(keep("years"), fail);
    get("neighbourhood", question()).then(keep("neighbourhood"), fail);
  }
  await loadSentences(shown);
  if (!shown) reveal("#sentences h3");
}

const relatedQuery = () => ({ ...question(), relation: state.place.relation, xref: state.place.xref });

async function loadRelated(limit = 0) {
  update(part, {
    related: await get("related", { ...relatedQuery(), limit: Math.min(Math.max(limit, ROWS), MAX_ROWS) }),
  });
}

function papersQuery() {
  const year = Number(state.place.papers);
  return { ...question(), include: included(), ...(year && { since: year, until: year }) };
}

async function loadSentences(wanted = 0) {
  const [{ partner, of, as, rejected, papers }, limit] = [state.place, Math.min(Math.max(wanted, SENTENCES), MAX_ROWS)];
  if (papers) update(part, { sentences: await get("mentions", { ...papersQuery(), limit }) });
  else if (partner)
    update(part, {
      sentences: await get("sentences", {
        ...question(),
        partner,
        partner_ontology: of,
        relation: as,
        rejected,
        limit,
      }),
    });
}

// Rejecting

const keyOf = ({ document, source, relation, target }) => JSON.stringify([document, source, relation, target]);

async function judge(row, rejected) {
  const { document, source, relation, target } = row;
  const claim = `${row.source_name} ${relation.toLowerCase()} ${row.target_name}`;
  const label = `${rejected ? "Rejected" : "Restored"} “${claim}” in ${document}`;
  const decisions = [{ document, source, relation, target, rejected }];
  if (await save({ label, path: "evidence", decisions, keys: [keyOf(row)] })) {
    const shown = part.sentences.rows.length;
    await fetchAnswers(true, shown);
  }
}

// Undo comes back to this view through the address, which must then ask again.
export const saved = (step) => step.path === "evidence" && step.undoing && update(part, { asked: "" });

// Drawing

function form() {
  const ask = (changes) => act(() => go({ ...closed(), ...changes }));
  const field = (name, label, attributes) => {
    const type = (value) => update(part, { typed: { ...part.typed, [name]: value } });
    const oninput = ({ target }) => type(target.value);
    const onchange = ({ target: { value } }) => ask({ [name]: value.trim() }).then(() => type(undefined));
    const value = part.typed[name] ?? state.place[name] ?? "";
    return h(`input#${name}`, { "aria-label": label, placeholder: label, value, oninput, onchange, ...attributes });
  };
  const box = (name, label, checked) =>
    h(
      "label.row",
      h(`input#${name}`, {
        type: "checkbox",
        checked,
        onchange: () => ask({ [name]: state.place[name] ? "" : "true" }),
      }),
      label,
    );
  const year = { type: "number", min: 1, max: 9999 };
  const files = { multiple: true, disabled: part.upload?.state === "running" };
  return h(
    "section#question.card",
    h(
      "div.row.wrap",
      searchBox({
        placeholder: "Type a disease or a chemical (c)",
        choose: (hit) => go({ ...about(hit), relation: "" }),
      }),
      field("since", "From year", year),
      field("until", "To year", year),
      field("xref", "Add ids, as CAS"),
      state.service.writes && fileButton("label.button", "Add papers", addPapers, files),
    ),
    h(
      "div.row.wrap.quiet",
      box("exact", "Include subtypes", !state.place.exact),
      box("all", "Count papers that deny it, doubt it or give it to a relative", !!state.place.all),
    ),
    progress(part),
  );
}

const addPapers = uploadPapers(part, () => state.place.view === "explore" && enqueue(() => fetchAnswers(true)));

function sentence(row) {
  const id = row.document ?? row.id;
  const rejected = !!state.place.rejected;
  const [end, name] =
    row.source?.id === state.place.partner ? [row.target, row.target_name] : [row.source, row.source_name];
  const subtype = end && end.id !== part.related.concept.id && name;
  const verdict =
    row.relation &&
    state.service.writes &&
    h(
      "button.plain",
      { onclick: on(() => judge(row, !rejected)), disabled: isUnsaved(keyOf(row)), class: !rejected && "bad" },
      rejected ? "Restore" : "Reject",
    );
  return h(
    "li",
    h("p.sentence", markedSentence(row.sentence ?? "", row.marks)),
    h(
      "div.row.quiet",
      h("a", { ...linkTo({ list: "documents", document: id }), title: "Review its links" }, id),
      h("span.grow.clipped", { title: row.title }, [row.year, row.title].filter(Boolean).join(" · ")),
      subtype && h("span.tag", { title: "The subtype that it names" }, cut(subtype, 28)),
      row.status && h("span.tag.status", STATUSES[row.status]),
      row.url && h("a", { href: row.url, target: "_blank" }, "Paper"),
      row.score != null && h("span.score", row.score.toFixed(2)),
      verdict,
    ),
  );
}

function sentences(heading, ...tools) {
  const { rows, more } = part.sentences ?? { rows: [] };
  return h(
    "div#sentences",
    h("div.row.wrap", h("h3.grow", heading), tools, h("a", linkTo(closed()), "Close")),
    part.sentences && h("ol", rows.length ? rows.map(sentence) : h("li.quiet", "There is none.")),
    more &&
      rows.length < MAX_ROWS &&
      h("button", { onclick: on(() => loadSentences(2 * rows.length)) }, "Show more sentences"),
  );
}

function evidence(name) {
  const { rejected } = state.place;
  const other = h(
    "a",
    linkTo({ ...state.place, rejected: !rejected }),
    rejected ? "Show those that count" : "Show rejected",
  );
  return sentences(`${rejected ? "Rejected sentences" : "Sentences"} on ${name}`, other);
}

const downloads = (path, query) =>
  Object.entries({ csv: "CSV", xlsx: "Excel" }).map(([format, name]) =>
    h("button", { onclick: on(() => download(path, { ...query, format })) }, name),
  );

const isOpen = (row) =>
  row.id === state.place.partner && row.ontology === state.place.of && row.relation.toLowerCase() === state.place.as;

function partnerRows(row, n, rows) {
  const relation = row.relation.toLowerCase();
  const place = isOpen(row) ? closed() : { ...closed(), partner: row.id, of: row.ontology, as: relation };
  const wording =
    row.role === "source"
      ? { causes: "causes it", treats: "treats it" }
      : { causes: "caused by it", treats: "treated by it" };
  return [
    h(
      "tr.partner",
      { "aria-selected": isOpen(row) },
      h("td", h("a.name", linkTo(about(row)), row.name), " ", h("span.quiet", [row.id, ...row.xrefs].join(" · "))),
      h("td", h(`span.tag.${relation}`, wording[relation] ?? relation)),
      h(
        "td.number",
        h("a.papers", { ...linkTo(place), "aria-expanded": isOpen(row) }, counted(row.documents.length, "paper")),
      ),
      h(
        "td.wide-only",
        h("progress.share", {
          class: relation,
          value: row.documents.length,
          max: rows[0].documents.length,
          "aria-hidden": true,
        }),
      ),
      h("td.number.quiet", row.score.toFixed(2)),
    ),
    isOpen(row) && h("tr", h("td.opened", { colspan: 5 }, evidence(row.name))),
  ];
}

function table() {
  const { rows, more, note } = part.related;
  const tab = ([relation, name]) =>
    h("a", { ...linkTo({ ...closed(), relation }), "aria-current": relation === (state.place.relation ?? "") }, name);
  const head = h(
    "tr",
    h("th", "Partner"),
    h("th", "Relation"),
    h("th.number", "Stated in"),
    h("th.wide-only"),
    h("th.number", "Score"),
  );
  return h(
    "section#related.card",
    h(
      "div.row.wrap",
      h("div.tabs.grow", Object.entries(RELATIONS).map(tab)),
      rows.length > 0 && [h("span.quiet", "Download"), downloads("related", relatedQuery())],
    ),
    state.place.partner && !rows.some(isOpen) && evidence(state.place.partner),
    rows.length ? h("table", h("thead", head), h("tbody", rows.map(partnerRows))) : h("p.empty", forThePage(note)),
    more && rows.length < MAX_ROWS && h("button", { onclick: on(() => loadRelated(2 * rows.length)) }, "Show more"),
  );
}

function answer() {
  const { related, years, neighbourhood } = part;
  const { papers } = state.place;
  const total = years?.reduce((sum, year) => sum + year.papers, 0);
  const waiting = h("progress");
  const legend = [
    h("i.causes"),
    "causes",
    h("i.treats"),
    "treats",
    h("i.associated"),
    "associated",
    h("i.kin"),
    "is a",
  ];
  return [
    h(
      "div.row.wrap.heading",
      h("h2#concept", related.concept.name),
      h("span.quiet", `${related.concept.id} · ${related.concept.ontology}`),
      years && h("a#papers", linkTo({ ...closed(), papers: "all" }), `Mentioned in ${counted(total, "paper")}`),
    ),
    h(
      "div.halves",
      h(
        "div.stack",
        papers &&
          h(
            "section.card",
            sentences(
              `Papers that mention it${Number(papers) ? ` in ${papers}` : ""}`,
              downloads("mentions", papersQuery()),
            ),
          ),
        table(),
      ),
      h(
        "div.stack",
        h(
          "section.card",
          h("h3", "Papers by year"),
          years ? yearPlot(years, papers, (year) => linkTo({ ...closed(), papers: year })) : waiting,
        ),
        h(
          "section.card",
          h("div.row.wrap", h("h3", "Neighbourhood"), h("span.legend", legend)),
          neighbourhood ? neighbourhoodDrawing(neighbourhood, (each) => linkTo(about(each))) : waiting,
        ),
      ),
    ),
  ];
}

function choices() {
  const { ambiguous, concepts } = part.choices;
  const choice = (hit) =>
    h("li", h("a", linkTo(about(hit)), hit.name), " ", h("span.quiet", `${hit.id} · ${hit.ontology}`));
  const problem = ambiguous
    ? "can mean several concepts."
    : `is no concept's name or id.${concepts.length ? " These come nearest." : ""}`;
  return h("section#choices.card", h("h2", `“${state.place.concept}” ${problem}`), h("ul", concepts.map(choice)));
}

function welcome() {
  const label = [h("b", "Choose files of papers, or drop them here"), h("span.quiet", PAPERS)];
  return h(
    "section#welcome.card",
    h("h2", "Which drugs cause a disease, which treat it, and who says so?"),
    part.stored != null &&
      h(
        "p",
        part.stored
          ? `Type a concept above, to ask the ${number(part.stored)} stored documents.`
          : "No paper is stored yet, so add some first.",
      ),
    state.service.writes &&
      fileButton("label.drop", label, addPapers, { multiple: true, disabled: part.upload?.state === "running" }),
  );
}

export function draw() {
  if (!state.service.graph)
    return h(
      "main.single",
      h("p.empty", "This service works on an ontology file and stores no papers, so there is nothing to explore."),
    );
  return h(
    "main#explore",
    form(),
    !state.place.concept ? welcome() : part.choices ? choices() : part.related && answer(),
  );
}

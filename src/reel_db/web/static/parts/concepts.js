// Concepts to choose from, and the panel in which a mention or a sheet's value is decided.

import { get } from "../api.js";
import { act, fail, focusOn, on, reveal } from "../commands.js";
import { $, h } from "../dom.js";
import { NO_SEARCH, state, update } from "../state.js";

const TYPING_PAUSE = 120; // milliseconds, so that a word being typed is searched for once
const HITS = 8;
// `auto`'s score is a probability, and a link that may be wrong one time in five deserves a look.
const SURE = 0.8;

export const STATUSES = { negated: "Negated", uncertain: "Uncertain", family: "In a relative" };
const STANDINGS = { unlinked: "Not linked", rejected: "No concept, by decision", curated: "Decided by a curator" };
const ABOUT = { negated: "It denies", uncertain: "It doubts", family: "It gives to a relative" };

export const sameConcept = (a, b) => a.id === b.id && a.ontology === b.ontology;
export const holds = (links, concept) => links.some((link) => sameConcept(link, concept));
export const conceptKeys = (concepts) => concepts.map(({ id, ontology }) => ({ id, ontology }));
export const names = (concepts) => concepts.map((concept) => concept.name).join(" + ");

export function standing({ curated, links, doubtful }) {
  if (curated) return links.length ? "curated" : "rejected";
  if (!links.length) return "unlinked";
  return (doubtful ?? links.some((link) => link.score < SURE)) ? "doubtful" : "linked";
}

export const broader = (link) =>
  link.match === "broader" && h("span.tag", { title: "The ontology has only this more general concept." }, "broader");

function card(concept, attributes = {}, badge = "") {
  const { name, id, ontology, score, matched, definition, xrefs = [] } = concept;
  return h(
    attributes.onclick ? "button.concept" : "div.concept",
    attributes,
    h(
      "span.row",
      badge && h("kbd", badge),
      h("b", name),
      !attributes.onclick && broader(concept),
      score != null && h("span.score", score.toFixed(2)),
    ),
    h(
      "span.quiet",
      [id, ontology, ...xrefs].join(" · "),
      matched && ![name, id].includes(matched) && ` · as “${matched}”`,
    ),
    definition && h("span.definition", { title: definition }, definition),
  );
}

// `choose(concept, add)` takes the concept, alone or beside the present links.
function choice(concept, choose, addable, badge) {
  const add = {
    onclick: on(() => choose(concept, true)),
    title: "Add to the links",
    "aria-label": `Add ${concept.name}`,
  };
  const onclick = on((event) => choose(concept, event.shiftKey));
  return [
    card(concept, { type: "button", onclick }, badge),
    addable && h("button.add", { type: "button", ...add }, "+"),
  ];
}

// Searching

let typing;

const showHits = (changes) => update(state, { search: { ...state.search, ...changes } });
const closeSearch = () => showHits(NO_SEARCH);
const hitsFor = (q, ontology) => (q.trim() ? get("concepts", { q, ontology, limit: HITS }) : []);

async function find(query, ontology) {
  const hits = await hitsFor(query, ontology);
  if (query === state.search.query) showHits({ answered: query, hits, active: 0 });
}

export function searchBox({ placeholder, choose, ontology, addable }) {
  const { query, answered, hits, active } = state.search;
  const take = (hit, add) => {
    closeSearch();
    return choose(hit, add);
  };
  const oninput = ({ target: { value } }) => {
    showHits({ query: value });
    clearTimeout(typing);
    typing = setTimeout(() => find(value, ontology).catch(fail), TYPING_PAUSE);
  };
  const onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") closeSearch();
    if (event.isComposing || !(step || event.key === "Enter")) return;
    event.preventDefault();
    if (step) {
      showHits({ active: (active + step + hits.length) % hits.length || 0 });
      return reveal("#hits [aria-selected=true]");
    }
    $("search").blur();
    act(async () => {
      // A fast typist's Enter must not take a hit for half the word.
      const hit = answered === query ? hits[active] : (await hitsFor(query, ontology))[0];
      return hit ? take(hit, event.shiftKey) : $("search")?.focus();
    });
  };
  const option = (hit, n) => h("li", { role: "option", "aria-selected": n === active }, choice(hit, take, addable));
  const box = { type: "search", role: "combobox", "aria-controls": "hits", "aria-expanded": hits.length > 0 };
  return h(
    "div.searching",
    h("input#search", {
      ...box,
      "aria-label": "Search concepts",
      autocomplete: "off",
      placeholder,
      value: query,
      oninput,
      onkeydown,
    }),
    answered.trim() &&
      h(
        "ol#hits.concepts",
        { role: "listbox" },
        hits.length ? hits.map(option) : h("li.quiet", "No concept has such a name or id."),
      ),
  );
}

// Deciding. A `subject` is a mention or a value. `decide(concepts, verb)` stores its concepts; null withdraws them.

export function decider(subject, decide, candidates) {
  const choose = (concept, add) => {
    const kept = add ? subject().links.filter((link) => !sameConcept(link, concept)) : [];
    return decide([...kept, concept], "Linked");
  };
  // With nothing selected, a key must say that it did nothing.
  const needing = (command) => () => {
    if (!subject()) throw new Error("Nothing is selected, so that key decided nothing.");
    return command();
  };
  const commands = {
    choose,
    accept: needing(() => decide(subject().links, "Accepted")),
    reject: needing(() => decide([], "Rejected")),
    withdraw: needing(() => subject().curated && decide(null, "Withdrew the decision on")),
    drop: (link) =>
      decide(
        subject().links.filter((other) => other !== link),
        "Linked",
      ),
  };
  const nth = (n) =>
    needing(async () => {
      const candidate = (await candidates())[n - 1];
      return candidate && choose(candidate);
    });
  const acts = { a: commands.accept, r: commands.reject, w: commands.withdraw };
  for (let n = 1; n <= 9; n++) acts[n] = nth(n);
  const keys = Object.fromEntries(Object.entries(acts).map(([key, command]) => [key, () => act(command)]));
  return { ...commands, keys: { ...keys, c: () => focusOn("search"), "/": () => focusOn("search") } };
}

export function decisionPanel({ subject, commands, candidates, caption, unsaved, ontology, options, footer }) {
  const { text, links, curated, status, about = [] } = subject;
  const button = (name, command, label, key, disabled) =>
    h(name, { onclick: on(command), disabled }, label, " ", h("kbd", key));
  const drop = (link) =>
    h("button.add", { onclick: on(() => commands.drop(link)), "aria-label": `Take out ${link.name}` }, "−");
  const linked = (link) =>
    h("div.row", card(curated ? { ...link, score: null } : link), links.length > 1 && drop(link));
  const candidate = (concept, n) =>
    h(
      "li",
      { "aria-current": holds(links, concept) },
      choice(concept, commands.choose, links.length > 0 && !holds(links, concept), n < 9 && `${n + 1}`),
    );
  return h(
    "div#mention",
    h(
      "div",
      h("p#about.quiet", caption),
      h("div.row", h("h2#mention-text", text), status && h("span.tag.status", STATUSES[status])),
    ),
    h(
      "fieldset#deciding",
      { disabled: !state.service.writes },
      h(
        "div#current",
        { class: standing(subject) },
        unsaved
          ? h("p", "A decision is not saved yet")
          : STANDINGS[standing(subject)] && h("p", STANDINGS[standing(subject)]),
        links.map(linked),
        about.length > 0 &&
          h(
            "div.about",
            h("span.quiet", ABOUT[status] ?? "It is about"),
            about.map((link) => card(link)),
          ),
      ),
      h(
        "div.row.verdicts",
        button("button#accept.good", commands.accept, links.length ? "Accept" : "Accept no link", "a"),
        button("button#reject.bad", commands.reject, "Reject", "r"),
        curated && button("button#withdraw", commands.withdraw, "Withdraw", "w"),
      ),
      options,
      searchBox({
        placeholder: "Correct: search by name or id (c)",
        choose: commands.choose,
        ontology,
        addable: links.length > 0,
      }),
      footer,
      h("h3", "Candidates"),
      h(
        "ol#candidates.concepts",
        candidates?.length === 0
          ? h("li.quiet", "No name comes close: search for the concept.")
          : candidates?.map(candidate),
      ),
    ),
  );
}

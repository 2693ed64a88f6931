// The page's state, and what a curator can do to it.

import { annotate, get, post, stored } from "./api.js";
import { Search, conceptCard } from "./concepts.js";
import { $, counted, fill, html } from "./dom.js";
import { drawGraph } from "./graph.js";
import { Lists, placeOf } from "./lists.js";
import { TextView, standing } from "./text.js";

const STANDINGS = { unlinked: "Not linked.", rejected: "Rejected by a curator.", curated: "Decided by a curator:" };

let service = {}; // what /health says of it
let view = null; // the open document
let selected = -1; // the number of its selected mention
let explanation = null;
const decisions = []; // for each decision, how its mentions stood before it

const mentions = () => view?.document.mentions ?? [];
const current = () => mentions()[selected];
const sameConcept = (a, b) => a.id === b.id && a.ontology === b.ontology;

// Commands run one after another, so that keys pressed in a rush each act on the mention that they were meant for.
let running = Promise.resolve();
function act(command) {
  running = running
    .then(() => {
      document.body.setAttribute("aria-busy", true);
      return command();
    })
    .catch(fail)
    .finally(() => document.body.removeAttribute("aria-busy"));
}

// Until a field has the focus, letters meant for it would be taken for commands, so they are dropped.
let focusing = 0;
function focusOn(id, prepare) {
  if (!prepare) $(id).focus();
  if (document.activeElement === $(id)) return;
  focusing++;
  act(() => {
    focusing--;
    prepare?.();
    $(id).focus();
  });
}

// It stays through later moves, so that a decision which was not stored is noticed.
function fail(error) {
  $("error").textContent = error.message;
  $("error").hidden = false;
}

function succeed(message) {
  $("status").textContent = message;
  $("error").hidden = true;
}

const lists = new Lists((id, doubt) => act(() => open(id, doubt)));
const search = new Search((concept, add) => act(() => choose(concept, add)), fail);

// Showing

function show(document) {
  // A second click on nested mentions moves on to the next one out.
  const pick = (numbers) => act(() => select(numbers[(numbers.indexOf(selected) + 1) % numbers.length]));
  view = document && new TextView(document, pick);
  const hash = service.graph && document?.id ? `#${encodeURIComponent(document.id)}` : location.pathname;
  history.replaceState(null, "", hash);
  $("compose").hidden = !!view;
  $("document").hidden = !view;
  $("title").textContent = document?.id ?? "Text";
  [selected, explanation] = [-1, null];
  paint();
}

// `wanted` names a mention as the service does: by its place and occurrence.
async function open(id, wanted) {
  show(await stored(id));
  const numbers = [...mentions().keys()].filter((n) => !wanted || placeOf(mentions()[n]) === placeOf(wanted.mention));
  await select(numbers[wanted?.occurrence ?? 0] ?? -1);
}

async function select(number) {
  [selected, explanation] = [number, null];
  if (document.activeElement !== $("search")) search.close();
  paint();
  if (!current()) return;
  document.querySelector("mark.selected").scrollIntoView({ block: "nearest" });
  explanation = await post(`explain?mention=${number}`, view.document);
  paint();
}

function paint() {
  const mention = current();
  view?.paint(selected);
  const decided = mentions().filter((other) => other.curated).length;
  $("counts").textContent = `${counted(mentions().length, "mention")}, ${decided} decided`;
  $("undo").disabled = !decisions.length;
  $("hint").hidden = !mentions().length || !!mention;
  $("mention").hidden = $("why").hidden = !mention;
  if (!mention) return;
  paintMention(mention);
  if (explanation) drawGraph(explanation, mention, view.document);
  else for (const id of ["graph", "evidence"]) fill($(id), []);
}

function paintMention(mention) {
  const state = standing(mention);
  const longForm = explanation?.long_form && `read as “${explanation.long_form}”`;
  const about = [`Mention ${selected + 1} of ${mentions().length}`, mention.type, longForm];
  $("about").textContent = about.filter(Boolean).join(" · ");
  $("mention-text").textContent = mention.text;
  $("current").className = state;
  const links = mention.links.map((link) => conceptCard(mention.curated ? { ...link, score: null } : link));
  fill($("current"), [STANDINGS[state] && html("p", {}, STANDINGS[state]), ...links]);
  $("accept").disabled = !mention.links.length;
  $("withdraw").hidden = !mention.curated;
  $("alike-label").hidden = !alike().length;
  $("alike-text").textContent = `Also ${counted(alike().length, "other mention")} with this text`;
  const candidates = (explanation?.candidates ?? []).map((candidate, n) =>
    html(
      "li",
      { "aria-current": mention.links.some((link) => sameConcept(link, candidate)) },
      conceptCard(candidate, n < 9 && `${n + 1}`, (event) => act(() => choose(candidate, event.shiftKey))),
    ),
  );
  const none = explanation && html("li", { class: "quiet" }, "No name comes close: search for the concept.");
  fill($("candidates"), candidates.length ? candidates : [none]);
}

// Deciding

const alike = () => mentions().filter((other) => other !== current() && other.text === current().text);

function address(mention) {
  const twins = mentions().filter((other) => placeOf(other) === placeOf(mention));
  const { text, start, end, spans } = mention;
  return { document: view.document.id, mention: { text, start, end, spans }, occurrence: twins.indexOf(mention) };
}

// No concepts reject the link, and null withdraws the decision.
const send = (which, concepts) =>
  concepts ? post("decisions", { ...which, concepts }) : post("decisions/withdraw", which);

async function decide(concepts, verb) {
  if (!current() || !service.writes) return;
  const before = [];
  try {
    for (const mention of [current(), ...($("alike").checked ? alike() : [])]) {
      const { links, curated } = await send(address(mention), concepts);
      before.push([address(mention), mention.curated ? mention.links : null]);
      Object.assign(mention, { links, curated });
    }
  } finally {
    if (before.length) decisions.push(before);
    paint();
  }
  succeed(`${verb} “${current().text}”${before.length > 1 ? `, ${before.length} times` : ""}.`);
  await lists.show();
}

const choose = (concept, add) => concept && decide([...(add ? current().links : []), concept], "Linked");

async function undo() {
  if (!decisions.length) return;
  for (const [which, concepts] of decisions.at(-1)) await send(which, concepts);
  const [[first]] = decisions.pop();
  succeed(`Undid the decision on “${first.mention.text}”.`);
  await open(first.document, first);
  await lists.show();
}

async function add(mention) {
  if (!mention || !service.writes) return;
  const { id, text } = view.document;
  if (!mentions().some((other) => placeOf(other) === placeOf(mention))) {
    await post("link", { id, text, mentions: [mention] });
  }
  await open(id, { mention });
  await lists.show();
}

async function nextDoubt() {
  const doubt = service.graph && (await lists.next());
  if (doubt) await open(doubt.document, doubt);
}

async function submit() {
  show(await annotate({ id: $("id-input").value.trim() || undefined, text: $("text-input").value }));
  $("compose").reset();
  succeed(`Found ${counted(mentions().length, "mention")}.`);
  await select(0);
  if (service.writes) await lists.show();
}

const step = (by) => mentions().length && select((selected + by + mentions().length) % mentions().length);

const compose = () => focusOn("text-input", () => show(null));

const COMMANDS = {
  accept: () => current()?.links.length && decide(current().links, "Accepted"),
  reject: () => decide([], "Rejected"),
  withdraw: () => current()?.curated && decide(null, "Withdrew the decision on"),
  undo,
  add: () => add(view?.selection()),
  alike: () => $("alike").click(),
  next: () => step(1),
  previous: () => step(-1),
  doubt: nextDoubt,
  help: () => $("help").showModal(),
};
const KEYS = {
  ...{ a: "accept", r: "reject", w: "withdraw", u: "undo", m: "add", s: "alike", n: "doubt" },
  ...{ j: "next", ArrowRight: "next", k: "previous", ArrowLeft: "previous", "?": "help" },
};

function onKey(event) {
  const typing = event.target.matches("textarea, input:not([type=checkbox])");
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !view) return $("compose").requestSubmit();
  if (event.key === "Escape" && typing) return event.target.blur();
  if (typing || focusing || document.querySelector("dialog[open]")) return;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.shiftKey && event.key.startsWith("Arrow")) return; // it extends a selection
  if (event.key === "c" || event.key === "/") focusOn("search");
  else if (event.key === "t") compose();
  else if (/^[1-9]$/.test(event.key)) act(() => choose(explanation?.candidates[event.key - 1]));
  else if (KEYS[event.key]) act(COMMANDS[KEYS[event.key]]);
  else return;
  event.preventDefault();
}

function on(node, type, command) {
  node.addEventListener(type, (event) => {
    event.preventDefault();
    act(command);
  });
}

const openLinked = () => service.graph && location.hash && open(decodeURIComponent(location.hash.slice(1)));

async function start() {
  service = await get("health");
  const ontologies = await get("ontologies");
  const chip = ({ name, concepts }) => html("span", { class: "chip", title: counted(concepts, "concept") }, name);
  fill($("ontologies"), ontologies.map(chip));
  $("deciding").disabled = !service.writes;
  $("tabs").hidden = !service.graph;
  if (!service.writes) $("status").textContent = "This service stores nothing, so it takes no decisions.";
  paint();
  if (service.graph) await lists.show();
  await openLinked();
}

for (const button of document.querySelectorAll("[data-command]")) on(button, "click", COMMANDS[button.dataset.command]);
for (const tab of $("tabs").children) on(tab, "click", () => lists.show(tab.dataset.tab));
$("new").addEventListener("click", compose);
on($("error"), "click", () => succeed(""));
on($("more"), "click", () => lists.more());
on($("open"), "submit", () => $("open-id").value.trim() && open($("open-id").value.trim()));
on($("compose"), "submit", () => view || submit());
on(window, "hashchange", openLinked);
document.addEventListener("keydown", onKey);
document.addEventListener("selectionchange", () => ($("add").hidden = !(service.writes && view?.selection())));
act(start);

// Starts the page, and hands the address, the keys and the service's answers to the view that is open.
// A view has a `title`, `load(before)` to fetch what the address names, `draw()`, and `keys`.

import { follow } from "./address.js";
import { get, healthy } from "./api.js";
import { act, enqueue, fail, holdBack, pause } from "./commands.js";
import { $, patch } from "./dom.js";
import { frame } from "./parts/frame.js";
import { flush, startSaving, undo } from "./saving.js";
import { state, update, watch } from "./state.js";
import * as documents from "./views/documents.js";
import * as explore from "./views/explore.js";
import * as sheet from "./views/sheet.js";

// Milliseconds between questions to /health.
const HEARTBEAT = 4000;
const HEARTBEAT_WHILE_WAITING = 500;

const REPEATABLE = ["j", "k", "ArrowRight", "ArrowLeft"]; // any other key that is held down acts once
const VIEWS = new Map(Object.entries({ "": documents, sheet, explore }));
const KEYS = { u: () => act(undo), "?": () => $("help").showModal() };

const view = () => VIEWS.get(state.place.view) ?? documents;

const loadOntologies = async () => update(state, { ontologies: await get("ontologies") });

async function load(before) {
  if (!state.service && !(await healthy())) return;
  if (!state.ontologies?.length) await loadOntologies();
  await flush();
  await view().load(before);
}

// After an outage, or a first ontology, the page catches up by itself.
async function watchService() {
  for (let asked = Date.now(); ; await pause(HEARTBEAT_WHILE_WAITING)) {
    const waiting = state.behind || state.ontologies?.length === 0;
    if (!waiting && (document.hidden || Date.now() - asked < HEARTBEAT)) continue;
    asked = Date.now();
    if (!(await healthy()) || state.login) continue;
    update(state, { behind: false });
    await (waiting ? enqueue(() => load()) : loadOntologies().catch(fail));
  }
}

function onKey(event) {
  const typing = event.target.matches("textarea, select, input:not([type=checkbox])");
  if (event.key === "Escape" && typing) return event.target.blur();
  if (typing || event.defaultPrevented || state.login || $("help")?.open) return;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (holdBack(event)) return event.preventDefault();
  if (event.shiftKey && event.key.startsWith("Arrow")) return; // it extends a selection
  const command = view().keys[event.key] ?? KEYS[event.key];
  if (!command) return;
  event.preventDefault();
  if (!event.repeat || REPEATABLE.includes(event.key)) command();
}

watch(() => patch($("page"), frame(VIEWS, view())));
startSaving((step, answer) => VIEWS.forEach((each) => each.saved?.(step, answer)));
document.addEventListener("keydown", onKey);
follow(load);
watchService();

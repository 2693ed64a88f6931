// Decisions on their way to the service. Each stays in view, and outlives a reload, until it is saved or refused.
// A step is {label, path, decisions, keys, place}: the service takes all of its decisions or none.

import { go } from "./address.js";
import { Outage, post } from "./api.js";
import { fail, pause } from "./commands.js";
import { state, update } from "./state.js";

const POLL = 20; // milliseconds between looks at whether an outage has been noticed

let sending = null;
let listener = () => {};

// `saved` is given each step that was saved, with the service's answer.
export function startSaving(saved) {
  listener = saved;
  update(state, JSON.parse(sessionStorage.steps ?? "{}"));
  addEventListener("beforeunload", (event) => state.unsaved.length && event.preventDefault());
}

function keep(changes) {
  update(state, changes);
  sessionStorage.steps = JSON.stringify({ unsaved: state.unsaved, refused: state.refused });
}

export const isUnsaved = (key) => state.unsaved.some((step) => step.keys.includes(key));
export const dismiss = (step) => keep({ refused: state.refused.filter((other) => other !== step) });

// Resolves to the service's answer. It is undefined if the step was refused, or has to wait for an outage to end.
export async function save(step) {
  if (!state.service.writes) throw new Error("This service stores nothing, so it takes no decisions.");
  if (step.keys.some(isUnsaved)) throw new Error("This has a decision that is not saved yet: change it once it is.");
  step = { place: state.place, ...step };
  const superseded = (other) => other.keys.some((key) => step.keys.includes(key));
  keep({ unsaved: [...state.unsaved, step], refused: state.refused.filter((other) => !superseded(other)) });
  await flush();
  return step.answer;
}

// Sends what is unsaved. It resolves when that is done or an outage is noticed, which a request can outlast.
export async function flush() {
  sending ??= sendAll().finally(() => (sending = null));
  while (sending && !state.outage) await Promise.race([sending, pause(POLL)]);
}

async function sendAll() {
  while (state.unsaved.length && (await sent(state.unsaved[0])));
}

async function sent(step) {
  try {
    step.answer = await post(step.path, { decisions: step.decisions });
  } catch (error) {
    if (error instanceof Outage || error.status === 503) {
      fail(error);
      update(state, { behind: true });
      return false;
    }
    keep({ unsaved: state.unsaved.slice(1), refused: [...state.refused, { ...step, reason: error.message }] });
    return true;
  }
  keep({ unsaved: state.unsaved.slice(1), notice: `${step.label}.` });
  if (!step.undoing && step.answer.undo.length) {
    const back = {
      ...step,
      answer: undefined,
      undoing: true,
      label: `Undid: ${step.label}`,
      decisions: step.answer.undo,
    };
    update(state, { undoable: [...state.undoable, back] });
  }
  listener(step, step.answer);
  return true;
}

export async function undo() {
  if (state.unsaved.length) throw new Error("The last decision is not saved yet: undo it once it is.");
  const step = state.undoable.at(-1);
  if (!step) return update(state, { notice: "There is nothing to undo." });
  update(state, { undoable: state.undoable.slice(0, -1) });
  await save(step);
  await go(step.place);
}

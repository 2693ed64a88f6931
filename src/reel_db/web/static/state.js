// All that the page knows. Views draw from it, and change it through `update` alone.

export const NO_SEARCH = { query: "", answered: "", hits: [], active: 0 };

export const state = {
  place: {}, // what the address says: the view, and what is open in it
  left: {}, // for each view, the place where it was left
  service: null, // what /health says of the service
  ontologies: null,
  login: null, // while the token is asked for: {problem}
  outage: "", // what does not answer
  behind: false, // a request has failed in an outage, and the page has yet to catch up
  notice: "", // what the last command did
  error: "", // why the last command failed

  unsaved: [], // steps on their way to the service, oldest first
  refused: [], // steps that it would not take, each with its reason
  undoable: [], // for each saved step, the step that takes it back

  search: NO_SEARCH, // for a concept

  documents: {
    draft: { id: "", text: "", linking: false, taken: false }, // the text being pasted
    upload: null,
    open: null, // the document
    explanation: null, // of its selected mention
    alike: false, // decisions also go to the same text: "row" for this mention, "document" for any
    selection: null, // the words that are selected in the text
    typed: null, // while words are typed to add or resize a mention: {words, resizing, active}
    queue: null, // {total, rows}
    found: null, // {query, rows, more}
    query: "",
  },

  sheet: {
    upload: null,
    sheets: null, // what the workbook holds
    chosen: 0, // the number of its sheet
    columns: new Map(), // each column to link, and its ontologies
    values: null, // {counts, rows, more}
    selected: 0,
    ticked: new Set(),
  },

  explore: {
    upload: null,
    stored: null, // how many documents there are
    typed: {}, // what stands in each field until it is confirmed
    asked: "", // the question that the answers below are to
    choices: null, // the concepts that an unknown or ambiguous name may mean
    related: null,
    years: null,
    neighbourhood: null,
    sentences: null,
  },
};

let draw = () => {};
let stale = false;

export function watch(drawer) {
  draw = drawer;
  update(state, {});
}

// Changes one part of the state. The page is drawn once, after all the changes of the moment.
export function update(part, changes) {
  Object.assign(part, changes);
  if (!stale) queueMicrotask(redraw);
  stale = true;
}

// Draws now, for a command that goes on to focus or scroll to what it has changed.
export function redraw() {
  if (!stale) return;
  stale = false;
  draw();
}

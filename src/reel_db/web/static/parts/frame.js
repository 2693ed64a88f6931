// What surrounds every view: the header, the messages, the keys' help and the question for the token.

import { linkTo } from "../address.js";
import { download, logIn } from "../api.js";
import { on } from "../commands.js";
import { $, counted, h } from "../dom.js";
import { dismiss, undo } from "../saving.js";
import { state, update } from "../state.js";

const DOCUMENT_FORMATS = {
  jsonl: "JSON Lines",
  json: "JSON",
  csv: "CSV",
  tsv: "TSV",
  xlsx: "Excel",
  pubtator: "PubTator",
  "bioc-xml": "BioC XML",
  "bioc-json": "BioC JSON",
  brat: "brat",
  bionlp: "BioNLP-ST",
  sssom: "SSSOM",
};
const CORRECTION_FORMATS = { xlsx: "Excel", csv: "CSV", sssom: "SSSOM" };

const HELP = [
  [["j", "k"], "Next and previous mention or value"],
  [["n"], "Next doubtful link, in any document"],
  [["a", "r"], "Accept or reject the link"],
  [["1", "9"], "Link to that candidate"],
  [["c"], "Correct by searching: type, then Enter"],
  [["Shift"], "With Enter or a click, add the concept to the links"],
  [["s"], "Decide the same text elsewhere in the document too"],
  [["u", "w"], "Undo the last step; withdraw this decision"],
  [["m"], "Add a mention: the selected words, or words that you type"],
  [["e", "d"], "Resize or remove the mention"],
  [["x", "A"], "In a sheet, tick the value; accept all that are ticked"],
  [["t", "f"], "New text; find a document"],
];

export function frame(views, view) {
  if (state.login) return [login()];
  return [header(views, view), messages(), content(view), help()];
}

function content(view) {
  if (!state.ontologies) return h("main.single");
  if (state.ontologies.length) return view.draw();
  return h(
    "main.single",
    h(
      "section#nothing-loaded.card",
      h("h2", "No ontology is loaded yet"),
      h(
        "p",
        "reel-db links text to an ontology's concepts, so it needs one first. On the machine that runs it, enter:",
      ),
      h("pre", "reel-db load FILE"),
      h("p.quiet", "FILE is an OBO or OWL file, or a table of ids and names. This page then carries on by itself."),
    ),
  );
}

function header(views, open) {
  const tab = ([name, view]) =>
    h(
      "a",
      { ...linkTo((view !== open && state.left[name]) || { view: name }), "aria-current": view === open },
      view.title,
    );
  const chip = ({ name, concepts }) => h("span.chip", { title: counted(concepts, "concept") }, name);
  return h(
    "header",
    h("h1", "reel-db"),
    h("nav.tabs", { "aria-label": "Views" }, [...views].map(tab)),
    h("span#ontologies", state.ontologies?.map(chip)),
    h("span#status", { role: "status" }, state.notice),
    h("button#undo", { onclick: on(undo), disabled: !state.undoable.length }, "Undo ", h("kbd", "u")),
    state.service?.graph && downloads(),
    h("button.wide-only", { onclick: () => $("help").showModal() }, "Keys ", h("kbd", "?")),
    h("a.wide-only", { href: "docs" }, "API"),
  );
}

function downloads() {
  const group = (title, formats, path, query) => {
    const fetched = (format) => () => {
      $("downloads").hidePopover();
      return download(path, { ...query, format });
    };
    const buttons = Object.entries(formats).map(([format, name]) =>
      h("button", { onclick: on(fetched(format)) }, name),
    );
    return h("section", { "aria-label": title }, h("h3", title), h("div.row.wrap", buttons));
  };
  const open = state.place.document;
  return [
    h("button#download", { popovertarget: "downloads" }, "Download ▾"),
    h(
      "div#downloads.card",
      { popover: "auto" },
      open && group("This document", DOCUMENT_FORMATS, "export", { id: open }),
      group("All documents", DOCUMENT_FORMATS, "export"),
      group("Documents with decisions", DOCUMENT_FORMATS, "export", { curated: true }),
      group("Corrections from sheets", CORRECTION_FORMATS, "corrections"),
    ),
  ];
}

function messages() {
  const close = (onclick) => h("button.plain", { onclick }, "Dismiss");
  const refused = (step) =>
    h(
      "p.refused.message.bad",
      h("span", h("b", "Not saved: "), h("a", linkTo(step.place), step.label), ". ", step.reason),
      close(() => dismiss(step)),
    );
  const waiting = state.unsaved.map((step) => step.label).join("; ");
  return h(
    "div#messages",
    { role: "alert" },
    state.outage &&
      h("p#outage.message.warning", h("span", h("b", state.outage), " The page will carry on once it does.")),
    waiting && h("p#unsaved.message.warning", h("span", h("b", "Not saved yet: "), `${waiting}.`)),
    state.error &&
      h(
        "p#error.message.bad",
        h("span", state.error),
        close(() => update(state, { error: "" })),
      ),
    state.refused.map(refused),
  );
}

function help() {
  const line = ([keys, does]) => [
    h(
      "dt",
      keys.map((key) => [h("kbd", key), " "]),
    ),
    h("dd", does),
  ];
  return h(
    "dialog#help",
    h("h2", "Keys"),
    h("dl", HELP.map(line)),
    h("form", { method: "dialog" }, h("button", "Close")),
  );
}

function login() {
  const onsubmit = (event) => {
    event.preventDefault();
    logIn(
      $("token")
        .value.trim()
        .replace(/.*#token=/, ""),
    ); // the whole address will do
  };
  return h(
    "main#login.single",
    h(
      "form.card",
      { onsubmit },
      h("h2", "This service needs its token"),
      h("p", "Open the address that reel-db printed when it started, or ask whoever runs it for the token."),
      h(
        "div.row",
        h("input#token", {
          type: "password",
          "aria-label": "Token",
          placeholder: "Token",
          required: true,
          autofocus: true,
        }),
        h("button.primary", "Continue"),
      ),
      h("p#login-problem.bad", { role: "alert" }, state.login.problem),
    ),
  );
}

// Bringing in new documents: a pasted text, or a file of papers.

import { go, linkTo } from "../address.js";
import { send } from "../api.js";
import { fail, on } from "../commands.js";
import { $, counted, h } from "../dom.js";
import { state, update } from "../state.js";
import { loadList } from "./lists.js";
import { annotateFiles, fileButton, progress } from "./uploads.js";

const part = state.documents;
const draft = (changes) => update(part, { draft: { ...part.draft, ...changes } });

// Papers are stored as they are annotated, so other commands need not wait for them.
export const uploadPapers = (viewPart, then) => (files) => annotateFiles(viewPart, files).then(then).catch(fail);

async function submit() {
  const [id, text] = [part.draft.id.trim() || undefined, part.draft.text];
  if (!text.trim()) return;
  draft({ linking: true, taken: false });
  try {
    const response = await send("annotate", { id, text });
    const [found, location] = [await response.json(), response.headers.get("content-location")];
    draft({ id: "", text: "" });
    // A service that stores nothing has no address for the document, so the page keeps it.
    const document = location ? decodeURIComponent(location.replace("/documents/", "")) : "Text";
    const mentions = found.mentions.map((mention) => ({ ...mention, occurrence: 0 }));
    update(part, { open: location ? null : { ...found, mentions, id: document } });
    await go({ list: state.place.list, document });
    update(state, { notice: `Found ${counted(part.open.mentions.length, "mention")}.` });
  } catch (error) {
    if (error.status !== 409 || !id) throw error;
    draft({ taken: true });
  } finally {
    draft({ linking: false });
  }
}

export function compose() {
  const { id, text, linking, taken } = part.draft;
  const field = (name) => ({
    value: part.draft[name],
    oninput: ({ target }) => draft({ [name]: target.value, taken: false }),
  });
  const onkeydown = (event) =>
    event.key === "Enter" && (event.ctrlKey || event.metaKey) && $("compose").requestSubmit();
  const placeholder = "Paste an abstract. Its chemicals, diseases and habitats will be found and linked.";
  const files = { multiple: true, disabled: part.upload?.state === "running" };
  return [
    h(
      "form#compose.card",
      { onsubmit: on(submit), onkeydown },
      h("h2", "Paste a text"),
      h("textarea#text-input", { "aria-label": "Text", rows: 9, required: true, placeholder, ...field("text") }),
      h(
        "div.row.wrap",
        h("input#id-input", {
          "aria-label": "Id",
          placeholder: "Id, such as a PMID (optional)",
          autocomplete: "off",
          ...field("id"),
        }),
        h("button.primary", { disabled: linking }, "Find and link ", h("kbd", "Ctrl+Enter")),
      ),
      linking &&
        h(
          "div.progress",
          { role: "status" },
          h("p", `Finding and linking the mentions in ${counted(text.length, "character")}…`),
          h("progress"),
        ),
      taken &&
        h(
          "p#taken.bad",
          { role: "alert" },
          "Another text is already stored as ",
          h("a", linkTo({ document: id.trim() }), id),
          ". Give this one another id, or none.",
        ),
    ),
    state.service.writes &&
      h(
        "section.card",
        h("h2", "Or upload papers"),
        fileButton(
          "label.drop",
          [h("b", "Choose files, or drop them here"), h("span.quiet", PAPERS)],
          uploadPapers(part, () => loadList()),
          files,
        ),
        progress(part),
        part.upload?.state === "failed" &&
          h("p.quiet", "A table of names goes under ", h("a", linkTo({ view: "sheet" }), "Sheets"), "."),
      ),
  ];
}

export const PAPERS = "An export from PubMed, PMC or a reference manager; PubTator, BioC, PDF or plain text";

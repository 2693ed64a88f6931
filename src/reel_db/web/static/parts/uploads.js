// Handing the service a file, and watching its work on it.

import { Outage, forThePage, get, post, remove, withQuery } from "../api.js";
import { on, pause } from "../commands.js";
import { counted, h } from "../dom.js";
import { state, update } from "../state.js";

const POLL = 300; // milliseconds between questions about the work

// `part` is the view's part of the state, whose `upload` follows the file.
export async function upload(part, file) {
  const limit = state.service.max_upload;
  if (file.size > limit)
    throw new Error(`${file.name} is larger than the limit of ${limit >> 20} MB: upload it in parts.`);
  update(part, { upload: { name: file.name, state: "running", doing: "Sending" } });
  try {
    update(part, { upload: await post(withQuery("uploads", { name: file.name }), file) });
  } catch (error) {
    update(part, { upload: null });
    throw error;
  }
}

// Follows the service's work on the upload until it ends, through any outage.
export async function finished(part) {
  const { id } = part.upload;
  while (part.upload?.id === id && part.upload.state === "running") {
    await pause(POLL);
    const upload = await get(`uploads/${id}`).catch((error) => {
      if (error instanceof Outage) return part.upload;
      return { ...part.upload, state: "failed", problems: [error.message] };
    });
    if (part.upload?.id === id) update(part, { upload });
  }
}

export async function annotateFiles(part, files) {
  for (const file of files) {
    await upload(part, file);
    update(part, { upload: await post(`uploads/${part.upload.id}/annotate`) });
    await finished(part);
    if (part.upload?.state !== "done") return;
  }
}

// A button for choosing files, on which they can also be dropped.
export function fileButton(name, label, take, attributes = {}) {
  const onchange = ({ target }) => {
    if (target.files.length) take([...target.files]);
    target.value = ""; // so that the same file can be chosen again
  };
  const ondrop = (event) => {
    event.preventDefault();
    if (event.dataTransfer.files.length && !attributes.disabled) take([...event.dataTransfer.files]);
  };
  return h(
    name,
    { ondrop, ondragover: (event) => event.preventDefault() },
    h("input", { type: "file", onchange, ...attributes }),
    label,
  );
}

async function stop(part) {
  const { id, name } = part.upload;
  await remove(`uploads/${id}`);
  update(part, { upload: null });
  update(state, { notice: `Stopped. The documents of ${name} that were done are stored.` });
}

export function progress(part) {
  const { upload } = part;
  if (!upload || upload.state === "waiting") return null;
  const { name, doing, fraction, documents, problems = [], unlisted } = upload;
  const headline = {
    running: `${doing} ${name}${documents ? `: ${counted(documents, "document")} so far` : "…"}`,
    done: upload.result,
    failed: `${name} could not be finished${documents ? `, after ${counted(documents, "document")}` : ""}.`,
  }[upload.state];
  return h(
    "div.progress",
    { role: "status", class: upload.state },
    h(
      "p.row",
      headline,
      upload.state === "running" &&
        doing === "Annotating" &&
        h("button#stop.plain", { onclick: on(() => stop(part)) }, "Stop"),
    ),
    upload.state === "running" && h("progress", { value: fraction || null }),
    h(
      "ul.bad",
      problems.map((problem) => h("li", forThePage(problem))),
      unlisted > 0 && h("li", `And ${unlisted} more.`),
    ),
  );
}

// Files go up as plain request bodies, so that the tab never holds one in memory.
import { showCard } from "./jobs.mjs";
import { go, reopen } from "./navigation.mjs";
import { complain, toast } from "./toast.mjs";

const megabytes = (bytes) => (bytes / 1e6).toFixed(1);

function send(file, address, limit = Infinity) {
  return new Promise((resolve, reject) => {
    if (file.size > limit) return reject(`${file.name} is over the limit of ${limit / 1e9} GB. Export a part of it.`);
    const request = new XMLHttpRequest();
    const cancel = document.getElementById("cancel-job");
    const abort = () => request.abort();
    cancel.addEventListener("click", abort);
    request.upload.onprogress = ({ loaded, total }) =>
      showCard("running", `Uploading ${file.name}`, `${megabytes(loaded)} of ${megabytes(total)} MB`, loaded / total || 0);
    request.onloadend = () => {
      cancel.removeEventListener("click", abort);
      showCard("");
      if (request.status === 200) resolve(request.response);
      else reject(request.response?.error ?? `${file.name} was not uploaded. Choose it again when you are ready.`);
    };
    request.open("POST", `${address}?name=${encodeURIComponent(file.name)}`);
    request.responseType = "json";
    request.send(file);
  });
}

function choose(multiple, use) {
  const input = Object.assign(document.createElement("input"), { type: "file", multiple });
  input.onchange = () => use([...input.files]).catch(complain);
  input.click();
}

/** Of two files, the smaller is the sample sheet. */
async function sendMatrix(files, { to, limit }) {
  if (files.length > 2) throw "Drop one matrix, and at most one sample sheet with it.";
  const [matrix, sheet] = files.sort((a, b) => b.size - a.size);
  const upload = await send(matrix, to, limit);
  if (sheet) await send(sheet, upload.sheet, limit);
  go(upload.link);
}

const sendSheet = ([file], { to, limit }) => send(file, to, limit).then(reopen);

export const chooseMatrix = (target) => choose(true, (files) => sendMatrix(files, target));

export const chooseSheet = (target) => choose(false, (files) => sendSheet(files, target));

export const removeSheet = ({ to }) => fetch(to, { method: "DELETE" }).then(reopen);

/** The server tells sets from their ontology by content, so two files may go in either order. */
async function sendGeneSets([file, other, ...more], { to, ontologies }) {
  if (more.length) throw "Choose one file of gene sets, and at most one ontology with it.";
  const address = other ? (await send(other, ontologies)).sets : to;
  dash_clientside.set_props("added-sets", { data: (await send(file, address)).id });
}

export const chooseGeneSets = (target) => choose(true, (files) => sendGeneSets(files, target));

// A file can be dropped anywhere; one that missed its target would otherwise replace the page.
addEventListener("dragover", (event) => {
  event.preventDefault();
  document.body.classList.add("dragging");
});
addEventListener("dragleave", () => document.body.classList.remove("dragging"));
addEventListener("drop", (event) => {
  event.preventDefault();
  document.body.classList.remove("dragging");
  const files = [...event.dataTransfer.files];
  const target = document.querySelector("[data-action=upload], [data-action=add-sheet]")?.dataset;
  if (!files.length) return;
  if (!target) return toast("To add a dataset, drop it on the library page.");
  (target.action === "upload" ? sendMatrix : sendSheet)(files, target).catch(complain);
});

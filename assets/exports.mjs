// Saving files, and the Export dialog's preview of its figure.

const PREVIEW_PIXELS = 1100;
const MM_PER_INCH = 25.4;
let chosen;

export function open() {
  dash_clientside.set_props("export-view", { data: { query: location.search, time: Date.now() } });
  dash_clientside.set_props("export", { opened: true, children: "Listing the figures and files…" });
}

async function drawn(format, changes = {}) {
  const { figure, ...settings } = { ...chosen, ...changes };
  const source = document.getElementById("preview").dataset.source.replace("*", `${figure}.${format}`);
  const response = await fetch(`${source}&${new URLSearchParams(settings)}`);
  if (!response.ok) throw (await response.json().catch(() => ({}))).error ?? "The figure could not be drawn.";
  return URL.createObjectURL(await response.blob());
}

/** Called by Dash when the dialog opens, and when one of its settings changes. */
export async function preview(values, ids) {
  const paper = document.getElementById("preview");
  if (!paper || !ids.length) return;
  const asked = (chosen = Object.fromEntries(ids.map((id, place) => [id.page, values[place] ?? ""])));
  const [image, status] = paper.children;
  const tell = (state, text) => ((paper.dataset.state = state), (status.textContent = text));
  if (!asked.figure) return tell("failed", "This result has no figure.");
  tell("drawing", "Drawing…");
  const dpi = Math.round(Math.min(Math.max((PREVIEW_PIXELS * MM_PER_INCH) / (asked.figure_width || 180), 50), 300));
  try {
    const address = await drawn("png", { dpi });
    if (asked !== chosen) return;
    URL.revokeObjectURL(image.src);
    image.src = address;
    tell("drawn", "");
  } catch (problem) {
    if (asked === chosen) tell("failed", String(problem));
  }
}

export async function save({ format }, button) {
  button.disabled = true;
  try {
    download(await drawn(format), `${chosen.figure}.${format}`);
  } finally {
    button.disabled = false;
  }
}

export function saveText(file) {
  if (file) download(URL.createObjectURL(new Blob([file.content])), file.filename);
}

function download(href, name) {
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

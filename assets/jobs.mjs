// The job card: starts the background callback, shows its progress and follows its outcome.
import { go } from "./navigation.mjs";
import { toast } from "./toast.mjs";

const SILENCE_MS = 4000;
const LONGEST_PAUSE_MS = 1000;

let watched = null;
let failed = null;
let following = null;
let attempt = 0;
let watchdog;
let pause;

/** Shows the card as "running" or "stopped"; "" hides it. */
export function showCard(state, title = "", text = "", fraction = 0) {
  const card = document.getElementById("job-card");
  card.dataset.state = state;
  document.body.classList.toggle("waiting", Boolean(state));
  card.querySelector("h2").textContent = title;
  card.querySelector("p").textContent = text;
  card.querySelector("progress").value = fraction;
}

export function watch(request) {
  watched = request;
  following = request.follow;
  showCard("running", request.title, "Starting");
  ask();
}

export function forget() {
  watched = null;
  clearTimeout(pause);
  clearTimeout(watchdog);
  showCard("");
}

function ask() {
  dash_clientside.set_props("job-request", { data: { task: watched.task, follow: following, attempt: ++attempt } });
  expectNews();
}

// Dash stops polling when one request fails. Asking again joins the job, or restarts a lost one.
function expectNews() {
  clearTimeout(watchdog);
  watchdog = setTimeout(() => {
    showCard("running", watched.title, "The server is not answering. Trying again…");
    ask();
  }, SILENCE_MS);
}

export function showProgress(progress) {
  if (!progress || !watched) return;
  following = progress.job;
  const elapsed = progress.seconds >= 2 ? ` · ${Math.floor(progress.seconds)} s` : "";
  showCard("running", watched.title, progress.label + elapsed, progress.fraction);
  expectNews();
}

/** The longer a job has taken, the less often the page asks about it. */
function askLater(seconds) {
  clearTimeout(pause);
  pause = setTimeout(() => watched && ask(), Math.min(seconds * 40, LONGEST_PAUSE_MS));
}

export function finish(outcome) {
  if (!watched) return;
  if ("later" in outcome) return askLater(outcome.later);
  const request = watched;
  forget();
  if (outcome.link) {
    go(outcome.link + (request.view ?? ""), { replace: true });
  } else if (outcome.cancelled) {
    toast(outcome.cancelled);
    go(request.back, { replace: true });
  } else {
    failed = request;
    showCard("stopped", `${request.title} did not finish`, outcome.error);
  }
}

export function cancel() {
  if (watched) dash_clientside.set_props("job-cancel", { data: { task: watched.task, attempt } });
}

export const retry = () => watch({ ...failed, follow: null });

export const close = () => go(failed.back, { replace: true });

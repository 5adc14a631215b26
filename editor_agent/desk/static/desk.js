// What every screen shares. A model's or a page's words become text nodes here; only the server makes markup.

import { sending } from "./unsent.js";

export const $ = (selector, within = document) => within.querySelector(selector);
export const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];

export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

const { root, offline, screen } = document.body.dataset;
localStorage.setItem("root", root);

let toastTimer;
export function say(text) {
  const toast = $("#toast");
  toast.textContent = text;
  toast.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (toast.hidden = true), 8000);
}

const wordsOf = (error) => (error instanceof TypeError ? offline : error.message);
export const complain = (error) => say(wordsOf(error));

const POLLS_TO_MISS = 3; // in a row, before the editor is told

export async function send(method, path, body) {
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(root + path, { method, headers, body: body && JSON.stringify(body) });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(error ?? response.statusText), { status: response.status });
}

// The version of the article that the editor is looking at.
export const shown = () => ({ version: $("#sheet").dataset.version });

// Hands each event to the handler of its type, from the first to the last. A poll that fails says nothing about the
// work, so it is tried again. `handlers.unreachable` gets the cause while that lasts, and then an empty one.
export async function follow(path, handlers, pause) {
  for (let count = 0, missed = 0; ; await new Promise((wake) => setTimeout(wake, missed ? 1000 : pause))) {
    let text;
    try {
      text = await (await send("GET", `${path}?after=${count}`)).text();
    } catch (error) {
      if (error.status === 404) return handlers.error(error.message);
      missed += 1;
      if (missed >= POLLS_TO_MISS) handlers.unreachable(wordsOf(error));
      continue;
    }
    if (missed) handlers.unreachable("");
    missed = 0;
    for (const line of text.split("\n\n").filter((each) => each.startsWith("data: "))) {
      const event = JSON.parse(line.slice(6));
      count += 1;
      handlers[event.type]?.(event[event.type]);
      if (event.type === "done" || event.type === "error") return;
    }
  }
}

// Handlers that list each tool call in `place`, and fill in its result.
export function toolCalls(place) {
  const calls = new Map();
  return {
    tool_call({ id, name, arguments: given }) {
      const words = Object.values(given).filter((value) => typeof value === "string");
      const lines = Object.entries(given).map(([key, value]) => `${key}: ${value}`);
      const summary = element("summary", "", element("code", "", name), element("span", "", words.join(" · ")));
      calls.set(id, place.appendChild(element("details", "call", summary, element("pre", "", lines.join("\n")))));
    },
    tool_result({ id, result, failed }) {
      const call = calls.get(id);
      call?.classList.add(failed ? "failed" : "ended");
      call?.append(element("pre", "", result));
      call?.firstChild.append(element("small", "", result.slice(0, 300)));
    },
  };
}

const served = new Map($$("[data-fresh]").map((part) => [part.id, part.outerHTML]));
let refreshes = 0;
export let waiting = 0; // for so many forms to be answered

// What tells a link, a button or a summary from the others, whatever has changed around it.
function identity(control) {
  const form = control.closest("form")?.dataset;
  return control.id || control.getAttribute("href") || form?.post || form?.delete;
}

function replace(part, next) {
  const [top, focused] = [part.scrollTop, part.contains(document.activeElement) && identity(document.activeElement)];
  part.replaceWith(next);
  next.scrollTop = top;
  if (!focused) return;
  const same = $$("a, button, summary", next).find((each) => identity(each) === focused);
  (same ?? $("#onwards", next))?.focus({ preventScroll: true });
}

// Brings the parts of the page that can change up to date, and keeps the reader's place in them.
export async function refresh({ underPencil = false } = {}) {
  const number = ++refreshes;
  const response = await fetch(location.href);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!underPencil && (number !== refreshes || $(".editor"))) return; // it was overtaken, or the editor is typing
  if (fresh.body.dataset.screen !== screen) {
    if (response.ok) location.reload();
    else say($("p", fresh)?.textContent ?? response.statusText);
    return;
  }
  for (const part of $$("[data-fresh]")) {
    const next = fresh.getElementById(part.id);
    if (next && next.outerHTML !== served.get(part.id)) {
      served.set(part.id, next.outerHTML);
      replace(part, next);
    }
  }
  document.dispatchEvent(new Event("refreshed"));
}

// Does the work with the form marked as busy, and says whether it went well. A disabled button would lose the focus.
export async function submitting(form, work) {
  if (form.ariaBusy) return false;
  form.ariaBusy = "true";
  waiting += 1;
  try {
    await work();
    if (!("once" in form.dataset)) form.ariaBusy = null;
    return true;
  } catch (error) {
    complain(error);
    form.ariaBusy = null;
    return false;
  } finally {
    waiting -= 1;
  }
}

// The topic's options were not used, so they stay in their boxes.
function showUnused(notice, slug) {
  $("#unused .reason").textContent = notice;
  $("#unused a").href = `${root}/articles/${slug}`;
  $("#unused").hidden = false;
}
$("form.new")?.addEventListener("input", () => ($("#unused").hidden = true));

async function post(form) {
  const fields = Object.fromEntries([...new FormData(form)].filter(([, value]) => value !== ""));
  const empty = sending(form);
  const response = await send("POST", form.dataset.post, "asShown" in form.dataset ? shown() : fields);
  if ("once" in form.dataset) return;
  const { slug, notice } = response.status === 204 ? {} : await response.json();
  if (notice) return showUnused(notice, slug);
  empty();
  if (slug) location.assign(`${root}/articles/${slug}`);
  else await refresh();
}

async function remove(form) {
  if (form.dataset.confirm && !confirm(form.dataset.confirm)) return;
  await send("DELETE", form.dataset.delete);
  if (["review", "unwritten"].includes(screen)) location.assign(`${root}/`);
  else await refresh();
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.dataset.post && !form.dataset.delete) return;
  event.preventDefault();
  submitting(form, () => (form.dataset.post ? post(form) : remove(form)));
});

// By the second click of a double click, another row's button may have moved under the pointer.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("form button")) event.preventDefault();
});

$("[data-language]").addEventListener("click", ({ target }) => {
  document.cookie = `desk-language=${target.dataset.language}; path=/; max-age=31536000; samesite=lax`;
  location.reload();
});

let missedPolls = 0;
async function poll() {
  try {
    if (!document.hidden && !waiting && !$("[data-busy]")) await refresh();
    missedPolls = 0;
  } catch (error) {
    missedPolls += 1;
    if (missedPolls >= POLLS_TO_MISS) complain(error);
  }
  setTimeout(poll, 2000);
}
if ($("[data-poll]")) setTimeout(poll, 2000);

// @ts-check
// Every screen works without this script. It adds live updates, search as you type, a sign of loading, and two keys.

const pulseGap = 1500;
const typingGap = 250;
const body = document.body;

/** Counts the refreshes, so that a slow answer cannot replace a later one. */
let latest = 0;

/** The HTML of each live part as the server last sent it, by id. @type {Map<string, string>} */
const sent = new Map([...document.querySelectorAll("[data-live]")].map((part) => [part.id, part.innerHTML]));

/** @param {boolean} loading */
function showLoading(loading) {
  body.classList.toggle("loading", loading);
  document.querySelector("main")?.setAttribute("aria-busy", String(loading));
  document.querySelector("#loading span")?.replaceChildren(loading ? "Loading" : "");
}

/** @param {boolean} gone */
function showGone(gone) {
  document.getElementById("gone")?.toggleAttribute("hidden", !gone);
}

/**
 * Gives a part its new contents, and keeps what the reader has opened and focused.
 * @param {Element} part
 * @param {Element} fresh
 */
function update(part, fresh) {
  if (sent.get(part.id) === fresh.innerHTML) return;
  sent.set(part.id, fresh.innerHTML);
  const focused = part.contains(document.activeElement) ? document.activeElement : null;
  const opened = new Set([...part.querySelectorAll("details[open]")].map((details) => details.id));
  part.replaceChildren(...fresh.childNodes);
  for (const details of part.querySelectorAll("details")) details.open = opened.has(details.id);
  if (!focused || focused === part) return;
  /** @param {Element} control */
  const key = (control) => control.id || control.getAttribute("href") || control.parentElement?.id;
  const same = [...part.querySelectorAll("a, summary, input, button")].find((control) => key(control) === key(focused));
  if (same instanceof HTMLElement) same.focus({ preventScroll: true });
}

/** @param {string} address */
async function refresh(address) {
  const turn = ++latest;
  const answer = await fetch(address);
  const next = new DOMParser().parseFromString(await answer.text(), "text/html");
  if (turn !== latest) return;
  if (answer.status === 403) throw new Error("shut out");
  const parts = [...document.querySelectorAll("[data-live]")];
  // Another sort of screen, as when a failure has come or gone.
  if (answer.redirected || parts.some((part) => !next.getElementById(part.id))) return location.replace(address);
  for (const part of parts) update(part, next.getElementById(part.id) ?? part);
  body.dataset.pulse = next.body.dataset.pulse;
}

/**
 * Asks whether the brain has changed, while the tab can be seen.
 * @param {string} address
 */
async function watch(address) {
  try {
    if (!document.hidden) {
      const answer = await fetch(address);
      if (!answer.ok) throw new Error("shut out");
      const pulse = await answer.json();
      showGone(false);
      const isBusy = body.classList.contains("loading") || getSelection()?.isCollapsed === false;
      if (body.dataset.pulse !== undefined && body.dataset.pulse !== pulse && !isBusy) await refresh(location.href);
    }
  } catch {
    // Leaving the screen ends a request too.
    showGone(!body.classList.contains("loading"));
  }
  setTimeout(watch, pulseGap, address);
}

/** @param {HTMLFormElement} form */
async function search(form) {
  const address = new URL(form.action);
  for (const [name, value] of new FormData(form)) if (value) address.searchParams.set(name, String(value));
  history.replaceState(null, "", address);
  showLoading(true);
  await refresh(address.href).catch(() => showGone(true));
  showLoading(false);
}

for (const form of document.forms) {
  if (!form.hasAttribute("data-instant")) continue;
  let timer = 0;
  /** @param {Event} event */
  const soon = (event) => {
    clearTimeout(timer);
    // Half-composed pinyin is not yet a word.
    if (!(event instanceof InputEvent && event.isComposing)) timer = setTimeout(search, typingGap, form);
  };
  form.addEventListener("input", soon);
  form.addEventListener("compositionend", soon);
  form.addEventListener("submit", () => clearTimeout(timer));
}

document.addEventListener("submit", (event) => {
  showLoading(true);
  if (event.submitter?.id === "confirm") event.submitter.textContent = "Working…";
});

document.addEventListener("click", (event) => {
  const link = event.target instanceof Element ? event.target.closest("a") : null;
  const opensElsewhere = event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
  if (link && link.origin === location.origin && !link.hash && !opensElsewhere) showLoading(true);
});

addEventListener("pageshow", () => showLoading(false));

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const field = event.target instanceof HTMLElement && event.target.matches("input:not([type=checkbox]), select") ? event.target : null;
  if (event.key === "Escape") {
    showLoading(false);
    if (field) field.blur();
    else /** @type {HTMLElement | null} */ (document.querySelector("[data-escape]"))?.click();
  } else if (event.key === "/" && !field) {
    event.preventDefault();
    const box = document.getElementById("search");
    const learned = document.getElementById("tab-spark");
    if (box instanceof HTMLInputElement) {
      box.focus();
      box.select();
    } else if (learned instanceof HTMLAnchorElement) location.assign(learned.href + "#search");
  }
});

document.getElementById(location.hash === "#search" ? "search" : "outcome")?.focus();
if (body.dataset.pulseAt) watch(body.dataset.pulseAt);

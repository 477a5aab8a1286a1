// Behaviour shared by every page. Pages also work without it.
"use strict";

const SELF_SAVING = "form[method=post][hx-trigger=change]";
const TIME_FORMATS = {
  day: { dateStyle: "medium", timeZone: "UTC" },
  date: { dateStyle: "medium" },
  moment: { dateStyle: "medium", timeStyle: "short" },
};

function showLocalTimes(root) {
  for (const time of root.querySelectorAll("time[data-local]")) {
    const when = new Date(time.dateTime);
    time.textContent = when.toLocaleString(undefined, TIME_FORMATS[time.dataset.local]);
    if (time.dataset.local !== "day") time.title = when.toLocaleString(undefined, { dateStyle: "full", timeStyle: "long" });
  }
}

function warn(message) {
  const notice = Object.assign(document.createElement("p"), { className: "notice bad", textContent: message });
  document.getElementById("toasts").replaceChildren(notice);
  setTimeout(() => notice.remove(), 8000);
}

async function copy(button) {
  const source = document.querySelector(button.dataset.copy);
  try {
    await navigator.clipboard.writeText(source.value ?? source.textContent);
  } catch {
    // Browsers give the clipboard only to HTTPS and localhost.
    if (source.select) source.select();
    else getSelection().selectAllChildren(source);
    return warn("The browser would not copy it. It is selected: press Ctrl+C or ⌘C.");
  }
  if (button.dataset.copied) return;
  const label = [...button.childNodes];
  button.dataset.copied = "yes";
  button.textContent = "Copied";
  setTimeout(() => {
    button.replaceChildren(...label);
    delete button.dataset.copied;
  }, 1500);
}

htmx.onLoad((element) => {
  const root = element.parentElement ?? element;
  showLocalTimes(root);
  // After Back, the browser would refill these with values that were never saved, or that someone else typed.
  for (const form of root.querySelectorAll("body[data-user] form[method=post]")) form.setAttribute("autocomplete", "off");
  // A switch that was moved before htmx had loaded has sent nothing.
  for (const form of element.querySelectorAll(SELF_SAVING)) form.reset();
});

// Some browsers keep even a no-store page for Back. It may be out of date, or its reader may have signed out.
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted) return;
  document.body.hidden = true;
  location.reload();
});

// A switch that saves itself goes back to its stored position when the request fails.
document.addEventListener("htmx:afterRequest", ({ detail: { elt, xhr } }) => {
  const failed = xhr.status === 0 || xhr.status >= 400;
  if (failed && elt.matches(SELF_SAVING)) elt.reset();
});

// The second click of a double click may land on a button that has replaced the first one, even on the next page.
// The server cannot tell that from a new action. The same goes for a held Enter key.
function ignoreRepeat(event) {
  const isRepeat = event.detail > 1 || (event.repeat && event.key === "Enter");
  const button = event.target.closest("button");
  if (!isRepeat || button?.type !== "submit" || !button.form?.matches("[method=post]")) return;
  event.preventDefault();
  event.stopPropagation();
}
document.addEventListener("click", ignoreRepeat, true);
document.addEventListener("keydown", ignoreRepeat, true);

document.addEventListener("htmx:sendError", () => warn("Korium could not be reached. Check your connection and try again."));
document.addEventListener("htmx:responseError", ({ detail }) => {
  if (detail.xhr.status >= 500) warn("Something went wrong on the server. Try again in a moment.");
});

// Shows an error page's message as a toast. Swapping the page in would wipe out what the reader has typed.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.xhr.status < 400) return;
  const refusal = new DOMParser().parseFromString(detail.serverResponse, "text/html").querySelector("[data-refusal]");
  if (!refusal) return;
  detail.shouldSwap = false;
  warn(refusal.textContent);
});

// Asks the data-confirm question of the button, the chosen option or the form. Captured, so that Cancel also stops htmx.
document.addEventListener("submit", (event) => {
  const option = event.target.querySelector("option:checked[data-confirm]");
  const question = event.submitter?.dataset.confirm ?? option?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) {
    event.preventDefault();
    event.stopPropagation();
  }
}, true);

// Captured, so that both fields agree before htmx reads either.
document.addEventListener("input", ({ target }) => {
  const value = target.value?.trim().replace(",", ".");
  if (!value || !Number.isFinite(Number(value))) return;
  for (const twin of target.closest(".slider")?.querySelectorAll("input") ?? []) {
    if (twin !== target) twin.value = value;
  }
}, true);

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-copy]");
  if (button) copy(button);
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(target);
});

document.addEventListener("keydown", (event) => {
  const menu = document.querySelector(".menu[open]");
  const typing = event.target.closest("input, textarea, select");
  if (event.key === "Escape" && menu) {
    menu.open = false;
    menu.querySelector("summary").focus();
  } else if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && event.target.matches("textarea")) {
    event.target.form?.requestSubmit();
  } else if (event.key === "/" && !typing && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    const box = document.querySelector("input[type=search]:not([form=none])");
    if (box) box.focus();
    else document.querySelector(".sections [data-page=search]")?.click();
  }
});

// On a phone the sections scroll sideways, and the current one may start out of sight.
const currentSection = document.querySelector(".sections [aria-current]");
if (currentSection) currentSection.parentElement.scrollLeft = currentSection.offsetLeft - innerWidth / 3;

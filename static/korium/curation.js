// The Review page's keys and selection, and the automatic resubmit of a long undo.
"use strict";

(() => {
  const PLACE = "korium-review-place";
  const items = [...document.querySelectorAll(".review-item")];
  const boxesIn = (root) => [...root.querySelectorAll("input[name=ids]")];

  function showSelection() {
    const count = boxesIn(document).filter((box) => box.checked).length;
    document.querySelector("[data-selected]").textContent = `${count} selected`;
    for (const button of document.querySelectorAll("#bulk button")) button.disabled = !count;
    for (const all of document.querySelectorAll("[data-select]")) {
      all.checked = boxesIn(all.closest(all.dataset.select)).every((box) => box.checked);
    }
  }

  document.querySelector("[data-carries-on]")?.requestSubmit();
  if (!document.getElementById("bulk")) return;

  document.addEventListener("change", ({ target }) => {
    if (target.dataset.select) {
      for (const box of boxesIn(target.closest(target.dataset.select))) box.checked = target.checked;
    }
    showSelection();
  });

  // After an answer the page loads again, and the item that has moved up into this place is next.
  document.addEventListener("submit", ({ target }) => {
    const place = items.indexOf(target.closest(".review-item"));
    if (place >= 0) sessionStorage.setItem(PLACE, place);
  });

  document.addEventListener("keydown", (event) => {
    const item = event.target.closest(".review-item");
    if (event.key === "Escape" && item) return item.focus();
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("textarea, select, input:not([type=checkbox])")) return;
    const step = { j: 1, k: -1 }[event.key];
    if (step) return items[item ? items.indexOf(item) + step : 0]?.focus();
    // Shift, and not Caps Lock, is what asks for the selected items.
    const key = event.shiftKey ? event.key.toUpperCase() : event.key.toLowerCase();
    const within = event.shiftKey ? document.getElementById("bulk") : item;
    const control = within?.querySelector(`[data-key="${CSS.escape(key)}"]`);
    if (!control || event.repeat) return;
    event.preventDefault();
    control.click();
    control.closest("details[open]")?.querySelector("textarea").focus();
  });

  const place = sessionStorage.getItem(PLACE);
  sessionStorage.removeItem(PLACE);
  if (place !== null && !document.querySelector("main > [role=alert]")) (items[place] ?? items.at(-1)).focus();
  showSelection();
})();

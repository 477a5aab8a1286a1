// The Settings page. Everything here only improves on forms that already work.
"use strict";

document.addEventListener("input", ({ target }) => target.closest("#fade-form")?.classList.add("edited"));

// The slider's value, as a line on the curve and on the preview's own slider.

function showTriedStrength() {
  const plot = document.querySelector("#curve .plot > svg");
  const slider = document.getElementById("strength-slider");
  const nearby = document.getElementById("nearby-slider");
  if (nearby) nearby.value = slider.value;
  if (!plot) return;
  let mark = plot.querySelector(".tried");
  if (!mark) {
    mark = plot.querySelector(".mark").cloneNode(true);
    mark.setAttribute("class", "mark tried");
    mark.querySelector("text").remove();
    plot.append(mark);
  }
  mark.setAttribute("x", `${slider.value * 100}%`);
  mark.style.display = Number(slider.value) === Number(slider.defaultValue) ? "none" : "";
}

function tryStrength(strength) {
  const slider = document.getElementById("strength-slider");
  const toggle = document.getElementById("fade-enabled");
  if (toggle) toggle.checked = true;
  slider.value = strength;
  slider.dispatchEvent(new Event("input", { bubbles: true }));
}

showTriedStrength();
document.addEventListener("htmx:afterSettle", showTriedStrength);
document.addEventListener("input", ({ target }) => {
  if (target.id === "nearby-slider") tryStrength(target.value);
  else showTriedStrength();
});
document.addEventListener("click", ({ target, clientX }) => {
  const button = target.closest("[data-try]");
  if (button) {
    tryStrength(button.dataset.try);
    document.getElementById("try").scrollIntoView({ behavior: prefersStillness() ? "auto" : "smooth" });
  } else if (target.closest("#curve .plot > svg")) {
    const { left, width } = document.querySelector("#curve .grid-lines").getBoundingClientRect();
    tryStrength(Math.round((20 * (clientX - left)) / width) / 20);
  }
});

// What was unfolded stays so when its part of the page is replaced, and results glide to their new places.

const unfolded = new Map();
let places = new Map();

function prefersStillness() {
  return matchMedia("(prefers-reduced-motion: reduce)").matches;
}

function* movingResults() {
  for (const side of document.querySelectorAll("#asked [data-moving], [open] [data-moving]")) {
    for (const result of side.querySelectorAll("[data-result]")) {
      const top = result.getBoundingClientRect().top - side.getBoundingClientRect().top;
      yield { result, top, key: `${side.dataset.moving}/${result.dataset.result}` };
    }
  }
}

document.addEventListener("htmx:beforeSwap", () => {
  for (const fold of document.querySelectorAll("[data-fold]")) unfolded.set(fold.dataset.fold, fold.open);
  places = new Map([...movingResults()].map(({ key, top }) => [key, top]));
});

document.addEventListener("htmx:afterSwap", ({ target }) => {
  for (const fold of document.querySelectorAll("[data-fold]")) fold.open = unfolded.get(fold.dataset.fold) ?? fold.open;
  if (target.id !== "preview" || prefersStillness()) return;
  for (const { result, top, key } of [...movingResults()]) {
    const from = places.has(key) ? { translate: `0 ${places.get(key) - top}px` } : { opacity: 0 };
    result.animate([{ ...from, offset: 0 }], { duration: 350, easing: "ease-out" });
  }
});

// Another question starts afresh: on its own first page, in whichever workspace answers it best.
document.getElementById("q")?.addEventListener("input", () => {
  for (const part of document.querySelectorAll("#further, #asked .kept")) part.remove();
});

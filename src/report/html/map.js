// @ts-check
// The search, the filter, the keys and the highlighting. Everything else on the page works without this script.
"use strict";

const search = /** @type {HTMLInputElement} */ (document.getElementById("search"));
const onlyFindings = /** @type {HTMLInputElement} */ (document.getElementById("findings"));
const matchCount = /** @type {HTMLOutputElement} */ (document.getElementById("matches"));
const boxes = /** @type {SVGAElement[]} */ ([...document.querySelectorAll(".map .object")]);
const arrows = /** @type {SVGElement[]} */ ([...document.querySelectorAll(".map .arrow")]);

/** @param {SVGAElement} box */
const nameOf = (box) => (box.querySelector("title")?.textContent ?? "").toLowerCase();
const wanted = () => search.value.trim().toLowerCase();

/** @param {SVGAElement} box */
function isMatch(box) {
  return nameOf(box).includes(wanted()) && (!onlyFindings.checked || box.classList.contains("hazard"));
}

function bestMatch() {
  const matches = boxes.filter(isMatch);
  return matches.find((box) => nameOf(box) === wanted()) ?? matches[0];
}

/** Marks the box whose panel is open and shows it. A panel that closes gives the keyboard back to its box. */
function followPanel() {
  const closed = document.querySelector(".object.open");
  closed?.classList.remove("open");
  const panel = document.querySelector("aside:target");
  const box = panel?.parentElement?.querySelector(`.object[href="#${panel.id}"]`);
  box?.classList.add("open");
  if (box && panel) {
    box.scrollIntoView({ block: "nearest", inline: "center" });
    scrollBy(0, Math.max(0, box.getBoundingClientRect().bottom + 20 - panel.getBoundingClientRect().top));
  } else if (closed instanceof SVGElement && document.querySelector(".closed:target")) {
    closed.focus();
  }
}

/** Fades what does not match, and takes it out of the tab order. */
function applyFilter() {
  const matches = boxes.filter(isMatch);
  const ids = new Set(matches.map((box) => box.id));
  for (const box of boxes) {
    box.classList.toggle("faded", !ids.has(box.id));
    box.tabIndex = ids.has(box.id) ? 0 : -1;
  }
  for (const arrow of arrows) {
    arrow.classList.toggle("faded", !ids.has(arrow.dataset.from ?? "") && !ids.has(arrow.dataset.to ?? ""));
  }
  const isFiltered = search.value !== "" || onlyFindings.checked;
  matchCount.value = isFiltered ? `${matches.length} of ${boxes.length}` : "";
  if (isFiltered) {
    bestMatch()?.scrollIntoView({ block: "center", inline: "center" });
  }
}

/**
 * Lights the arrows of a box and the boxes at their other ends.
 * @param {SVGAElement | null} box null to light nothing
 */
function light(box) {
  const neighbours = new Set();
  for (const arrow of arrows) {
    const ends = [arrow.dataset.from, arrow.dataset.to];
    const isOwn = box !== null && ends.includes(box.id);
    arrow.classList.toggle("lit", isOwn);
    if (isOwn) {
      neighbours.add(ends[0]).add(ends[1]);
    }
  }
  for (const other of boxes) {
    other.classList.toggle("lit", neighbours.has(other.id));
  }
}

/** @param {KeyboardEvent} event */
function handleKey(event) {
  if (event.key === "/" && search && event.target !== search) {
    event.preventDefault();
    search.focus();
  } else if (event.key === "Enter" && event.target === search) {
    location.hash = bestMatch()?.href.baseVal ?? location.hash;
  } else if (event.key === "Escape") {
    const closePanel = document.querySelector("aside:target .close");
    const backToMap = document.querySelector(".app:is(:target, :has(:target)) .back");
    const link = closePanel ?? backToMap;
    if (link instanceof HTMLElement) {
      link.click();
    }
  }
}

for (const box of boxes) {
  box.addEventListener("pointerenter", () => light(box));
  box.addEventListener("pointerleave", () => light(null));
  box.addEventListener("focus", () => light(box));
  box.addEventListener("blur", () => light(null));
}
// The page of a single sync has no search.
search?.addEventListener("input", applyFilter);
onlyFindings?.addEventListener("change", applyFilter);
addEventListener("hashchange", followPanel);
addEventListener("load", followPanel);
document.addEventListener("keydown", handleKey);
document.querySelector(".tools")?.removeAttribute("hidden");

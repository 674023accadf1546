// Keys, overlays and small comforts. Every page also works without them.
"use strict";

const root = document.documentElement;
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
if (localStorage.theme) root.dataset.theme = localStorage.theme;

function switchTheme() {
  const dark = root.dataset.theme
    ? root.dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = localStorage.theme = dark ? "light" : "dark";
}

// An overlay needs no new page, but the address and the links that carry it must follow.
function switchLayer({ name, checked }) {
  document.body.classList.toggle(`show-${name}`, checked);
  const changed = (address) => {
    const url = new URL(address);
    checked ? url.searchParams.set(name, 1) : url.searchParams.delete(name);
    return url;
  };
  history.replaceState(null, "", changed(location.href));
  for (const link of all("main a[href]")) {
    if (/\/(rows|sample)$/.test(link.pathname)) link.href = changed(link.href);
  }
}

function submit(form) {
  const filled = [...new FormData(form)].filter(([, value]) => value);
  const { name, value } = document.activeElement;
  sessionStorage.focus = JSON.stringify({ name, value });
  location.href = `${location.pathname}?${new URLSearchParams(filled)}`.replace(/\?$/, "");
}

// Someone who filters by keyboard goes on from the same control.
function restoreFocus() {
  const { name, value } = JSON.parse(sessionStorage.focus ?? "{}");
  sessionStorage.removeItem("focus");
  all("select, [type=checkbox]").find((c) => c.name === name && c.value === value)?.focus();
}

function moveAmongTiles(key) {
  const tiles = all("[data-arrows] > a");
  const at = tiles.indexOf(document.activeElement);
  const across = tiles.filter((tile) => tile.offsetTop === tiles[0].offsetTop).length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -across, ArrowDown: across }[key];
  if (!step || (at < 0 && key !== "ArrowRight")) return false;
  tiles[at < 0 ? 0 : at + step]?.focus();
  return true;
}

function press(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input:not([type=checkbox]), select")) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  if (event.key === "Escape" && document.querySelector(":popover-open")) return;
  const target = all("[data-key]").find((element) => element.dataset.key === event.key);
  if (target) target.matches("input:not([type=checkbox])") ? target.select() : target.click();
  if (target || moveAmongTiles(event.key)) event.preventDefault();
}

// Dim all that is neither an ancestor nor a descendant of `node`.
function followLine(node) {
  const edges = all(".edge");
  const related = new Set();
  const walk = (place, near, far) => {
    related.add(place);
    for (const edge of edges.filter((edge) => edge.dataset[near] === place)) {
      related.add(edge);
      walk(edge.dataset[far], near, far);
    }
  };
  if (node) walk(node.dataset.place, "from", "to");
  if (node) walk(node.dataset.place, "to", "from");
  for (const part of all(".node, .edge")) {
    part.classList.toggle("unrelated", !!node && !related.has(part.dataset.place ?? part));
  }
}

async function copy(button) {
  const code = button.previousElementSibling;
  getSelection().selectAllChildren(code); // where there is no clipboard, it is ready for Ctrl-C
  await navigator.clipboard?.writeText(code.textContent);
  button.classList.add("copied");
  setTimeout(() => button.classList.remove("copied"), 1200);
}

addEventListener("DOMContentLoaded", restoreFocus);
addEventListener("keydown", press);
addEventListener("click", ({ target }) => {
  if (target.closest("#theme")) switchTheme();
  if (target.closest("[data-copy]")) copy(target.closest("[data-copy]"));
  for (const menu of all(".menu[open]")) menu.open = menu.contains(target);
});
addEventListener("change", ({ target }) => {
  if (target.matches("[data-layer]")) switchLayer(target);
  else if (target.matches("[data-live] :is(select, [type=checkbox])")) submit(target.form);
});
addEventListener("submit", (event) => {
  event.preventDefault();
  submit(event.target);
});
for (const type of ["pointerover", "focusin"]) {
  addEventListener(type, ({ target }) => followLine(target.closest?.(".node")));
}

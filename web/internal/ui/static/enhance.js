// Conveniences only: every page works without this file.
"use strict";

const refreshMilliseconds = 2000;
const liveParts = "#banner, main > .heading, #blocks";

// "/" goes to the search box, and Escape closes a menu.
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.matches("input, select, textarea")) {
    event.preventDefault();
    document.getElementById("search")?.select();
  }
  if (event.key === "Escape") {
    const open = document.querySelector(".dropdown[open]");
    open?.removeAttribute("open");
    open?.querySelector("summary").focus();
  }
});

document.addEventListener("click", (event) => {
  for (const open of document.querySelectorAll(".dropdown[open]")) {
    open.open = open.contains(event.target);
  }
});

for (const all of document.querySelectorAll("[data-pick-all]")) {
  all.hidden = false;
  all.addEventListener("change", () => {
    for (const box of all.closest("table").querySelectorAll("[name=pick]")) {
      box.checked = all.checked;
    }
  });
}

// The server acts once however often a form is sent, but only its first answer can show a new secret.
document.addEventListener("submit", (event) => {
  if (event.target.method === "post" && event.target.ariaBusy) {
    event.preventDefault();
  }
  event.target.ariaBusy = "true";
  setTimeout(() => (event.target.ariaBusy = null), refreshMilliseconds);
});

// The browser can point at a half-typed date only if its fold is open.
document.addEventListener("invalid", (event) => event.target.closest("details")?.setAttribute("open", ""), { capture: true });

document.querySelector("[aria-invalid]")?.focus();
for (const current of document.querySelectorAll(":is(.menu, .tabs) [aria-current]")) {
  const { left, width } = current.getBoundingClientRect();
  current.closest("ul, .tabs").scrollBy(left + width / 2 - innerWidth / 2, 0);
}
if (!document.querySelector("[role=alert]")) {
  document.getElementById("preview")?.scrollIntoView({ block: "nearest" });
}

// A live page swaps in its own fresh copy, unless someone is working in it.
async function refresh() {
  if (!document.querySelector("[data-live]")) {
    return;
  }

  if (!document.hidden && !document.activeElement?.closest(liveParts) && getSelection().isCollapsed) {
    const response = await fetch(location.href).catch(() => null);
    const html = response?.ok ? await response.text() : "";
    const parts = document.querySelectorAll(liveParts);
    new DOMParser().parseFromString(html, "text/html").querySelectorAll(liveParts).forEach((fresh, index) => {
      if (!fresh.isEqualNode(parts[index])) {
        parts[index].replaceWith(fresh);
      }
    });
  }
  setTimeout(refresh, refreshMilliseconds);
}
setTimeout(refresh, refreshMilliseconds);

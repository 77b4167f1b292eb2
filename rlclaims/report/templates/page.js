// What the page's parts share. The reader's choices live in the address's query, and are drawn from there.
const page = {
  chosen: new URLSearchParams(location.search),
  views: [],

  async unpack(id) {
    const stream = new Blob([page.bytes(document.getElementById(id).textContent)]).stream();
    return new Response(stream.pipeThrough(new DecompressionStream("gzip"))).json();
  },

  bytes(base64) {
    const text = atob(base64);
    return new Uint8Array(text.length).map((_, i) => text.charCodeAt(i));
  },

  show(view) {
    page.views.push(view);
    view();
  },

  // An empty value is the default. A passing choice, such as a letter typed, is no step for Back.
  choose(changes, { passing = false } = {}) {
    for (const [name, value] of Object.entries(changes)) value === "" ? page.chosen.delete(name) : page.chosen.set(name, value);
    page.record(passing ? "replaceState" : "pushState", location.hash);
    for (const view of page.views) view();
  },

  record(how, hash) {
    // MLflow shows the page in a frame that may not change its address.
    if (window === top) history[how](null, "", `${location.pathname}${page.chosen.size ? "?" : ""}${page.chosen}${hash}`);
  },

  follow() {
    if (window === top) page.chosen = new URLSearchParams(location.search);
    for (const view of page.views) view();
  },

  unfold() {
    const target = document.getElementById(location.hash.slice(1));
    if (target?.tagName === "DETAILS") target.open = true;
  },
};

for (const event of ["popstate", "pageshow"]) addEventListener(event, page.follow);
for (const event of ["DOMContentLoaded", "hashchange"]) addEventListener(event, page.unfold);
addEventListener("click", ({ target }) => {
  const fold = target.closest("summary")?.parentElement;
  if (fold) page.record("replaceState", fold.open ? "" : `#${fold.id}`);
});

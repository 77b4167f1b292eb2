// What the page's parts share. The reader's choices live in the address's query, and are drawn from there.
const page = {
  chosen: new URLSearchParams(location.search),
  views: [],
  framed: window !== top, // as in MLflow, where it may not change its address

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
    if (!page.framed) history[how](null, "", `${location.pathname}${page.chosen.size ? "?" : ""}${page.chosen}${hash}`);
  },

  follow() {
    if (!page.framed) page.chosen = new URLSearchParams(location.search);
    for (const view of page.views) view();
  },

  unfold(hash) {
    const target = document.getElementById(hash.slice(1));
    if (target?.tagName === "DETAILS") target.open = true;
    return target;
  },
};

for (const event of ["popstate", "pageshow"]) addEventListener(event, page.follow);
for (const event of ["DOMContentLoaded", "hashchange"]) addEventListener(event, () => page.unfold(location.hash));
addEventListener("click", (event) => {
  const [fold, link] = [event.target.closest("summary")?.parentElement, event.target.closest("a[href^='#']")];
  if (fold) page.record("replaceState", fold.open ? "" : `#${fold.id}`);
  if (link && page.framed) {
    event.preventDefault();
    page.unfold(link.hash).scrollIntoView();
  }
});

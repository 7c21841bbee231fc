// Moving through a trace: to the event in the address, and from one violation to the next.
(() => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const one = (selector) => document.querySelector(selector);
  const box = (element) => element.getBoundingClientRect();

  function reveal(element) {
    for (let fold = element.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  }

  function show(target) {
    if (!target?.matches(".event, .violation")) return;
    reveal(target);
    target.querySelector("details.what")?.setAttribute("open", "");
    target.scrollIntoView({ block: target.offsetHeight < innerHeight / 2 ? "center" : "start" });
    target.querySelector(".text mark, .markdown mark, pre mark")?.scrollIntoView({ block: "center" });
    target.focus({ preventScroll: true });
  }

  const showTarget = () => show(document.getElementById(location.hash.slice(1)));

  function go(address) {
    const { hash } = new URL(address, location);
    if (!document.getElementById(hash.slice(1))) return location.assign(address);
    location.replace(hash);
    showTarget();
  }

  // A citation is a detour, perhaps to another page, so the way goes on from the violation that made it.
  const place = (address) => `${new URLSearchParams(address.search).get("id")}${address.hash}`;

  function noteDetour(link) {
    const violation = link.closest(".violation");
    const { next, previous } = violation.dataset;
    sessionStorage.detour = JSON.stringify({ to: place(link), next, previous: previous || `#${violation.id}` });
  }

  // From what was last jumped to or clicked if that is in view, else from the view; and on to other pages.
  function step(forwards) {
    const detour = JSON.parse(sessionStorage.detour ?? "{}");
    delete sessionStorage.detour;
    const onward = detour.to === place(location) && detour[forwards ? "next" : "previous"];
    if (onward) return go(onward);
    if (onward === "") return void (sessionStorage.detour = JSON.stringify(detour)); // it was the last
    for (const violation of all(".violation")) reveal(violation);
    const last = document.activeElement.closest(".event, .violation") ?? one(":target");
    const from = last && box(last).bottom > 0 && box(last).top < innerHeight ? box(last).top : 0;
    const ahead = all(".violation").filter((each) => (forwards ? box(each).top > from : box(each).top < from));
    const next = ahead.at(forwards ? 0 : -1);
    const beyond = one(".timeline")?.dataset[forwards ? "after" : "before"];
    if (next || beyond) go(next ? `#${next.id}` : beyond);
  }

  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, textarea, select")) return;
    if (event.key === "n" || event.key === "p") step(event.key === "n");
  });
  addEventListener("click", (event) => {
    const { target } = event;
    if (target.matches(".violation > p a")) noteDetour(target);
    // An event that is all there, and in its context, needs no reload to get its address.
    const isWhole = target.matches(".event:not(:has(.rest)) > .seq") && !target.closest("[data-filtered], .review");
    if (isWhole && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
      event.preventDefault();
      location.hash = target.parentElement.id;
      history.replaceState(null, "", target.href);
    }
  });
  addEventListener("hashchange", showTarget);
  addEventListener("load", () => {
    const finding = one(".review .violation");
    if (location.hash) showTarget();
    else if (finding && box(finding).bottom > innerHeight) show(finding);
  });
})();

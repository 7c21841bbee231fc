// Every page works without this. It adds keys, copying, and the reloading of a page whose work is unfinished.
(() => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const one = (selector) => document.querySelector(selector);

  function reveal(element) {
    for (let fold = element.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  }

  function showTarget() {
    const target = document.getElementById(location.hash.slice(1));
    if (!target?.matches(".event, .violation")) return;
    reveal(target);
    target.querySelector("details.what")?.setAttribute("open", "");
    target.scrollIntoView({ block: target.offsetHeight < innerHeight / 2 ? "center" : "start" });
    target.querySelector(".text mark, pre mark")?.scrollIntoView({ block: "center" });
    target.focus({ preventScroll: true });
  }

  // From what was last jumped to or clicked if that is in view, else from the view; and on to other pages.
  function step(forwards) {
    const box = (element) => element.getBoundingClientRect();
    for (const violation of all(".violation")) reveal(violation);
    const last = document.activeElement.closest(".event, .violation") ?? one(":target");
    const from = last && box(last).bottom > 0 && box(last).top < innerHeight ? box(last).top : 0;
    const ahead = all(".violation").filter((each) => (forwards ? box(each).top > from : box(each).top < from));
    const next = ahead.at(forwards ? 0 : -1);
    const beyond = one(".timeline")?.dataset[forwards ? "after" : "before"];
    if (next) {
      location.replace(`#${next.id}`);
      showTarget();
    } else if (beyond) location.assign(beyond);
  }

  function unfold() {
    const folds = all("details.what");
    const open = folds.some((fold) => !fold.open);
    for (const fold of folds) fold.open = open;
    for (const button of all("[data-unfold]")) button.textContent = open ? "Fold all" : "Unfold all";
  }

  async function copy(button) {
    getSelection().selectAllChildren(button.previousElementSibling);
    await navigator.clipboard.writeText(button.previousElementSibling.textContent);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  }

  const keys = { n: () => step(true), p: () => step(false), e: unfold, "/": () => one("[name=q]")?.focus() };
  let lastInput = null;

  addEventListener("keydown", (event) => {
    const held = event.ctrlKey || event.metaKey;
    if (held && event.key === "Enter") event.target.form?.requestSubmit();
    if (held || event.altKey || event.target.matches("input, textarea, select") || !keys[event.key]) return;
    event.preventDefault();
    keys[event.key]();
  });
  addEventListener("click", (event) => {
    const { target } = event;
    // An event that is all there needs no reload to get its address.
    if (target.matches(".event:not(:has(.rest)) > .seq") && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
      event.preventDefault();
      location.hash = target.parentElement.id;
      history.replaceState(null, "", target.href);
    }
    if (target.matches("[data-copy]")) copy(target).catch(() => {}); // the selection is left to copy by hand
    if (target.matches("[data-unfold]")) unfold();
  });
  // With the keyboard, each arrow key is a change.
  addEventListener("change", ({ target }) => {
    if (target.matches("select") && lastInput === "pointerdown") target.form.requestSubmit();
  });
  addEventListener("formdata", ({ formData }) => {
    for (const [name, value] of [...formData]) if (!value) formData.delete(name);
  }, true);
  addEventListener("hashchange", showTarget);
  // Or Back would leave the next page's filters in the form.
  addEventListener("pageshow", ({ persisted }) => persisted && one(".filters")?.reset());
  for (const type of ["keydown", "pointerdown", "wheel"]) {
    addEventListener(type, () => (lastInput = type), { capture: true, passive: true });
  }

  for (const button of all("[data-unfold], [data-copy]")) button.hidden = false;
  if (one("[data-unfinished]")) setTimeout(() => lastInput || location.reload(), 3000);
  addEventListener("load", showTarget);
})();

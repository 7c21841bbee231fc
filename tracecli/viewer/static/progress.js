// A page whose work is unfinished follows it, in place, so that the reader stays where they are.
(() => {
  const UNFINISHED = "[data-unfinished]";
  const WAITING = "Done. The results come in once nothing is selected or being typed.";
  const folds = (part) => [...part.querySelectorAll("details")];
  const isBusy = (part) =>
    !getSelection().isCollapsed ||
    [...part.querySelectorAll("textarea, input")].some(
      (field) => field === document.activeElement || field.value !== field.defaultValue,
    );

  function update(page) {
    const [shown, fresh] = [document, page].map((each) => each.querySelector("[data-live]"));
    if (!fresh) return location.reload();
    if (isBusy(shown)) {
      const progress = fresh.querySelector(UNFINISHED)?.childNodes ?? [WAITING];
      return shown.querySelector(UNFINISHED).replaceChildren(...progress);
    }
    const opened = new Set(folds(shown).filter((fold) => fold.open).map((fold) => fold.firstElementChild.textContent));
    for (const fold of folds(fresh)) fold.open ||= opened.has(fold.firstElementChild.textContent);
    shown.replaceWith(fresh);
  }

  function follow() {
    if (!document.querySelector(`[data-live] ${UNFINISHED}`)) return;
    // Unlike fetch, this parses the page, which the content security policy lets no script do.
    const request = Object.assign(new XMLHttpRequest(), { responseType: "document" });
    request.onload = () => (update(request.response), follow());
    request.open("GET", location.href);
    setTimeout(() => request.send(), 1000);
  }

  follow();
})();

// Labelling. The page moves on only once the label is stored; otherwise it stays, with the note and the reason.
(() => {
  let isSaving = false;
  const notes = () => [...document.querySelectorAll(".verdict textarea")];

  async function save(form, button) {
    const body = new URLSearchParams(new FormData(form, button));
    const response = await fetch(form.action, { method: "POST", body, redirect: "manual" }).catch(() => null);
    if (response?.type !== "opaqueredirect") {
      const notice = form.querySelector(".notice");
      notice.textContent = (await response?.text()) ?? "Nothing was saved: the viewer does not answer. Is it running?";
      notice.hidden = isSaving = false;
      return;
    }
    form.note.defaultValue = form.note.value;
    const then = new URL(form.dataset.then, location);
    if (then.pathname + then.search !== location.pathname + location.search) return location.assign(then);
    history.replaceState(null, "", then);
    location.reload();
  }

  addEventListener("submit", (event) => {
    if (!event.target.matches(".verdict")) return;
    event.preventDefault();
    if (isSaving) return;
    isSaving = true;
    save(event.target, event.submitter);
  });
  // So that the next key gives the answer.
  addEventListener("keydown", (event) => {
    const ends = event.key === "Escape" || (event.key === "Enter" && !event.shiftKey);
    if (!ends || event.isComposing || !event.target.matches(".verdict textarea")) return;
    event.preventDefault();
    event.target.blur();
  });
  addEventListener("beforeunload", (event) => {
    if (notes().some((note) => note.value !== note.defaultValue)) event.preventDefault();
    isSaving &&= !event.defaultPrevented;
  });
  addEventListener("pageshow", ({ persisted }) => persisted && isSaving && location.reload());
})();

// Labelling. The page moves on only once the label is stored; otherwise it stays, with the note and the reason.
(() => {
  const NO_ANSWER = "Nothing was saved: the viewer does not answer. Is it running?";
  const STILL_WRITING = "The answer is saved, but not what you are typing. Answer again when the note is done.";
  let isSaving = false;
  const notes = () => [...document.querySelectorAll(".verdict textarea")];

  // Whether the page can move on.
  async function save(form, button) {
    const [address, sent] = [new URL(form.action), form.note.value];
    const body = new URLSearchParams(new FormData(form, button));
    const direct = new URL(address);
    direct.searchParams.delete("then");
    const response = await fetch(direct, { method: "POST", body }).catch(() => null);
    if (response?.headers.has("ETag")) address.searchParams.set("seen", JSON.parse(response.headers.get("ETag")));
    form.action = address;
    if (response?.ok) form.note.defaultValue = sent;
    const isWriting = form.note.value !== sent || document.activeElement === form.note;
    if (response?.ok && !isWriting) return true;
    const notice = form.querySelector(".notice");
    notice.textContent = response?.ok ? STILL_WRITING : ((await response?.text()) ?? NO_ANSWER);
    notice.hidden = false;
    return false;
  }

  function moveOn(form) {
    const then = new URL(new URL(form.action).searchParams.get("then"), location);
    if (then.pathname + then.search !== location.pathname + location.search) return location.assign(then);
    history.replaceState(null, "", then);
    location.reload();
  }

  addEventListener("submit", async (event) => {
    const form = event.target;
    if (!form.matches(".verdict")) return;
    event.preventDefault();
    if (isSaving) return;
    isSaving = true;
    form.note.blur();
    isSaving = await save(form, event.submitter);
    if (isSaving) moveOn(form);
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

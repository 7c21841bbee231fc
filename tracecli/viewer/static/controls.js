// Keys, folding, copying and filters. Every page works without any script.
(() => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const one = (selector) => document.querySelector(selector);
  const BETWEEN_LETTERS = 600; // milliseconds
  document.documentElement.classList.add("scripted");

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

  // Neither a key that is held down nor a stray letter of a note, typed as the page changed, may label a trace.
  function press(control, event) {
    const isStray = event.repeat || Date.now() - sessionStorage.typed < BETWEEN_LETTERS;
    if (control.matches("textarea")) control.focus();
    else if (!isStray) control.click();
  }

  const keys = { e: unfold, "/": () => one("[name=q], [name=find]")?.focus() };
  let lastInput = null;

  addEventListener("keydown", (event) => {
    const held = event.ctrlKey || event.metaKey;
    if (held && event.key === "Enter" && event.target.form?.method === "get") event.target.form.requestSubmit();
    if (held || event.altKey) return;
    const isInField = event.target.matches("input, textarea, select");
    const control = all("[data-key]").find((each) => each.dataset.key === event.key);
    if (!isInField && (control || keys[event.key])) {
      event.preventDefault();
      control ? press(control, event) : keys[event.key]();
    } else if (isInField || !"np".includes(event.key)) sessionStorage.typed = event.key.length === 1 ? Date.now() : 0;
  });
  addEventListener("click", ({ target }) => {
    if (target.matches("[data-copy]")) copy(target).catch(() => {}); // the selection is left to copy by hand
    if (target.matches("[data-unfold]")) unfold();
  });
  // With the keyboard, each arrow key is a change.
  addEventListener("change", ({ target }) => {
    if (target.matches("[type=checkbox]") || (target.matches("select") && lastInput === "pointerdown")) {
      target.form.requestSubmit();
    }
  });
  addEventListener("formdata", ({ formData }) => {
    for (const [name, value] of [...formData]) if (!value) formData.delete(name);
  }, true);
  // Or Back would leave the next page's filters in the form.
  addEventListener("pageshow", ({ persisted }) => persisted && one(".filters")?.reset());
  addEventListener("pointerdown", () => delete sessionStorage.typed);
  for (const type of ["keydown", "pointerdown"]) addEventListener(type, () => (lastInput = type), true);
})();

// Keys, folding, copying and filters. Every page works without any script.
(() => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const one = (selector) => document.querySelector(selector);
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

  function press(control) {
    // A key that is held down must not label traces that nobody has seen.
    return (event) => event.repeat || (control.matches("textarea") ? control.focus() : control.click());
  }

  const keys = { e: unfold, "/": () => one("[name=q], [name=find]")?.focus() };
  let lastInput = null;

  addEventListener("keydown", (event) => {
    const held = event.ctrlKey || event.metaKey;
    if (held && event.key === "Enter" && event.target.form?.method === "get") event.target.form.requestSubmit();
    if (held || event.altKey || event.target.matches("input, textarea, select")) return;
    const control = all("[data-key]").find((each) => each.dataset.key === event.key);
    const action = control ? press(control) : keys[event.key];
    if (!action) return;
    event.preventDefault();
    action(event);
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
  for (const type of ["keydown", "pointerdown"]) addEventListener(type, () => (lastInput = type), true);
})();

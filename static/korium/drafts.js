// Keeps what is typed into any POST form that has a textarea, until the server has accepted it.
// Drafts live in this tab's sessionStorage. Signing out erases them, and so does a sign-in by someone else.
"use strict";

(() => {
  const STORAGE_KEY = "korium-drafts";
  const FIELDS = "textarea, select, input:not([type=hidden], [type=password], [type=file], [type=checkbox], [type=radio])";
  const { user } = document.body.dataset;
  const read = () => JSON.parse(sessionStorage.getItem(STORAGE_KEY)) ?? {};
  const stored = read();
  const owner = user ?? stored.owner;
  // By the form's address: { values, sent }.
  let drafts = (stored.owner === owner && stored.drafts) || {};

  function store() {
    try {
      sessionStorage.setItem(STORAGE_KEY, JSON.stringify({ owner, drafts }));
    } catch {
      // Over the browser's quota. An older copy would later pass for the whole text.
      sessionStorage.removeItem(STORAGE_KEY);
    }
  }

  const keepsDraft = (form) => user && form?.matches("form[method=post]:has(textarea)");
  const addressOf = (form) => new URL(form.getAttribute("action") ?? "", location).pathname;
  const fieldsOf = (form) => [...form.querySelectorAll(FIELDS)].filter((field) => field.name && field.form);

  function restore(form) {
    const draft = drafts[addressOf(form)];
    for (const field of draft ? fieldsOf(form) : []) {
      const value = draft.values[field.name];
      if (value === undefined || value === field.value) continue;
      field.value = value;
      for (let fold = field.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
    }
  }

  document.addEventListener("input", ({ target: { form } }) => {
    if (!keepsDraft(form)) return;
    // A page that asks about a form, such as the credential warning, shows only some of its fields.
    const typed = Object.fromEntries(fieldsOf(form).map(({ name, value }) => [name, value]));
    drafts[addressOf(form)] = { values: { ...drafts[addressOf(form)]?.values, ...typed } };
    store();
  });

  document.addEventListener("submit", ({ target: form, defaultPrevented }) => {
    if (defaultPrevented) return;
    if (form.matches("[data-signs-out]")) drafts = {};
    else if (keepsDraft(form) && drafts[addressOf(form)]) drafts[addressOf(form)].sent = true;
    store();
  });

  document.addEventListener("htmx:beforeOnLoad", ({ detail: { elt, xhr, requestConfig } }) => {
    if (requestConfig.verb !== "post" || xhr.status >= 400 || !keepsDraft(elt)) return;
    delete drafts[addressOf(elt)];
    store();
  });

  // The page that follows a sent form says what became of it. After a network error none does.
  const followsForm = document.referrer && performance.getEntriesByType("navigation")[0]?.type !== "back_forward";
  const accepted = user && followsForm && !document.querySelector("[data-refusal]");
  for (const [address, draft] of Object.entries(drafts)) {
    if (draft.sent && accepted) delete drafts[address];
    draft.sent = false;
  }
  store();

  // Back from a network error, to a page that the browser kept. korium.js reloads it, which would pass for a reply.
  addEventListener("pageshow", ({ persisted }) => {
    if (!persisted) return;
    const latest = read();
    for (const draft of Object.values(latest.drafts ?? {})) draft.sent = false;
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify(latest));
  });

  htmx.onLoad((element) => [element, ...element.querySelectorAll("form")].filter(keepsDraft).forEach(restore));
})();

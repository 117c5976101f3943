// A rater's whole visit: their name if they came by the join link, each card, and the end.

import { cardView } from "./card.js"
import { Refusal, send } from "./connection.js"
import { button, make, words } from "./dom.js"
import { draftsOf } from "./storage.js"

// A screen that is not a card. `controls` gets the function that takes a step.
function notice(title, lines, problemText, take, controls) {
  const problem = make("div", { className: "problem", role: "alert", textContent: problemText })
  const say = (text) => (problem.textContent = text)
  const go = (step) => take(step, (trouble) => say(`${trouble} This page keeps trying.`), say)
  const heading = make("h1", { textContent: title })
  return { element: make("div", { className: "notice", tabIndex: -1 }, heading, ...lines, problem, controls(go)) }
}

function joinView(screen, take) {
  const name = make("input", { type: "text", required: true, maxLength: 200, dir: "auto", autocomplete: "name" })
  const view = notice("Rate some texts", [words("p", screen.guidelines)], screen.problem, take, (go) =>
    make(
      "form",
      { onsubmit: (event) => (event.preventDefault(), go({ name: name.value })) },
      make("label", {}, "Your name", name),
      make("div", { className: "actions" }, make("button", { className: "primary", textContent: "Start rating" })),
    ),
  )
  return { ...view, focus: name }
}

function endView(screen, take) {
  const rated = `You rated ${screen.done} card${screen.done === 1 ? ", and it is" : "s, and all are"} saved.`
  const lines = [[screen.done ? rated : "", screen.skipped ? `You skipped ${screen.skipped}.` : "", "Thank you!"].join(" ")]
  if (screen.others_share) lines.push("Cards that others abandon are handed on after a quarter of an hour.")
  const paragraphs = lines.map((line) => make("p", { textContent: line }))
  return notice("Nothing is left for you to rate", paragraphs, screen.problem, take, (go) =>
    make(
      "div",
      { className: "actions" },
      ...(screen.total ? [button("Go back and revise", () => go({ go: "back" }))] : []),
      button("Check for more", () => go({})),
    ),
  )
}

// `query` names the rater, and `browser` stands in for the cookie. Returns the function that ends the visit.
export function mount(root, query, browser) {
  let view = null
  let busy = false

  function show(next, ...above) {
    const wasShown = Boolean(view)
    view = next
    root.replaceChildren(...above, view.element)
    ;(view.focus ?? view.element).focus({ preventScroll: true })
    if (wasShown && root.getBoundingClientRect().top < 0) root.scrollIntoView()
  }

  async function screenAfter(step, onTrouble) {
    const screen = await send(query, browser, step, onTrouble)
    const drafts = draftsOf(screen.rater)
    if (screen.saved) drafts.remove(step.task)
    // A change that was never saved comes back before anything else, so the end is never reached with one.
    const changed = screen.rater ? drafts.changedTask() : undefined
    if (changed === undefined || changed === screen.card?.task) return screen
    const earlier = await send(query, browser, { task: changed }, onTrouble)
    if (earlier.card?.task !== changed) drafts.remove(changed)
    return earlier
  }

  async function take(step, onTrouble, onRefusal) {
    if (busy) return
    busy = true
    try {
      const screen = await screenAfter(step, onTrouble)
      if (!screen.rater) return show(joinView(screen, take))
      if (!screen.card) return show(endView(screen, take))
      const who = make("p", { className: "about" }, "Rating as ", words("bdi", screen.name), ". ", words("bdi", screen.guidelines))
      show(cardView(screen, draftsOf(screen.rater), take), who)
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
      onRefusal(error.message)
    } finally {
      busy = false
    }
  }

  const wait = (text, controls = () => "") => show(notice("Rate some texts", [], text, take, controls))
  const onKey = (event) => view?.onKey?.(event)
  document.addEventListener("keydown", onKey)
  take(
    {},
    (trouble) => wait(`${trouble} This page keeps trying.`),
    (refusal) => wait(refusal, (go) => make("div", { className: "actions" }, button("Try again", () => go({})))),
  )
  return () => document.removeEventListener("keydown", onKey)
}
